"""The breed job. A round races the presets, searches, sets constants, prunes, and confirms."""

import contextlib

from evosmith.algorithms import Algorithm
from evosmith.breeding.constants import set_constants
from evosmith.breeding.driver import Driver
from evosmith.breeding.edits import Editor, put, shorter
from evosmith.breeding.judging import Contender, judge
from evosmith.breeding.race import Race
from evosmith.breeding.result import BRED, BreedResult, verdict_of
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.errors import InputError
from evosmith.study import Job, Ledger

# Shares of a round's runs. The search gets the rest.
_PRESETS, _BASELINE, _CONSTANTS, _SELECTION, _PRUNING, _CONFIRMATION = 0.06, 0.08, 0.14, 0.07, 0.07, 0.08
_STEPS = 150  # Batches in a round
_PARENTS = 6
_PRUNING_LOSS = 0.005  # The most quality that doing without an operator may seem to cost


class Breeder:
    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger
        self._race, self._random = Race(task, ledger), ledger.rng(1)
        self._editor = Editor(task.pool, self._random, constants=task.constants != "fixed")
        self._starts = {task.pool.canonical(start): name for name, start in reversed(task.starts.items())}
        self._driver: Driver | None = None
        self._preset: dict[str, Expression] = {}  # The best one, tuned, by its name

    def job(self) -> Job[BreedResult]:
        task, ledger, race = self._task, self._ledger, self._race
        for budget in ledger.budgets:
            runs = budget - ledger.planned
            end = budget - max(int(_CONFIRMATION * runs), 5 * (1 + bool(task.starts) + len(task.baselines)))
            if self._starts and not self._preset:
                yield from self._tune_best_preset(runs)
            constants = 0 if task.constants == "fixed" else int(_CONSTANTS * runs)
            yield from self._search(runs, end - constants - int((_SELECTION + _PRUNING) * runs))
            leaders = race.leaders(5)
            tuned = yield from set_constants(leaders[0], task, race, ledger, constants)
            bred = yield from race.halve("selection", [tuned, *leaders], (end - ledger.planned) // 2)
            bred = yield from self._pruned(bred, end)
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
        self._preset = {self._starts[best] + ", tuned" * (tuned != best): tuned}
        yield from race.run("presets", {tuned: max(1, runs // 200)})

    def _search(self, runs: int, until: int) -> Job[None]:
        task, race, batch = self._task, self._race, max(16, runs // _STEPS)
        if self._driver is None:
            starts = [one for one in race.leaders(len(race.entrants)) if one in self._starts]
            self._driver = Driver(task.driver, task.pool, task.genes, starts, self._random)
        while (left := until - self._ledger.planned) > 0:
            reruns = race.reruns(5 * batch // 6, most=max(4, runs // 60))
            reruns = reruns if sum(reruns.values()) < left else {}
            wanted = min(max(batch // 6, batch - sum(reruns.values())), left - sum(reruns.values()))
            new = self._edits(self._random.binomial(wanted, task.edits))
            new += self._driver.propose(wanted - len(new), race.score) if len(new) < wanted else []
            if not new:
                return
            yield from race.run("search", dict.fromkeys(new, 1) | reruns)

    def _edits(self, count: int) -> list[Expression]:
        """New expressions, each an edit or two from one of the leaders."""
        pool, race, found = self._task.pool, self._race, list[Expression]()
        leaders = race.leaders(_PARENTS)
        self._editor.donors = [*self._starts, *leaders]
        for _ in range(20 * count if leaders else 0):
            if len(found) == count:
                break
            with contextlib.suppress(InputError):
                child = leaders[int(len(leaders) * self._random.random() ** 2)]
                for _ in range(self._random.geometric(0.75)):
                    child = self._editor.edited(child)
                child = pool.canonical(child)
                if child.length <= self._task.genes and race.score(child) is None and child not in found:
                    found.append(child)
        return found

    def _pruned(self, expression: Expression, until: int) -> Job[Expression]:
        """Do without one operator after another, while the best such expression is as good, as far as runs can tell."""
        pool, race = self._task.pool, self._race
        while (runs := (until - self._ledger.planned) // 2) > 1:
            field = []
            for place, stand_in in shorter(pool, expression):
                with contextlib.suppress(InputError):
                    field.append(pool.canonical(put(pool, expression, place, stand_in)))
            field = [one for one in field if one.length < expression.length]
            if not field:
                break
            rival = yield from race.halve("pruning", field, runs // 2)
            yield from race.run("pruning", {rival: max(1, runs // 3), expression: max(1, runs // 6)})
            loss = min(race.error(rival), _PRUNING_LOSS)
            if (race.score(rival) or 0.0) < (race.score(expression) or 0.0) - loss:
                break
            expression = rival
        return expression

    def _result(self, bred: Expression, contenders: list[Contender]) -> BreedResult:
        preset = contenders[1] if contenders and self._preset else None
        chosen = self._preset[preset.name] if preset and preset.lead.mean <= 0 else bred
        held_out, tried = self._task.judging != self._task.training, len(self._race.entrants)
        verdict = verdict_of(contenders, preset, tried, held_out)
        history = self._ledger.history
        return BreedResult(
            Algorithm(chosen), Algorithm(bred), verdict, contenders, held_out, tried, history, not contenders
        )
