"""Whole algorithms against outside truth: SciPy, known optima, and the figures of their papers."""

from itertools import permutations

import numpy as np
import pytest
import scipy.optimize

import evosmith as es
from evosmith.algorithms import PRESETS


def visited(function, bounds, algorithm, evaluations, **options):
    points = []
    es.minimize(
        lambda x: points.append(x.copy()) or function(x),
        bounds,
        algorithm=algorithm,
        evaluations=evaluations,
        **{"seed": 1} | options,
    )
    return np.array(points)


def evaluations_to(goal, function, bounds, algorithm, seed):
    options = {"algorithm": algorithm, "evaluations": 50_000, "seed": seed, "vectorized": True}
    return es.minimize(function, bounds, callback=lambda result: result.fun < goal, **options).nfev


def ellipsoid(dim, rotated=True):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(dim, dim)))[0] if rotated else np.eye(dim)
    return lambda x: ((x - 1) @ rotation) ** 2 @ np.logspace(0, 6, dim)


def test_the_simplex_visits_scipys_points():
    ours, theirs = visited(scipy.optimize.rosen, [(-50, 50)] * 4, "Simplex(0.01)", 200, x0=[-1, 2, 0.5, 0.1]), []
    options = {"initial_simplex": ours[:5], "adaptive": True, "maxfev": 200}
    scipy.optimize.minimize(
        lambda x: theirs.append(x.copy()) or scipy.optimize.rosen(x), ours[0], method="Nelder-Mead", options=options
    )
    assert ours == pytest.approx(np.array(theirs[:200]))


def test_quasi_newton_needs_about_as_few_evaluations_as_scipys_and_stops_at_a_bound():
    rosenbrock, costs = es.problem("rosenbrock", 10, bounds=(-2, 2)), []
    scipy.optimize.minimize(
        lambda x: costs.append(rosenbrock(x)) or costs[-1], np.zeros(10), bounds=rosenbrock.bounds, tol=1e-15
    )
    budget = int(1.25 * np.argmax(np.array(costs) < 1e-8))
    assert es.minimize(rosenbrock, algorithm="quasi-newton", evaluations=budget, x0=np.zeros(10)).fun < 1e-8
    cornered = es.minimize(
        lambda x: (x[0] - 3) ** 2 + (x[1] - x[0] / 2) ** 2,
        [(-1, 1)] * 2,
        algorithm="quasi-newton",
        evaluations=60,
        seed=1,
    )
    assert cornered.x == pytest.approx([1, 0.5], abs=1e-6)


@pytest.mark.parametrize(
    ("algorithm", "rotated", "fewest", "most"),
    [
        ("cmaes", True, 3300, 4800),
        ("cmaes", False, 3300, 4800),
        (es.algorithm("cmaes", active=False), True, 5000, 6800),
        ("sep-cmaes", False, 1200, 3000),
    ],
)
def test_cmaes_learns_a_10_d_ellipsoid_as_fast_as_published(algorithm, rotated, fewest, most):
    """About 6,000 evaluations without the active update and 4,000 with it, whatever the rotation."""
    needed = [evaluations_to(1e-9, ellipsoid(10, rotated), [(-5, 5)] * 10, algorithm, seed) for seed in range(5)]
    assert fewest < np.median(needed) < most


def batch_sizes(algorithm, evaluations, dim=5):
    used = [0]
    options = {"algorithm": algorithm, "evaluations": evaluations, "seed": 1}
    es.minimize(es.problem("rastrigin", dim, 1), callback=lambda result: used.append(result.nfev), **options)
    return np.array(used[1:-1]), np.diff(used)[:-1]


def test_ipop_doubles_its_population_and_bipop_also_tries_small_ones():
    assert list(dict.fromkeys(batch_sizes("ipop-cmaes", 40_000)[1]))[:4] == [8, 16, 32, 64]
    assert (np.diff(batch_sizes("bipop-cmaes", 40_000)[1]) < 0).any()


def test_lshade_shrinks_from_18_a_dimension_to_4_in_a_straight_line():
    used, sizes = batch_sizes("lshade", 10_000)
    assert sizes[1:] == pytest.approx(90 - 86 * used[:-1] / 10_000, abs=0.51)


def test_then_switches_at_its_share_to_the_best_point_and_alternate_keeps_its_share():
    points = visited(np.sum, [(0, 1)] * 2, "Then(Evolve(Random(), size=10), Simplex(), at=0.3)", 100)
    assert list(points[30]) == list(min(points[:30], key=np.sum))
    _, sizes = batch_sizes("Alternate(Evolve(Random(), size=7), Evolve(Random(), size=3), share=0.25)", 4000)
    assert sizes[sizes == 3].sum() == pytest.approx(1000, abs=10)


def test_metropolis_samples_the_boltzmann_distribution():
    chain = "Evolve(Mutate(Active(), by=Flip()), survive=Metropolis(2, relative=False), size=1)"
    proposed = visited(lambda x: 3.0 * x[0], es.Bits(1), chain, 20_000)
    assert 1 - proposed.mean() == pytest.approx(np.exp(-1.5) / (1 + np.exp(-1.5)), abs=0.01)


def test_breadth_first_goes_out_in_rings_and_the_graph_searches_miss_nothing():
    assert list(visited(np.sum, es.Bits(4), "breadth-first", 16, x0=[0] * 4).sum(axis=1)) == [
        0,
        *[1] * 4,
        *[2] * 6,
        *[3] * 4,
        4,
    ]
    for search in ("DepthFirst(Swap())", "BestFirst(Swap())"):
        algorithm = es.algorithm(search)
        assert set(map(tuple, visited(lambda x: x[0], es.Permutation(4), algorithm, 40))) == set(permutations(range(4)))


def test_tabu_leaves_the_local_optimum_where_climbing_ends():
    def trap(x):
        return -1.0 if x.all() else float(x.sum())

    options = {"x0": [0] * 6, "evaluations": 37, "seed": 1}
    assert es.minimize(trap, es.Bits(6), algorithm="Tabu(tenure=5)", **options).fun == -1
    assert visited(trap, es.Bits(6), "hill-climbing", 7, x0=[0] * 6).sum(axis=1).max() == 1


def test_greedy_decides_each_bit_once_and_line_search_solves_a_separable_problem():
    assert es.minimize(es.problem("onemax", 50, 1), algorithm="greedy", evaluations=51).fun == 0
    rastrigin = es.problem("rastrigin", 10, bounds=(-4, 6.3))
    assert es.minimize(rastrigin, algorithm="line-search", evaluations=1500, seed=1).fun < 1e-8


BLIND = {"random", "breadth-first", "depth-first"}
FIELDS = [es.problem("sphere", 4, 1, (-5, 5)), es.problem("onemax", 40, 1), es.problem("tsp", 15, 1)]


@pytest.mark.parametrize("name", sorted(PRESETS.keys() - BLIND))
def test_a_preset_beats_random_search_in_each_of_its_encodings(name):
    for encoding in es.algorithm(name).expression.encodings:
        own, blind = (
            np.median([es.minimize(FIELDS[encoding], algorithm=one, evaluations=6000, seed=s).fun for s in range(7)])
            for one in (es.algorithm(name), "random")
        )
        assert own < blind


def test_a_particle_that_was_clamped_leaves_the_wall_again():
    swarm = "Evolve(Velocity(Best()), repair=Clamp(), size=40)"
    near_walls = es.problem("sphere", 20, bounds=(-100, 25))
    costs = [es.minimize(near_walls, algorithm=swarm, evaluations=20_000, seed=seed).fun for seed in range(10)]
    assert np.median(costs) < 1e-6
