"""Racing: every expression gets a run, and only those that might be the best get more."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosmith.breeding.quality import Yardstick, curves_of
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.space import ALGORITHM
from evosmith.study import Job, Ledger, Request
from evosmith.targets.algorithm import CURVE_POINTS

_COST_OF_AN_OPERATOR = 2e-4  # In quality: enough to prefer the shorter of two equals
_CAUTION, _HOPE = 1.5, 1.0  # Standard errors below and above a score
_PRIOR_RUNS = 3  # How many runs the pooled variance counts for
_FEW = 4  # Expressions with fewer runs say little about an instance, or about the noise


class Standing(NamedTuple):
    """For each expression, in the order of entry."""

    runs: NDArray[np.int64]
    score: NDArray[np.float64]
    error: NDArray[np.float64]


class Race:
    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger
        self._order = ledger.rng(0).permutation(task.training).tolist()
        self._numbers: dict[Expression, int] = {}
        self._lengths: list[int] = []
        self._entrant, self._instance = np.empty(0, int), np.empty(0, int)
        self._curves = np.empty((0, CURVE_POINTS))
        self.entrants: list[Expression] = []
        self.standing = Standing(np.empty(0, int), np.empty(0), np.empty(0))

    def score(self, expression: Expression) -> float | None:
        number = self._numbers.get(expression)
        return None if number is None or number >= len(self.standing.score) else float(self.standing.score[number])

    def leaders(self, count: int) -> list[Expression]:
        """The best by a cautious estimate, so never by luck alone."""
        cautious = self.standing.score - _CAUTION * self.standing.error
        return [self.entrants[number] for number in np.argsort(-cautious, kind="stable")[:count]]

    def reruns(self, allowance: int) -> dict[Expression, int]:
        """Double the runs of those that might beat the leader, the most hopeful first, within an allowance."""
        runs, score, error = self.standing
        if not len(runs):
            return {}
        leader, hopeful = int(np.argmax(score - _CAUTION * error)), score + _HOPE * error
        rivals = [n for n in np.argsort(-hopeful, kind="stable")[:allowance] if hopeful[n] >= score[leader]]
        counts, largest = {}, max(1, allowance // 4)
        for number in rivals:
            if (count := int(min(runs[number], largest, allowance))) > 0:
                counts[self.entrants[number]] = count
                allowance -= count
        return counts

    def run(self, stage: str, counts: Mapping[Expression, int]) -> Job[None]:
        """Each expression goes round the instances, from a place of its own."""
        planned = []
        for expression, count in counts.items():
            number = self._numbers.setdefault(expression, len(self.entrants))
            if number == len(self.entrants):
                self.entrants.append(expression)
                self._lengths.append(sum(1 for _ in expression.walk()))
            done = int(self.standing.runs[number]) if number < len(self.standing.runs) else 0
            planned += [(number, self._order[(number + done + k) % len(self._order)]) for k in range(count)]

        def propose() -> list[Request]:
            texts = {number: str(self.entrants[number]) for number in {number for number, _ in planned}}
            seeds = self._ledger.seeds(len(planned))
            return [Request({ALGORITHM: texts[n]}, i, seed) for (n, i), seed in zip(planned, seeds, strict=True)]

        runs = yield from self._ledger.wait(self._ledger.plan(stage, propose))
        self._entrant = np.append(self._entrant, [number for number, _ in planned])
        self._instance = np.append(self._instance, [instance for _, instance in planned])
        self._curves = np.vstack([self._curves, curves_of(runs)])
        self.standing = self._estimate()
        self._ledger.status = f"best so far {self.score(self.leaders(1)[0]):.3f}, of {len(self.entrants):,} tried"

    def yardstick(self, instance: int) -> Yardstick:
        return self._task.yardstick(instance, self._curves[self._instance == instance])

    def _estimate(self) -> Standing:
        """Fit quality = expression's score + instance's offset, by alternating means."""
        entrant, instance, quality = self._entrant, self._instance, np.empty(len(self._entrant))
        for seen in np.unique(instance):
            quality[instance == seen] = self.yardstick(seen).quality(self._curves[instance == seen], steering=True)
        runs = np.bincount(entrant)
        weight = np.where(runs[entrant] >= _FEW, 1.0, 0.02)
        known, offset = np.bincount(instance, weight), np.zeros(instance.max() + 1)
        for _ in range(10):
            score = np.bincount(entrant, quality - offset[instance]) / runs
            offset = np.bincount(instance, weight * (quality - score[entrant])) / (known + 0.01)
            offset -= offset[known > 0].mean()
        squares = np.bincount(entrant, (quality - offset[instance] - score[entrant]) ** 2)
        trust = np.where(runs >= _FEW, 1.0, 0.02)
        pooled = (squares @ trust + 0.01) / ((runs - 1) @ trust + 1)
        variance = (squares + _PRIOR_RUNS * pooled) / (runs - 1 + _PRIOR_RUNS)
        return Standing(runs, score - _COST_OF_AN_OPERATOR * np.array(self._lengths), np.sqrt(variance / runs))


def once_each(expressions: Sequence[Expression]) -> dict[Expression, int]:
    return dict.fromkeys(expressions, 1)
