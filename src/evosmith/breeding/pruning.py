"""The last pass: every operator must earn its place."""

import contextlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from evosmith.breeding.edits import Place, put, shorter
from evosmith.breeding.genepool import GenePool
from evosmith.breeding.race import Race
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.errors import InputError
from evosmith.study import Job, Ledger

Cut = tuple[Place, int]  # A place, and the number of a way to shorten what stands there

_SURE_LOSS, _POSSIBLE_LOSS = 0.001, 0.01  # In quality, with a standard error taken off and added
_FEWEST_RUNS = 3


def pruned(expression: Expression, task: Task, race: Race, ledger: Ledger, until: int) -> Job[Expression]:
    """Try each way to do without an operator, from the root down, and keep those that show that little is lost.

    All make the same fresh runs, since the winner's own score has luck in it, and so that an operator which never acts
    shows no difference at all. Each is compared with the last one kept, so that an earlier gain cannot hide a loss,
    and with the whole expression, so that small losses cannot add up.
    """
    cuts, tried = _cuts(task.pool, expression), set[Cut]()
    runs = max(_FEWEST_RUNS, (until - ledger.planned) // (1 + len(cuts)))
    if not cuts or ledger.planned + 2 * runs > until:
        return expression
    instances, seeds = np.resize(ledger.rng(3).permutation(task.training), runs).tolist(), ledger.seeds(runs)

    def measure(one: Expression) -> Job[slice]:
        yield from race.make("pruning", [(one, instance) for instance in instances], seeds)
        return slice(len(race.quality) - runs, len(race.quality))

    whole = present = yield from measure(expression)
    while ledger.planned + runs <= until and (cut := next((one for one in cuts if one not in tried), None)):
        rival = yield from measure(cuts[cut])
        if all(_is_little(race.quality[longer] - race.quality[rival]) for longer in (whole, present)):
            expression, present, cuts = cuts[cut], rival, _cuts(task.pool, cuts[cut])
            tried = {one for one in tried if one[0] != cut[0]}  # Another operator stands there now.
        else:
            tried.add(cut)
    return expression


def _is_little(losses: NDArray[np.float64]) -> bool:
    loss, error = losses.mean(), losses.std(ddof=1) / np.sqrt(len(losses))
    return bool(loss - error <= _SURE_LOSS and loss + error <= _POSSIBLE_LOSS)


def _cuts(pool: GenePool, expression: Expression) -> dict[Cut, Expression]:
    """Every expression that is shorter in one place."""
    cuts, ways = dict[Cut, Expression](), Counter[Place]()
    for place, stand_in in shorter(pool, expression):
        ways[place] += 1
        with contextlib.suppress(InputError):
            rest = pool.canonical(put(pool, expression, place, stand_in))
            if rest.length < expression.length:
                cuts[place, ways[place]] = rest
    return cuts
