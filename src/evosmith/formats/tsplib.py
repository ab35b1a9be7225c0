"""TSPLIB files of symmetric and asymmetric travelling salesman problems (Reinelt, "TSPLIB 95")."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evosmith.errors import InputError, located, unknown
from evosmith.files import read_bytes
from evosmith.problems import Problem
from evosmith.problems.discrete import MAX_CITIES, tour_problem

Array = NDArray[np.float64]

MAX_BYTES = 256 * 2**20
_KEYWORD = re.compile(r"^[ \t]*([A-Za-z][A-Za-z_]+)[ \t]*(?::|$|(?=[ \t]))(.*)$", re.MULTILINE)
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
        lines = read_bytes(path, MAX_BYTES).decode("utf-8-sig", errors="replace").splitlines()
        return tour_problem(path.stem, _distances(_entries("\n".join(lines))))


def _entries(text: str) -> dict[str, str]:
    """Each keyword's value; for a section, all that stands before the next keyword."""
    if "\0" in text:
        raise InputError("it is not plain text; save it as UTF-8")
    found, entries = list(_KEYWORD.finditer(text)), {}
    for keyword, end in zip(found, [*(later.start() for later in found[1:]), len(text)], strict=False):
        name = keyword[1].upper()
        if name.endswith("_SECTION") and name in entries:
            raise InputError(f"it has {name} twice")
        entries[name] = text[keyword.start(2) : end] if name.endswith("_SECTION") else keyword[2].strip().upper()
    return entries


def _distances(entries: dict[str, str]) -> Array:
    kind = (entries.get("TYPE", "").split() or ["TSP"])[0]
    if kind not in ("TSP", "ATSP"):
        raise InputError(f"its TYPE is {kind}, and only TSP and ATSP can be read")
    if "FIXED_EDGES_SECTION" in entries:
        raise InputError("it has a FIXED_EDGES_SECTION, and fixed edges cannot be honoured")
    size, weight = _required(entries, "DIMENSION"), _required(entries, "EDGE_WEIGHT_TYPE")
    if not re.fullmatch("[0-9]{1,9}", size) or not 1 <= int(size) <= MAX_CITIES:
        raise InputError(f"DIMENSION must be a whole number from 1 to {MAX_CITIES:,}, not {size[:30]!r}")
    if weight not in ("EXPLICIT", *_WEIGHTS):
        raise unknown("EDGE_WEIGHT_TYPE", weight[:30], ["EXPLICIT", *_WEIGHTS])
    distance = (
        _explicit(entries, int(size)) if weight == "EXPLICIT" else _computed(entries, int(size), *_WEIGHTS[weight])
    )
    np.fill_diagonal(distance, 0)
    return distance


def _explicit(entries: dict[str, str], size: int) -> Array:
    layout = _required(entries, "EDGE_WEIGHT_FORMAT")
    if layout == "FULL_MATRIX":
        return _numbers(entries, "EDGE_WEIGHT_SECTION", size * size).reshape(size, size)
    if layout not in _TRIANGLES:
        raise unknown("EDGE_WEIGHT_FORMAT", layout[:30], ["FULL_MATRIX", *_TRIANGLES])
    upper, diagonal = _TRIANGLES[layout]
    numbers = _numbers(entries, "EDGE_WEIGHT_SECTION", size * (size + 1 if diagonal else size - 1) // 2)
    lower, distance = np.tri(size, k=0 if diagonal else -1, dtype=bool), np.zeros((size, size))
    distance[lower.T if upper else lower] = numbers
    return distance + distance.T


def _computed(entries: dict[str, str], size: int, axes: int, weight: Callable[[Array, Array], Array]) -> Array:
    rows = _numbers(entries, "NODE_COORD_SECTION", size * (axes + 1)).reshape(size, axes + 1)
    rows = rows[np.argsort(rows[:, 0])]
    if not np.array_equal(rows[:, 0] - rows[0, 0], np.arange(size)):
        raise InputError(f"NODE_COORD_SECTION must number its cities from 1 to {size}, with {axes} coordinates each")
    points, distance = rows[:, 1:].T, np.empty((size, size))
    for start in range(0, size, _CITIES_AT_ONCE):
        block = slice(start, start + _CITIES_AT_ONCE)
        distance[block] = weight(points[:, block, None], points[:, None, :])
    return distance


def _required(entries: dict[str, str], name: str) -> str:
    if name not in entries:
        raise InputError(f"it has no {name}, so it is not a whole TSPLIB file")
    return entries[name]


def _numbers(entries: dict[str, str], name: str, count: int) -> Array:
    text = _required(entries, name)
    if stray := re.search(r"[^\s0-9eE.+-]\S{0,20}", text):
        raise InputError(f"{name} holds {stray[0]!r}; write numbers with a decimal point, and spaces between them")
    try:
        numbers = np.array(text.split(), float)
    except ValueError as error:
        raise InputError(f"{name}: {str(error)[:100]}") from None
    if len(numbers) != count:
        raise InputError(f"{name} holds {len(numbers):,} numbers, but its DIMENSION and layout call for {count:,}")
    if not (abs(numbers) < 1e100).all():
        raise InputError(f"{name} holds a number beyond 1e100")
    return numbers
