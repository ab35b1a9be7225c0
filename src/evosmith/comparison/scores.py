"""What a comparison is made from: a cost for each algorithm, instance and seed."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evosmith.errors import InputError, StudyError, unknown
from evosmith.space import ALGORITHM
from evosmith.stats.difference import Contrast
from evosmith.study import Run

MAX_ALGORITHMS = 50
MAX_SCORES = 10**6
_SHARED_TO_PAIR = 0.75  # of the smaller sample's seeds


class Score(NamedTuple):
    """One run's cost, or None if it failed. Without a seed it is paired with no other run."""

    algorithm: str
    instance: str
    seed: Hashable
    cost: float | None


def scores_of(runs: Iterable[Run], instances: Sequence[str], cost: str | None) -> list[Score]:
    """`cost` names the one to compare, where the target returns several."""
    return [Score(run.config[ALGORITHM], instances[run.instance], run.seed, _cost(run, cost)) for run in runs]


def _cost(run: Run, name: str | None) -> float | None:
    if not isinstance(run.cost, dict):
        if name is not None and run.cost is not None:
            raise StudyError(f"cost={name!r} names one of several costs, but {run.config[ALGORITHM]} returns a number")
        return run.cost
    if name is None and len(run.cost) > 1:
        raise InputError(
            f"the target returns the costs {list(run.cost)}; say which to compare, as cost={next(iter(run.cost))!r}"
        )
    if name is not None and name not in run.cost:
        raise unknown("cost", name, run.cost)
    return run.cost[name or next(iter(run.cost))]


class Grid:
    """Costs by instance and algorithm, turned so that lower is better. A failed run is infinite, and so ranks last."""

    def __init__(self, scores: Sequence[Score], maximize: bool) -> None:
        self.algorithms = list(dict.fromkeys(score.algorithm for score in scores))
        if not 2 <= len(self.algorithms) <= MAX_ALGORITHMS:
            raise InputError(f"a comparison needs 2 to {MAX_ALGORITHMS} algorithms, not {len(self.algorithms):,}")
        self.sign = -1.0 if maximize else 1.0
        columns = {name: column for column, name in enumerate(self.algorithms)}
        rows: dict[str, list[dict[Hashable, float]]] = {}
        for position, (algorithm, instance, seed, cost) in enumerate(scores):
            if instance not in rows:
                rows[instance] = [{} for _ in columns]
            key = ("unpaired", position) if seed is None else seed
            rows[instance][columns[algorithm]][key] = math.inf if cost is None else self.sign * cost
        self.instances, self._cells = list(rows), list(rows.values())
        self.costs = [[np.fromiter(cell.values(), float, len(cell)) for cell in row] for row in self._cells]
        self.counts = np.array([[len(cell) for cell in row] for row in self._cells])

    @cached_property
    def missing(self) -> np.ndarray:
        """For each algorithm, how many runs it lacks that others have."""
        seeds = np.array([len(set().union(*row)) for row in self._cells])
        expected = np.where(seeds < self.counts.sum(axis=1), seeds, self.counts.max(axis=1))
        return (expected[:, None] - self.counts).sum(axis=0)

    @cached_property
    def chances(self) -> np.ndarray:
        """Shape (instances, algorithms, algorithms): how often a run of one beats a run of the other, ties as half.

        It is Vargha and Delaney's A, and NaN where either has no run.
        """
        wins = np.empty((len(self.instances), len(self.algorithms), len(self.algorithms)))
        for instance, row in enumerate(self.costs):
            values, places = np.unique(np.concatenate(row), return_inverse=True)
            owners = np.repeat(np.arange(len(row)), self.counts[instance])
            tally = np.bincount(owners * len(values) + places, minlength=len(row) * len(values)).reshape(len(row), -1)
            wins[instance] = tally @ (tally.sum(axis=1, keepdims=True) - tally.cumsum(axis=1) + tally / 2).T
        with np.errstate(invalid="ignore"):
            return wins / (self.counts[:, :, None] * self.counts[:, None, :])

    @cached_property
    def medians(self) -> np.ndarray:
        """Shape (instances, algorithms)."""
        ordered = ([np.sort(cell).tolist() or [math.nan] for cell in row] for row in self.costs)
        return np.array([[c[(len(c) - 1) // 2] / 2 + c[len(c) // 2] / 2 for c in row] for row in ordered])

    def contrast(self, instance: int, first: int, second: int) -> Contrast:
        """Two algorithms' runs on one instance: paired by seed if they share most seeds."""
        a, b = self._cells[instance][first], self._cells[instance][second]
        shared = [seed for seed in a if seed in b]
        if len(shared) < _SHARED_TO_PAIR * min(len(a), len(b)):
            return Contrast(self.costs[instance][first], self.costs[instance][second])
        return Contrast.paired(np.array([a[seed] for seed in shared]), np.array([b[seed] for seed in shared]))
