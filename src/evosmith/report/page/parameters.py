"""A tune study's parameters: the importance and the effect of each, and the regions kept and dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosmith.report.page.document import Section
from evosmith.report.page.figures import (
    BLUE,
    GREEN,
    GREY,
    INK,
    PANELS,
    RED,
    Figure,
    Trace,
    axis,
    band,
    choices_axis,
    dots,
    line,
    numbers,
    rows_axis,
    spaced,
    stripe,
)
from evosmith.study.snapshot import Snapshot

Json = Mapping[str, Any]
_BINS = 8
_SPAN_FOR_LOG = 10
_DOTS = 600


@dataclass(frozen=True)
class _Parameter:
    """A parameter as `Space.to_json` gives it. A choice is drawn at its value's position."""

    spec: Json

    @property
    def is_choice(self) -> bool:
        return "values" in self.spec

    @property
    def axis(self) -> dict[str, Any]:
        return choices_axis(self.spec["values"]) if self.is_choice else axis("", log=self.spec["log"])

    def places(self, values: Sequence[Any]) -> np.ndarray:
        """NaN for a value of `...`, which stands for an inactive parameter."""
        if not self.is_choice:
            return np.array([np.nan if value is ... else value for value in values], float)
        codes = {(type(value), value): code for code, value in enumerate(self.spec["values"])}
        return np.array([codes.get((type(value), value), np.nan) for value in values], float)

    def stripes(self, regions: Sequence[Json]) -> list[dict[str, Any]]:
        """The regions' extents, joined where they touch."""
        extents = [self.places(region[self.spec["name"]]).tolist() for region in regions if self.spec["name"] in region]
        spans = [[code - 0.4, code + 0.4] for one in extents for code in one] if self.is_choice else extents
        joined: list[list[float]] = []
        for low, high in sorted(spans):
            if joined and low <= joined[-1][1]:
                joined[-1][1] = max(joined[-1][1], high)
            else:
                joined.append([low, high])
        return [stripe(low, high, GREEN) for low, high in joined]


def parameter_sections(snapshot: Snapshot, costs: np.ndarray, cost: str) -> list[Section]:
    """The effects are the model's, where the method has one, and otherwise read from the search's runs."""
    result = snapshot.result or {"effects": {}, "regions": [], "best": {}}
    searching = np.flatnonzero([run.stage == "search" for run in snapshot.runs])
    searching = searching[spaced(len(searching), 20_000)]
    runs, costs = [snapshot.runs[k] for k in searching], costs[searching]
    parameters = {spec["name"]: _Parameter(spec) for spec in snapshot.description["space"]["parameters"]}
    places = {name: one.places([run.config.get(name, ...) for run in runs]) for name, one in parameters.items()}
    ranks = _ranks_within(costs, np.array([run.instance for run in runs]))
    effects = result["effects"] or {
        name: _observed_effect(one, places[name], costs, ranks) for name, one in parameters.items()
    }
    total = sum(effect["importance"] for effect in effects.values()) or 1
    names = sorted((name for name in effects if effects[name]["values"]), key=lambda name: -effects[name]["importance"])
    names, shares = names[:PANELS], {name: effects[name]["importance"] / total for name in names}
    if not names:
        return []
    levels = [value for name in names for value in effects[name]["mean"]]
    curves, regions, y = [], [], _shared_axis(cost, levels)
    for name in names:
        parameter, best = parameters[name], result["best"].get(name, ...)
        kept = parameter.stripes(result["regions"])
        good = parameter.stripes(result["regions"][:1]) if result["effects"] else kept  # the curve goes through best
        traces = _effect_traces(parameter, effects[name], best)
        curves.append(Figure(traces, parameter.axis, y, f"{name} \u00b7 {shares[name]:.0%}", 220, True, good))
        tried = _tried(places[name], searching + 1, np.array([run.failed for run in runs]), kept)
        regions.append(Figure(tried, parameter.axis, axis("run"), name, 220, True, kept))
    bars: Trace = {
        "type": "bar",
        "orientation": "h",
        "x": [shares[name] for name in names],
        "y": list(range(len(names))),
    }
    bars |= {"marker": {"color": BLUE}, "hoverinfo": "x", "width": 0.6}
    share = axis("importance") | {"tickformat": ".0%", "rangemode": "tozero"}
    source = (
        "The model's mean cost as one parameter moves and the others stay at their best, with a 95% band."
        if result["effects"]
        else "The median cost of the search's runs, and their middle half. The others move too, so it is only a guide."
    )
    cut = f" These are the {PANELS} that matter most." * (len(shares) > PANELS)
    legend = {"kept": GREEN, "dropped": GREY} if result["regions"] else {}
    return [
        Section(
            "Importance",
            f"Each parameter's share of the differences in {cost}.{cut}",
            [Figure([bars], share, rows_axis(names), height=70 + 28 * len(names))],
        ),
        Section(
            "Effects", source, curves, legend={"effect": BLUE} | ({"good range": GREEN, "best": INK} if legend else {})
        ),
        Section(
            "Regions kept and dropped",
            "Each value that the search tried, from its first run at the bottom. Shaded ranges were kept.",
            regions,
            legend=legend | ({"failed": RED} if any(run.failed for run in runs) else {}),
        ),
    ]


