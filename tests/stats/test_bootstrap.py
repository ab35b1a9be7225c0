import numpy as np
import pytest
from scipy import stats

from evosmith.stats import dice, significance, significance_matrix
from evosmith.stats.bootstrap import antithetic_cycle


def test_antithetic_cycles_are_those_of_the_thesis():
    cycle = antithetic_cycle(7)
    assert (cycle + 1).tolist() == [7, 3, 5, 4, 2, 1, 6]
    assert (cycle[cycle] + 1).tolist() == [6, 5, 2, 4, 3, 7, 1]
    assert (antithetic_cycle(9) + 1).tolist() == [9, 3, 7, 6, 4, 5, 2, 1, 8]


@pytest.mark.parametrize("antithetic", [False, True])
def test_large_samples_agree_with_t_tests_paired_or_not(antithetic):
    rng = np.random.default_rng(3)
    a = rng.normal(0.15, 1, 200)
    b, c = a + rng.normal(-0.05, 0.5, 200), rng.normal(0, 1, 150)
    paired = stats.ttest_rel(a, b, alternative="greater").pvalue
    unpaired = stats.ttest_ind(a, c, equal_var=False, alternative="greater").pvalue
    shares = significance_matrix([a, b, c], rng, 10_000, antithetic)
    assert shares[0, 1:] == pytest.approx([paired, unpaired], abs=0.02)
    assert shares + shares.T == pytest.approx(1)


@pytest.mark.parametrize("antithetic", [False, True])
def test_equal_samples_tie_and_a_constant_excess_loses(antithetic):
    rng = np.random.default_rng(0)
    sample = rng.random(10)
    samples = [sample, sample.copy(), sample + 1e-6, np.full(3, 0.1), np.full(9, 0.1)]
    shares = significance_matrix(samples, rng, antithetic=antithetic)
    assert (shares[0, 1], shares[2, 0], shares[3, 4]) == (0.5, 0, 0.5)


def test_nine_pairs_reject_as_often_as_documented():
    rng = np.random.default_rng(1)
    rejected = [significance(rng.normal(size=9), np.zeros(9), rng, 500) < 0.05 for _ in range(2000)]
    assert np.mean(rejected) == pytest.approx(0.087, abs=0.02)


def test_dice_is_twice_the_overlap_over_both_sizes():
    assert (dice("abc", "abc"), dice("abc", "cd"), dice("a", "b")) == (1, 0.4, 0)
