"""Does AFA keep the same regions each time? Ten studies on f14 with points on a grid, and ten with random points."""

import argparse
from pathlib import Path
from statistics import fmean

from thesis import FUNCTIONS, SPACE

import evosmith as es

RUNS = 25_000  # The most; it is enough to split all 16 regions of the first level, should they all survive.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--studies", type=int, default=10)
parser.add_argument("--depth", type=int, choices=[1, 2], default=2)
parser.add_argument("--evaluations", type=int, default=FUNCTIONS["f14"].evaluations)
parser.add_argument("--workers", type=int)
parser.add_argument("--out", type=Path, default="tomola-fabro.study", help="keeps the studies, so that they resume")
options = parser.parse_args()

print("| points | Dice | mean regions | mean runs |\n|---|--:|--:|--:|")
for points in ("grid", "random"):
    results = []
    for seed in range(1, options.studies + 1):
        result = es.tune(
            "ga",
            SPACE,
            instances=[es.problem("foxholes")],
            evaluations=options.evaluations,
            method={"name": "afa", "points": points, "iterations": options.depth},
            runs=RUNS,
            seed=seed,
            workers=options.workers,
            out=options.out / f"repeatability-{options.evaluations}-{options.depth}-{points}-{seed}",
        )
        if result.interrupted:
            raise SystemExit(130)
        results.append(result)
    dice = es.repeatability(result.regions for result in results)
    regions, runs = fmean(len(result.regions) for result in results), fmean(result.runs for result in results)
    print(f"| {points} | {dice:.3f} | {regions:.1f} | {runs:,.0f} |", flush=True)
