import numpy as np
import pytest

import evosmith as es

CMAES = str(es.algorithm("cmaes"))
ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5)))[0]


def ellipsoid(x):
    return ((x - 1) @ ROTATION) ** 2 @ np.logspace(0, 6, 5)


def evaluations_to_solve(function, algorithm):
    options = {"algorithm": algorithm, "evaluations": 20_000, "vectorized": True, "callback": lambda r: r.fun < 1e-9}
    return np.median([es.minimize(function, [(-5, 5)] * 5, seed=seed, **options).nfev for seed in range(7)])


@pytest.mark.parametrize("scales", [np.ones(5), np.logspace(-9, 9, 5)])
def test_the_model_of_a_quadratic_has_its_optimum_whatever_the_variables_scales(scales):
    """The model has 21 terms, and random search alone would stay far off."""
    options = {"algorithm": "Surrogate(Evolve(Random(), size=10), reach=10)", "evaluations": 40, "vectorized": True}
    result = es.minimize(lambda x: ellipsoid(x / scales), np.outer(scales, [-5, 5]).tolist(), seed=1, **options)
    assert result.x / scales == pytest.approx(np.ones(5), abs=1e-6)


@pytest.mark.parametrize(
    ("function", "share"),
    [
        (ellipsoid, 0.3),
        (lambda x: np.sqrt(ellipsoid(x)), 0.7),
        (lambda x: np.where(x[:, 0] > 1.5, np.nan, ellipsoid(x)), 0.5),
    ],
    ids=["quadratic", "cone", "with a hole"],
)
def test_it_spares_cmaes_evaluations(function, share):
    assert evaluations_to_solve(function, f"Surrogate({CMAES})") < share * evaluations_to_solve(function, CMAES)


def test_only_a_model_that_ranks_well_is_trusted_with_part_of_a_batch():
    def batches(function):
        optimizer = es.Optimizer([(-5, 5)] * 5, algorithm="Surrogate(Evolve(Random(), size=12))", seed=1)
        sizes = []
        for _ in range(40):
            sizes.append(len(points := optimizer.ask()))
            optimizer.tell(function(points))
        return sizes[3:]  # The model needs three batches.

    assert set(batches(ellipsoid)) == {4}
    assert batches(lambda x: np.sin(1e6 * x.sum(axis=1)))[:6] == [4, 3, 4, 1, 4, 3]


def test_with_many_variables_the_search_is_left_alone():
    sphere = es.problem("sphere", 21, 1)
    plain, wrapped = (
        es.minimize(sphere, algorithm=one, evaluations=3000, seed=1) for one in (CMAES, f"Surrogate({CMAES})")
    )
    assert list(wrapped.x) == list(plain.x)


def test_one_surrogate_can_sort_a_long_batch_of_another():
    nested = "Surrogate(Surrogate(Evolve(Random(), size=2000)), reach=10)"
    assert es.minimize(ellipsoid, [(-5, 5)] * 5, algorithm=nested, evaluations=4000, vectorized=True, seed=1).fun < 1e-9
