"""Wall time and peak memory of each verb, from Python and from the command line, at three sizes.

    uv run python benchmarks/verbs.py [CASE ...] [--sizes tiny usual tenfold] [--cpu]

Each figure is one fresh process, from its start to its exit, with a study folder and its report where the verb has
them. Bytecode and compiled operators are cached beforehand. To add a verb, write its function and list it in CASES.
It needs `os.wait4`, which Windows lacks.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SIZES = ("tiny", "usual", "tenfold")

TARGET = """
import math, random

def cost(config, instance, seed):
    rate, width = math.log10(config["rate"]) + 2, math.log(config["width"] / (12 + instance))
    extra = abs(config.get("memory", 0.1) - 0.7) + (config["rule"] != "b") / 2
    return rate**2 + width**2 + rate * width / 2 + extra + random.Random(seed).expovariate(3)
"""
SPACE = {
    "rate": {"type": "float", "low": 1e-4, "high": 1, "log": True},
    "width": {"type": "int", "low": 2, "high": 300, "log": True},
    "rule": {"values": ["a", "b", "c"]},
    "memory": {"type": "float", "low": 0, "high": 1, "when": "rule != 'a'"},
    "idle": {"type": "float", "low": 0, "high": 1},
}


class Job(NamedTuple):
    """The same work in both ways. `files` are written first, and `python` follows `import evosmith as es`."""

    input: str
    files: dict[str, str]
    python: str
    arguments: str


def toml(**keys: object) -> str:
    def text(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f'"{key}" = {text(one)}' for key, one in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(text, value))}]"
        return str(value).lower() if isinstance(value, bool) else repr(value)

    return "".join(f"{key} = {text(value)}\n" for key, value in keys.items())


def ackleys(count: int) -> tuple[list[dict], str]:
    """Problems, for a study file and for Python."""
    instances = list(range(41, 41 + count))
    python = f"[es.problem('ackley', 8, k) for k in {instances}]"
    return [{"name": "ackley", "dim": 8, "instance": instances}], python


def tune(runs: int) -> Job:
    study = toml(runs=runs, instances=list(range(10)), target={"function": "target.py:cost"}, space=SPACE)
    python = (
        "from target import cost; kinds = {'float': es.Float, 'int': es.Int, None: es.Choice}; "
        f"space = {{name: kinds[one.pop('type', None)](**one) for name, one in {SPACE}.items()}}; "
        f"es.tune(cost, space, instances=range(10), runs={runs}, out='python')"
    )
    files = {"target.py": TARGET, "s.toml": study}
    return Job(f"{runs:,} runs of a function, 5 parameters", files, python, "tune s.toml")


def breed(runs: int) -> Job:
    tables, problems = ackleys(6)
    files = {"s.toml": toml(runs=runs, evaluations=2000, problems=tables)}
    python = f"es.breed({problems}, evaluations=2000, runs={runs}, out='python')"
    return Job(f"{runs:,} runs of 2,000 evaluations, 8-D", files, python, "breed s.toml")


def compare(seeds: int) -> Job:
    (tables, problems), field = ackleys(8), {name: name for name in ("de/rand/1/bin", "pso", "ga")}
    files = {"s.toml": toml(seeds=seeds, evaluations=2000, problems=tables, compare=field)}
    python = f"es.compare({field}, {problems}, evaluations=2000, seeds={seeds}, out='python')"
    return Job(f"3 algorithms, 8 problems, {seeds} seeds", files, python, "compare s.toml")


def compare_table(instances: int) -> Job:
    rng = random.Random(1)
    rows = [
        f"a{algorithm},i{instance},{seed},{rng.lognormvariate(algorithm / 10 + instance % 7, 1)}\n"
        for instance in range(instances)
        for algorithm in range(6)
        for seed in range(30)
    ]
    files = {"s.csv": "algorithm,instance,seed,cost\n" + "".join(rows)}
    return Job(f"{len(rows):,} rows", files, "es.compare('s.csv', out='python')", "compare s.csv")


def minimize(evaluations: int) -> Job:
    python = f"es.minimize(es.problem('ackley', 20, 41), evaluations={evaluations}, seed=1)"
    arguments = f"minimize ackley --dim 20 --instance 41 --evaluations {evaluations} --seed 1"
    return Job(f"{evaluations:,} evaluations, 20-D", {}, python, arguments)


def regress(rows: int) -> Job:
    """The noise keeps the search going for all of its 10 seconds."""
    rng, lines = random.Random(1), ["a,b,c,d,y\n"]
    for _ in range(rows):
        a, b, c, d = (rng.uniform(0.5, 3) for _ in range(4))
        lines.append(f"{a:.6f},{b:.6f},{c:.6f},{d:.6f},{a * b / (1 + c * c) + rng.gauss(0, 0.05):.6f}\n")
    python = "import pandas; X = pandas.read_csv('s.csv'); y = X.pop('y'); es.SymbolicRegressor().fit(X, y)"
    return Job(f"{rows:,} rows, 10 seconds", {"s.csv": "".join(lines)}, python, "regress s.csv --target y")


def report(job: Callable[[int], Job]) -> Callable[[int], Job]:
    """It reads the study that the case of `job` left in the same folder."""
    python = "import pathlib, evosmith.api.reporting as api; api.write_report(pathlib.Path('python'))"
    return lambda amount: Job(job(amount).input, {}, python, "report s.study")


CASES = {  # the rows that share a folder, and the amount at each size
    "tune": ({"tune": tune, "report of tune": report(tune)}, (100, 1000, 10_000)),
    "breed": ({"breed": breed, "report of breed": report(breed)}, (200, 2000, 20_000)),
    "compare": ({"compare": compare, "report of compare": report(compare)}, (3, 30, 300)),
    "table": ({"compare a table": compare_table}, (2, 100, 1000)),
    "minimize": ({"minimize": minimize}, (1000, 100_000, 1_000_000)),
    "regress": ({"regress": regress}, (50, 100_000, 1_000_000)),
}


def measure(arguments: list[str], folder: str, cpu: bool) -> list[str]:
    """Seconds and megabytes."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPATH"] = str(Path(__file__).resolve().parents[1] / "src")
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{arguments} failed:\n{log.read()}")
    return [f"{seconds:.1f}", f"{usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10):.0f}"]


def rows_of(jobs: dict[str, Callable[[int], Job]], amount: int, cpu: bool) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, make in jobs.items():
            job = make(amount)
            for file, text in job.files.items():
                Path(folder, file).write_text(text, "utf-8")
            python = measure(["-c", f"import evosmith as es; {job.python}"], folder, cpu)
            rows.append([name, job.input, *python, *measure(["-m", "evosmith", *job.arguments.split()], folder, cpu)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--cpu", action="store_true", help="CPU time in place of wall time, for a busy machine")
    options = parser.parse_args()
    if wrong := set(options.cases) - set(CASES):
        parser.error(f"unknown case {wrong.pop()!r}; choose from {', '.join(CASES)}")
    unit = "CPU s" if options.cpu else "s"
    print(f"| verb | input | Python, {unit} | MB | command line, {unit} | MB |\n|---|---|--:|--:|--:|--:|")
    for case in options.cases or CASES:
        jobs, amounts = CASES[case]
        for amount in amounts[:2]:  # fills the caches: the operators in use depend on the size
            rows_of(jobs, amount, options.cpu)
        sized = [rows_of(jobs, amounts[SIZES.index(size)], options.cpu) for size in options.sizes]
        for verb in zip(*sized, strict=True):
            print(*(f"| {' | '.join(row)} |" for row in verb), sep="\n", flush=True)


if __name__ == "__main__":
    main()
