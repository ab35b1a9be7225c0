"""Run tuners on the scenarios, and keep each recommendation with its mean cost on the test instances.

    uv run --group bench python benchmarks/tuners/run.py TUNER ... [--seeds 8] [--runs 250 500] [--scenarios de ...]

What is in benchmarks/results/tuners/TUNER.jsonl is not run again; delete that file to start afresh. irace needs
`Rscript` on PATH or in the variable RSCRIPT, and gp needs torch.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from peers import TUNERS
from scenarios import SCENARIOS, TEST

RESULTS = Path(__file__).parents[1] / "results" / "tuners"
BUDGETS = (250, 500, 1000, 2000)
TEST_RUNS = 200


def test_costs(scenario, configs):
    """Each config's mean over the test instances, on the same seeds. They take turns, so that they share the load."""
    runs = [(TEST[run % len(TEST)], 2**30 + run) for run in range(TEST_RUNS)]
    means = np.mean([[scenario.target(config, *run) for config in configs] for run in runs], axis=0)
    return [float(f"{mean:.7g}") for mean in means]


def records(tuner):
    path = RESULTS / f"{tuner}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def line(record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def rescore(name):
    """Test every tuner's recommendations again, side by side: a measured time drifts from hour to hour."""
    scenario, kept = SCENARIOS[name], {tuner: records(tuner) for tuner in TUNERS}
    own = [record for each in kept.values() for record in each if record["scenario"] == name]
    named = (zip(scenario.space.names, record["config"], strict=True) for record in own)
    configs = [{parameter: value for parameter, value in pairs if value is not None} for pairs in named]
    for record, cost in zip(own, test_costs(scenario, configs), strict=True):
        record["cost"] = cost
    for tuner, each in kept.items():
        (RESULTS / f"{tuner}.jsonl").write_text("".join(map(line, each)))


def run(tuner, name, seed, budgets):
    done = {one["runs"] for one in records(tuner) if (one["scenario"], one["seed"]) == (name, seed)}
    if not (missing := [runs for runs in budgets if runs not in done]):
        return
    (tune, version), scenario, costs = TUNERS[tuner], SCENARIOS[name], {}
    for runs, config in tune(scenario, seed, missing):
        values = [config.get(parameter) for parameter in scenario.space.names]
        values = tuple(float(f"{value:.4g}") if isinstance(value, float) else value for value in values)
        if values not in costs:
            costs[values] = test_costs(scenario, [config])[0]
        record = {"scenario": name, "seed": seed, "runs": runs, "cost": costs[values], "version": version()}
        with (RESULTS / f"{tuner}.jsonl").open("a") as file:
            file.write(line(record | {"config": values}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tuners", nargs="*", help=", ".join(TUNERS))
    parser.add_argument("--rescore", nargs="+", choices=SCENARIOS, default=[], help="then test these scenarios again")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--runs", type=int, nargs="+", default=BUDGETS)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    arguments = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    for seed in range(1, arguments.seeds + 1):
        for name in arguments.scenarios:
            for tuner in arguments.tuners:
                run(tuner, name, seed, arguments.runs)
    for name in arguments.rescore:
        rescore(name)
