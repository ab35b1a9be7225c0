"""The tables of each job's answer. They are made from its JSON, so a study's folder is enough to make them again."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evosmith.tables.table import Table, distinct, shown

Json = Mapping[str, Any]
_INTERVAL = ("mean", "low", "high", "runs")


class Summarized(ABC):
    """A result that has tables, and shows them in a notebook."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The answer as plain data, with its `verdict`."""

    @property
    def tables(self) -> dict[str, Table]:
        """By name. Each has `save`, `to_csv`, `to_json`, `to_markdown`, `to_latex` and `to_frame`."""
        return tables_of(self.to_json())

    def _repr_html_(self) -> str:
        result = self.to_json()
        parts = [f"<p><b>{html.escape(result['verdict'])}</b></p>"]
        parts += [
            f"<p><code>{html.escape(result[key])}</code></p>" for key in ("algorithm", "command") if key in result
        ]
        parts += [table.to_html() for table in list(tables_of(result).values())[:2]]
        return "".join(parts + [f"<p>{html.escape(notice)}</p>" for notice in result.get("notices", ())])


def tables_of(result: Json) -> dict[str, Table]:
    """The most telling first."""
    tables = _compare(result) if "pairs" in result else _breed(result) if "contenders" in result else _tune(result)
    return {name: table for name, table in tables.items() if table.rows}


def _records(records: Iterable[Json], keys: Sequence[str]) -> Table:
    return Table([key.replace("_", " ") for key in keys], [[record[key] for key in keys] for record in records])


def _compare(result: Json) -> dict[str, Table]:
    costs = ("median", "mean") if len(result["instances"]) == 1 else ()
    tested = ("better_on", "worse_on") if any(pair["better_on"] is not None for pair in result["pairs"]) else ()
    pairs = ("first", "second", "answer", "difference", "low", "high", "effect", "p", *tested)
    medians = [
        [name, *(one["medians"][k] for one in result["standings"])] for k, name in enumerate(result["instances"])
    ]
    return {
        "ranking": _records(result["standings"], ("algorithm", "mean_rank", *costs, "runs", "failed", "missing")),
        "pairs": _records(result["pairs"], pairs),
        "medians": Table(distinct(["instance", *result["ranking"]]), [] if costs else medians),
    }


def _breed(result: Json) -> dict[str, Table]:
    contenders = result["contenders"]
    quality = [
        [
            one["name"],
            *(one["quality"][key] for key in _INTERVAL),
            *(one["lead"][key] if k else None for key in _INTERVAL[:3]),
        ]
        for k, one in enumerate(contenders)
    ]
    problems = [{"algorithm": one["name"], **problem} for one in contenders for problem in one["problems"]]
    problems.sort(key=lambda row: row["problem"])
    return {
        "quality": Table(["algorithm", "quality", *_INTERVAL[1:], "bred's lead", "lead low", "lead high"], quality),
        "problems": _records(problems, ("problem", "algorithm", "evaluations", "median", "solved")),
    }


def _tune(result: Json) -> dict[str, Table]:
    best, evidence, front = result["best"], result["evidence"], result["front"]
    settings = [[name, best[name], result["default"].get(name), _extent(name, result["regions"])] for name in best]
    labels = ("best",) if best == result["default"] else ("best", "default", "gain")
    estimates = [
        [label, cost, *(evidence[label][cost][key] for key in _INTERVAL)]
        for cost in evidence["best"] | evidence["default"]
        for label in labels
        if cost in evidence[label]
    ]
    names = list(dict.fromkeys(name for point in front for name in point["config"]))
    points = [[*point["costs"].values(), *map(point["config"].get, names)] for point in front]
    return {
        "settings": Table(["parameter", "best", "default", "good range"], settings),
        "confirmation": Table(["config", "cost", *_INTERVAL], estimates),
        "front": Table(distinct([*(front[0]["costs"] if front else ()), *names]), points),
    }


def _extent(name: str, regions: Sequence[Json]) -> str:
    """The range in the winner's region. JSON does not say whether two numbers are ends or choices, so it is a list."""
    return "[" + ", ".join(dict.fromkeys(map(shown, regions[0].get(name, ())))) + "]"
