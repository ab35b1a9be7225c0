from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from evosmith.stats import Estimate
from evosmith.stats.difference import Contrast, holm
from evosmith.stats.verdict import decide

COSTS = {"normal": lambda z: z, "log-normal": lambda z: np.exp(1.5 * z), "tied": lambda z: np.floor(z).clip(-1, 2)}


def p_values(first, second):
    return np.array([Contrast.paired(*rows).p() for rows in zip(first, second, strict=True)])


@pytest.mark.parametrize("seeds", [5, 8, 16, 50])
@pytest.mark.parametrize("shape", COSTS)
def test_equal_algorithms_differ_in_about_one_table_of_twenty_at_most(shape, seeds):
    tables = COSTS[shape](np.random.default_rng(1).normal(size=(3, 600, seeds)))
    p = np.column_stack([p_values(*pair) for pair in combinations(tables, 2)])
    assert (holm(p) <= 0.05).any(axis=1).mean() <= 0.07


@pytest.mark.parametrize(("shape", "seeds"), [("normal", 8), ("log-normal", 8), ("log-normal", 30), ("tied", 20)])
def test_the_power_is_near_wilcoxons_or_above(shape, seeds):
    noise = np.random.default_rng(1).normal(size=(2, 600, seeds))
    first, second = COSTS[shape](noise[0] + 3.2 / np.sqrt(seeds)), COSTS[shape](noise[1])
    wilcoxon = stats.wilcoxon(first, second, axis=1).pvalue
    assert np.mean(p_values(first, second) <= 0.05) >= np.mean(wilcoxon <= 0.05) - 0.05


def test_on_signs_alone_it_is_the_sign_test():
    signs = np.array([1.0] * 10 + [-1.0] * 2)
    assert Contrast(signs).p() == pytest.approx(stats.binomtest(10, 12).pvalue)


def test_unpaired_samples_that_do_not_overlap_have_the_exact_p():
    first, second = np.arange(5.0), np.arange(5.0) + 50
    assert Contrast(first, second).p() == pytest.approx(stats.mannwhitneyu(first, second).pvalue)


@pytest.mark.parametrize("paired", [True, False])
def test_the_interval_covers_a_true_shift(paired):
    first, second = np.random.default_rng(2).lognormal(size=(2, 150, 10))
    contrasts = map(Contrast.paired if paired else Contrast, first + 2, second)
    assert np.mean([low <= 2 <= high for _, low, high in (one.interval(0.05) for one in contrasts)]) >= 0.92


def test_holms_correction_follows_its_steps():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_an_interval_gives_one_of_three_answers():
    answers = [decide(Estimate(mean, mean - 1, mean + 1, 20), 1.2).answer for mean in (2, 0.1, 0.5, -2)]
    assert answers == ["better", "as good", "undecided", "worse"]


def test_the_runs_still_needed_follow_the_usual_formula_for_power():
    deviation, runs = 3.0, 20
    reach = 1.96 * deviation / np.sqrt(runs)
    needed = (2.8 * deviation / 1.0) ** 2
    assert decide(Estimate(1.0, 1 - reach, 1 + reach, runs), 0).more == pytest.approx(needed - runs, abs=2)
