import numpy as np
import pytest

import evosmith as es


@pytest.fixture
def offspring():
    def first_offspring(expression, bounds, costs=None, seed=1, x0=None):
        """The first population, whose member i costs i unless told otherwise, and the first batch of offspring."""
        optimizer = es.Optimizer(bounds, algorithm=expression, evaluations=10**6, seed=seed, x0=x0)
        population = optimizer.ask()
        optimizer.tell(np.arange(len(population)) if costs is None else costs)
        return population, optimizer.ask()

    return first_offspring
