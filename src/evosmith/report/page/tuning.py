"""The page of a tune study."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from evosmith.report.page.document import Page, Section, facts_of, failures_section, headline
from evosmith.report.page.figures import BLUE, GREEN, GREY, INK, Figure, axis, dots, intervals, label, line, spaced
from evosmith.report.page.parameters import parameter_sections
from evosmith.study import Run
from evosmith.study.history import runs_table
from evosmith.study.snapshot import Snapshot
from evosmith.tables import Table, tables_of
from evosmith.tables.table import distinct, shown

Json = Mapping[str, Any]
_STAGES = {"search": GREY, "selection": "#e8862a", "confirmation": BLUE}
_DOTS = 1500
_WINDOWS = 40


def tune_page(snapshot: Snapshot) -> Page:
    about, runs, result = snapshot.description, snapshot.runs, snapshot.result
    first = next((run.cost for run in runs if run.cost is not None), None)
    name = next(iter(first)) if isinstance(first, dict) else "cost"
    costs = np.array([run.cost.get(name) if isinstance(run.cost, dict) else run.cost for run in runs], float)
    tables, texts, sections = tables_of(result) if result else {}, {}, []
    if result:
        texts = {"The best config": json.dumps(result["best"], ensure_ascii=False)}
        texts |= {"As a command line": result["command"]} if result.get("command") else {}
        margin = result["margin"]
        within = "" if margin is None else f"Configs from the good ranges are within {margin:.2g} of the best."
        sections = [
            Section("Settings", within, table=tables["settings"]),
            _confirmation(result, tables.get("confirmation")),
            _regions(result, [spec["name"] for spec in about["space"]["parameters"] if "values" in spec]),
            _front(result["front"], result["best"], tables.get("front")),
        ]
    sections += [_progress(runs, costs, name), *parameter_sections(snapshot, costs, name)]
    sections.append(failures_section(runs, about["instances"]))
    notices = result["notices"] if result else ()
    return Page(
        "tune", headline(snapshot), facts_of(snapshot), texts, notices, sections, tables, lambda: runs_table(runs)
    )


def _confirmation(result: Json, table: Table | None) -> Section:
    evidence, figures = result["evidence"], []
    for cost in evidence["best"]:
        names = [name for name in ("best", "default") if cost in evidence[name]]
        figures.append(intervals(names, [evidence[name][cost] for name in names], [BLUE, GREY][: len(names)], cost))
    text = "Means with 95% intervals, on fresh seeds that played no part in the choice. The gain is from paired runs."
    return Section("Best against default", text, figures, table)


def _regions(result: Json, choices: Collection[str]) -> Section:
    """A row for each of `auto`'s regions, if there are several."""
    regions = result["regions"]
    if result["margin"] is None or len(regions) == 1:
        return Section("Good regions")
    names = list(dict.fromkeys(name for region in regions for name in region))

    def extent(name: str, region: Json) -> str:
        return (", " if name in choices else " to ").join(dict.fromkeys(map(shown, region.get(name, ()))))

    rows = [[number, *(extent(name, region) for name in names)] for number, region in enumerate(regions, 1)]
    text = (
        f"Configs from each row are within {result['margin']:.2g} of the best. The first is the one under Settings, "
        "and the others reach beyond it, the largest first. Take all of a config's values from one row."
    )
    return Section("Good regions", text, table=Table(distinct(["region", *names]), rows))


def _front(front: Sequence[Json], best: Json, table: Table | None) -> Section:
    figures, names = [], list(front[0]["costs"]) if front else []
    for name in names[1:]:
        traces = []
        for chosen, colour, size in ((False, BLUE, 8), (True, GREEN, 14)):
            points = [point for point in front if (point["config"] == best) == chosen]
            x, y = ([point["costs"][cost] for point in points] for cost in (names[0], name))
            words = [
                "<br>".join(label(f"{key} = {shown(value)}", 60) for key, value in one["config"].items())
                for one in points
            ]
            traces.append(dots(x, y, colour, size=size, opacity=0.85) | {"text": words, "hoverinfo": "x+y+text"})
        figures.append(Figure(traces, axis(names[0]), axis(name), height=340, small=len(names) > 2))
    text = "The surviving regions, by their mean costs in the search. result.pick(weights) chooses one by TOPSIS."
    return Section("Pareto front", text, figures, table, {"the best config": GREEN, "others": BLUE})


def _progress(runs: Sequence[Run], costs: np.ndarray, name: str) -> Section:
    stages, good = np.array([run.stage for run in runs]), np.isfinite(costs)
    traces = []
    for stage, colour in _STAGES.items():
        own = np.flatnonzero(good & (stages == stage))
        own = own[spaced(len(own), _DOTS)]
        traces.append(dots(own + 1, costs[own], colour, stage))
    searching = np.flatnonzero(good & (stages == "search"))
    if not len(searching):
        return Section("Progress")
    windows = np.array_split(searching, int(np.clip(len(searching) // 15, 1, _WINDOWS)))
    traces.append(line([one.mean() + 1 for one in windows], [np.median(costs[one]) for one in windows], INK, "median"))
    text = "The cost of each run, in order. The search goes on exploring, and the confirmation runs the default too."
    figure = Figure(traces, axis("run"), axis(name, costs), height=320)
    return Section("Progress", text, [figure], legend=_STAGES | {"median of the search": INK})
