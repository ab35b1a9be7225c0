import numpy as np
import pytest
from numpy import cos, exp, pi, sin, sqrt
from scipy.optimize import rosen

import evosmith as es


def u(x, a):
    return (100 * np.maximum(abs(x) - a, 0) ** 4).sum()


def f12(x):
    y = 1 + (x + 1) / 4
    inner = 10 * sin(pi * y[0]) ** 2 + ((y[:-1] - 1) ** 2 * (1 + 10 * sin(pi * y[1:]) ** 2)).sum() + (y[-1] - 1) ** 2
    return pi / len(x) * inner + u(x, 10)


def f13(x):
    middle = ((x[:-1] - 1) ** 2 * (1 + sin(3 * pi * x[1:]) ** 2)).sum()
    return 0.1 * (sin(3 * pi * x[0]) ** 2 + middle + (x[-1] - 1) ** 2 * (1 + sin(2 * pi * x[-1]) ** 2)) + u(x, 5)


def f14(x):
    grid = [-32, -16, 0, 16, 32]
    holes = np.column_stack([np.tile(grid, 5), np.repeat(grid, 5)])
    return 1 / (1 / 500 + (1 / (np.arange(1, 26) + ((x - holes) ** 6).sum(axis=1))).sum())


def f15(x):
    a = np.array([0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246])
    b = np.array([4, 2, 1, 0.5, 0.25, 1 / 6, 0.125, 0.1, 1 / 12, 1 / 14, 0.0625])
    return ((a - x[0] * (b**2 + b * x[1]) / (b**2 + b * x[2] + x[3])) ** 2).sum()


TEXTBOOK = {
    "f1": lambda x: (x**2).sum(),
    "f2": lambda x: abs(x).sum() + abs(x).prod(),
    "f3": lambda x: (x.cumsum() ** 2).sum(),
    "f4": lambda x: abs(x).max(),
    "f5": rosen,
    "f6": lambda x: (np.floor(x + 0.5) ** 2).sum(),
    "f8": lambda x: (-x * sin(sqrt(abs(x)))).sum(),
    "f9": lambda x: (x**2 - 10 * cos(2 * pi * x) + 10).sum(),
    "f10": lambda x: -20 * exp(-0.2 * sqrt((x**2).mean())) - exp(cos(2 * pi * x).mean()) + 20 + np.e,
    "f11": lambda x: (x**2).sum() / 4000 - cos(x / sqrt(np.arange(1, len(x) + 1))).prod() + 1,
    "f12": f12,
    "f13": f13,
    "f14": f14,
    "f15": f15,
    "f16": lambda x: 4 * x[0] ** 2 - 2.1 * x[0] ** 4 + x[0] ** 6 / 3 + x[0] * x[1] - 4 * x[1] ** 2 + 4 * x[1] ** 4,
}
MINIMA = {"f8": -418.982887272434 * 30, "f14": 0.998003837794, "f15": 3.07485987806e-4, "f16": -1.03162845348988}


def sample(problem, count=200):
    return np.random.default_rng(0).uniform(*np.array(problem.bounds).T, (count, problem.dim))


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_function_is_within_1e_12_of_its_formula_wherever_it_stands_in_a_batch(name):
    problem = es.problem(name)
    points = sample(problem)
    costs = problem(points)
    assert costs == pytest.approx([TEXTBOOK[name](x) for x in points], rel=1e-12, abs=1e-11 * (name == "f8"))
    assert list(costs) == [problem(x) for x in points]


def test_the_quartics_noise_is_uniform():
    problem = es.problem("f7")
    points = sample(problem, 2000)
    noise = problem(points) - points**4 @ np.arange(1, 31)
    assert np.quantile(noise, [0, 0.25, 0.5, 1]) == pytest.approx([0, 0.25, 0.5, 1], abs=0.03)


@pytest.mark.parametrize("instance", [0, 3])
@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_stated_optimum_is_reached_at_the_solution_and_never_beaten(name, instance):
    problem = es.problem(name, instance=instance)
    assert problem.optimum == pytest.approx(MINIMA.get(name, 0), rel=1e-13)
    assert problem(problem.solution) == pytest.approx(problem.optimum, abs=1e-9)
    small = es.problem(name, None if problem.dim < 30 else 2, instance)
    assert es.minimize(small, algorithm="de/rand/1/bin", evaluations=30_000, seed=1).fun >= small.optimum - 1e-9


def test_an_instance_is_a_shift_and_a_rotation():
    sphere, cube = es.problem("sphere", 5, instance=1), es.problem("schwefel-2.21", 5, instance=1)
    points = sample(sphere)
    assert sphere(points) == pytest.approx(((points - sphere.solution) ** 2).sum(axis=1))
    assert cube(cube.solution + np.eye(5)).max() < 0.999
    assert list(sphere.solution) == list(es.problem("sphere", 5, 1).solution) != list(es.problem("f1", 5, 2).solution)


def test_other_bounds_replace_the_box_and_may_hide_the_optimum():
    assert es.problem("rosenbrock", 3, bounds=(-5, 10)).bounds == [(-5, 10)] * 3
    assert es.problem("schwefel", 2, bounds=(-512, 512)).optimum == pytest.approx(-837.966, abs=1e-3)
    assert es.problem("schwefel", 2, bounds=(-900, 900)).optimum is None
    assert es.problem("sphere", 2, bounds=(1, 2)).optimum is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["rastrign"], "did you mean 'rastrigin'"), (["camel", 3], "has 2 dimensions"), (["sphere", 0], "dim must be")],
)
def test_a_bad_problem_is_named(arguments, message):
    with pytest.raises(es.InputError, match=message):
        es.problem(*arguments)
