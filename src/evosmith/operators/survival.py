"""Who makes up the next population."""

import numpy as np

from evosmith.engine.arithmetic import argsort
from evosmith.engine.declaration import operator, parameter
from evosmith.engine.kinds import Survival
from evosmith.engine.records import Ints
from evosmith.engine.state import Batch, Population, Rows, Run, capacity, gather_points, put, ranking, reserve, resize


@operator(source="Storn and Price 1997")
class Pairwise(Survival):
    """An offspring replaces its active member when it is no worse."""

    def keep(self, run: Run, population: Population, batch: Batch) -> None:
        costs, kept, parent, winners, count = batch.cost, population.cost, batch.parent, batch.picked, 0
        for i in range(batch.size):  # No branch here: who wins is as good as random.
            winners[count] = i
            count += costs[i] <= kept[parent[i]]
            kept[parent[i]] = min(costs[i], kept[parent[i]])
        for k in range(count):
            put(batch, winners[k], population, parent[winners[k]])


@operator(source="Tomola Fabro 2013, 5")
class Generational(Survival):
    """The `elite` best members stay, and the best offspring fill the rest. Too few offspring leave it smaller."""

    elite: int = parameter(1, 0, 20)

    elders: Rows
    order: Ints

    def start(self, run: Run, population: Population, batch: Batch) -> None:
        reserve(self.elders, min(self.elite, population.size), run.dim)
        self.order = np.zeros(capacity(batch), np.int64)

    def keep(self, run: Run, population: Population, batch: Batch) -> None:
        elite = min(self.elite, population.size)
        if elite:
            gather_points(population, ranking(population), elite, self.elders)
        young = min(batch.size, population.full_size - elite)
        argsort(batch.cost, self.order, batch.picked)
        gather_points(batch, self.order, young, population)
        resize(population, young + elite)
        for k in range(elite):
            put(self.elders, k, population, young + k)
