"""A table of measurements, of any length. Read it within `located(file)`."""

import math
import re
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evosmith.errors import InputError
from evosmith.files import read_lines
from evosmith.formats.delimited import Sheet, parse_sheet

MAX_BYTES = 4 * 2**30
_BLOCK = 2**20  # Characters
_HEAD = 300  # Lines of a long file that show how it is written


def read_data(
    file: Path, choose: Callable[[Sequence[str]], Sequence[str]]
) -> tuple[Sequence[str], NDArray[np.float64]]:
    """The names that `choose` takes from the header, and their columns. A column of row numbers has no name."""
    blocks = read_lines(file, _BLOCK, MAX_BYTES)
    lines = next(blocks, [])
    cut = _HEAD if sum(map(len, lines)) > _BLOCK / 8 else len(lines)
    while cut < len(lines) and sum(line.count('"') for line in lines[:cut]) % 2:
        cut += 1
    head = parse_sheet("\n".join(lines[:cut]))
    if all(re.fullmatch(r"[-+\d.,eE]*\d", header) for header in head.headers):
        raise InputError("its first row has only numbers; add a header that names each column")
    names = choose([header for header in head.headers if header])
    columns = [head.headers.index(name) for name in names]
    numbers, first = array("d", _checked(head, columns).tobytes()), cut + 1
    for block in filter(None, chain([lines[cut:]], blocks)):
        found = _plain(block, head, columns, lines[head.lines[0] - 1])
        if found is None:
            sheet = parse_sheet("\n".join(lines[:cut] + block), partial(_in_file, cut, first))
            found = _checked(sheet, [sheet.headers.index(name) for name in names])[len(head.rows) :]
        numbers.frombytes(found.tobytes())
        first += len(block)
    return names, np.frombuffer(numbers).reshape(-1, len(names))


def _in_file(cut: int, first: int, line: int) -> int:
    """The number of a line in a text that has the file's first `cut` lines, and then those from `first` on."""
    return line if line <= cut else line - cut - 1 + first


def _checked(sheet: Sheet, columns: Sequence[int]) -> NDArray[np.float64]:
    for column in columns:
        if sheet.is_text(column, {}):
            example = next(filter(None, sheet.labels(column)))
            raise InputError(
                f"column {sheet.headers[column]!r} holds text, such as {example!r:.60}; "
                "a formula needs numbers, so leave it out with --ignore"
            )
    numbers = np.array(sheet.numbers(columns, {})).T
    for row, column in np.argwhere(~np.isfinite(numbers))[:1].tolist():
        fault = "is missing" if math.isnan(numbers[row, column]) else "is too large"
        raise InputError(f"{sheet.at(row, columns[column])}: the value {fault}; fill it in, or delete the row")
    return numbers


def _plain(lines: list[str], head: Sheet, columns: Sequence[int], model: str) -> NDArray[np.float64] | None:
    """Let NumPy read lines that are as wide as the `model` and have plain numbers. None if some do not."""
    separator, filled = head.separator.strip(" ") or None, [line for line in lines if line]
    if not filled or {len(line.split(separator)) for line in filled} != {len(model.split(separator))}:
        return None
    if head.decimal_mark(columns) == ",":  # Swapped, so that a point is refused
        filled = [line.replace(".", "?").replace(",", ".") for line in filled]
    try:
        used = [head.positions[column] for column in columns]
        numbers = np.loadtxt(filled, delimiter=separator, comments=None, quotechar='"', usecols=used, ndmin=2)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
