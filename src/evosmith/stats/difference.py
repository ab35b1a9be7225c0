"""The default test of a difference between two samples, with the estimate and the interval that belong to it.

Like Wilcoxon's tests, it gives each value a bounded score, so that no single run decides and an infinite cost simply
ranks last. Unlike ranks, the scores are smooth, so the estimate is never zero while ties hide a real difference.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

_EXACT = 20  # up to so many pairs that differ, every assignment of signs is counted
_MID_P = 14  # pairs
_SHUFFLES = 20_000  # the most ways to share unpaired values that are counted
_KNEE = 1.5  # scores level off beyond so many median distances, about as signed ranks do
_FAR = 1e290
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Contrast:
    """The values of `first` against those of `second`; or, without `second`, paired differences against zero."""

    first: np.ndarray
    second: np.ndarray | None = None

    @classmethod
    def paired(cls, first: np.ndarray, second: np.ndarray) -> "Contrast":
        """Two infinite costs are a tie."""
        with np.errstate(over="ignore"):
            return cls(np.subtract(first, second, out=np.zeros(len(first)), where=first != second))

    @property
    def size(self) -> int:
        return len(self.first) if self.second is None else min(len(self.first), len(self.second))

    def least_size(self, level: float) -> int:
        """The fewest pairs, or values on each side, with which p can be `level` or less."""
        if self.second is None:
            return math.ceil(math.log2(2 / level))
        return next(size for size in range(2, 2000) if 2 / math.comb(2 * size, size) <= level)

    def balance(self) -> float:
        """Positive where `first` is the higher."""
        return self._tested(0.0, self._scale())[0]

    def p(self) -> float:
        """Two-sided, for no difference."""
        return self._tested(0.0, self._scale())[1] if self.size else 1.0

    def interval(self, level: float) -> tuple[float, float, float]:
        """The shift at which the scores balance, and the lowest and highest shifts that the test accepts at `level`.

        Zero is outside them exactly when p is `level` or less. What the values cannot bound is infinite.
        """
        if not self.size:
            return 0.0, -math.inf, math.inf
        scale = self._scale()
        balance, p = self._tested(0.0, scale)
        if balance < 0:
            mirror = Contrast(-self.first, None if self.second is None else -self.second)
            estimate, low, high = mirror._bounds(level, scale, p <= level)
            return 0.0 - estimate, 0.0 - high, 0.0 - low
        return self._bounds(level, scale, p <= level)

    def _bounds(self, level: float, scale: float, significant: bool) -> tuple[float, float, float]:
        """`interval`, where the estimate is not negative."""
        values = abs(np.concatenate([self.first, [] if self.second is None else self.second]))
        reach = min(2 * float(values[values < math.inf].max(initial=0)) + 1000 * scale, _FAR)

        def slack(shift: float) -> float:
            return self._tested(shift, scale)[1] - level

        estimate = _crossing(lambda shift: self._tested(shift, scale)[0], 0.0, reach, scale)
        inside = min(estimate, reach)
        high = math.inf if estimate == math.inf else _crossing(slack, inside, reach, scale)
        if not significant:
            return estimate, _crossing(slack, 0.0, -reach, scale), high
        return estimate, max(_crossing(slack, inside, 0.0, scale), inside * _ROUNDING), high

    def _scale(self) -> float:
        """It ignores which side a value is on, which keeps the test at zero exact."""
        distances = abs(self.first if self.second is None else _centred(np.concatenate([self.first, self.second])))
        distances = distances[(distances > 0) & (distances < math.inf)]
        return float(np.clip(_KNEE * np.median(distances), 1 / _FAR, _FAR)) if len(distances) else 1.0

    def _tested(self, shift: float, scale: float) -> tuple[float, float]:
        """The balance of the scores after `first` is lowered by `shift`, and its p."""
        if self.second is None:
            scores = _scores(self.first - shift, scale)
            return float(scores.sum()), _sign_flip_p(scores)
        scores = _scores(_centred(np.concatenate([self.first - shift, self.second])), scale)
        own, other = scores[: len(self.first)], scores[len(self.first) :]
        return float(own.mean() - other.mean()), _welch_p(own, other)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's corrected p values, along the last axis."""
    order = np.argsort(p, axis=-1)
    steps = np.take_along_axis(p, order, axis=-1) * np.arange(p.shape[-1], 0, -1)
    return np.take_along_axis(np.maximum.accumulate(steps, axis=-1).clip(max=1), np.argsort(order, axis=-1), axis=-1)


