"""What keeping a study costs: the time per stored run beside Optuna with SQLite, and resuming a large study.

    python benchmarks/study_overhead.py [--runs 5000] [--large 1000000]

The target is nearly free and neither side fits a model, so the time is all overhead. Both commit every run.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import evosmith as es

NAMES = [f"x{number}" for number in range(5)]


def cost(config: dict[str, float], instance: None, seed: int) -> float:
    return sum((value - 0.3) ** 2 for value in config.values()) + seed % 1000 / 1e4


def ours(folder: Path, runs: int) -> int:
    """Samples grow with the study, so that the search spends its runs before it runs out of things to split."""
    method = {"name": "afo", "samples": max(10, runs // 5000), "points": "random"}
    return es.tune(cost, dict.fromkeys(NAMES, es.Float(0, 1)), runs=runs, method=method, out=folder).runs


def optunas(folder: Path, runs: int) -> int:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(storage=f"sqlite:///{folder}/optuna.db", sampler=optuna.samplers.RandomSampler(1))
    study.optimize(lambda trial: cost({x: trial.suggest_float(x, 0, 1) for x in NAMES}, None, trial.number), runs)
    return runs


def seconds_a_run(tuner, runs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        made = tuner(Path(folder), runs)
        return (time.perf_counter() - began) / made


def measured(folder: Path, runs: int) -> tuple[int, float, float]:
    """The runs, the seconds with imports, and the peak memory in MB."""
    began = time.perf_counter()
    made = ours(folder, runs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return made, time.perf_counter() - began, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=5000, help="for the time per run; Optuna makes a tenth as many")
    parser.add_argument("--large", type=int, default=10**6, help="the study to resume")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        for label in ("making", "resuming"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                made, seconds, peak = fresh.submit(measured, Path(folder), options.large).result()
            print(f"{label} {made:,} runs: {seconds:.1f} s, {peak:.0f} MB at the peak")
        print(f"its file: {(Path(folder) / 'study.sqlite').stat().st_size / 2**20:.0f} MB")

    rounds = [(seconds_a_run(ours, options.runs), seconds_a_run(optunas, options.runs // 10)) for _ in range(4)]
    mine, theirs = map(statistics.median, zip(*rounds[1:], strict=True))  # the first round pays for the imports
    print(f"per stored run: evosmith {mine * 1e3:.3f} ms, Optuna {theirs * 1e3:.2f} ms, ratio {theirs / mine:.0f}")


if __name__ == "__main__":
    main()
