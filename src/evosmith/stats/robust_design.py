"""Taguchi's signal-to-noise ratios and orthogonal arrays (Tomola Fabro 2013, section 3.1)."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from evosmith.errors import InputError, whole_number
from evosmith.stats.samples import as_numbers

LEVELS = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)
MAX_FACTORS = 1000


def mean_squared_deviation(values: ArrayLike, best: str | float = "smaller") -> float:
    """`best` is "smaller" (formula 3.2), "larger" (3.3), or the number that the values should be near (3.1)."""
    sample = as_numbers("values", values)
    if not isinstance(best, Real) and best not in ("smaller", "larger"):
        raise InputError(f'best must be "smaller", "larger" or a number, not {best!r}')
    if isinstance(best, str) and sample.min() < 0:
        raise InputError(f'best="{best}" needs values of 0 or more, not {sample.min():g}; give the best value instead')
    with np.errstate(divide="ignore", over="ignore"):
        return float(np.mean(sample**-2.0 if best == "larger" else (sample - (0 if best == "smaller" else best)) ** 2))


def signal_to_noise(values: ArrayLike, best: str | float = "smaller") -> float:
    """-10 log10 of the mean squared deviation, in decibels. Higher is always better."""
    deviation = mean_squared_deviation(values, best)
    return -10 * math.log10(deviation) if deviation else math.inf


def orthogonal_array(factors: int, levels: int = 3) -> np.ndarray:
    """Shape (rows, factors): any two columns hold each pair of levels equally often. It gives L4, L8, L9, L27, ...

    Rows are all vectors modulo `levels`, and a column is their product with one direction (Rao and Hamming).
    """
    factors = whole_number("factors", factors, 1, MAX_FACTORS)
    if whole_number("levels", levels, 2, LEVELS[-1]) not in LEVELS:
        raise InputError(f"levels must be a prime, such as 2, 3 or 5, not {levels}")
    digits = next(digits for digits in range(1, 12) if (levels**digits - 1) // (levels - 1) >= factors)
    vectors = np.indices((levels,) * digits).reshape(digits, -1).T
    directions = vectors[vectors[np.arange(len(vectors)), (vectors > 0).argmax(axis=1)] == 1]
    plain_first = np.argsort((directions > 0).sum(axis=1) > 1, kind="stable")  # few factors get a full factorial
    return vectors[:, ::-1] @ directions[plain_first[:factors]].T % levels
