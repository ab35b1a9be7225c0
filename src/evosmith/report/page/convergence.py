"""How costs fall within a run: bands for each instance, and runtime distributions over all of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from evosmith.report.page.document import Section
from evosmith.report.page.figures import PANELS, Figure, axis, band, line, spaced
from evosmith.study import Run
from evosmith.study.snapshot import SEEDS_WITH_EXTRA

_PRECISION = 1e-8
_TARGETS = np.logspace(2, -8, 51)  # errors, as in the COCO platform
_INSTANCES = 200

Curves = dict[int, dict[str, np.ndarray]]
"""By instance and algorithm, of shape (runs, marks), with infinity where a run had no cost."""


def curves_by_instance(named_runs: Iterable[tuple[str, Run]], axes: Sequence[Mapping[str, Any]]) -> Curves:
    groups: dict[int, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for name, run in named_runs if axes else ():
        groups[run.instance][name].append(run)
    instances, curves = sorted(groups), Curves()
    for instance in (instances[position] for position in spaced(len(instances), _INSTANCES)):
        nothing, curves[instance] = [None] * len(axes[instance]["marks"]), {}
        for name, runs in groups[instance].items():
            costs = np.array([run.extra or nothing for run in runs[:SEEDS_WITH_EXTRA]], float)
            curves[instance][name] = np.where(np.isnan(costs), np.inf, costs)
    return curves


def convergence_section(curves: Curves, description: Mapping[str, Any], shades: dict[str, str], title: str) -> Section:
    figures = []
    for instance in (list(curves)[position] for position in spaced(len(curves), PANELS)):
        own = description["curves"][instance]
        marks, optimum = own["marks"], own["optimum"]
        bands, lines, drawn = [], [], []
        for name, costs in curves[instance].items():
            errors = costs if optimum is None else np.maximum(costs - optimum, _PRECISION)
            low, middle, high = np.quantile(errors, [0.25, 0.5, 0.75], axis=0, method="inverted_cdf").tolist()
            bands.append(band(marks, low, high, shades[name]))
            lines.append(line(marks, middle, shades[name], name))
            drawn += low + high
        y = axis("cost", drawn) if optimum is None else axis("error", log=True)
        caption = description["instances"][instance]
        figures.append(Figure(bands + lines, axis("evaluations"), y, caption, 260, small=len(curves) > 1))
    text = "The median run's best so far, in a band that holds the middle half of the runs. An error is the cost above "
    text += "the known optimum, shown down to 1e-8." + f" These are {PANELS} of the instances." * (len(curves) > PANELS)
    return Section(title, text, figures, legend=shades)


def runtime_section(curves: Curves, axes: Sequence[Mapping[str, Any]], shades: dict[str, str]) -> Section:
    reached = defaultdict(list)
    for instance, by_name in curves.items():
        targets = _targets(np.vstack(list(by_name.values())), axes[instance]["optimum"])
        for name, costs in by_name.items():
            reached[name].append(1 - np.searchsorted(targets, costs).mean(axis=0) / len(targets))
    budgets = {axes[instance]["marks"][-1]: axes[instance]["marks"] for instance in curves}
    x = np.array(budgets[max(budgets)]) / (1 if len(budgets) == 1 else max(budgets))
    traces = [line(x, np.mean(shares, axis=0), shades[name], name) for name, shares in reached.items()]
    across = axis("evaluations" if len(budgets) == 1 else "share of the evaluations", log=True)
    figure = Figure(traces, across, axis("goals reached") | {"tickformat": ".0%", "rangemode": "tozero"}, height=340)
    text = (
        "The empirical distribution (ECDF) of the evaluations needed for each of 51 goals on each instance: errors "
        "from 100 to 1e-8, or without a known optimum, from a usual first cost to the best found. Higher is better."
    )
    return Section("Runtimes", text, [figure] * bool(traces), legend=shades)


def _targets(costs: np.ndarray, optimum: float | None) -> np.ndarray:
    """Rising."""
    if optimum is not None:
        return optimum + _TARGETS[::-1]
    finite = costs[np.isfinite(costs).any(axis=1)]
    if not len(finite):
        return np.zeros(1)
    best, first = finite.min(), np.median(np.where(np.isfinite(finite), finite, -np.inf).max(axis=1))
    return best + (first - best) * np.logspace(-4, 0, len(_TARGETS))
