"""Random problems on up to 128 bits or items, for breeding the default algorithms. Each size is another instance."""

import numpy as np
from numba import njit

_random = np.random.default_rng(0)
WEIGHTS, DISTANCES = _random.integers(1, 100, (2, 128, 128))
PICKS = _random.integers(2**30, size=(640, 4))
TABLES = _random.random((128, 32))


@njit
def spin_glass(x):
    """Each spin is coupled to three random others."""
    cost = 0
    for i in range(len(x)):
        for k in range(3):
            cost += (x[i] ^ x[PICKS[i, k] % len(x)]) * (WEIGHTS[i, k] - 50)
    return cost


@njit
def satisfiability(x):
    """The unsatisfied clauses of a random 3-SAT formula near the threshold."""
    cost = 0
    for clause in range(int(4.3 * len(x))):
        unsatisfied = 1
        for k in range(3):
            unsatisfied &= x[(PICKS[clause, k] >> 1) % len(x)] ^ PICKS[clause, k]
        cost += unsatisfied
    return cost


@njit
def rugged(x):
    """An NK landscape, in which each bit's cost depends on the next four."""
    cost, window = 0.0, 0
    for i in range(-4, len(x)):
        window = (2 * window + x[i]) & 31
        cost += TABLES[i, window] if i >= 0 else 0.0
    return cost


@njit
def assignment(x):
    """Quadratic assignment."""
    cost = 0
    for i in range(len(x)):
        for j in range(len(x)):
            cost += WEIGHTS[i, j] * DISTANCES[x[i], x[j]]
    return cost


@njit
def flow_shop(x):
    """When the last job leaves the last of eight machines."""
    free = np.zeros(9, np.int64)
    for job in x:
        for machine in range(1, 9):
            free[machine] = max(free[machine], free[machine - 1]) + WEIGHTS[job, machine]
    return free[8]


@njit
def ordering(x):
    """Linear ordering: the weight of the pairs that stand the wrong way round."""
    cost = 0
    for i in range(len(x)):
        for j in range(i):
            cost += WEIGHTS[x[i], x[j]]
    return cost


@njit
def round_trip(x):
    """A tour of points in the plane, whose distances the algorithm is not told."""
    cost = 0.0
    for i in range(len(x)):
        cost += np.hypot(TABLES[x[i], 0] - TABLES[x[i - 1], 0], TABLES[x[i], 1] - TABLES[x[i - 1], 1])
    return cost
