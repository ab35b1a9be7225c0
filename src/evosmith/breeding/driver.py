"""One of the engine's own algorithms, searching the genomes."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from evosmith.breeding.genepool import GenePool
from evosmith.engine.domain import domain_of
from evosmith.engine.expression import Expression
from evosmith.engine.runner import Runner
from evosmith.errors import InputError

_GENOMES = 10**6  # The driver's budget. Most cost no run, since their expressions are known.
_DRY_GENOMES = 2000  # After so many known ones in a row, the driver has converged and starts again.


class Driver:
    """Proposes expressions. It is told their scores once all of its batch have one."""

    def __init__(
        self, search: Expression, pool: GenePool, genes: int, starts: Sequence[Expression], random: np.random.Generator
    ) -> None:
        self._search, self._pool, self._random = search, pool, random
        self._decoded = lru_cache(_DRY_GENOMES)(self._decode)
        self._values = max(map(len, pool.grammar.options.values()))
        self._domain = domain_of((0, self._values - 1), integrality=True, dim=genes)
        encoded = (pool.grammar.encode(pool.tree(start)) for start in starts)
        self._begin(
            [
                [*known, *random.integers(self._values, size=genes - len(known))]
                for known in encoded
                if len(known) <= genes
            ]
        )

    def _begin(self, genomes: Sequence[Sequence[int]] = ()) -> None:
        seed = int(self._random.integers(2**31))
        self._runner = Runner(self._search, self._domain, _GENOMES, seed, origin=genomes or None)
        self._batch: list[Expression | None] = []
        self._dry = 0

    def propose(self, count: int, score: Callable[[Expression], float | None]) -> list[Expression]:
        """Up to `count` expressions without a score. None at all means that it found none, even after a restart."""
        for _ in range(2):
            while self._dry < _DRY_GENOMES and not self._runner.done:
                if not self._batch:
                    self._batch = [self._decoded(tuple(genome)) for genome in self._runner.ask().astype(int).tolist()]
                scores = [score(expression) if expression else -np.inf for expression in self._batch]
                new = [one for one, known in zip(self._batch, scores, strict=True) if one and known is None]
                if new:
                    self._dry = 0
                    return list(dict.fromkeys(new))[:count]
                self._runner.tell(-np.array(scores, float))
                self._dry += len(self._batch)
                self._batch = []
            self._begin()
        return []

    def _decode(self, genome: Sequence[int]) -> Expression | None:
        try:
            return self._pool.canonical(self._pool.expression(self._pool.grammar.decode(genome)))
        except InputError:  # Such as a constant from one place that is out of range in another
            return None
