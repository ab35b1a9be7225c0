"""The comparison that the thesis's conclusion asks for: its methods and auto beside irace and Optuna, at equal runs.

The peers are driven by benchmarks/tuners/peers.py, which needs the dependency group bench. irace needs `Rscript` on
PATH or in the variable RSCRIPT. AFA is left out, because its first step alone takes 1,296 runs.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from thesis import FUNCTIONS, SPACE, evaluations_for, fresh_costs, method_and_space

import evosmith as es

BENCHMARK = Path(__file__).resolve().parents[2] / "benchmarks" / "tuners"
OURS, PEERS = ("ofo", "afo", "auto"), ("irace", "tpe")


def by_evosmith(name, problem, evaluations, runs, seed):
    method, space = method_and_space(name)
    result = es.tune(
        "ga", space, instances=[problem], evaluations=evaluations, method=method, runs=runs, seed=seed, workers=1
    )
    if result.interrupted:
        raise SystemExit(130)
    return result.best


def by_peer(name, problem, evaluations, runs, seed):
    """The peers race configs over 20 instances. Here each is the same problem, with seeds of its own."""
    from peers import TUNERS

    def target(config, instance, seed):
        return es.minimize(problem, algorithm=es.algorithm("ga", **config), evaluations=evaluations, seed=seed).fun

    tuner, _ = TUNERS[name]
    return dict(tuner(SimpleNamespace(space=es.Space(SPACE), target=target), seed, [runs]))[runs]


def mean_error(name, key, runs, seed, out):
    """Tune, and test the answer on fresh seeds. A file keeps the result, so that the command resumes."""
    problem, evaluations = es.problem(FUNCTIONS[key].name), evaluations_for(key)
    kept = out / f"{key}-{name}-{runs}-{seed}.json"
    if not kept.exists():
        best = (by_evosmith if name in OURS else by_peer)(name, problem, evaluations, runs, seed)
        costs = fresh_costs(es.algorithm("ga", **best), problem, evaluations)
        kept.write_text(json.dumps({"best": best, "error": fmean(costs) - problem.optimum}))
    return json.loads(kept.read_text())["error"]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--functions", nargs="+", choices=FUNCTIONS, default=list(FUNCTIONS), metavar="fN")
parser.add_argument("--tuners", nargs="+", choices=OURS + PEERS, default=OURS + PEERS)
parser.add_argument("--runs", type=int, default=500)
parser.add_argument("--seeds", type=int, default=1, help="studies by each tuner on each function")
parser.add_argument("--out", type=Path, default="tomola-fabro.study", help="keeps the results, so that it resumes")
options = parser.parse_args()
sys.path.append(str(BENCHMARK))
out = options.out / "tuners"
out.mkdir(parents=True, exist_ok=True)

records = [
    {"algorithm": name, "instance": key, "seed": seed, "cost": mean_error(name, key, options.runs, seed, out)}
    for seed in range(1, options.seeds + 1)
    for key in options.functions
    for name in options.tuners
]
result = es.compare(records)
medians = {standing.algorithm: standing.medians for standing in result.standings}
print("Each tuner's mean error, as the median over its studies:\n")
print(f"| function | {' | '.join(options.tuners)} |\n|---|{'--:|' * len(options.tuners)}")
for position, key in enumerate(options.functions):
    print(f"| {key} | {' | '.join(f'{medians[name][position]:.3g}' for name in options.tuners)} |")
print(f"\n{result.tables['ranking'].to_markdown()}\n{result.tables['pairs'].to_markdown()}\n{result.verdict}")
