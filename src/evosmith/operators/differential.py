"""Mutations whose steps are differences between members."""

from collections.abc import Mapping
from typing import Any

from evosmith.engine.compiler import compiled
from evosmith.engine.declaration import child, operator, parameter
from evosmith.engine.kinds import Number, Variation, per_gene
from evosmith.engine.randomness import draw_others
from evosmith.engine.records import Floats
from evosmith.engine.state import Batch, Encoding, Population, Rows, Run, capacity, gather, reserve


class _TwoOthers(Variation):
    plus: Rows
    minus: Rows

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        reserve(self.plus, capacity(batch), run.dim)
        reserve(self.minus, capacity(batch), run.dim)


@compiled
def _others(run: Run, population: Population, batch: Batch, into: Rows) -> Floats:
    return gather(population, draw_others(run, population, batch), batch.size, into)


@operator(Encoding.REAL, source="Storn and Price 1997")
class Differential(_TwoOthers):
    """base + F (a - b), for each of `pairs` pairs of other members a and b."""

    base: Variation = child()
    F: Number = parameter(0.8, 0.1, 1.2, most=4)
    pairs: int = parameter(1, least=1, most=3)

    @staticmethod
    def least_size(arguments: Mapping[str, Any]) -> int:
        return 2 + 2 * (arguments["pairs"] if isinstance(arguments["pairs"], int) else 1)

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.base.make(run, population, batch)
        x, factor = batch.x.ravel(), per_gene(self.F, run, population, batch)
        for _ in range(self.pairs):
            a, b = _others(run, population, batch, self.plus), _others(run, population, batch, self.minus)
            for k in range(len(x)):
                x[k] += factor[k] * (a[k] - b[k])


@operator(Encoding.REAL, source="Metelková 2006, 5.2")
class Mutation(_TwoOthers):
    """b + F (base - a), with other members a and b. Unlike `Differential`, it scales what is nested in it."""

    base: Variation = child()
    F: Number = parameter(0.8, 0.1, 1.2, most=4)

    @staticmethod
    def least_size(arguments: Mapping[str, Any]) -> int:
        return 4

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.base.make(run, population, batch)
        x, factor = batch.x.ravel(), per_gene(self.F, run, population, batch)
        b, a = _others(run, population, batch, self.plus), _others(run, population, batch, self.minus)
        for k in range(len(x)):
            x[k] = b[k] + factor[k] * (x[k] - a[k])
