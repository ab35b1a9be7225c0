"""The breed job: each round searches, selects and confirms."""

from evosmith.algorithms import Algorithm
from evosmith.breeding.driver import Driver
from evosmith.breeding.judging import Contender, judge
from evosmith.breeding.race import Race, once_each
from evosmith.breeding.result import BreedResult
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.study import Job, Ledger

BRED = "bred"
_STEPS = 150  # Batches in a round


class Breeder:
    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger
        self._race = Race(task, ledger)
        self._driver = Driver(task.driver, task.pool, task.genes, list(task.starts.values()), ledger.rng(1))

    def job(self) -> Job[BreedResult]:
        task, ledger, race = self._task, self._ledger, self._race
        for budget in ledger.budgets:
            runs = budget - ledger.planned
            batch, confirmation = max(16, runs // _STEPS), max(runs // 10, 5 * (1 + len(task.baselines)))
            while (left := budget - confirmation - runs // 10 - ledger.planned) > 0:
                reruns = race.reruns(min(batch, left) // 2)
                new = self._driver.propose(min(batch, left) - sum(reruns.values()), race.score)
                if not new:
                    break
                yield from race.run("search", once_each(new) | reruns)
            while (left := budget - confirmation - ledger.planned) > 0:
                yield from race.run("selection", race.reruns(min(batch, left)))
            (bred,) = race.leaders(1)
            contenders = yield from judge(task, ledger, {BRED: bred, **task.baselines}, budget - ledger.planned)
        return self._result(bred, contenders)

    def partial_result(self) -> BreedResult:
        leaders = self._race.leaders(1)
        if not leaders:
            raise KeyboardInterrupt
        return self._result(leaders[0], [])

    def _result(self, bred: Expression, contenders: list[Contender]) -> BreedResult:
        task, tried = self._task, len(self._race.entrants)
        verdict = f"Bred from {tried:,} expressions." if contenders else "Interrupted; this is the best so far."
        held_out, history = task.judging != task.training, self._ledger.history
        return BreedResult(
            Algorithm(bred), Algorithm(bred), verdict, contenders, held_out, tried, history, not contenders
        )
