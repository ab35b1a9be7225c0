"""The size of a report of 100,000 runs, and the time to rebuild it from the study's folder.

Run: python benchmarks/report_size.py [RUNS]
"""

import sys
import tempfile
import time
from pathlib import Path

import evosmith as es
from evosmith.api.reporting import write_report


def target(config, instance, seed):
    return sum((value - 0.3) ** 2 for value in config.values()) + seed % 1000 / 1000


def tune(runs, out):
    space = {f"x{k}": es.Float(0, 1) for k in range(12)}
    return es.tune(target, space, method={"name": "ofo", "samples": runs // 200, "resamples": 200}, runs=runs, out=out)


def compare(runs, out):
    """Every run stores a convergence curve."""
    algorithms = {f"size {size}": ("de/rand/1/bin", {"size": size}) for size in (5, 10, 20, 40)}
    problems = [es.problem("sphere", dim=2, instance=k) for k in range(25)]
    return es.compare(algorithms, problems, evaluations=100, runs=runs, workers=1, out=out)


if __name__ == "__main__":
    for study in (tune, compare):
        with tempfile.TemporaryDirectory() as folder:
            result = study(int(sys.argv[1]) if sys.argv[1:] else 100_000, folder)
            began = time.perf_counter()
            (report,) = write_report(Path(folder))
            seconds, size = time.perf_counter() - began, report.stat().st_size / 1e6
            print(f"{study.__name__}: {result.runs:,} runs, {size:.2f} MB, {seconds:.1f} s", flush=True)
