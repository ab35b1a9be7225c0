"""The search stage: new expressions from the driver and from edits, raced as they come."""

import contextlib
from collections.abc import Collection
from fractions import Fraction

import numpy as np

from evosmith.breeding.driver import Driver
from evosmith.breeding.edits import Editor
from evosmith.breeding.race import Race
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.errors import InputError
from evosmith.study import Job, Ledger

Lineage = tuple[str, ...]  # The operators of its first expression

_STEPS = 150  # Batches in a round
_RERUNS = Fraction(5, 6)  # The share of a batch that known expressions may take
_WELL_MEASURED = 60  # An expression with one in so many of a round's runs gets no more.
_PARENTS = 6
_CROSSINGS, _CROSSING_SHARE, _HELPERS = 3, 0.08, 3
_OUTSIDERS = 0.6  # The share of edits that other lineages get at first; it falls to none


class SearchStage:
    """An edit belongs to its parent's lineage.

    Other lineages' champions are edited too: a new kind of algorithm seldom leads before its constants are set.
    """

    def __init__(self, task: Task, ledger: Ledger, race: Race, starts: Collection[Expression]) -> None:
        self._task, self._ledger, self._race, self._starts = task, ledger, race, starts
        self._random: np.random.Generator = ledger.rng(1)
        self._editor = Editor(task.pool, self._random, constants=task.constants != "fixed")
        self._driver: Driver | None = None
        self._lineages: dict[Expression, Lineage] = {}

    def run(self, runs: int, until: int) -> Job[None]:
        """Search until the ledger has planned `until` runs, in a round of `runs`."""
        task, batch = self._task, max(16, runs // _STEPS)
        allowance = until - self._ledger.planned
        if self._driver is None:
            starts = [one for one in self._race.leaders() if one in self._starts]
            self._driver = Driver(task.driver, task.pool, task.genes, starts, self._random)
            if task.edits:
                yield from self._open(starts, allowance)
        crossings = _CROSSINGS if task.edits and self._starts else 0
        while (left := until - self._ledger.planned) > 0:
            if left * _CROSSINGS <= crossings * allowance:
                crossings -= 1
                yield from self._cross(min(left, int(_CROSSING_SHARE * allowance)))
                continue
            reruns = self._race.reruns(int(_RERUNS * batch), most=max(4, runs // _WELL_MEASURED))
            reruns = reruns if sum(reruns.values()) < left else {}
            taken = sum(reruns.values())
            wanted = min(max(int((1 - _RERUNS) * batch), batch - taken), left - taken)
            new = self._edits(self._random.binomial(wanted, task.edits), _OUTSIDERS * left / allowance)
            new += self._driver.propose(wanted - len(new), self._race.score) if len(new) < wanted else []
            if not new:
                return
            yield from self._race.run("search", dict.fromkeys(new, 1) | reruns)

    def _open(self, starts: list[Expression], allowance: int) -> Job[None]:
        """Try each search inside the leader, and each variation that no start has, on its own.

        A hybrid's part may be all that these problems need, and is easier to edit.
        """
        task, race = self._task, self._race
        if starts:
            parts = [part for part in race.leaders(1)[0].walk() if part.operator.kind == "search"]
            yield from race.halve("search", parts, int(_CROSSING_SHARE * allowance))
        if plain := [one for one in task.pool.introductions(starts) if one.length <= task.genes]:
            yield from race.run("search", dict.fromkeys(plain[-max(1, allowance // 4) :], 1))

    def _cross(self, runs: int) -> Job[None]:
        """Join the leader with the presets that do well where it does not.

        A hybrid may gain on a few instances only, which a first run would seldom show, so these race on their own.
        """
        race, (leader,) = self._race, self._race.leaders(1)
        helpers = race.complements(leader, self._starts)[:_HELPERS]
        field = [one for helper in helpers for one in self._task.pool.hybrids(leader, helper)]
        if field := [one for one in field if one.length <= self._task.genes and race.score(one) is None]:
            yield from race.halve("search", field, runs)

    def _edits(self, count: int, outsiders: float) -> list[Expression]:
        """New expressions, each an edit or two from a leader or from the champion of another lineage."""
        pool, race, found = self._task.pool, self._race, list[Expression]()
        ranked, champions = race.leaders(), dict[Lineage, Expression]()
        for expression in ranked:
            champions.setdefault(self._lineage(expression), expression)
            if len(champions) > _PARENTS:
                break
        leaders, others = ranked[:_PARENTS], list(champions.values())[1:]
        self._editor.donors = [*self._starts, *leaders, *others]
        for _ in range(20 * count if leaders else 0):
            if len(found) == count:
                break
            parents = others if others and self._random.random() < outsiders else leaders
            child = parent = parents[int(len(parents) * self._random.random() ** 2)]
            with contextlib.suppress(InputError):
                for _ in range(self._random.geometric(0.75)):
                    child = self._editor.edited(child)
                child = pool.canonical(child)
                if child.length <= self._task.genes and race.score(child) is None and child not in found:
                    found.append(child)
                    self._lineages[child] = self._lineage(parent)
        return found

    def _lineage(self, expression: Expression) -> Lineage:
        return self._lineages.get(expression) or tuple(part.name for part in expression.walk())
