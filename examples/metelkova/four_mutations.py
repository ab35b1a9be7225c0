"""Four nested mutations against DE, at equal generations and at equal evaluations (the thesis's table 6).

The thesis's listings evaluate inside every mutation and crossover: twice for a trial of DE, and four times for one
of the four mutations. Counted so, equal evaluations leave the four mutations half the generations.
"""

import argparse

import numpy as np
from thesis import DE, FOUR_MUTATIONS, TRIALS, evaluations_in, reaching

import evosmith as es


def final_population(algorithm, problem, generations, seed):
    """The members' costs at the end. A trial replaces its parent when no worse, so each is the least of its line."""
    optimizer = es.Optimizer(problem.bounds, algorithm=algorithm, evaluations=evaluations_in(generations), seed=seed)
    members = np.inf
    while not optimizer.done:
        costs = problem(optimizer.ask())
        optimizer.tell(costs)
        members = np.minimum(members, costs)
    return members


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=100)
seeds = parser.parse_args().seeds

print("The final population's costs, as medians over the runs:\n")
print("| function | algorithm | generations | least | mean | most | runs at the goal | evaluations to it |")
print("|---|---|--:|--:|--:|--:|--:|--:|")
verdicts = []
for function, trial in TRIALS.items():
    field = {
        "DE": (DE, trial.generations),
        "four mutations": (FOUR_MUTATIONS, trial.generations),
        "four mutations, halved": (FOUR_MUTATIONS, trial.generations // 2),
    }
    best = {}
    for name, (algorithm, generations) in field.items():
        costs = np.array([final_population(algorithm, trial.problem, generations, seed) for seed in range(seeds)])
        best[name] = (costs.min(axis=1) - trial.problem.optimum).tolist()
        summary = " | ".join(f"{np.median(statistic(costs, axis=1)):.6g}" for statistic in (np.min, np.mean, np.max))
        reached = reaching(algorithm, trial, evaluations_in(generations), seeds)
        print(f"| {function} | {name} | {generations} | {summary} | {reached} |")
    for equal, rival in {"generations": "four mutations", "evaluations": "four mutations, halved"}.items():
        verdict = es.compare({"DE": best["DE"], "four mutations": best[rival]}).verdict
        verdicts.append(f"{function}, equal {equal}: {verdict}")
print("", *verdicts, sep="\n")
