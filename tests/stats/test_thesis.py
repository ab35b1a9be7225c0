"""The worked examples of Tomola Fabro's chapters 2 and 3, recomputed."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import evosmith as es

FIRST = [-1.2, 1.04, 0.525, -0.76, -0.5, 3.5, 2.1, 3.26, 2.56, 2.74]
SECOND = [-3.37, 1.4, -1.52, 0.41, -3.4, -0.25, -2.4, 2.1, -0.16, 0.18]
QUALITIES = [[0.1, 0.3, 0.15, 0.4], [0.15, 0.1, 0.5, 0.05], [0.4, 0.2, 0.18, 0.2], [0.1, 0.2, 0.3, 0.05]]
ALTERNATIVES = [[0.3, 0.1], [0.5, 0.7], [0.1, 0.05], [0.2, 0.8]]


def test_the_paired_t_test_gives_the_worked_example():
    found = es.paired_t_test(FIRST, SECOND)
    expected = [2.0275, 1.74171, 3.68116, 9, 0.005066]
    assert [found.mean, found.deviation, found.t, found.freedom, found.p] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("antithetic", [False, True])
def test_bootstrap_means_have_the_samples_mean_and_its_standard_error(antithetic):
    means = es.bootstrap_means(FIRST, 30_000, antithetic=antithetic)
    assert (means.mean(), means.std()) == pytest.approx((1.3265, np.std(FIRST) / math.sqrt(10)), abs=0.01)


def test_antithetic_resampling_cuts_the_variance_of_the_mean():
    plain, antithetic = (
        np.var([es.bootstrap_means(FIRST, 90, antithetic=flag, seed=seed).mean() for seed in range(300)])
        for flag in (False, True)
    )
    assert antithetic < 0.5 * plain


def test_observed_significance_follows_the_normal_curve_on_a_large_sample():
    first = np.random.default_rng(1).normal(1, 2, 400)
    supposed, chances = es.observed_significance(first, np.zeros(400))
    assert chances == pytest.approx(stats.norm.sf(first.mean(), supposed, stats.sem(first)), abs=0.03)


def test_signal_to_noise_ratios_give_the_worked_example():
    deviations = [es.mean_squared_deviation(row) for row in QUALITIES]
    assert deviations == pytest.approx([0.070625, 0.07125, 0.0681, 0.035625])
    assert [es.signal_to_noise(row) for row in QUALITIES] == pytest.approx([11.510, 11.472, 11.669, 14.482], abs=1e-3)
    assert (es.signal_to_noise([10, 10], "larger"), es.signal_to_noise([-5, 15], 5)) == pytest.approx((20, -20))


@pytest.mark.parametrize(("factors", "levels", "rows"), [(3, 2, 4), (7, 2, 8), (4, 3, 9), (13, 3, 27), (6, 5, 25)])
def test_any_two_columns_of_an_array_hold_each_pair_of_levels_equally_often(factors, levels, rows):
    array = es.orthogonal_array(factors, levels)
    assert array.shape == (rows, factors)
    for pair in combinations(array.T, 2):
        assert list(Counter(zip(*pair, strict=True)).values()) == [rows // levels**2] * levels**2


def test_topsis_gives_the_worked_example():
    options = {"weights": [1, 0.7], "maximize": [False, True], "normalize": False}
    given = es.topsis(ALTERNATIVES, **options, ideal=[0, 1], nadir=[1, 0])
    assert given == pytest.approx([0.41858, 0.49500, 0.48143, 0.66892], abs=1e-5)
    assert es.topsis(ALTERNATIVES, **options) == pytest.approx([0.2773, 0.5284, 0.4324, 0.8581], abs=1e-4)
    assert es.topsis(ALTERNATIVES, **options, norm=1)[3] == pytest.approx(0.825 / 0.925)
    assert es.topsis(ALTERNATIVES, **options, norm=math.inf)[3] == pytest.approx(0.525 / 0.625)


def test_topsis_does_not_depend_on_units():
    assert es.topsis(np.array(ALTERNATIVES) * [1, 1e6]) == pytest.approx(es.topsis(ALTERNATIVES))


def test_repeatability_is_the_mean_of_dices_coefficient():
    a, b = {"x": (0, 1)}, {"x": (1, 2)}
    assert es.repeatability([[a, b], [a], [a]]) == pytest.approx((2 / 3 + 2 / 3 + 1) / 3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: es.paired_t_test([1, 2], [1, 2, 3]), "one length"),
        (lambda: es.bootstrap_means([1, math.nan]), "finite numbers"),
        (lambda: es.signal_to_noise([-1, 2]), "0 or more"),
        (lambda: es.orthogonal_array(3, 4), "prime"),
        (lambda: es.topsis(ALTERNATIVES, [1]), "2 values"),
    ],
)
def test_bad_samples_are_refused_by_name(call, words):
    with pytest.raises(es.InputError, match=words):
        call()