def _shared_axis(title: str, levels: Sequence[float]) -> dict[str, Any]:
    """One range for all effects, so that a small one looks small."""
    low, high = min(levels), max(levels)
    if log := 0 < _SPAN_FOR_LOG * low < high:
        low, high = np.log10([low, high]).tolist()
    room = high / 10 - low / 10
    return axis(title, log=log) | ({"range": numbers([low - room, high + room])} if room else {})


def _ranks_within(costs: np.ndarray, instances: np.ndarray) -> np.ndarray:
    """Each cost's place among those of its instance, from 0 to 1."""
    ranks = np.full(len(costs), np.nan)
    for instance in np.unique(instances):
        own = np.flatnonzero((instances == instance) & np.isfinite(costs))
        ordered = np.sort(costs[own])
        ranks[own] = (
            (np.searchsorted(ordered, costs[own]) + np.searchsorted(ordered, costs[own], "right")) / 2 / len(own)
        )
    return ranks


def _observed_effect(parameter: _Parameter, places: np.ndarray, costs: np.ndarray, ranks: np.ndarray) -> Json:
    """Quartiles in bins that each hold as many distinct values. Importance is the variance of ranks between bins."""
    usable = np.isfinite(places) & np.isfinite(costs)
    places, costs, ranks = places[usable], costs[usable], ranks[usable]
    values, bins = np.unique(places, return_inverse=True)
    bins = bins if parameter.is_choice else bins * _BINS // max(len(values), _BINS)
    members = [bins == one for one in np.unique(bins)]
    low, middle, high = np.array([np.quantile(costs[one], [0.25, 0.5, 0.75]) for one in members]).reshape(-1, 3).T
    centres = [float(np.median(places[one])) for one in members]
    return {
        "importance": float(sum(one.sum() * (ranks[one].mean() - ranks.mean()) ** 2 for one in members)),
        "values": [parameter.spec["values"][int(code)] for code in centres] if parameter.is_choice else centres,
        "mean": middle.tolist(),
        "low": low.tolist(),
        "high": high.tolist(),
    }


def _effect_traces(parameter: _Parameter, effect: Json, best: Any) -> list[Trace]:
    x, mean, low, high = parameter.places(effect["values"]), effect["mean"], effect["low"], effect["high"]
    if parameter.is_choice or len(x) == 1:
        traces = [line([at, at], ends, BLUE) for at, *ends in zip(x, low, high, strict=True)]
        traces.append(dots(x, mean, BLUE, size=9, opacity=1))
    else:
        traces = [band(x.tolist(), low, high, BLUE), line(x, mean, BLUE)]
    place = parameter.places([best])
    return [*traces, dots(place, np.interp(place, x, mean), INK, "best", size=9, opacity=1)]


def _tried(places: np.ndarray, order: np.ndarray, failed: np.ndarray, kept: Sequence[Json]) -> list[Trace]:
    some = spaced(len(places), _DOTS)
    places, order, failed = places[some], order[some], failed[some]
    inside = np.zeros(len(some), bool)
    for span in kept:
        inside |= (span["x0"] <= places) & (places <= span["x1"])
    kinds = ((~inside & ~failed, GREY), (inside & ~failed, GREEN), (failed, RED))
    return [dots(places[chosen], order[chosen], colour, opacity=0.6) for chosen, colour in kinds]
