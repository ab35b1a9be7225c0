"""How far two answers agree."""

from collections.abc import Hashable, Iterable


def dice(first: Iterable[Hashable], second: Iterable[Hashable]) -> float:
    """Dice's coefficient of two sets: 1 when they are equal, 0 when they share nothing."""
    a, b = set(first), set(second)
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0
