"""Selections: the leaves of a variation, which fill the batch with copies of members."""

from collections.abc import Mapping
from typing import Any

from evosmith.engine.arithmetic import copy, fill
from evosmith.engine.compiler import inlined
from evosmith.engine.declaration import operator
from evosmith.engine.kinds import Variation
from evosmith.engine.lanes import flat
from evosmith.engine.randomness import draw_others
from evosmith.engine.state import Batch, Population, Run, gather


@inlined
def take_sources(population: Population, batch: Batch) -> None:
    """Copy the members named in `batch.source` into the batch."""
    gather(population, batch.source, batch.size, batch)


@operator(source="Metelková 2006, 5.2")
class Select(Variation):
    """A random member other than the active one."""

    @staticmethod
    def least_size(arguments: Mapping[str, Any]) -> int:
        return 2

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        draw_others(run, population, batch, batch.source)
        take_sources(population, batch)


@operator()
class Active(Variation):
    """The active member itself."""

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        copy(batch.parent[: batch.size], batch.source)
        copy(flat(batch.active), flat(batch.x))


@operator()
class Best(Variation):
    """The best member."""

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        fill(batch.source[: batch.size], population.best)
        take_sources(population, batch)
