"""Crossovers for real genes and bits."""

import math

import numpy as np

from evosmith.engine.arithmetic import log_positive
from evosmith.engine.declaration import child, operator, parameter, probability
from evosmith.engine.kinds import Number, Variation, make_beside, per_gene, per_row
from evosmith.engine.lanes import flat
from evosmith.engine.randomness import integer_at, stream, uniform_at
from evosmith.engine.records import Floats
from evosmith.engine.state import Batch, Encoding, Population, Run, capacity, reserve_batch


class TwoParents(Variation):
    """The first child fills the batch, and the second fills `mates`."""

    first: Variation = child()
    second: Variation = child()

    mates: Batch

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        reserve_batch(self.mates, capacity(batch), run.dim)


@operator(Encoding.REAL, Encoding.BITS, source="Storn and Price 1997")
class Binomial(Variation):
    """Each gene comes from the donor with probability CR, else from the active member. If `forced`, one surely does."""

    donor: Variation = child()
    CR: Number = probability(0.9)
    forced: bool = parameter(True)

    saved: Floats

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        self.saved = np.zeros(capacity(batch))

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.donor.make(run, population, batch)
        x, active, rate = flat(batch.x), flat(batch.active), per_gene(self.CR, run, population, batch)
        forced, dim, places, saved = batch.size * self.forced, run.dim, batch.picked, self.saved
        at = stream(run, forced)
        for i in range(forced):
            places[i] = i * dim + integer_at(at + i, dim)
        for i in range(forced):
            saved[i] = x[places[i]]
        at = stream(run, len(x))
        for k in range(len(x)):
            given, own = x[k], active[k]
            x[k] = given if uniform_at(at + k) < rate[k] else own
        for i in range(forced):
            x[places[i]] = saved[i]


@operator(Encoding.REAL, Encoding.BITS, source="Storn and Price 1997")
class Exponential(Variation):
    """A ring of genes comes from the donor, growing with probability CR a gene. The active member gives the rest."""

    donor: Variation = child()
    CR: Number = probability(0.9)

    lengths: Floats

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        self.lengths = np.zeros(capacity(batch))

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.donor.make(run, population, batch)
        x, active, rate = batch.x, batch.active, per_row(self.CR, run, population, batch)
        count, dim, starts, lengths = batch.size, run.dim, batch.picked, self.lengths
        at = stream(run, 2 * count)
        for i in range(count):  # The length is geometric.
            starts[i] = integer_at(at + i, dim)
            lengths[i] = log_positive(1.0 - uniform_at(at + count + i)) / (log_positive(rate[i] + 1e-300) - 1e-300)
        for i in range(count):
            start, end = starts[i], starts[i] + 1 + math.floor(min(lengths[i], dim))
            for j in range(dim):
                given, own = x[i, j], active[i, j]
                x[i, j] = given if ((j >= start) & (j < end)) | (j < end - dim) else own


@operator(Encoding.REAL, source="Tomola Fabro 2013, 5")
class Blend(TwoParents):
    """first + weight (second - first): a point on the line through both."""

    weight: Number = parameter(0.5, 0, 1, least=-2, most=3)

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.first.make(run, population, batch)
        x, mate = flat(batch.x), make_beside(self.second, run, population, batch, self.mates)
        weight = per_gene(self.weight, run, population, batch)
        for k in range(len(x)):
            x[k] += weight[k] * (mate[k] - x[k])
