"""DE against SOMA on the sphere and Schwefel's function, at about 26,000 evaluations (the thesis's chapter 6)."""

import argparse
from statistics import fmean, median

from thesis import DE, TRIALS, evaluations_in, reaching

import evosmith as es

MIGRATIONS = 20 + 50 * 19 * 27  # evaluations: 50 times, all but the leader take 27 steps

# The preset has the thesis's settings, and as its text says, a member chooses once a path which genes move.
# `Binomial` in place of `Perturb` chooses again at each step.
EACH_STEP = "Evolve(Binomial(Travel(Best(), path=3, step=0.11), CR=0.1, forced=False), size=20, rest=True)"
FIELD = {
    "DE": (DE, evaluations_in(1300)),
    "SOMA": ("soma/all-to-one", MIGRATIONS),
    "SOMA, perturbed at each step": (EACH_STEP, MIGRATIONS),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=100)
seeds = parser.parse_args().seeds

print("| function | algorithm | least | median | mean | most | runs at the goal | evaluations to it |")
print("|---|---|--:|--:|--:|--:|--:|--:|")
for function, trial in TRIALS.items():
    for name, (algorithm, evaluations) in FIELD.items():
        costs = [
            es.minimize(trial.problem, algorithm=algorithm, evaluations=evaluations, seed=seed).fun
            for seed in range(seeds)
        ]
        summary = " | ".join(f"{statistic(costs):.6g}" for statistic in (min, median, fmean, max))
        print(f"| {function} | {name} | {summary} | {reaching(algorithm, trial, evaluations, seeds)} |")
