"""The setting of L. Metelková's experiments (Zlín 2006, chapters 6 and 7), which the scripts here share."""

from dataclasses import dataclass
from statistics import median

import evosmith as es

SIZE = 20


@dataclass(frozen=True)
class Trial:
    """An algorithm passes if it reaches the goal within the generations."""

    problem: es.Problem
    generations: int
    goal: float


TRIALS = {
    "sphere": Trial(es.problem("sphere", dim=2, bounds=(-512, 512)), generations=200, goal=1e-5),
    "schwefel": Trial(es.problem("schwefel", dim=2, bounds=(-512, 512)), generations=400, goal=-836),
}


def mutation(base):
    return f"Mutation({base}, F=0.8)"


def crossover(donor):
    """Unlike the usual one, it may take no gene from the donor."""
    return f"Binomial({donor}, CR=0.2, forced=False)"


def evolve(variation):
    return es.algorithm(f"Evolve({variation}, size={SIZE})")


DE = evolve(crossover(mutation("Select()")))
FOUR_MUTATIONS = evolve(mutation(mutation(mutation(mutation("Select()")))))


def evaluations_in(generations):
    return SIZE * (1 + generations)


def reaching(algorithm, trial, evaluations, seeds):
    """How many runs reach the goal, and the median of those runs' evaluations, as two cells of a table."""
    runs = [
        es.minimize(
            trial.problem,
            algorithm=algorithm,
            evaluations=evaluations,
            seed=seed,
            callback=lambda so_far: so_far.fun <= trial.goal,
        )
        for seed in range(seeds)
    ]
    needed = [run.nfev for run in runs if run.fun <= trial.goal]
    return f"{len(needed)} | {median(needed):,.0f}" if needed else "0 | none"
