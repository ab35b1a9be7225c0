"""What capping saves on a real program: MiniSat on random 3-SAT, with its time as the cost. Run it on a quiet machine.

uv run python benchmarks/tuners/capping.py [--runs 300] [--seeds 4]
"""

import argparse
import random
import tempfile
from pathlib import Path

import evosmith as es

VARIABLES, INSTANCES = 130, 10
SPACE = {
    "var-decay": es.Float(0.05, 0.999, digits=3, default=0.6),
    "rnd-freq": es.Float(0, 1, digits=3, default=0.3),
    "rfirst": es.Int(2, 10_000, log=True, default=10),
    "phase-saving": es.Choice([2, 1, 0]),
}


def formula(folder, number):
    """At 4.26 clauses a variable, where such formulas are hardest."""
    rng, path, count = random.Random(number), Path(folder, f"{number}.cnf"), round(4.26 * VARIABLES)
    clauses = ([v * rng.choice([-1, 1]) for v in rng.sample(range(1, VARIABLES + 1), 3)] for _ in range(count))
    path.write_text(f"p cnf {VARIABLES} {count}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses))
    return str(path)


class Uncapped(es.Command):
    def bind(self, *given):
        target, space = super().bind(*given)
        target.cappable = False
        return target, space


def study(instances, runs, seed, capping):
    words = ["minisat", "-rnd-init", "-rnd-seed={seed}", "-{name}={value}", "{instance}"]
    command = (es.Command if capping else Uncapped)(words, cost="time", exit_codes=[10, 20], timeout=60)
    result = es.tune(command, SPACE, instances=instances, runs=runs, seed=seed)
    capped, seconds = sum(run.capped for run in result.history), sum(run.seconds for run in result.history)
    ratio = result.estimate.mean / result.default_estimate.mean
    print(f"| {seed} | {capping} | {capped} | {result.failed_runs} | {seconds:.1f} | {ratio:.2f} | {result.best} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=4)
    arguments = parser.parse_args()
    print("| seed | capping | capped runs | failed | seconds in runs | best over default | best |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        instances = [formula(folder, number) for number in range(INSTANCES)]
        for seed in range(1, arguments.seeds + 1):
            for capping in (True, False):
                study(instances, arguments.runs, seed, capping)