def _scores(values: np.ndarray, scale: float) -> np.ndarray:
    values = values.clip(-1e300, 1e300)
    return values / np.hypot(values, scale)


def _centred(values: np.ndarray) -> np.ndarray:
    finite = values[np.isfinite(values)]
    return values - np.median(finite) if len(finite) else values


def _sign_flip_p(scores: np.ndarray) -> float:
    """How often random signs give a sum as far from zero. Beyond `_EXACT` scores, by Student's approximation.

    Ties leave so few possible sums that the test would fall far below its level. So among many pairs with ties, a sum
    that is just as far counts half (Lancaster's mid-p).
    """
    from scipy.special import stdtr

    halved, scores = len(scores) >= _MID_P and not scores.all(), scores[scores != 0]
    size, total = len(scores), abs(float(scores.sum()))
    if total < _ROUNDING:
        return 1.0
    if size <= _EXACT:  # the sums of each half, joined by a search
        left, right = _signed_sums(scores[: size // 2]), np.sort(_signed_sums(scores[size // 2 :]))
        bounds = total + np.array([[-_ROUNDING], [_ROUNDING if halved else -_ROUNDING]])
        return min(1.0, int((len(right) - np.searchsorted(right, bounds - left)).sum()) / 2**size)
    error = float(scores.std(ddof=1)) * math.sqrt(size)
    return max(2 * float(stdtr(size - 1, -total / error)) if error else 0.0, 2.0 ** (1 - size))


def _signed_sums(scores: np.ndarray) -> np.ndarray:
    sums = np.zeros(1)
    for score in scores:
        sums = np.concatenate([sums - score, sums + score])
    return sums


def _welch_p(first: np.ndarray, second: np.ndarray) -> float:
    """Welch's or Student's test, whichever is less sure, and never surer than shuffling the values could be."""
    from scipy.special import comb, stdtr

    sizes, gap = np.array([len(first), len(second)]), abs(float(first.mean() - second.mean()))
    if sizes.min() < 2 or gap < _ROUNDING:
        return 1.0
    floor, variances = min(1.0, 2 / comb(sizes.sum(), sizes[0])), np.array([first.var(ddof=1), second.var(ddof=1)])
    parts, pooled = variances / sizes, variances @ (sizes - 1) / (sizes.sum() - 2) * (1 / sizes).sum()
    if comb(sizes.sum(), sizes[0]) <= _SHUFFLES:
        fewer, scores = min(first, second, key=len), np.concatenate([first, second])
        sums = (scores - scores.mean())[_subsets(len(scores), len(fewer))].sum(axis=1)
        floor = max(floor, np.mean(abs(sums) >= abs((fewer - scores.mean()).sum()) - _ROUNDING))
    if parts.sum() < _ROUNDING**2:
        return float(floor)
    freedom = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    return float(max(2 * stdtr(freedom, -gap / math.sqrt(max(parts.sum(), pooled))), floor))


@cache
def _subsets(size: int, chosen: int) -> np.ndarray:
    return np.array(list(combinations(range(size), chosen)))


def _crossing(function: Callable[[float], float], start: float, end: float, scale: float) -> float:
    """Where `function` stops being positive on the way from `start` to `end`; infinitely far if it never does."""
    from scipy.optimize import brentq

    def along(position: float) -> float:  # a scale that is logarithmic far out, since costs may span 600 decades
        return function(known[position] if position in known else math.sinh(position) * scale)

    known = {math.asinh(np.clip(one / scale, -_FAR, _FAR)): one for one in (start, end)}
    if function(start) <= 0 or len(known) == 1:
        return start
    if function(end) > 0:
        return math.copysign(math.inf, end - start)
    position = brentq(along, *known, xtol=1e-11, disp=False)
    found = float(f"{math.sinh(position) * scale:.9g}") if abs(position) > 1e-10 else 0.0
    return min(max(found, min(start, end)), max(start, end))
