"""Breed from a selection, a mutation and a crossover, and see whether DE comes back (the thesis's chapter 7).

The study is ../rediscover-de.toml, which `evosmith breed` also runs. This script looks into its history, and gives the
thesis's test to the winner and to the five expressions that the thesis lists.
"""

import argparse
import tomllib
from pathlib import Path

from thesis import DE, FOUR_MUTATIONS, TRIALS, crossover, evaluations_in, evolve, reaching

import evosmith as es

study = tomllib.loads((Path(__file__).resolve().parents[1] / "rediscover-de.toml").read_text("utf-8"))
del study["problems"]  # They are TRIALS.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=study.pop("runs"))
parser.add_argument("--studies", type=int, default=3)
parser.add_argument("--seeds", type=int, default=100, help="runs in the test of each expression")
options = parser.parse_args()

field = {
    "selection": evolve("Select()"),
    "one crossover": evolve(crossover("Select()")),
    "two crossovers": evolve(crossover(crossover("Select()"))),
    "DE": DE,
    "four mutations": FOUR_MUTATIONS,
}
print("| seed | expressions tried | DE's place among them | winner |\n|--:|--:|--:|---|")
for seed in range(1, options.studies + 1):
    result = es.breed(
        [trial.problem for trial in TRIALS.values()],
        evaluations=[evaluations_in(trial.generations) for trial in TRIALS.values()],
        goals=[trial.goal for trial in TRIALS.values()],
        runs=options.runs,
        seed=seed,
        **study,
    )
    if result.interrupted:
        raise SystemExit(130)
    searched = dict.fromkeys(run.config["algorithm"] for run in result.history if run.stage == "search")
    tried = [es.algorithm(expression) for expression in searched]
    place = tried.index(DE) + 1 if DE in tried else "not tried"
    print(f"| {seed} | {len(tried)} | {place} | `{result.algorithm}` |", flush=True)
    field[f"winner of seed {seed}"] = result.algorithm

print("\nRuns that reach the goal, and the median of their evaluations:\n")
print("| expression | sphere | evaluations | schwefel | evaluations |\n|---|--:|--:|--:|--:|")
for name, algorithm in field.items():
    tests = [reaching(algorithm, trial, evaluations_in(trial.generations), options.seeds) for trial in TRIALS.values()]
    print(f"| {name} | {' | '.join(tests)} |")
