from itertools import product

import numpy as np
import pytest

import evosmith as es


def test_onemax_and_leadingones_count_what_is_missing():
    assert es.problem("onemax", 5)([1, 1, 0, 1, 0]) == 2
    assert es.problem("leadingones", 5)([1, 1, 0, 1, 0]) == 3
    hidden = es.problem("leadingones", 30, instance=2)
    assert hidden(hidden.solution) == 0 < hidden(np.ones(30))


def test_the_knapsacks_optimum_is_the_best_feasible_choice_and_is_found():
    knapsack = es.problem("knapsack", 12, instance=1)
    costs, excess = knapsack.evaluator(np.array(list(product([0, 1], repeat=12))))
    assert costs[excess == 0].min() == knapsack.optimum > costs.min()
    assert es.minimize(knapsack, algorithm="tabu", evaluations=20_000, seed=1).fun == knapsack.optimum


def test_a_tour_is_closed_and_takes_only_cities():
    tsp = es.problem("tsp", 4)
    assert tsp([2, 0, 3, 1]) == tsp.domain.distance[[2, 0, 3, 1], [0, 3, 1, 2]].sum()
    with pytest.raises(es.InputError, match="whole numbers from 0 to 3"):
        tsp([0, 1, 2, 9])


def test_bbob_is_iohs():
    ioh = pytest.importorskip("ioh")
    ours, theirs = es.problem("bbob:8", 3, instance=2), ioh.get_problem(8, 2, 3)
    assert (ours([1, 2, 3]), ours.optimum, ours.bounds) == (theirs([1, 2, 3]), theirs.optimum.y, [(-5, 5)] * 3)
    assert es.minimize(ours, algorithm="cmaes", seed=1).fun == pytest.approx(ours.optimum, abs=1e-8)
