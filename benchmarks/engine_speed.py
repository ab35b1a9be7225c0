"""The engine beside pygmo's C++ DE and SciPy's, its start-up costs, and its use of two cores.

uv run --group bench python benchmarks/engine_speed.py
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pygmo
from scipy.optimize import differential_evolution

import evosmith as es

SIZE, EVALUATIONS = 50, 200_000


def timed(function, repeats=5):
    """The least time of a few calls."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def pygmo_de(problem, seed):
    population = pygmo.population(problem, SIZE, seed=seed)
    de = pygmo.de(gen=EVALUATIONS // SIZE - 1, F=0.8, CR=0.9, variant=7, ftol=0, xtol=0, seed=seed)
    return pygmo.algorithm(de).evolve(population).champion_f[0]


def our_de(problem, seed):
    return es.minimize(problem, algorithm="de/rand/1/bin", evaluations=EVALUATIONS, seed=seed).fun


def beside_pygmo():
    print("| problem | ns an evaluation | pygmo | ratio | median cost | pygmo |\n|---|---|---|---|---|---|")
    ratios = []
    for name in ("rastrigin", "rosenbrock"):
        for dim in (2, 5, 10, 30, 100):
            theirs = getattr(pygmo, name)(dim)
            ours = es.problem(name, bounds=np.column_stack(pygmo.problem(theirs).get_bounds()))
            runs = [partial(our_de, ours), partial(pygmo_de, theirs)]
            costs = [np.median([run(seed) for seed in range(11)]) for run in runs]
            times = [timed(partial(run, 1)) / EVALUATIONS * 1e9 for run in runs]
            ratios.append(times[1] / times[0])
            figures = f"{times[0]:.1f} | {times[1]:.0f} | {ratios[-1]:.1f} | {costs[0]:.3g} | {costs[1]:.3g}"
            print(f"| {name}, {dim}-D | {figures} |")
    print(f"\ngeometric mean {np.exp(np.log(ratios).mean()):.1f}, least {min(ratios):.1f}")


def beside_scipy():
    def objective(x):
        return x[0] * x[1]

    box, count, point = [(-5, 5)] * 10, 30_000, np.ones(10)
    bare = timed(lambda: [objective(point) for _ in range(count)])
    ours = timed(lambda: es.minimize(objective, box, algorithm="de/rand/1/bin", evaluations=count, seed=1)) - bare
    for updating in ("immediate", "deferred"):
        options = {"popsize": 5, "maxiter": count // SIZE - 1, "tol": 0, "atol": -1, "polish": False}
        run = partial(differential_evolution, objective, box, strategy="rand1bin", updating=updating, **options)
        theirs = timed(run, 3) - bare
        print(f"overhead: {ours / count * 1e9:.0f} ns, {ours / theirs:.3f} of SciPy's with {updating} updating")
    jitted = numba.njit(objective)
    own = timed(lambda: es.minimize(jitted, box, algorithm="de/rand/1/bin", evaluations=EVALUATIONS, seed=1))
    print(f"an @njit objective: {own / EVALUATIONS * 1e9:.0f} ns an evaluation")


def starting():
    sphere = es.problem("sphere", 10)
    texts = (f"Evolve(Binomial(Mutation(Differential(Select(), F={k / 99})), CR=0.5), size=20)" for k in range(99))
    seconds = [timed(partial(es.minimize, sphere, algorithm=text, evaluations=40), 1) for text in texts]
    print(f"a new expression, from text to result: {np.median(seconds) * 1e3:.2f} ms")

    def command(*words, **options):
        return partial(subprocess.run, words, check=True, capture_output=True, **options)

    program = Path(sys.executable).with_name("evosmith")
    baseline = timed(command(sys.executable, "-c", "import typer, rich.console"), 20)
    print(f"--help: {timed(command(program, '--help'), 20) / baseline:.2f} times importing typer and rich")
    with tempfile.TemporaryDirectory() as cache:
        run = command(program, "minimize", "rastrigin", env=os.environ | {"NUMBA_CACHE_DIR": cache})
        print(f"evosmith minimize: {timed(run, 1):.1f} s the first time, then {timed(run, 3):.2f} s")


def scaling():
    def runs(threads):
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(partial(our_de, es.problem("rastrigin")), range(100)))

    def study(workers):
        instances = [es.problem("rastrigin")]
        es.tune("de/rand/1/bin", instances=instances, evaluations=50_000, runs=600, method="afo", workers=workers)

    for name, job in (("minimize in threads", runs), ("a tune study", study)):
        print(f"{name}: two cores are {timed(partial(job, 1), 3) / timed(partial(job, 2), 3):.2f} times one")


if __name__ == "__main__":
    for part in (beside_pygmo, beside_scipy, starting, scaling):
        part()
