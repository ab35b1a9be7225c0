"""Numbers that a person would write exactly: small fractions, also times a power of pi."""

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple

_REACH = 0.1
_PI_HEIGHT = 3


class Simple(NamedTuple):
    height: int  # How unlikely it is
    numerator: int
    denominator: int
    pi_power: int

    @property
    def value(self) -> float:
        return self.numerator / self.denominator * math.pi**self.pi_power

    @property
    def reach(self) -> float:
        """It stands for the numbers within this share of it, so that few are near a simple one by chance."""
        return _REACH / self.height


_ALL = (
    Simple(p * q * _PI_HEIGHT ** abs(k), p, q, k)
    for p in range(1, 33)
    for q in range(1, 33)
    for k in (-2, -1, 0, 1, 2)
    if math.gcd(p, q) == 1 and (min(p, q) <= 5 and p * q <= 32)
)
SIMPLE = {one.value: one for one in sorted(_ALL, key=lambda one: one.value)}
_VALUES = list(SIMPLE)


def simple_near(number: float) -> list[float]:
    """The simple numbers that this one might be, the simplest first."""
    size = abs(number)
    around = _VALUES[bisect_left(_VALUES, size / (1 + 2 * _REACH)) : bisect_right(_VALUES, size * (1 + 2 * _REACH))]
    near = sorted(SIMPLE[value] for value in around if abs(size / value - 1) < SIMPLE[value].reach)
    return [math.copysign(one.value, number) for one in near]
