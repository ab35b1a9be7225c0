"""The three kinds of parameter.

In arrays every value is one float, its *code*: a number stands for itself, a choice for its position.
"""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, ClassVar, cast

import numpy as np

from evosmith.errors import InputError, located, unknown, whole_number

Value = float | int | str | bool | None
Config = dict[str, Any]
Interval = tuple[float, float]

MAX_VALUES = 1000
_LARGEST_INT = 2**50  # half-way points between integers stay exact as floats
_FINEST = 2.0**-40  # the narrowest part of a Float's range that still splits


@dataclass(frozen=True)
class _Number:
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    default: float | None = None
    start: float | None = None
    depth: int | None = None
    when: str | None = None
    at_least: str | None = None
    at_most: str | None = None

    def __post_init__(self) -> None:
        with located(f"{type(self).__name__}({self.low!r:.100}, {self.high!r:.100})"):
            for bound in ("low", "high"):
                object.__setattr__(self, bound, self._checked(bound, getattr(self, bound)))
            if self.low > self.high:
                raise InputError("low is above high; swap them")
            if self.log and self.low <= 0:
                raise InputError("a log scale needs low above 0")
            self._check_digits()
            for name in ("default", "start"):
                if getattr(self, name) is not None:
                    object.__setattr__(self, name, self.value(self.code(getattr(self, name), name)))
            if self.depth is not None:
                whole_number("depth", self.depth, 0, 1000)

    def _check_digits(self) -> None:
        """Only a Float has them."""

    def _checked(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(cast(float, value)) <= 1e300:
            raise InputError(f"{name} must be a finite number, not {value!r}")
        return float(value)

    def _scale(self, codes: Any) -> Any:
        return np.log(codes) if self.log else codes

    def _between(self, unit: Any, low: float, high: float) -> Any:
        scaled = self._scale(low) + unit * (self._scale(high) - self._scale(low))
        return np.minimum(np.maximum(np.exp(scaled) if self.log else scaled, low), high)

    def _share(self, codes: Any, low: Any, high: Any) -> Any:
        """Where `codes` lie in a range. The one value of a range without width lies in its middle."""
        width = self._scale(high) - self._scale(low)
        return (self._scale(codes) - self._scale(low) + 0.5 * (width == 0)) / (width + (width == 0))

    @property
    def interval(self) -> Interval:
        return self.low, self.high

    @property
    def default_code(self) -> float:
        return self.centre(self.interval) if self.default is None else self.default

    @property
    def start_code(self) -> float:
        return self.default_code if self.start is None else self.start

    def code(self, value: Any, name: str = "the value") -> float:
        number = self._checked(name, value)
        if not self.low <= number <= self.high:
            raise InputError(f"{name} {value!r} is outside the range {self.low!r} to {self.high!r}")
        return number

    def value(self, code: float) -> float:
        return float(code)

    def centre(self, interval: Interval) -> float:
        return self.value(self._between(0.5, *interval))


@dataclass(frozen=True)
class Float(_Number):
    """A real parameter from `low` to `high`, both included.

    `default` is the value to beat (the centre unless given), `start` where a search holds the parameter until it
    first splits it (`default`), `depth` how often it may be split (unlimited), and `when` the condition under
    which it is active. `at_least` and `at_most` narrow the range by arithmetic on other parameters, such as
    "size / 2". `digits` rounds every value to so many decimal places.
    """

    _: KW_ONLY
    digits: int | None = None

    def _check_digits(self) -> None:
        if self.digits is not None:
            whole_number("digits", self.digits, 0, 15)
            if self.interval != (self.value(self.low), self.value(self.high)):
                raise InputError(f"the bounds have more decimal places than digits = {self.digits}; raise digits")

    def value(self, code: float) -> float:
        return float(code) if self.digits is None else round(float(code), self.digits) + 0.0

    def from_unit(self, unit: np.ndarray, interval: Interval) -> np.ndarray:
        return self._between(unit, *interval)

    def to_unit(self, codes: np.ndarray, interval: Interval | None = None) -> np.ndarray:
        return self._share(codes, *(interval or self.interval))

    def split(self, interval: Interval, children: int) -> list[Interval]:
        """Equal parts of an interval, or the interval alone when it is too narrow to divide."""
        low, high = interval
        cuts = [low, *self._between(np.arange(1, children) / children, low, high).tolist(), high]
        parts = list(pairwise(cuts))
        wide = np.ptp(self.to_unit(np.array(interval))) > _FINEST and all(left < right for left, right in parts)
        return parts if wide and (self.digits is None or high - low > 10.0**-self.digits) else [interval]


@dataclass(frozen=True)
class Int(_Number):
    """A whole-number parameter from `low` to `high`, both included. Its options are those of `Float`."""

    digits: ClassVar[int] = 0

    def _checked(self, name: str, value: Any) -> int:
        if isinstance(value, float) and not value.is_integer():
            raise InputError(f"{name} must be a whole number, not {value!r}")
        whole = int(value) if isinstance(value, float) else value
        return whole_number(name, whole, -_LARGEST_INT, _LARGEST_INT)

    def value(self, code: float) -> int:
        return round(float(code))

    def from_unit(self, unit: np.ndarray, interval: Interval) -> np.ndarray:
        low, high = interval
        return np.clip(np.floor(self._between(unit, low - 0.5, high + 0.5) + 0.5), low, high)

    def to_unit(self, codes: np.ndarray, interval: Interval | None = None) -> np.ndarray:
        low, high = interval or self.interval
        return self._share(codes, low - 0.5, high + 0.5)

    def split(self, interval: Interval, children: int) -> list[Interval]:
        """Disjoint, closed and non-empty parts of an interval, as equal as whole numbers allow."""
        low, high = map(int, interval)
        count = min(children, high - low + 1)
        firsts = [low]
        for part in range(1, count):
            cut = math.ceil(self._between(part / count, low - 0.5, high + 0.5))
            firsts.append(min(max(cut, firsts[-1] + 1), high + 1 - (count - part)))
        return [(first, following - 1) for first, following in pairwise([*firsts, high + 1])]


@dataclass(frozen=True)
class Choice:
    """One of a list of strings, numbers, booleans or None. `ordered` says that the list runs from low to high.

    `default` is the first value unless given; `start` and `when` are as for `Float`.
    """

    values: Sequence[Value]
    _: KW_ONLY
    ordered: bool = False
    default: Any = ...  # None may be a value, so it cannot stand for "not given"
    start: Any = ...
    when: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.values, str | bytes | Set | Mapping) or not isinstance(self.values, Iterable):
            raise InputError(f"Choice takes a list of values, such as ['a', 'b'], not {self.values!r}")
        if not hasattr(self.values, "__len__") or not 1 <= len(self.values) <= MAX_VALUES:
            raise InputError(f"Choice takes a list of 1 to {MAX_VALUES:,} values")
        object.__setattr__(self, "values", tuple(map(_plain, self.values)))
        if len(self._positions) < len(self.values):
            raise InputError(f"Choice({list(self.values)!r:.200}) repeats a value; list each once")
        for name in ("default", "start"):
            if getattr(self, name) is not ...:
                object.__setattr__(self, name, self.value(self.code(getattr(self, name), name)))

    @property
    def depth(self) -> int:
        return 1

    @property
    def interval(self) -> Interval:
        return 0, len(self.values) - 1

    @property
    def default_code(self) -> float:
        return 0 if self.default is ... else self.code(self.default)

    @property
    def start_code(self) -> float:
        return self.default_code if self.start is ... else self.code(self.start)

    def code(self, value: Any, name: str = "value") -> float:
        try:
            return self._positions[_key(_plain(value))]
        except (KeyError, InputError):
            raise unknown(name, value, map(str, self.values)) from None

    @cached_property
    def _positions(self) -> dict[tuple[bool, Value], int]:
        return {_key(value): position for position, value in enumerate(self.values)}

    def value(self, code: float) -> Value:
        return self.values[int(code)]

    def centre(self, interval: Interval) -> float:
        return (interval[0] + interval[1]) // 2

    def from_unit(self, unit: np.ndarray, interval: Interval) -> np.ndarray:
        low, high = interval
        return np.clip(low + np.floor(unit * (high - low + 1)), low, high)

    def to_unit(self, codes: np.ndarray) -> np.ndarray:
        return (codes + 0.5) / len(self.values)

    def split(self, interval: Interval, children: int) -> list[Interval]:
        """One part for each value, whatever `children` is."""
        return [(code, code) for code in range(int(interval[0]), int(interval[1]) + 1)]


Parameter = Float | Int | Choice


def _plain(value: Any) -> Value:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value)):
        return value
    raise InputError(
        f"a Choice holds strings, finite numbers, booleans or None, not {value!r}; "
        "give each value a name, and look the name up in the target"
    )


def _key(value: Value) -> tuple[bool, Value]:
    """Tells True from 1, which Python holds equal."""
    return isinstance(value, bool), value
