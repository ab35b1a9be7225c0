"""Each family beside pygmo's and modcma's, and the time of every preset.

uv run --group bench python benchmarks/preset_speed.py [BERLIN52.tsp BAYS29.tsp]
"""

import sys
import time

import numpy as np
import optimizers
import pygmo
from engine_speed import timed

import evosmith as es
from evosmith.algorithms import PRESETS

STOPS = {"ftol": 0, "xtol": 0}
# Each peer takes the dimension, the evaluations and a seed, and has our preset's population.
FAMILIES = {
    "de/rand/1/bin": ("de", optimizers.pygmo_de(7), 50),
    "de/best/1/exp": ("de", optimizers.pygmo_de(1), 50),
    "jade": ("sade", lambda dim, n, seed: pygmo.sade(n // 100, variant=8, seed=seed, **STOPS), 100),
    "pso": ("pso", optimizers.pygmo_pso(1), 40),
    "pso/ring": ("pso", optimizers.pygmo_pso(2), 40),
    "ga": ("sga", lambda dim, n, seed: pygmo.sga(n // 50, seed=seed), 50),
    "es/1+1": ("sea", lambda dim, n, seed: pygmo.sea(n, seed=seed), 1),
    "annealing/corana": ("simulated_annealing", optimizers.pygmo_annealing, 1),
    "line-search": ("compass_search", lambda dim, n, seed: pygmo.compass_search(n, stop_range=1e-300), 1),
    "nelder-mead": ("nlopt's neldermead", lambda dim, n, seed: nelder_mead(n), 1),
}


def nelder_mead(evaluations):
    algorithm = pygmo.nlopt("neldermead")
    algorithm.maxeval, algorithm.xtol_rel = evaluations, 0
    return algorithm


def ours(preset, problem, evaluations):
    """Seconds an evaluation."""
    return (
        timed(lambda: es.minimize(problem, algorithm=es.algorithm(preset), evaluations=evaluations, seed=1), 3)
        / evaluations
    )


def pygmos(make, size, problem, dim, evaluations):
    used = []

    def run():
        population = pygmo.algorithm(make(dim, evaluations, 1)).evolve(pygmo.population(problem, size, seed=1))
        used.append(population.problem.get_fevals())

    return timed(run, 3) / used[0]


def modcmas(problem, evaluations):
    """modcma takes only a Python objective, so the cheapest one is timed alone and taken off."""
    calls, point = [], np.ones(problem.dim)

    def objective(x):
        calls.append(None)
        return x.dot(x)

    whole = timed(
        lambda: (calls.clear(), optimizers.modcma(problem.bounds, evaluations, 1, "RESTART").run(objective)), 3
    )
    count = len(calls)
    return (whole - timed(lambda: [objective(point) for _ in range(count)])) / count


def pairs(dim):
    for name in ("rastrigin", "rosenbrock"):
        theirs = getattr(pygmo, name)(dim)
        yield es.problem(name, bounds=np.column_stack(pygmo.problem(theirs).get_bounds())), theirs


def families(dims=(2, 10, 30, 100)):
    def row(preset, peer, seconds, evaluations):
        ratios = [[seconds(p, q, dim) / ours(preset, p, evaluations) for p, q in pairs(dim)] for dim in dims]
        cells = " | ".join(f"{ratio:.1f}" for ratio in np.exp(np.log(ratios).mean(axis=1)))
        print(f"| `{preset}` | {peer} | {cells} | {np.exp(np.log(ratios).mean()):.1f} |", flush=True)

    print(f"| preset | peer | {' | '.join(f'{dim}-D' for dim in dims)} | all |\n|---|---|{'---|' * (len(dims) + 1)}")
    for preset, (peer, make, size) in FAMILIES.items():
        row(preset, f"pygmo's {peer}", lambda _, q, dim, m=make, s=size: pygmos(m, s, q, dim, 100_000), 100_000)

    def faster_cmaes(problem, theirs, dim):
        size = 4 + int(3 * np.log(dim))
        make = lambda dim, n, seed: pygmo.cmaes(n // size, force_bounds=True, seed=seed, ftol=1e-12, xtol=1e-12)  # noqa: E731
        return min(modcmas(problem, 10_000), pygmos(make, size, theirs, dim, 5000))

    row("cmaes", "the faster of modcma and pygmo", faster_cmaes, 20_000)


def every_preset():
    print("\n| preset, ns an evaluation | 2 | 30 | 1,000 |\n|---|---|---|---|")
    for name in PRESETS:
        algorithm, cells = es.algorithm(name), []
        problem = ["rosenbrock", "onemax", "tsp"][min(algorithm.expression.encodings)]
        full = "Covariance" in str(algorithm) and "diagonal" not in str(algorithm)
        for dim in (2, 30, 200 if full else 1000):
            seconds = ours(
                name, es.problem(problem, dim), 100_000 if dim < 100 else 40_000 // (10 if problem == "tsp" else 1)
            )
            cells.append(f"{seconds * 1e9:,.0f}" + (" (200)" if dim == 200 else ""))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def tours(files):
    for file in files:
        problem, found, times = es.problem(file), [], []
        for seed in range(11):
            began = time.perf_counter()
            found.append(es.minimize(problem, algorithm="iterated-local-search", evaluations=10**6, seed=seed).fun)
            times.append(time.perf_counter() - began)
        print(f"{problem.name}: lengths {found[1:]}, in at most {max(times[1:]):.2f} s each")


if __name__ == "__main__":
    families()
    every_preset()
    tours(sys.argv[1:])
