"""Tune the thesis's GA on its 16 test functions by AFA, OFO, AFO and auto, and test each answer beside the default.

Each of the thesis's methods may make as many runs as it made there. Unless --full is given, functions other than f1,
f14 and f16 get a tenth of the evaluations, and at most 7,500 runs of AFA and 2,500 of AFO.
"""

import argparse
from pathlib import Path
from statistics import fmean, stdev

from thesis import FUNCTIONS, IN_FULL, SPACE, evaluations_for, fresh_costs, method_and_space

import evosmith as es

# The centres of the regions in tables 5.3 to 5.5
THESIS = {
    "f1": {"afa": (102, 500, 0.053125, 4), "ofo": (27, 137, 0.05625, 3), "afo": (22, 38, 0.05, 19)},
    "f14": {"afa": (192, 590, 0.390625, 14), "ofo": (327, 319, 0.29375, 19), "afo": (46, 563, 0.25, 11)},
    "f16": {"afa": (27, 590, 0.003125, 11), "ofo": (42, 101, 0.00625, 4), "afo": (140, 455, 0.00185, 15)},
}


def runs_for(key, full):
    function = FUNCTIONS[key]
    runs = {"afa": function.afa, "ofo": function.ofo, "afo": function.afo, "auto": 500}
    if not full and key not in IN_FULL:
        runs |= {"afa": 7500, "afo": 2500}
    return runs


def tested(config, problem, evaluations):
    """A row's last cells. An error is a cost minus the function's minimum."""
    costs = fresh_costs(es.algorithm("ga", **config), problem, evaluations)
    values = ", ".join(f"{value:.3g}" for value in config.values())
    return f"{values} | {fmean(costs) - problem.optimum:.3g} | {stdev(costs):.2g}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS), metavar="fN")
parser.add_argument("--methods", nargs="+", choices=["afa", "ofo", "afo", "auto"])
parser.add_argument("--full", action="store_true", help="the thesis's budgets for every function")
parser.add_argument("--workers", type=int)
parser.add_argument("--out", type=Path, default="tomola-fabro.study", help="keeps the studies, so that they resume")
options = parser.parse_args()

print("| function | evaluations | config from | runs | regions | size, births, sigma, elite | mean error | deviation |")
print("|---|--:|---|--:|--:|---|--:|--:|")
for key in options.functions:
    problem, evaluations = es.problem(FUNCTIONS[key].name), evaluations_for(key, options.full)
    start, budgets = f"| {key} | {evaluations:,}", runs_for(key, options.full)
    for name in options.methods or budgets:
        method, space = method_and_space(name)
        result = es.tune(
            "ga",
            space,
            instances=[problem],
            evaluations=evaluations,
            method=method,
            runs=budgets[name],
            workers=options.workers,
            out=options.out / f"{key}-{evaluations}-{name}-{budgets[name]}",
        )
        if result.interrupted:
            raise SystemExit(130)
        search = f"{result.runs:,} | {len(result.regions)}"
        print(f"{start} | {name} | {search} | {tested(result.best, problem, evaluations)} |", flush=True)
    print(f"{start} | default | | | {tested(result.default, problem, evaluations)} |")
    for name, values in THESIS.get(key, {}).items():
        config = dict(zip(SPACE, values, strict=True))
        print(f"{start} | thesis's {name} | | | {tested(config, problem, evaluations)} |")
