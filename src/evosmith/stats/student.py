"""The paired t-test (Tomola Fabro 2013, section 2.1)."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from evosmith.errors import InputError
from evosmith.stats.samples import paired_differences


@dataclass(frozen=True)
class TTest:
    """The `mean` and the standard `deviation` of the differences, the degrees of `freedom`, and a two-sided `p`."""

    mean: float
    deviation: float
    t: float
    freedom: int
    p: float


def paired_t_test(first: ArrayLike, second: ArrayLike) -> TTest:
    """Test whether the mean of first - second is zero. It assumes normal differences, which `compare` does not."""
    from scipy.stats import ttest_1samp

    differences = paired_differences(first, second)
    if differences.min() == differences.max():
        raise InputError(f"every difference is {differences[0]:g}, so t is undefined; es.compare takes such samples")
    test = ttest_1samp(differences, 0.0)
    mean, deviation = float(differences.mean()), float(differences.std(ddof=1))
    return TTest(mean, deviation, float(test.statistic), int(test.df), float(test.pvalue))
