"""A 95% interval for a mean that keeps its coverage on small, skewed samples."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_RUNS_TO_STRATIFY = 5


@dataclass(frozen=True)
class Estimate:
    """A mean of `runs` values, and its 95% interval; `low` and `high` are None when there can be no interval."""

    mean: float
    low: float | None
    high: float | None
    runs: int

    def __str__(self) -> str:
        interval = "no interval" if self.low is None else f"95% interval {self.low:.4g} to {self.high:.4g}"
        return f"{self.mean:.4g} ({interval})"


def mean_interval(values: ArrayLike, strata: ArrayLike | None = None) -> Estimate:
    """Student's interval, stretched on the side of the long tail. For a paired difference, pass the differences.

    The stretch is the Cornish-Fisher term of the t statistic, skewness (2t^2 + 1) / (6 sqrt(n)), times
    1 + 10 / sqrt(n): a small sample understates its skewness, most of all when it has missed the tail. That factor
    was chosen by simulation; with it, 10 log-normal values cover their mean 94% of the time, and without any
    stretch 84%. No interval can allow for a tail that is too rare to appear in the sample.

    `strata` labels each value with its instance. When every instance has several values, the interval is for the
    mean over just those instances, and the offsets between them do not widen it.
    """
    from scipy.special import stdtrit  # slow to import, and not needed until a study ends

    sample = np.asarray(values, dtype=float)
    size = len(sample)
    if size < 2:
        return Estimate(float(sample[0]), None, None, size)
    scale = 2.0 ** (math.frexp(abs(sample).max())[1] - 1)  # keeps the powers below from overflowing
    _, labels, counts = np.unique(np.zeros(size) if strata is None else strata, return_inverse=True, return_counts=True)
    if counts.min() < _RUNS_TO_STRATIFY:
        labels, counts = np.zeros(size, int), np.array([size])
    means = np.bincount(labels, sample / scale) / counts
    residuals = sample / scale - means[labels]
    variances = np.bincount(labels, residuals**2) / (counts - 1) / counts
    mean = float(means.mean() * scale)
    if np.ptp(sample) == 0 or variances.sum() == 0:
        return Estimate(mean, mean, mean, size)
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()  # Welch and Satterthwaite
    t = stdtrit(freedom, 0.975)
    skewness = (residuals**3).mean() / (residuals**2).mean() ** 1.5 * math.sqrt(size * (size - 1)) / max(size - 2, 1)
    stretch = (1 + 10 / math.sqrt(size)) * skewness * (2 * t**2 + 1) / (6 * math.sqrt(size))
    error = math.sqrt(variances.sum()) / len(counts) * scale
    return Estimate(
        mean, float(mean - error * (t - min(stretch, 0))), float(mean + error * (t + max(stretch, 0))), size
    )
