"""The presets against the figures of both theses."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import differential_evolution

import evosmith as es


def costs(problem, algorithm, evaluations, seeds):
    return [es.minimize(problem, algorithm=algorithm, evaluations=evaluations, seed=s).fun for s in range(seeds)]


def test_the_ga_reaches_the_thesis_figures_on_the_sphere():
    tuned = es.algorithm("ga", size=22, births=38, sigma=0.05, elite=19)
    assert np.mean(costs(es.problem("sphere"), tuned, 150_000, 20)) == pytest.approx(0.0277, abs=0.003)
    assert np.mean(costs(es.problem("sphere"), "ga", 150_000, 60)) > 5


def test_fifty_migrations_of_soma_take_25670_evaluations():
    used = []
    es.minimize("camel", algorithm="soma/all-to-one", evaluations=26_000, callback=lambda r: used.append(r.nfev))
    assert used[50] == 25_670


def test_soma_steps_along_the_line_to_the_leader(offspring):
    population, batch = offspring(es.algorithm("soma/all-to-one", PRT=1, path=1, step=0.25), [(0, 1)] * 3)
    steps = np.array([0.25, 0.5, 0.75, 1])[:, None]
    assert batch == pytest.approx(np.vstack([x + steps * (population[0] - x) for x in population[1:]]))


def test_de_draws_three_distinct_other_members_evenly(offspring):
    seen = []
    for seed in range(600):
        x, batch = offspring("Evolve(Differential(Select(), F=0.001), repair=Clamp(), size=5)", [(0, 1)] * 3, seed=seed)
        mutants = x[:, None, None] + 0.001 * (x[None, :, None] - x[None, None, :])
        seen.append(np.unravel_index(abs(mutants.clip(0, 1) - batch[2]).sum(axis=-1).argmin(), (5, 5, 5)))
    triples, counts = np.unique(seen, axis=0, return_counts=True)
    assert all(len({2, *triple}) == 4 for triple in triples)
    assert len(triples) == 24
    assert stats.chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize(
    ("crossover", "expected"),
    [
        ("Binomial(Select(), CR=0.3)", 1 + 9 * 0.3),
        ("Binomial(Select(), CR=0.3, forced=False)", 3),
        ("Exponential(Select(), CR=0.7)", (1 - 0.7**10) / 0.3),
    ],
)
def test_a_crossover_takes_the_expected_number_of_genes_from_every_place_alike(offspring, crossover, expected):
    population, batch = offspring(f"Evolve({crossover}, size=20000)", [(0, 1)] * 10)
    assert (batch != population).mean(axis=0) == pytest.approx([expected / 10] * 10, abs=0.012)


def test_gaussian_noise_is_normal(offspring):
    population, batch = offspring("Evolve(Gaussian(Active(), sigma=1e-7), size=9999)", [(0, 10)] * 7)
    assert stats.kstest((batch - population).ravel() / 1e-6, "norm").pvalue > 0.01


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("rand/1/bin", "rand1bin"),
        ("best/1/exp", "best1exp"),
        ("rand-to-best/1/bin", "currenttobest1bin"),
        ("rand/2/exp", "rand2exp"),
        ("best/2/bin", "best2bin"),
    ],
)
def test_a_de_variant_converges_like_scipys(ours, theirs):
    sphere = es.problem("sphere", 5)
    options = {"popsize": 10, "maxiter": 59, "mutation": 0.8, "recombination": 0.9, "tol": 0, "init": "random"}
    options |= {"strategy": theirs, "updating": "deferred", "polish": False, "vectorized": True}
    reference = [differential_evolution(lambda x: sphere(x.T), sphere.bounds, rng=s, **options).fun for s in range(12)]
    assert np.log10(costs(sphere, f"de/{ours}", 3000, 40)).mean() == pytest.approx(np.log10(reference).mean(), abs=0.4)
