"""What `auto` itself costs a run, and how busy it keeps 64 workers. Run it on a quiet machine.

uv run python benchmarks/tuners/overhead.py [--runs 250 2000 ...] [--busy-runs 3000] [--long 1000000]
"""

import argparse
import random
import resource
import tempfile
import time
from itertools import count

import numpy as np

import evosmith as es

WORKERS, BATCH = 64, 128


def space(size):
    return {f"x{i}": es.Float(0, 1) for i in range(size)}


def bowl(config, instance, seed):
    return instance + sum((x - 0.3) ** 2 for x in config.values()) + 0.3 * (hash((seed, 0.5)) % 1000) / 1000


def overhead(runs, size):
    """Milliseconds a run, without the target's own time."""
    began = time.perf_counter()
    result = es.tune(bowl, space(size), instances=range(20), runs=runs)
    elapsed = time.perf_counter() - began
    return 1000 * (elapsed - sum(run.seconds for run in result.history)) / result.runs


def growth(runs):
    """The processor time a run, and the peak memory, as one long study goes on."""
    marks, made, last = (
        {runs // 100, runs // 10, runs // 4, runs // 2, 9 * runs // 10},
        count(1),
        [0, time.process_time()],
    )

    def target(*run):
        if (number := next(made)) in marks:
            now, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"| {number:,} | {1000 * (now - last[1]) / (number - last[0]):.3f} | {peak:.0f} |", flush=True)
            last[:] = number, now
        return bowl(*run)

    print("| runs so far | ms a run since the row above | peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        print(es.tune(target, space(10), instances=range(20), runs=runs, out=folder))


class Sleeper:
    """A target that runs in threads, and notes when each run began and ended."""

    releases_gil, identity = True, "sleeper"

    def __init__(self):
        self.spans = []

    def __call__(self, config, instance, seed):
        began = time.perf_counter()
        time.sleep(random.Random(f"{seed}{config}").uniform(0.5, 2))
        self.spans.append((began, time.perf_counter()))
        return bowl(config, instance, seed)


def busy_share(runs):
    """From the first run's start to the search's last run's end."""
    target = Sleeper()
    result = es.tune(target, space(10), instances=range(20), runs=runs, workers=WORKERS, batch=BATCH)
    spans = np.array(target.spans[: sum(run.stage == "search" for run in result.history)])
    return np.diff(spans).sum() / (WORKERS * np.ptp(spans))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs="*", default=[250, 1000, 2000, 10_000, 100_000])
    parser.add_argument("--busy-runs", type=int, default=3000, help="0 skips it")
    parser.add_argument("--long", type=int, metavar="RUNS", help="only follow one study of so many runs")
    arguments = parser.parse_args()
    overhead(100, 2)  # imports
    if arguments.long:
        growth(arguments.long)
        parser.exit()
    print("| runs | ms a run, 10 parameters | 100 parameters |\n|---|---|---|")
    for runs in arguments.runs:
        print(f"| {runs:,} | {overhead(runs, 10):.2f} | {overhead(runs, 100):.2f} |", flush=True)
    if arguments.busy_runs:
        print(f"\n{WORKERS} workers with batch={BATCH} were {busy_share(arguments.busy_runs):.1%} busy in the search.")
