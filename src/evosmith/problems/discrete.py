"""Problems on bits and permutations."""

import numpy as np
from numpy.typing import NDArray

from evosmith.engine.arithmetic import dot
from evosmith.engine.domain import Bits, Permutation, domain_of
from evosmith.engine.loop import Objective
from evosmith.engine.records import Floats, Matrix
from evosmith.errors import whole_number
from evosmith.problems.problem import Compiled, Problem

MAX_CITIES = 10_000
_ROWS = 64
_LARGEST_SOLVED_KNAPSACK = 2000


class OneMax(Objective):
    goal: Floats

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        goal = self.goal
        for i in range(len(points)):
            wrong = 0
            for j in range(len(goal)):
                wrong += points[i, j] != goal[j]
            costs[i] = wrong


class LeadingOnes(Objective):
    goal: Floats

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        goal = self.goal
        for i in range(len(points)):
            right = 0
            while right < len(goal) and points[i, right] == goal[right]:
                right += 1
            costs[i] = len(goal) - right


class Knapsack(Objective):
    values: Floats
    weights: Floats
    limit: float

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        for i in range(len(points)):
            costs[i] = -dot(points[i], self.values)

    def violate(self, points: Matrix, violations: Floats) -> None:
        for i in range(len(points)):
            violations[i] = max(0.0, dot(points[i], self.weights) - self.limit)


class Tour(Objective):
    distance: Matrix

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        distance = self.distance
        for i in range(len(points)):
            length, last = 0.0, np.uint32(points[i, -1])
            for j in range(points.shape[1]):
                city = np.uint32(points[i, j])
                length, last = length + distance[last, city], city
            costs[i] = length


def _hidden_bits(record: type[Objective], name: str, dim: int, instance: int) -> Problem:
    goal = np.random.default_rng([dim, instance]).integers(2, size=dim) if instance else np.ones(dim, int)
    return Problem(name, domain_of(Bits(dim)), Compiled(record, {"rows": _ROWS, "goal": goal * 1.0}), 0.0, goal)


def onemax(name: str, dim: int, instance: int) -> Problem:
    """The number of bits that are not 1. Other instances want other bits."""
    return _hidden_bits(OneMax, name, dim, instance)


def leadingones(name: str, dim: int, instance: int) -> Problem:
    """The number of bits from the first 0 on. Other instances want other bits."""
    return _hidden_bits(LeadingOnes, name, dim, instance)


def knapsack(name: str, dim: int, instance: int) -> Problem:
    """Minus the value of the chosen items, which may have half of the whole weight. Values are close to weights."""
    random = np.random.default_rng([dim, instance])
    weights = random.integers(1, 101, dim)
    values, limit = np.maximum(1, weights + random.integers(-10, 11, dim)), int(weights.sum()) // 2
    optimum = None
    if dim <= _LARGEST_SOLVED_KNAPSACK:
        best = np.zeros(limit + 1)  # The most value within each weight
        for weight, value in zip(weights, values, strict=True):
            best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
        optimum = -float(best[-1])
    fields = {"rows": _ROWS, "values": values * 1.0, "weights": weights * 1.0, "limit": limit}
    return Problem(name, domain_of(Bits(dim)), Compiled(Knapsack, fields), optimum, constrained=True)


def tsp(name: str, dim: int, instance: int) -> Problem:
    """The length of a round trip through random cities in a square of side 10,000, with rounded distances."""
    x, y = np.random.default_rng([dim, instance]).uniform(0, 10_000, (2, whole_number("dim", dim, 1, MAX_CITIES), 1))
    return tour_problem(name, np.rint(np.hypot(x - x.T, y - y.T)))


def tour_problem(name: str, distance: NDArray[np.float64]) -> Problem:
    domain = domain_of(Permutation(len(distance), distance))
    return Problem(name, domain, Compiled(Tour, {"rows": _ROWS, "distance": domain.distance}))
