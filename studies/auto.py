"""Breeds the preset `auto`, from textbook presets and from a hybrid written for the purpose.

    uv run --extra bbob python studies/auto.py FOLDER

The family is BBOB's instances 1 to 10 and ioh's many-affine functions from 101 on, at several dimensions and budgets.
Every box is widened at random, so that no algorithm gains from where BBOB puts its optima.
"""

import functools
import sys
from dataclasses import dataclass

import ioh
import numpy as np

import evosmith as es

# A user's first run compiles the operators of `auto`, so they are few.
OPERATORS = ["IfSeparable", "IfSmooth", "Then", "Alternate", "Restart", "Surrogate", "QuasiNewton", "Lines"]
OPERATORS += ["Evolve", "Covariance", "Replace", "Clamp"]
PRESETS = ["cmaes", "ipop-cmaes", "bipop-cmaes", "quasi-newton", "line-search"]

# Line searches if the cost is separable; else CMA-ES, with quasi-Newton steps beside it if the cost is smooth.
CMAES = "Surrogate(Evolve(Covariance(0.2, 1.2, mirrored=True), survive=Replace(), repair=Clamp(), size=LogDim(6)))"
HYBRID = f"""IfSeparable(
    Then(QuasiNewton(), Lines(110, 1), at=0.03),
    IfSmooth(
        Then(QuasiNewton(stride=0.5),
             Alternate(Restart({CMAES}, grow=1.5, patience=3, hope=0.1), QuasiNewton(hope=0.1)),
             at=0.05, near=0),
        Restart({CMAES}, grow=1.5, patience=3, hope=0.1, near=0.6),
        roughness=0.01))"""

# For each dimension and budget, how many instances of each BBOB function
SIZES = {(2, 10_000): 1, (5, 2000): 1, (5, 10_000): 3, (10, 5000): 1, (20, 5000): 1, (30, 7500): 1}


@functools.cache
def many_affine(instance, dim):
    return ioh.problem.ManyAffine(instance, dim)


@dataclass(frozen=True)
class ManyAffine:
    instance: int

    def __call__(self, points):
        return many_affine(self.instance, points.shape[1])(points.tolist())


def family(bbob_instances, first_affine):
    """Problems and their budgets: as many many-affine functions as BBOB's."""
    random, problems, budgets = np.random.default_rng(first_affine), [], []

    def box(dim):
        return (np.array([-5, 5]) * random.uniform(1, 1.4, (dim, 2))).tolist()

    for (dim, evaluations), count in SIZES.items():
        for function in list(range(1, 25)) * count:
            instance = first_affine + len(problems) // 2
            optimum = many_affine(instance, dim).optimum.y
            problems.append(es.problem(ManyAffine(instance), bounds=box(dim), vectorized=True, optimum=optimum))
            problems.append(es.problem(f"bbob:{function}", dim, int(random.choice(bbob_instances)), box(dim)))
            budgets += [evaluations] * 2
    return problems, budgets


if __name__ == "__main__":
    (seen, budgets), (unseen, more_budgets) = family(range(1, 8), 101), family(range(8, 11), 1001)
    result = es.breed(
        seen,
        held_out=unseen,
        evaluations=budgets + more_budgets,
        runs=15_000,
        operators=OPERATORS,
        presets=[*PRESETS, HYBRID],
        baselines={"the hybrid as written": HYBRID},
        constants="fitted",
        out=sys.argv[1],
        progress=True,
    )
    print(result, *(f"{one.name}: {one.quality}, behind by {one.lead}" for one in result.contenders), sep="\n")
