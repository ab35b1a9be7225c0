import math

import numpy as np
import pytest
from scipy import stats

from evosmith.stats import Estimate, mean_interval

NOISES = {
    "normal": (lambda rng, n: rng.normal(size=n), 0),
    "exponential": (lambda rng, n: -rng.exponential(size=n), -1),
    "log-normal": (lambda rng, n: rng.lognormal(size=n), math.exp(0.5)),
    "difference": (lambda rng, n: rng.lognormal(size=n) - 0.3 * rng.lognormal(size=n), 0.7 * math.exp(0.5)),
}


@pytest.mark.parametrize("size", [10, 50])
@pytest.mark.parametrize("noise", NOISES)
def test_the_interval_covers_the_mean_on_small_skewed_samples(noise, size):
    draw, mean = NOISES[noise]
    rng = np.random.default_rng(0)
    estimates = [mean_interval(draw(rng, size)) for _ in range(1500)]
    assert 0.91 <= np.mean([one.low <= mean <= one.high for one in estimates]) <= 0.985


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_a_symmetric_sample_gets_students_interval(scale):
    sample = np.array([1.0, 2, 4, 6, 7])
    estimate = mean_interval(sample * scale)
    assert (estimate.low / scale, estimate.high / scale) == pytest.approx(
        stats.t.interval(0.95, 4, 4, stats.sem(sample))
    )


def test_offsets_between_instances_do_not_widen_the_interval():
    rng, instances = np.random.default_rng(0), np.arange(30) % 3
    estimates = [mean_interval(1000 * instances + rng.normal(size=30), instances) for _ in range(500)]
    assert np.mean([one.low <= 1000 <= one.high for one in estimates]) >= 0.93
    assert max(one.high - one.low for one in estimates) < 2


def test_one_value_has_no_interval_and_equal_values_have_no_width():
    assert mean_interval([2.0]) == Estimate(2, None, None, 1)
    assert mean_interval([0.0, 0.0]) == Estimate(0, 0, 0, 2)
