"""How far two answers agree."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from statistics import fmean
from typing import Any

from evosmith.errors import InputError


def dice(first: Iterable[Hashable], second: Iterable[Hashable]) -> float:
    """Dice's coefficient of two sets: 1 when they are equal, 0 when they share nothing."""
    a, b = set(first), set(second)
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def repeatability(answers: Iterable[Iterable[Any]]) -> float:
    """The mean of Dice's coefficient over all pairs of answers, such as the `regions` of studies with other seeds."""
    try:
        sets = [{repr(sorted(one.items())) if isinstance(one, Mapping) else one for one in each} for each in answers]
    except TypeError:
        raise InputError("each answer must be a list, such as a result's regions") from None
    if len(sets) < 2:
        raise InputError(f"repeatability needs 2 or more answers, not {len(sets)}")
    return fmean(dice(*pair) for pair in combinations(sets, 2))
