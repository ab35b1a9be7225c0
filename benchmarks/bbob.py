"""AOCC on BBOB, for our algorithms and for peers. Peers' results are kept in `results/` with their versions."""

import contextlib
import json
from importlib.metadata import version
from pathlib import Path

import ioh
import numpy as np

import evosmith as es

FUNCTIONS = range(1, 25)
RESULTS = Path(__file__).with_name("results")


class Finished(Exception):
    pass


class Recorder:
    """Wraps a function of many points. It ends the run at the budget, or once the error is under 1e-8."""

    def __init__(self, function, optimum, bounds, evaluations):
        self.function, self.optimum, self.bounds, self.evaluations = function, optimum, bounds, evaluations
        self.low, self.high = np.array(bounds, float).T
        self.costs = []

    def __call__(self, points):
        if self.finished:
            raise Finished
        costs = self.function(np.clip(np.nan_to_num(points), self.low, self.high))
        self.costs.extend(costs)
        self.solved = min(costs) - self.optimum <= 1e-8
        return costs

    solved = False

    @property
    def finished(self):
        return self.solved or len(self.costs) >= self.evaluations

    def one(self, x):
        return self([x])[0]

    def aocc(self):
        errors = np.minimum.accumulate(self.costs[: self.evaluations]) - self.optimum
        errors = np.pad(errors, (0, self.evaluations - len(errors)), "edge")
        return float(np.mean(1 - (np.log10(errors.clip(1e-8, 1e2)) + 8) / 10))


def from_ioh(function, evaluations):
    bounds = [(-5, 5)] * function.meta_data.n_variables
    return Recorder(lambda points: function(points.tolist()), function.optimum.y, bounds, evaluations)


def bbob_suite(dim, evaluations, instances=range(11, 16), functions=FUNCTIONS):
    return [[from_ioh(ioh.get_problem(f, i, dim), evaluations) for i in instances] for f in functions]


def aocc(solver, suite, seeds=1):
    """For each function of a suite, the mean over instances and seeds. A solver that stops early is restarted."""
    means = []
    for row, recorders in enumerate(suite):
        scores = []
        for run, recorder in enumerate(recorders * seeds):
            recorder.costs, recorder.solved, seed = [], False, 10**6 * (row + 1) + 10**4 * run
            while not recorder.finished:
                seed += 1
                with contextlib.suppress(Finished):
                    solver(recorder, seed)
            scores.append(recorder.aocc())
        means.append(round(float(np.mean(scores)), 4))
    return means


def kept(file, key, packages, compute):
    """A peer's result, computed once for each version of its packages."""
    path = RESULTS / file
    known = json.loads(path.read_text()) if path.exists() else {}
    versions = {package: version(package) for package in packages}
    if known.get(key, {}).get("versions") != versions:
        result = {"versions": versions, "result": compute()}
        known = (json.loads(path.read_text()) if path.exists() else {}) | {key: result}
        RESULTS.mkdir(exist_ok=True)
        path.write_text("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in known.items()) + "\n}\n")
    return known[key]["result"]


def ours(algorithm):
    def solve(f, seed):
        es.minimize(f, f.bounds, algorithm=algorithm, evaluations=f.evaluations, seed=seed, vectorized=True)

    return solve
