"""`algorithm="auto"` beside the best peers, by AOCC. It was bred on none of these instances.

uv run --group bench python benchmarks/auto.py
"""

from functools import partial

import ioh
import numpy as np
import optimizers
from bbob import Recorder, aocc, bbob_suite, from_ioh, kept, ours

import evosmith as es

PEERS = {
    "RCMAES": ("minionpy", optimizers.minion("RCMAES")),
    "BIPOP_aCMAES": ("minionpy", optimizers.minion("BIPOP_aCMAES")),
    "modcma BIPOP": ("modcma", optimizers.modcma_bipop),
    "ARRDE": ("minionpy", optimizers.minion("ARRDE")),
    "dual_annealing": ("scipy", optimizers.dual_annealing),
}


def classic_suite(dim, evaluations):
    problems = [[es.problem(f"f{n}", dim if n < 14 else None, i) for i in range(1, 6)] for n in range(1, 17)]
    return [[Recorder(p, p.optimum, p.bounds, evaluations) for p in row] for row in problems]


def affine_suite(dim, evaluations):
    return [[from_ioh(ioh.problem.ManyAffine(instance, dim), evaluations)] for instance in range(1, 61)]


SUITES = {
    "BBOB, 5-D, 10,000": partial(bbob_suite, 5, 10_000),
    "BBOB, 5-D, 1,000": partial(bbob_suite, 5, 1000),
    "BBOB, 2-D, 4,000": partial(bbob_suite, 2, 4000),
    "BBOB, 10-D, 20,000": partial(bbob_suite, 10, 20_000, range(11, 14)),
    "BBOB, 20-D, 40,000": partial(bbob_suite, 20, 40_000, range(11, 13)),
    "f1 to f16, 5-D, 10,000": partial(classic_suite, 5, 10_000),
    "many-affine, 5-D, 10,000": partial(affine_suite, 5, 10_000),
}

if __name__ == "__main__":
    print(f"| problems and evaluations | `auto` | {' | '.join(PEERS)} |\n|---|---|{'---|' * len(PEERS)}")
    for title, make in SUITES.items():
        suite = make()
        theirs = [
            kept("auto.json", f"{title}: {name}", [package, "ioh"], partial(aocc, solver, suite))
            for name, (package, solver) in PEERS.items()
        ]
        own = aocc(ours("auto"), suite, seeds=5 if "5-D" in title else 2)
        print(f"| {title} | {' | '.join(f'{np.mean(scores):.3f}' for scores in [own, *theirs])} |", flush=True)
