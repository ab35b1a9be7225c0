"""One short best-first search through edits of formulas."""

import heapq
import math
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from random import Random

import numpy as np

from evosmith.regression.fitting.exponents import round_exponents
from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import Formula, size
from evosmith.regression.formulas.rewrites import rewrites
from evosmith.regression.searching.edits import RandomEdits, omissions
from evosmith.regression.searching.genomes import search_genomes
from evosmith.regression.searching.guidance import guided_edits
from evosmith.regression.searching.library import Library
from evosmith.regression.searching.plans import Plan
from evosmith.regression.searching.scoring import Scored, Scorer, elite_of

_STEPS, _TOLERANCE = 12, 3e-3  # Of a formula's fit
_OMISSIONS, _RANDOM_EDITS, _LOOSENED = 5, 10, 3  # In one step
_LOOSE_COLUMNS = 10
_OVERSIZE = 10
_CLOSE, _NEARLY_EXACT = 1e-4, 1e-12  # Losses at which shortening comes first, and at which it is exhaustive
_IDLE_STEPS = 6


class _Spent(Exception):
    pass


class Episode:
    """It prefers formulas by `Scored.cost` at the plan's price. Each formula that it tries is one evaluation."""

    def __init__(
        self,
        plan: Plan,
        scorer: Scorer,
        sample: Sample,
        library: Library,
        random: Random,
        is_over: Callable[[int], bool],
    ) -> None:
        self._plan, self._scorer, self._sample, self._library = plan, scorer, sample, library
        self._random, self._is_over, self._edit = random, is_over, RandomEdits(sample, plan.functions, random)
        self._seen: dict[tuple[float, ...], Scored | None] = {}
        self._queue: list[tuple[float, Scored]] = []
        self.evaluations = 0

    def run(self) -> list[Scored]:
        plan, random = self._plan, self._random
        self._library.stock(np.random.default_rng(random.getrandbits(64)), plan.functions, plan.start)
        ways = omissions(plan.start, self._sample) if plan.omit else []
        with suppress(_Spent):
            self._try(random.choice(ways)() if ways else plan.start)
            if plan.genomes:
                search_genomes(plan.functions, len(self._sample.columns), self._cost, plan.genomes, random)
            while self._queue:
                best = heapq.heappop(self._queue)[1]
                if best.is_exact:
                    self._simplify(best)
                    break
                if (best.size <= plan.max_size or best.loss < _NEARLY_EXACT) and not self._shorten(best):
                    self._extend(best)
        return elite_of(filter(None, self._seen.values()))

    def _count(self) -> None:
        if self._is_over(self.evaluations):
            raise _Spent
        self.evaluations += 1

    def _cost(self, formula: Formula) -> float:
        scored = self._try(formula)
        return scored.cost(self._plan.price) if scored else math.inf

    def _try(self, formula: Formula) -> Scored | None:
        """Score a formula and queue it, unless its like was tried."""
        if size(formula) > self._plan.max_size + _OVERSIZE or not self._plan.functions.allow(formula):
            return None
        self._count()
        program = Program(formula, self._sample.layout)
        key = (*program.key, *program.numbers) if self._scorer.task.version == "basic" else program.key
        if key not in self._seen:
            scored = self._seen[key] = self._scorer(program, self._sample, _STEPS, _TOLERANCE)
            if scored:
                heapq.heappush(self._queue, (scored.cost(self._plan.price), scored))
        return self._seen[key]

    def _shorten(self, best: Scored) -> bool:
        """Whether a new and shorter formula turned out better."""
        ways = omissions(best.formula, self._sample)
        ways = self._random.sample(ways, len(ways) if best.loss < _NEARLY_EXACT else min(len(ways), _OMISSIONS))
        shortest = min(rewrites(best.formula), key=size, default=best.formula)
        for formula in chain([shortest] * (size(shortest) < best.size), (way() for way in ways)):
            waiting = len(self._queue)
            if self._cost(formula) < best.cost(self._plan.price) - 1e-3 and len(self._queue) > waiting:
                return True
        return False

    def _simplify(self, best: Scored) -> None:
        """Walk through exact formulas, the shortest first, until some steps in a row have found no shorter one."""
        idle, shortest = 0, best.size
        while best.is_exact and idle < _IDLE_STEPS:
            for formula in chain((way() for way in omissions(best.formula, self._sample)), rewrites(best.formula)):
                self._try(formula)
            if not self._queue:
                return
            best = heapq.heappop(self._queue)[1]
            idle, shortest = idle + 1 if best.size >= shortest else 0, min(shortest, best.size)

    def _extend(self, best: Scored) -> None:
        """Try guided and random edits; then fit the exponents of the best of them, and of a few others."""
        self._count()
        random, price = self._random, self._plan.price
        shorten = best.loss < _CLOSE or random.random() < 0.3
        edits = guided_edits(best.formula, self._sample, self._library, random, price, shorten)
        edits += [self._edit(best.formula) for _ in range(_RANDOM_EDITS)]
        scored = sorted(set(filter(None, map(self._try, edits))), key=lambda one: (one.cost(price), one))
        if self._scorer.task.version != "nf":
            return
        bar, others = best.loss, scored[_LOOSENED:]
        for one in [best, *scored[:_LOOSENED], *random.sample(others, min(_LOOSENED, len(others)))]:
            loosened = self._loosen(one.formula, 0.9 * min(bar, one.loss))
            bar = min(bar, 3 * loosened.loss) if loosened else bar

    def _loosen(self, formula: Formula, bar: float) -> Scored | None:
        """Fit all its exponents; and if the loss then falls below `bar`, round them and try the result."""
        self._count()
        sample, columns = self._sample, range(len(self._sample.columns))
        program = Program(formula, sample.layout, self._random.sample(columns, min(len(columns), _LOOSE_COLUMNS)))
        if 1.5 * len(program.free) > len(sample.y):
            return None
        if not sample.fit(program, 20, 1e-2) < (math.sqrt(bar) if sample.absolute else bar):
            return None
        round_exponents(program, sample, self._plan.functions, self._plan.price)
        return self._try(program.fitted())
