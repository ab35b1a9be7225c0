"""The summary of a tune study, for a terminal: the verdict, the settings, the evidence."""

from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.table import Table

from evosmith.report.console import plain_table
from evosmith.space import Box
from evosmith.stats import Estimate
from evosmith.tuning import TuneResult

_FRONT_SHOWN = 10


def print_tune_summary(result: TuneResult, console: Console) -> None:
    console.print(result.verdict, style="bold", soft_wrap=True)
    console.print()
    console.print(_settings(result))
    if result.findings and (more := len(result.regions) - 1):
        console.print(f"As good too: {more} more region{'s' * (more > 1)}, in the report and --json.", style="dim")
    for part in (_evidence(result), _front(result)):
        if part.row_count:
            console.print()
            console.print(part)
    if result.notices:
        console.print()
    for notice in result.notices:
        console.print(f"Note: {notice}", style="yellow", soft_wrap=True)


def show_value(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _settings(result: TuneResult) -> Table:
    regions, effects = result.regions[:1] if result.findings else result.regions, result.effects
    span = f"span of {len(regions)} surviving regions" if len(regions) > 1 else "surviving range"
    columns = [span] if result.margin is None else [f"as good, within {result.margin:.2g}", "importance"]
    table = plain_table("parameter", "best", "default", *columns)
    for name, value in result.best.items():
        default = show_value(result.default[name]) if name in result.default else "inactive"
        importance = [f"{effects[name].importance:.0%}"] if effects else []
        table.add_row(name, show_value(value), default, _span(name, regions), *importance)
    return table


def _span(name: str, regions: Iterable[Box]) -> str:
    extents = [region[name] for region in regions if name in region]
    values = [value for extent in extents for value in extent]
    if extents and isinstance(extents[0], tuple):
        return " to ".join(dict.fromkeys(show_value(end) for end in (min(values), max(values))))
    return ", ".join(dict.fromkeys(map(show_value, values)))


def _evidence(result: TuneResult) -> Table:
    evidence = result.evidence
    table = plain_table("confirmation", "mean", "95% interval", "runs")
    for name in {**evidence.best, **evidence.default}:
        for label, estimates in (("best", evidence.best), ("default", evidence.default), ("gain", evidence.gain)):
            if name in estimates and (label == "best" or result.best != result.default):
                table.add_row(
                    label if len(evidence.best) == 1 else f"{name}: {label}", *interval_cells(estimates[name])
                )
    return table


def interval_cells(estimate: Estimate) -> tuple[str, str, str]:
    interval = "none" if estimate.low is None else f"{estimate.low:.4g} to {estimate.high:.4g}"
    return f"{estimate.mean:.4g}", interval, str(estimate.runs)


def _front(result: TuneResult) -> Table:
    """Up to ten points, evenly spaced along the front."""
    front = result.front
    count = min(len(front), _FRONT_SHOWN)
    table = plain_table(f"Pareto front ({count} of {len(front)})", *(front[0].costs if front else ()))
    for row in range(count):
        point = front[row * (len(front) - 1) // max(count - 1, 1)]
        config = ", ".join(f"{name}={show_value(value)}" for name, value in point.config.items())
        table.add_row(config, *(f"{cost:.4g}" for cost in point.costs.values()))
    return table
