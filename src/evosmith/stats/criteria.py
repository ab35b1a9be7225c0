"""TOPSIS: choosing by several criteria (Tomola Fabro 2013, section 3.2)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from evosmith.errors import InputError
from evosmith.stats.samples import as_numbers


def topsis(
    alternatives: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    maximize: bool | Sequence[bool] = False,
    normalize: bool = True,
    ideal: ArrayLike | None = None,
    nadir: ArrayLike | None = None,
    norm: float = 2,
) -> np.ndarray:
    """Each alternative's closeness to the ideal, from 0 to 1. The highest is the one to choose.

    Args:
        alternatives: Shape (alternatives, criteria).
        weights: One for each criterion; equal by default.
        maximize: Whether higher is better: for all criteria, or for each.
        normalize: Divide each criterion by its Euclidean length first, so that its unit does not matter.
        ideal: The best point, on the weighted scale. By default the best of each criterion.
        nadir: The worst point, likewise.
        norm: 1, 2 or `math.inf`.
    """
    table = as_numbers("alternatives", alternatives, dimensions=2)
    count = table.shape[1]

    def each(name: str, given: ArrayLike | None, usual: np.ndarray) -> np.ndarray:
        values = usual if given is None else as_numbers(name, given)
        if len(values) != count:
            raise InputError(f"{name} must have {count} values, one for each criterion, not {len(values)}")
        return values

    weighting = each("weights", weights, np.ones(count))
    if weighting.min() < 0 or weighting.max() == 0:
        raise InputError(f"weights must be 0 or more and not all 0, not {weighting.tolist()}")
    if norm not in (1, 2, math.inf):
        raise InputError(f"norm must be 1, 2 or math.inf, not {norm!r}")
    higher = each("maximize", [maximize] * count if isinstance(maximize, bool) else maximize, np.empty(0)) > 0
    lengths = np.hypot.reduce(abs(table), axis=0) if normalize else np.ones(count)
    table = table / np.where(lengths > 0, lengths, 1) * weighting
    best = each("ideal", ideal, np.where(higher, table.max(axis=0), table.min(axis=0)))
    worst = each("nadir", nadir, np.where(higher, table.min(axis=0), table.max(axis=0)))
    to_best, to_worst = (np.linalg.norm(table - point, norm, axis=1) for point in (best, worst))
    return np.divide(to_worst, to_best + to_worst, out=np.full(len(table), 0.5), where=to_best + to_worst > 0)
