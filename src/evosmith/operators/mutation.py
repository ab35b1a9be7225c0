"""Mutations that add noise to real genes."""

import numpy as np

from evosmith.engine.declaration import child, operator, parameter
from evosmith.engine.kinds import Number, Variation, per_gene
from evosmith.engine.lanes import flat
from evosmith.engine.randomness import fill_normal
from evosmith.engine.records import Floats
from evosmith.engine.state import Batch, Encoding, Population, Run


@operator(Encoding.REAL, source="Metelková 2006, 1.10")
class Gaussian(Variation):
    """Add sigma N(0, 1) to every gene. If `relative`, sigma is a share of the gene's range."""

    base: Variation = child()
    sigma: Number = parameter(0.1, 1e-4, 0.4, log=True)
    relative: bool = parameter(True)

    noise: Floats

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        self.noise = np.zeros(len(run.width))

    def make(self, run: Run, population: Population, batch: Batch) -> None:
        self.base.make(run, population, batch)
        genes, sigmas = flat(batch.x), per_gene(self.sigma, run, population, batch)
        width, noise, relative = run.width, self.noise, self.relative
        for start in range(0, len(genes), len(width)):
            x, sigma = genes[start : start + len(width)], sigmas[start:]
            fill_normal(run, noise[: len(x)])
            for k in range(len(x)):
                scale = width[k]
                x[k] += sigma[k] * noise[k] * (scale if relative else 1.0)
