"""The one compiled loop: ask, evaluate, tell.

The contract of every optimizer is kept here and not in the operators: bounds, the budget, NaN and the best point.
"""

import math

import numpy as np

from evosmith.engine.arithmetic import clip, copy
from evosmith.engine.compiler import compiled, entry, inlined
from evosmith.engine.kinds import Search, inform, launch
from evosmith.engine.lanes import flat
from evosmith.engine.records import Floats, Ints, Matrix, Record, at_address, hook, reference
from evosmith.engine.state import Batch, Run

INFEASIBLE = 1e180  # Under constraints, operators see every infeasible point as costing more than this.


class Objective(Record):
    """A compiled objective. It gets at most `rows` points at a time, and must not change them."""

    rows: int

    @hook
    def evaluate(self, points: Matrix, costs: Floats) -> None: ...

    @hook
    def violate(self, points: Matrix, violations: Floats) -> None:
        """By how much each point breaks the constraints in all; 0 if it is feasible."""


class Decoder(Record):
    """For each variable, how to get its value from a row of genes."""

    needed: bool
    gene: Ints
    lower: Floats
    upper: Floats
    whole: Ints
    log: Ints
    listed: Ints  # Where the variable's list starts in `values`, or -1
    values: Floats


class Loop(Record):
    run: Run
    decoder: Decoder
    search: Search
    objective: Objective
    batch: Batch = reference()
    origin: Floats
    asked: int  # Rows of the batch that the budget allows
    told: int  # Rows of the batch that have their cost
    batches: int
    paused: bool  # Set from another thread to make `advance` return
    constrained: bool
    goal: float  # A cost that ends the run; NaN for none
    points: Matrix
    violations: Floats
    best: Matrix  # One row of genes
    best_cost: float
    best_violation: float
    marks: Ints  # Counts of evaluations, rising
    curve: Floats  # The best feasible cost at each mark
    marked: int


_loop_at = at_address(Loop)


@compiled
def _next_batch(loop: Loop) -> None:
    run, search = loop.run, loop.search
    if loop.batches == 0 or search.finished:
        kept = len(loop.origin) // run.dim if loop.batches == 0 else 0
        launch(search, run, loop.origin[: kept * run.dim], kept, 1.0, 1.0, run.budget - run.used)
    batch = loop.batch = search.ask(run)
    if batch.size < 1:
        raise RuntimeError("a search must ask for at least one point")
    genes, lower, upper = flat(batch.x), run.lower, run.upper
    for start in range(0, len(genes), len(lower)):
        block = genes[start : start + len(lower)]
        for k in range(len(block)):
            block[k] = clip(block[k], lower[k], upper[k])
    loop.asked, loop.told = min(batch.size, run.budget - run.used), 0
    loop.batches += 1


@compiled
def _decode(decoder: Decoder, genes: Matrix, points: Matrix) -> None:
    if not decoder.needed:
        copy(flat(genes), flat(points))
        return
    gene, lower, upper, whole, log = decoder.gene, decoder.lower, decoder.upper, decoder.whole, decoder.log
    listed, values = decoder.listed, decoder.values
    for i in range(len(genes)):
        for j in range(len(gene)):
            value = math.exp(genes[i, gene[j]]) if log[j] else genes[i, gene[j]]
            value = clip(np.rint(value) + 0.0 if whole[j] else value, lower[j], upper[j])  # Adding 0 clears -0.
            points[i, j] = values[listed[j] + int(value)] if listed[j] >= 0 else value


@compiled
def _record(loop: Loop, costs: Floats, violations: Floats) -> None:
    """Take the costs of the next rows, and tell the search once the batch is whole."""
    run, batch, told, constrained = loop.run, loop.batch, loop.told, loop.constrained
    ranks, lowest = batch.cost[told:], run.lowest
    for i in range(len(costs)):
        cost = costs[i]
        rank = _by_feasibility(cost, violations[i]) if constrained else cost
        if not rank >= lowest and (rank == rank or run.used + i == 0):  # The first point stands in until one counts.
            _mark(loop, run.used + i)
            copy(batch.x[told + i], loop.best[0])
            loop.best_cost, loop.best_violation = cost, violations[i] if constrained else 0.0
            lowest = run.lowest = rank
        ranks[i] = rank if rank == rank else np.inf
    run.used += len(costs)
    loop.told += len(costs)
    if run.used == run.budget or lowest <= loop.goal:
        _mark(loop, run.budget)
        run.budget = run.used
    elif loop.told == loop.asked:
        inform(loop.search, run, batch)


@inlined
def _by_feasibility(cost: float, violation: float) -> float:
    """Deb's rules in one number: feasible points by cost, then the others by violation."""
    if violation <= 0 or cost != cost:
        return INFEASIBLE if INFEASIBLE < cost < np.inf else cost
    return INFEASIBLE * (2.0 + 1e20 * violation)


@inlined
def _mark(loop: Loop, used: int) -> None:
    while loop.marked < len(loop.marks) and loop.marks[loop.marked] <= used:
        loop.curve[loop.marked] = loop.best_cost if loop.best_violation <= 0 else np.nan
        loop.marked += 1


@entry
def advance(address: int) -> None:
    """Run with the compiled objective until the budget is spent or `paused` is set."""
    loop = _loop_at(address)
    run, objective = loop.run, loop.objective
    while run.used < run.budget and not loop.paused:
        if loop.told == loop.asked:
            _next_batch(loop)
        start, end = loop.told, min(loop.asked, loop.told + objective.rows)
        points, costs = loop.batch.x[start:end], loop.batch.cost[start:end]
        if loop.decoder.needed:
            _decode(loop.decoder, points, loop.points)
            points = loop.points[: end - start]
        objective.evaluate(points, costs)
        objective.violate(points, loop.violations)
        _record(loop, costs, loop.violations)


@entry
def ask(address: int) -> Matrix:
    """The points that wait for a cost."""
    loop = _loop_at(address)
    if loop.told == loop.asked:
        _next_batch(loop)
    points = np.empty((loop.asked - loop.told, len(loop.decoder.gene)))
    _decode(loop.decoder, loop.batch.x[loop.told : loop.asked], points)
    return points


@entry
def tell(address: int, costs: Floats, violations: Floats) -> None:
    _record(_loop_at(address), costs, violations)


@entry
def read_best(address: int, point: Matrix) -> None:
    loop = _loop_at(address)
    _decode(loop.decoder, loop.best, point)


@entry
def evaluate(address: int, points: Matrix, costs: Floats, violations: Floats) -> None:
    """Call a compiled objective from Python."""
    objective = _objective_at(address)
    for start in range(0, len(points), objective.rows):
        end = start + objective.rows
        objective.evaluate(points[start:end], costs[start:end])
        objective.violate(points[start:end], violations[start:end])


_objective_at = at_address(Objective)
