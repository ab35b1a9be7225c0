"""TSPLIB files of symmetric and asymmetric travelling salesman problems (Reinelt, "TSPLIB 95")."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evosmith.errors import InputError, located, unknown
from evosmith.formats.tsplib_entries import Entries
from evosmith.problems import Problem
from evosmith.problems.discrete import MAX_CITIES, tour_problem

Array = NDArray[np.float64]

_REFUSED = {"FIXED_EDGES_SECTION": "fixed edges", "EDGE_DATA_SECTION": "a graph that lacks edges"}
_CITIES_AT_ONCE = 256


def _nearest(x: Array) -> Array:
    return np.floor(x + 0.5)


def _geographical(a: Array, b: Array) -> Array:
    """Coordinates are degrees.minutes, and both constants are the format's own."""
    (north_a, east_a), (north_b, east_b) = (3.141592 * (np.trunc(x) + 5 * (x - np.trunc(x)) / 3) / 180 for x in (a, b))
    q1, q2, q3 = np.cos(east_a - east_b), np.cos(north_a - north_b), np.cos(north_a + north_b)
    return np.floor(6378.388 * np.arccos(np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1)) + 1)


def _crystallography(*speeds: float) -> Callable[[Array, Array], Array]:
    """The time that the slowest of three motors takes. The first turns in a full circle."""

    def weight(a: Array, b: Array) -> Array:
        turns = abs(a - b)
        turns[0] = np.minimum(turns[0], abs(turns[0] - 360))
        return _nearest(100 * (turns / np.reshape(speeds, (3, 1, 1))).max(axis=0))

    return weight


# Each takes coordinates of shapes (axes, m, 1) and (axes, 1, n).
_METRICS: dict[str, Callable[[Array, Array], Array]] = {
    "EUC": lambda a, b: _nearest(np.sqrt(((a - b) ** 2).sum(axis=0))),
    "MAN": lambda a, b: _nearest(abs(a - b).sum(axis=0)),
    "MAX": lambda a, b: _nearest(abs(a - b).max(axis=0)),
}
_WEIGHTS: dict[str, tuple[int, Callable[[Array, Array], Array]]] = {
    **{f"{name}_{axes}D": (axes, metric) for name, metric in _METRICS.items() for axes in (2, 3)},
    "CEIL_2D": (2, lambda a, b: np.ceil(np.sqrt(((a - b) ** 2).sum(axis=0)))),
    "ATT": (2, lambda a, b: np.ceil(np.sqrt(((a - b) ** 2).sum(axis=0) / 10))),
    "GEO": (2, _geographical),
    "XRAY1": (3, _crystallography(1, 1, 1)),
    "XRAY2": (3, _crystallography(1.25, 1.5, 1.15)),
}
# Whether the numbers fill the upper triangle row by row, and whether with its diagonal. A column is the mirror's row.
_TRIANGLES = {
    f"{side}_{diagonal}{order}": ((side == "UPPER") == (order == "ROW"), bool(diagonal))
    for side in ("UPPER", "LOWER")
    for diagonal in ("", "DIAG_")
    for order in ("ROW", "COL")
}


def read_tsplib(path: Path) -> Problem:
    """City k of the file is item k - 1 of the permutation."""
    with located(path):
        return tour_problem(path.stem, _distances(Entries.read(path)))


def _distances(entries: Entries) -> Array:
    kind = entries.value("TYPE").partition(" ")[0] if "TYPE" in entries else ""
    if kind not in ("TSP", "ATSP", ""):
        raise InputError(f"its TYPE is {kind}, and only TSP and ATSP can be read")
    for name, what in _REFUSED.items():
        if name in entries:
            raise InputError(f"it has a section {name}, and {what} cannot be honoured")
    size, weight = entries.value("DIMENSION"), entries.value("EDGE_WEIGHT_TYPE")
    if not re.fullmatch("[0-9]{1,9}", size) or not 1 <= int(size) <= MAX_CITIES:
        raise InputError(f"DIMENSION must be a whole number from 1 to {MAX_CITIES:,}, not {size!r}")
    if weight not in ("EXPLICIT", *_WEIGHTS):
        raise unknown("EDGE_WEIGHT_TYPE", weight, ["EXPLICIT", *_WEIGHTS])
    distance = (
        _explicit(entries, int(size)) if weight == "EXPLICIT" else _computed(entries, int(size), *_WEIGHTS[weight])
    )
    np.fill_diagonal(distance, 0)
    return distance


def _explicit(entries: Entries, size: int) -> Array:
    layout = entries.value("EDGE_WEIGHT_FORMAT")
    if layout == "FULL_MATRIX":
        return entries.numbers("EDGE_WEIGHT_SECTION", size * size).reshape(size, size)
    if layout not in _TRIANGLES:
        raise unknown("EDGE_WEIGHT_FORMAT", layout, ["FULL_MATRIX", *_TRIANGLES])
    upper, diagonal = _TRIANGLES[layout]
    numbers = entries.numbers("EDGE_WEIGHT_SECTION", size * (size + 1 if diagonal else size - 1) // 2)
    lower, distance = np.tri(size, k=0 if diagonal else -1, dtype=bool), np.zeros((size, size))
    distance[lower.T if upper else lower] = numbers
    return distance + distance.T


def _computed(entries: Entries, size: int, axes: int, weight: Callable[[Array, Array], Array]) -> Array:
    rows = entries.numbers("NODE_COORD_SECTION", size * (axes + 1)).reshape(size, axes + 1)
    rows = rows[np.argsort(rows[:, 0])]
    if not np.array_equal(rows[:, 0] - rows[0, 0], np.arange(size)):
        raise InputError(f"NODE_COORD_SECTION must number its cities from 1 to {size}, with {axes} coordinates each")
    points, distance = rows[:, 1:].T, np.empty((size, size))
    for start in range(0, size, _CITIES_AT_ONCE):
        block = slice(start, start + _CITIES_AT_ONCE)
        distance[block] = weight(points[:, block, None], points[:, None, :])
    return distance
