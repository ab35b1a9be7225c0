"""Fit every exponent as a real number, then round them. One such move can change all the powers in a formula."""

import math

import numpy as np

from evosmith.engine.compiler import compiled, entry
from evosmith.engine.records import Floats, Ints, Matrix
from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import exponent_size
from evosmith.regression.formulas.functions import Functions

_EXPONENTS = [k / 2 for k in range(-16, 17)]
_RIDGE = 1e-11
_REAL_SIZE = 6
_HIGHEST_PRICE = 0.02  # A dearer size would round away the powers that a later edit needs.


def round_exponents(program: Program, sample: Sample, functions: Functions, price: float) -> None:
    """Round a fitted program's exponents, the surest first, with refits between.

    Each goes where it costs least, in the logarithm of the loss plus `price` for each unit of size. With the
    function `pow`, it may also stay a real number.
    """
    choices = np.array([one for one in _EXPONENTS if not one or functions.allows_exponent(one)])
    real = _REAL_SIZE * price if "pow" in functions.names else math.inf
    prices = min(price, _HIGHEST_PRICE) * np.array(
        [2 + exponent_size(one) + 3 * (one % 1) if one else 0 for one in choices.tolist()]
    )
    free, offsets = program.free, np.full(len(program.numbers), np.nan)
    offsets[[one.number for one in program.loose]] = [one.exponent for one in program.loose]
    left, loss = len(program.loose), 0.0
    while left and loss < math.inf:
        errors = sample.linearize(program)
        jacobian = sample.jacobian[free]
        norms = np.sqrt(np.einsum("ij,ij->i", jacobian, jacobian)) + 1e-150
        if not np.isfinite(norms).all():
            break
        jacobian /= norms[:, None]
        covariance = np.linalg.inv(jacobian @ jacobian.T + _RIDGE * np.eye(len(free))) / np.outer(norms, norms)
        count = left if left < 3 else (left + 1) // 2
        _fix(covariance, float(errors @ errors) + 1e-28, program.numbers, free, offsets, choices, prices, real, count)
        free, left = free[~np.isinf(offsets[free])], left - count
        loss = sample.fit(program, 4, 1e-2, free) if left else loss


@entry
def _fix(
    covariance: Matrix,
    loss: float,
    numbers: Floats,
    free: Ints,
    offsets: Floats,
    choices: Floats,
    prices: Floats,
    real: float,
    count: int,
) -> None:
    """Round `count` exponents, and move the other numbers as the covariance says. An offset is NaN for a coefficient,
    and becomes infinite once its exponent is rounded.
    """
    for _ in range(count):
        at, surest, exponent = -1, -math.inf, 0.0
        for j in range(len(free)):
            if abs(offsets[free[j]]) < math.inf:
                choice, lead = _cheapest(
                    numbers[free[j]] + offsets[free[j]], covariance[j, j] * loss, choices, prices, real
                )
                if at < 0 or lead > surest:
                    at, surest, exponent = j, lead, choice
        if exponent != exponent:
            offsets[free[at]] = math.nan
            continue
        change, pivot = exponent - offsets[free[at]] - numbers[free[at]], covariance[at, at]
        for j in range(len(free)):
            if j != at and pivot > 0 and abs(offsets[free[j]]) != math.inf:
                share = covariance[j, at] / pivot
                numbers[free[j]] += share * change
                for k in range(len(free)):
                    covariance[j, k] -= share * covariance[at, k]
        numbers[free[at]], offsets[free[at]] = exponent - offsets[free[at]], math.inf


@compiled
def _cheapest(exponent: float, variance: float, choices: Floats, prices: Floats, real: float) -> tuple[float, float]:
    """The best choice or NaN, and its lead over the next."""
    best, least, second = math.nan, real, math.inf
    for k in range(len(choices)):
        cost = (choices[k] - exponent) ** 2 / max(variance, 1e-30) + prices[k]
        second = min(second, max(cost, least))
        if cost < least:
            best, least = choices[k], cost
    return best, second - least
