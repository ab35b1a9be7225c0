"""A quadratic model of the last points, fitted by weighted least squares.

Points are measured from the best one, in coordinates where they are uncorrelated. So the fit stays well conditioned in
a narrow valley, and does not depend on the genes' scales.
"""

import math

import numpy as np

from evosmith.engine.arithmetic import add_scaled, argsort, clip, copy, dot, fill
from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.lanes import add_product, flat, padded
from evosmith.engine.records import Floats, Ints, Matrix, Record

_SHIFT = 0.3  # Under the logarithm, as a share of the median's gap to the lowest cost
_SINGULAR = 1e-14


class Quadratic(Record):
    x: Matrix  # The points, in a ring
    cost: Floats
    seen: int
    order: Ints
    spare: Ints
    centre: Floats
    shape: Matrix  # The factor of the points' second moments about the centre
    terms: Matrix  # For each point, the model's terms, and then its cost on both scales
    weighted: Matrix
    normal: Matrix  # The normal equations, with the right-hand sides as the last two rows
    coefficients: Floats
    lowest: float
    spread: float  # The median's gap to it
    logarithmic: bool
    hessian: Matrix
    row: Floats


@inlined
def reserve_model(model: Quadratic, dim: int, points_per_term: float) -> None:
    terms = (dim + 1) * (dim + 2) // 2
    points = int(points_per_term * terms) + 2
    model.x, model.cost, model.seen = padded(points, dim), np.zeros(points), 0
    model.order, model.spare = np.zeros(points, np.int64), np.zeros(points, np.int64)
    model.centre, model.coefficients, model.row = np.zeros(dim), np.zeros(terms), np.zeros(terms)
    model.shape, model.hessian = padded(dim, dim), padded(dim, dim)
    model.terms, model.weighted = padded(points, terms + 2), padded(points, terms + 2)
    model.normal = padded(terms + 2, terms + 2)


@inlined
def remember(model: Quadratic, x: Floats, cost: float) -> None:
    if abs(cost) < 1e150:
        copy(x, model.x[model.seen % len(model.cost)])
        model.cost[model.seen % len(model.cost)] = cost
        model.seen += 1


@compiled
def fit(model: Quadratic) -> bool:
    """Fit both the costs and their logarithms, and keep the closer fit. Returns whether the costs allowed one."""
    size, count = len(model.row), min(model.seen, len(model.cost))
    terms, weighted, normal, order = model.terms, model.weighted, model.normal, model.order
    argsort(model.cost[:count], order, model.spare)
    model.lowest = model.cost[order[0]]
    model.spread = model.cost[order[count // 2]] - model.lowest
    if model.spread == 0:
        return False
    _set_coordinates(model, count)
    for rank in range(count):
        row, weight = terms[rank], _weight(rank, count)
        _expand(model, model.x[order[rank]], row)
        row[size] = (model.cost[order[rank]] - model.lowest) / model.spread
        row[size + 1] = math.log(row[size] + _SHIFT)
        for j in range(len(row)):
            weighted[rank, j] = weight * row[j]
    add_product(terms[:count, : size + 2].T, weighted[:count], 0.0, normal)
    _factor(normal, size)
    model.logarithmic = _explained(normal[size + 1], size, size + 1) > _explained(normal[size], size, size)
    copy(normal[size + model.logarithmic, :size], model.coefficients)
    _solve_backward(normal, model.coefficients)
    return True


@compiled
def predict(model: Quadratic, x: Floats) -> float:
    _expand(model, x, model.row)
    level = dot(model.row, model.coefficients)
    return clip(model.lowest + model.spread * (math.exp(level) - _SHIFT if model.logarithmic else level), -1e300, 1e300)


@inlined
def descend(model: Quadratic, reach: float, x: Floats) -> None:
    """Set x to Newton's step from the best point, cut to `reach` times the points' usual distance from that."""
    dim, coefficients, hessian, shape = len(x), model.coefficients, model.hessian, model.shape
    step, k = model.row[:dim], dim + 1
    for i in range(dim):
        step[i] = -coefficients[1 + i]
        for j in range(i + 1):
            hessian[i, j] = coefficients[k + j] * (1 + (i == j))
        k += i + 1
    _factor(hessian, dim)
    _solve_forward(hessian, step)
    _solve_backward(hessian, step)
    share = min(1.0, reach * math.sqrt(dim / (dot(step, step) + 1e-300)))
    for i in range(dim):
        own = step[i] / shape[i, i] if shape[i, i] else 0.0
        x[i] = model.centre[i] + share * (dot(shape[i, :i], step) + own)


@inlined
def _weight(rank: int, count: int) -> float:
    return (1 - rank / count) ** 2 / count


@inlined
def _set_coordinates(model: Quadratic, count: int) -> None:
    centre, shape = model.centre, model.shape
    copy(model.x[model.order[0], : len(centre)], centre)
    fill(flat(shape), 0.0)
    for rank in range(count):
        x, weight = model.x[model.order[rank]], _weight(rank, count)
        for i in range(len(centre)):
            for j in range(i + 1):
                shape[i, j] += weight * (x[i] - centre[i]) * (x[j] - centre[j])
    _factor(shape, len(centre))


@compiled
def _expand(model: Quadratic, x: Floats, row: Floats) -> None:
    """The terms at x: 1, each coordinate, and each product of two."""
    dim = len(model.centre)
    row[0], z, k = 1.0, row[1 : dim + 1], dim + 1
    for j in range(dim):
        z[j] = x[j] - model.centre[j]
    _solve_forward(model.shape, z)
    for i in range(dim):
        for j in range(i + 1):
            row[k + j] = z[i] * z[j]
        k += i + 1


@inlined
def _explained(side: Floats, size: int, own: int) -> float:
    """R squared, from a right-hand side's row of the factored equations, whose entry `own` is its sum of squares."""
    return dot(side[1:size], side[1:size]) / (side[own] - side[0] ** 2)


@compiled
def _factor(matrix: Matrix, size: int) -> None:
    """Cholesky's factor of the first `size` columns, in the lower triangle, with its diagonal inverted.

    A column without a positive pivot gets 0 there, which leaves its unknown out of the solution.
    """
    for j in range(size):
        above = matrix[j, :j]
        pivot = matrix[j, j] - dot(above, above)
        inverse = matrix[j, j] = 1 / math.sqrt(pivot) if pivot > _SINGULAR * abs(matrix[j, j]) else 0.0
        for i in range(j + 1, len(matrix)):
            matrix[i, j] = (matrix[i, j] - dot(matrix[i, :j], above)) * inverse


@compiled
def _solve_forward(factor: Matrix, x: Floats) -> None:
    for j in range(len(x)):
        value = x[j]
        for k in range(j):
            value -= factor[j, k] * x[k]
        x[j] = value * factor[j, j]


@compiled
def _solve_backward(factor: Matrix, x: Floats) -> None:
    for j in range(len(x) - 1, -1, -1):
        x[j] *= factor[j, j]
        add_scaled(-x[j], factor[j, :j], x)
