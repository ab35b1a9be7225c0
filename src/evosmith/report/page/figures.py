"""Plots, as the plain data that plotly.js draws. Plotly reads tags in labels, so every label goes through `label`."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np

BLUE, GREY, GREEN, RED, INK = "#2563c9", "#8b93a1", "#1a9a6c", "#d1495b", "#1d2433"
_PALETTE = (BLUE, "#e8862a", GREEN, RED, "#8657c7", "#21a3bd", "#9a6a3a", "#d667b1", "#6b7280", "#a3a322")
_LONGEST_LABEL = 22
_LETTERS_ACROSS = 30
_SPAN_FOR_LOG = 100
ROW_HEIGHT = 34
PANELS = 12  # the most parameters or instances that get a plot each

Trace = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """`x` and `y` are plotly's axes. A `small` one shares its row with others."""

    traces: list[Trace]
    x: dict[str, Any]
    y: dict[str, Any]
    caption: str = ""
    height: int = 300
    small: bool = False
    shapes: list[dict[str, Any]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {"data": self.traces, "layout": {"xaxis": self.x, "yaxis": self.y, "shapes": self.shapes}}


def colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(_PALETTE)))


def label(text: object, longest: int = _LONGEST_LABEL) -> str:
    whole = " ".join(str(text).split())
    short = whole if len(whole) <= longest else f"{whole[: longest // 2]}\u2026{whole[1 - longest // 2 :]}"
    return html.escape(short, quote=False)


def numbers(values: Iterable[Any]) -> list[float | None]:
    """Eight digits each, and None for what cannot be drawn."""
    return [float(f"{value:.8g}") if value is not None and math.isfinite(value) else None for value in values]


def axis(title: str, values: Iterable[Any] = (), *, log: bool = False) -> dict[str, Any]:
    """Logarithmic if asked, or if the values are positive and span decades."""
    drawn = np.array(list(values), float)
    drawn = drawn[np.isfinite(drawn)]
    log = log or bool(len(drawn) and drawn.min() > 0 and drawn.max() / _SPAN_FOR_LOG > drawn.min())
    return {"title": {"text": label(title, 60)}, "type": "log" if log else "linear"}


def rows_axis(names: Sequence[object]) -> dict[str, Any]:
    """Names from top to bottom, at 0, 1, 2 and so on."""
    return choices_axis(names) | {"range": [len(names) - 0.5, -0.5], "tickangle": 0}


def choices_axis(names: Sequence[object]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(label, names))}
    crowded = len(names) * max(len(str(name)) for name in names) > _LETTERS_ACROSS
    return ticks | {"type": "linear", "range": [-0.5, len(names) - 0.5], "showgrid": False, "tickangle": -40 * crowded}


def line(x: Iterable[Any], y: Iterable[Any], colour: str, name: str = "", **style: Any) -> Trace:
    return _trace(x, y, name) | {"mode": "lines", "line": {"color": colour, "width": 2, **style}}


def dots(x: Iterable[Any], y: Iterable[Any], colour: str, name: str = "", **style: Any) -> Trace:
    return _trace(x, y, name) | {"mode": "markers", "marker": {"color": colour, "size": 4, "opacity": 0.45, **style}}


def band(x: Sequence[Any], low: Sequence[Any], high: Sequence[Any], colour: str) -> Trace:
    drawn = [point for point in zip(x, low, high, strict=True) if math.isfinite(point[2] - point[1])]
    outline = [(at, under) for at, under, _ in drawn] + [(at, over) for at, _, over in reversed(drawn)]
    area = line((at for at, _ in outline), (value for _, value in outline), colour, width=0)
    return area | {"fill": "toself", "fillcolor": colour, "opacity": 0.16, "hoverinfo": "skip"}


def stripe(low: float, high: float, colour: str) -> dict[str, Any]:
    """A shaded range of x. Its outline keeps a very narrow one in sight."""
    place = {"type": "rect", "x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    return place | {"fillcolor": colour, "opacity": 0.18, "line": {"color": colour, "width": 2}}


def intervals(names: Sequence[str], estimates: Sequence[dict[str, Any]], shades: Sequence[str], title: str) -> Figure:
    """A dot with its interval on each row."""
    traces = []
    for row, (name, one, colour) in enumerate(zip(names, estimates, shades, strict=True)):
        traces.append(line([one["low"], one["high"]], [row, row], colour, name, width=3))
        traces.append(dots([one["mean"]], [row], colour, name, size=11, opacity=1) | {"hoverinfo": "x+name"})
    return Figure(traces, axis(title), rows_axis(names), height=80 + ROW_HEIGHT * len(names))


def spaced(count: int, most: int) -> np.ndarray:
    """At most `most` positions below `count`, evenly spread."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def _trace(x: Iterable[Any], y: Iterable[Any], name: str) -> Trace:
    return {"type": "scatter", "x": numbers(x), "y": numbers(y), "name": label(name), "hoverinfo": "x+y+name"}
