"""The breed job. A round races the presets, searches, sets constants, prunes, and confirms."""

from evosmith.algorithms import Algorithm
from evosmith.breeding.constants import set_constants
from evosmith.breeding.judging import Contender, judge
from evosmith.breeding.pruning import pruned
from evosmith.breeding.race import Race
from evosmith.breeding.result import BRED, BreedResult, verdict_of
from evosmith.breeding.search import SearchStage
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.study import Job, Ledger

# Shares of a round's runs. The search gets the rest.
_PRESETS, _BASELINE, _CONSTANTS, _SELECTION, _PRUNING, _CONFIRMATION = 0.06, 0.08, 0.14, 0.07, 0.07, 0.08


class Breeder:
    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger
        self._race = Race(task, ledger)
        self._starts = {task.pool.canonical(start): name for name, start in reversed(task.starts.items())}
        self._search = SearchStage(task, ledger, self._race, self._starts)
        self._preset: dict[str, Expression] = {}  # The best one, tuned, by its name

    def job(self) -> Job[BreedResult]:
        task, ledger, race = self._task, self._ledger, self._race
        for budget in ledger.budgets:
            runs = budget - ledger.planned
            end = budget - max(int(_CONFIRMATION * runs), 5 * (1 + bool(task.starts) + len(task.baselines)))
            if self._starts and not self._preset:
                yield from self._tune_best_preset(runs)
            constants = 0 if task.constants == "fixed" else int(_CONSTANTS * runs)
            yield from self._search.run(runs, end - constants - int((_SELECTION + _PRUNING) * runs))
            leaders = race.leaders(5)
            tuned = yield from set_constants(leaders[0], task, race, ledger, constants)
            bred = yield from race.halve("selection", [tuned, *leaders], (end - ledger.planned) // 2)
            bred = yield from pruned(bred, task, race, ledger, end)
            field = [(BRED, bred), *self._preset.items(), *task.baselines.items()]
            contenders = yield from judge(task, ledger, field, budget - ledger.planned)
        return self._result(bred, contenders)

    def partial_result(self) -> BreedResult:
        leaders = self._race.leaders(1)
        if not leaders:
            raise KeyboardInterrupt
        return self._result(leaders[0], [])

    def _tune_best_preset(self, runs: int) -> Job[None]:
        race, allowance = self._race, max(int(_PRESETS * runs), min(2 * len(self._starts), runs // 3))
        best = yield from race.halve("presets", list(self._starts)[::-1], allowance)
        tuned = yield from set_constants(best, self._task, race, self._ledger, int(_BASELINE * runs))
        tuned = yield from race.halve("presets", [tuned, best], runs // 50)
        self._preset = {self._starts[best] + ", tuned" * (tuned != best): tuned}

    def _result(self, bred: Expression, contenders: list[Contender]) -> BreedResult:
        preset = contenders[1] if contenders and self._preset else None
        chosen = self._preset[preset.name] if preset and preset.lead.mean <= 0 else bred
        held_out, tried = self._task.judging != self._task.training, len(self._race.entrants)
        verdict = verdict_of(contenders, preset, tried, held_out)
        history = self._ledger.history
        return BreedResult(
            Algorithm(chosen), Algorithm(bred), verdict, contenders, held_out, tried, history, not contenders
        )
