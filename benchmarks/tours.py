"""A permutation algorithm bred on random 100-city tours, beside the best preset tuned with the same runs.

    uv run --group bench python benchmarks/tours.py

The figure is the mean gap to the optimal tour on ten unseen instances of 100 to 150 cities.
"""

from functools import partial

import numpy as np
from bbob import kept
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import evosmith as es
from evosmith.algorithms import PRESETS
from evosmith.engine import Encoding

EVALUATIONS, RUNS = 5000, 5000
TRAINING = [es.problem("tsp", dim, instance) for instance, dim in enumerate([100, 120, 150] * 4, 1)]
UNSEEN = [es.problem("tsp", dim, instance) for instance, dim in enumerate([100, 100, 100, 120, 150] * 2, 101)]


def shortest(problem):
    """The exact optimum: an integer program, cutting off subtours until there is none."""
    size = problem.dim
    a, b = np.triu_indices(size, 1)
    edges = np.arange(len(a))
    rules = [LinearConstraint(coo_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[edges, edges]))), 2, 2)]
    while True:
        found = milp(
            problem.domain.distance[a, b], constraints=rules, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0}
        )
        used = found.x > 0.5
        count, labels = connected_components(coo_array((used[used], (a[used], b[used])), (size, size)), directed=False)
        if count == 1:
            return round(found.fun)
        for part in range(count):
            rules.append(LinearConstraint((labels[a] == part) & (labels[b] == part), ub=(labels == part).sum() - 1))


def gap(algorithm, problem, seed):
    optimum = kept("tours.json", problem.name, ["scipy"], partial(shortest, problem))
    return es.minimize(problem, algorithm=algorithm, evaluations=EVALUATIONS, seed=seed).fun / optimum - 1


def tuned_preset():
    """Among the presets that were not bred, two runs an instance choose, and the rest tune."""
    names = [n for n in PRESETS if Encoding.PERMUTATION in es.algorithm(n).expression.encodings and "auto" not in n]
    lengths = {
        name: np.mean(
            [es.minimize(p, algorithm=name, evaluations=EVALUATIONS, seed=s).fun for p in TRAINING for s in (1, 2)]
        )
        for name in names
    }
    best = min(lengths, key=lengths.get)
    result = es.tune(best, instances=TRAINING, evaluations=EVALUATIONS, runs=RUNS - 2 * len(TRAINING) * len(names))
    return names, es.algorithm(best, **result.best)


if __name__ == "__main__":
    names, tuned = tuned_preset()
    bred = es.breed(TRAINING, evaluations=EVALUATIONS, runs=RUNS, presets=names).algorithm
    for title, algorithm in {"tuned preset": tuned, "bred": bred, "auto": "auto"}.items():
        gaps = [gap(algorithm, problem, seed) for problem in UNSEEN for seed in range(20)]
        print(f"{title}: {np.mean(gaps):.2%} ± {2 * np.std(gaps) / np.sqrt(len(gaps)):.2%}  {algorithm}", flush=True)
