"""The compare job: every algorithm runs on every instance with the same seeds."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from evosmith.comparison.analysis import Rules, analyse
from evosmith.comparison.result import CompareResult, Pair
from evosmith.comparison.scores import Score, scores_of
from evosmith.stats.verdict import UNDECIDED
from evosmith.study import Job, Ledger, Request, Ticket

_FIRST_LOOK = 12  # seeds
_RUNS_AHEAD = 20_000
_INTERRUPTED = "The study is unfinished, so this is from the runs so far and may change."


@dataclass(frozen=True)
class Task:
    """`configs` has one for each algorithm, and `instances` their names. `looks` are counts of seeds, rising."""

    configs: Sequence[dict[str, Any]]
    instances: Sequence[str]
    looks: Sequence[int]
    cost: str | None
    rules: Rules

    @property
    def runs_a_seed(self) -> int:
        return len(self.configs) * len(self.instances)

    @property
    def runs(self) -> int:
        return self.looks[-1] * self.runs_a_seed


def doubling_looks(seeds: int) -> list[int]:
    """Where a sequential study may stop: at `seeds`, at half of that, and so on."""
    halved = (seeds >> halvings for halvings in range(seeds.bit_length(), 0, -1))
    return [*(look for look in halved if look >= _FIRST_LOOK), seeds]


def unfinished(scores: Sequence[Score], rules: Rules) -> CompareResult:
    result = analyse(scores, rules)
    return replace(result, interrupted=True, notices=[_INTERRUPTED, *result.notices])


def _settled(pair: Pair, instances: int) -> bool:
    """Once every instance shows a difference, only more instances would help."""
    return pair.answer != UNDECIDED or (pair.better_on or 0) + (pair.worse_on or 0) == instances


class Comparer:
    """A batch holds one seed of each instance, so a study that is extended equals one that began that large."""

    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger

    def job(self) -> Job[CompareResult]:
        task, ledger, scores = self._task, self._ledger, list[Score]()
        waiting: deque[Ticket] = deque()
        for seeds in task.looks:
            while len(scores) < (until := seeds * task.runs_a_seed):
                while ledger.planned < min(until, len(scores) + task.runs_a_seed + _RUNS_AHEAD):
                    waiting.append(ledger.plan("comparison", self._requests))
                scores += scores_of((yield from ledger.wait(waiting.popleft())), task.instances, task.cost)
            result = analyse(scores, task.rules)
            if all(_settled(pair, len(task.instances)) for pair in result.pairs):
                break
        stopped = [f"It stopped after {seeds:,} of at most {task.looks[-1]:,} seeds."] * (seeds < task.looks[-1])
        return replace(result, history=ledger.history, notices=[*result.notices, *stopped])

    def partial_result(self) -> CompareResult:
        history = self._ledger.history
        scores = scores_of(history, self._task.instances, self._task.cost)
        if len({score.algorithm for score in scores}) < 2:
            raise KeyboardInterrupt
        return replace(unfinished(scores, self._task.rules), history=history)

    def _requests(self) -> list[Request]:
        seeds = enumerate(self._ledger.seeds(len(self._task.instances)))
        return [Request(config, instance, seed) for instance, seed in seeds for config in self._task.configs]
