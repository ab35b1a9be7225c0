"""Users' numbers, checked."""

import numpy as np
from numpy.typing import ArrayLike

from evosmith.errors import InputError


def as_numbers(name: str, values: ArrayLike, dimensions: int = 1, fewest: int = 1) -> np.ndarray:
    wanted = f"{name} must be a list of {fewest} or more {'rows of ' * (dimensions - 1)}finite numbers"
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{wanted}, not {values!r:.80}") from None
    if numbers.ndim != dimensions or len(numbers) < fewest or not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"{wanted}, not {values!r:.80}")
    return numbers


def paired_differences(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    a, b = as_numbers("first", first, fewest=2), as_numbers("second", second, fewest=2)
    if len(a) != len(b):
        raise InputError(f"paired samples must have one length, not {len(a)} and {len(b)}; es.compare takes any two")
    return a - b
