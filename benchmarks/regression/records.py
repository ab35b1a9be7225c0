"""Results, a line each, so that a benchmark can be stopped and continued."""

import json
from pathlib import Path

RESULTS = Path(__file__).parents[1] / "results" / "regression"


def records(name):
    path = RESULTS / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def keep(name, record):
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{name}.jsonl").open("a") as file:
        file.write(json.dumps(record, separators=(",", ":")) + "\n")
