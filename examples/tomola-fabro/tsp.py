"""Tune a steady-state GA on TSPLIB's bays29 by AFA, OFO, AFO and auto (the thesis's section 6.3.3)."""

import argparse
from pathlib import Path
from statistics import fmean, stdev

from thesis import fresh_costs

import evosmith as es

# In the preset ga/order: the population, the chance of a swap, and the tournament whose worst member is replaced.
SPACE = {
    "size": es.Int(20, 200, default=30, depth=5),
    "moves": es.Float(0, 1, default=0.3, depth=8),
    "entrants_3": es.Int(3, 20, default=3, depth=4),
}
RUNS = {"afa": 2772, "ofo": 828, "afo": 1564, "auto": 500}
# Table 6.1
THESIS = {"thesis's afa": (198, 0.943, 17), "thesis's ofo": (131, 0.99, 17), "thesis's afo": (192, 0.88, 10)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("path", type=Path, help="bays29.tsp, from TSPLIB")
parser.add_argument("--evaluations", type=int, default=20_000, help="of one run; the thesis gives no number")
parser.add_argument("--methods", nargs="+", choices=RUNS, default=list(RUNS))
parser.add_argument("--workers", type=int)
parser.add_argument("--out", type=Path, default="tomola-fabro.study", help="keeps the studies, so that they resume")
options = parser.parse_args()
try:
    problem = es.problem(options.path)
except es.InputError as error:
    parser.error(str(error))

configs, searches = {}, {}
for method in options.methods:
    result = es.tune(
        "ga/order",
        SPACE,
        instances=[problem],
        evaluations=options.evaluations,
        method=method,
        runs=RUNS[method],
        workers=options.workers,
        out=options.out / f"{options.path.stem}-{options.evaluations}-{method}",
    )
    if result.interrupted:
        raise SystemExit(130)
    configs[method], searches[method] = result.best, f"{result.runs:,} | {len(result.regions)}"
configs["default"] = result.default
configs |= {name: dict(zip(SPACE, values, strict=True)) for name, values in THESIS.items()}

print("| config from | runs | regions | size, mutation, tournament | mean length | deviation | shortest |")
print("|---|--:|--:|---|--:|--:|--:|")
for name, config in configs.items():
    costs = fresh_costs(es.algorithm("ga/order", **config), problem, options.evaluations)
    values = ", ".join(f"{value:.3g}" for value in config.values())
    lengths = f"{fmean(costs):.1f} | {stdev(costs):.1f} | {min(costs):.0f}"
    print(f"| {name} | {searches.get(name, ' | ')} | {values} | {lengths} |")
