"""Tables as people and spreadsheets save them. Read them within `located(file)`."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from numbers import Real
from pathlib import Path
from typing import Any
from unicodedata import normalize

from evosmith.errors import InputError
from evosmith.files import read_text
from evosmith.tables.table import FORMULA_STARTS

MAX_BYTES = 100 * 2**20
MAX_LINES = 2_000_000
MAX_CELLS = 20_000_000
_SEPARATORS = "\t;|, "
_SAMPLE = 200  # rows from which the separator and the header are found
_SAMPLE_LENGTH = 4 * 2**20
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "-", "\u2013", "\u2014", "?"}
_PLAIN = str.maketrans({"\u2212": "-", "\xa0": " ", "\u202f": " ", "\u2019": " ", "'": " "})
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|\ufeff")  # a terminal's colours; the marks of files that were joined
_RULE = re.compile(r"(?::?-{3,}:?)++|```\w*")  # Markdown's, under a header and around a table
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234 or 1,234: a fraction, or over a thousand
_WRITTEN = {
    point: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}([{group} ]\d{{3}})+|(?=[{point}]\d))([{point}]\d*)?([eE][+-]?\d+)?", re.ASCII
    )
    for point, group in (".,", ",.")
}


@dataclass(frozen=True)
class Sheet:
    """Cells under their headers. `lines` are the rows' numbers, and `place` is what to call a row in a message."""

    headers: list[str]
    rows: list[Sequence[Any]]
    lines: Sequence[int]
    place: str = "line"
    separator: str = ""
    positions: Sequence[int] = ()  # Of each column among a line's cells

    def find(self, *names: str) -> int | None:
        """The column of the first of these names that is there, in any letter case."""
        folded = [header.casefold() for header in self.headers]
        return next((folded.index(name.casefold()) for name in names if name.casefold() in folded), None)

    def at(self, row: int, column: int) -> str:
        return f"{self.place} {self.lines[row]}, column {self.headers[column]!r}"

    def labels(self, column: int) -> list[str]:
        return [_label(row[column]) for row in self.rows]

    def is_text(self, column: int, words: Mapping[str, float]) -> bool:
        """Whether it has text, and nothing that `numbers` would read."""
        cells = [label.translate(_PLAIN).lower() for label in self.labels(column) if label.lower() not in _BLANKS]
        return bool(cells) and not any(cell in words or _is_number(cell) for cell in cells)

    def numbers(self, columns: Sequence[int], words: Mapping[str, float]) -> list[list[float]]:
        """Each column's numbers, with NaN where a cell is blank. `words` are other texts that stand for one."""
        point = self.decimal_mark(columns)
        return [[self._number(row, column, point, words) for row in range(len(self.rows))] for column in columns]

    def _number(self, row: int, column: int, point: str, words: Mapping[str, float]) -> float:
        cell = self.rows[row][column]
        if isinstance(cell, Real):
            return float(cell)
        text = str(cell).strip().translate(_PLAIN).lower()
        if _WRITTEN[point].fullmatch(text):
            return float(text.replace(" ", "").replace("," if point == "." else ".", "").replace(",", "."))
        if text in _BLANKS or text in words:
            return words.get(text, math.nan)
        others = "".join(f", or {word!r}" for word in islice(words, 1))
        raise InputError(f"{self.at(row, column)}: {cell!r:.60} is not a number; write one such as 1{point}5{others}")

    def decimal_mark(self, columns: Sequence[int]) -> str:
        """The one that the cells show. A cell that could mean two numbers is never guessed at."""
        sure: dict[str, str] = {}
        doubtful: dict[str, str] = {}
        for row, column, text in self._texts(columns):
            if _EITHER.fullmatch(text):
                seen, mark = doubtful, text[-4]
            else:
                marks = [mark for mark, written in _WRITTEN.items() if written.fullmatch(text)]
                seen, mark = sure, marks[0] if len(marks) == 1 else ""
            if mark and mark not in seen:
                seen[mark] = f"{text} ({self.at(row, column)})"
        found = doubtful | sure
        if len(found) == 2:
            raise InputError(
                f"{found['.']} and {found[',']} cannot be read with certainty; "
                "use one decimal mark throughout, and no separator of thousands"
            )
        if "," in doubtful and not sure:
            raise InputError(
                f"{doubtful[',']} could have a decimal comma or a separator of thousands; "
                "write decimal points, or leave out the separators"
            )
        return next(iter(found), ".")

    def _texts(self, columns: Sequence[int]) -> Iterator[tuple[int, int, str]]:
        for row, cells in enumerate(self.rows):
            for column in columns:
                if isinstance(cells[column], str):
                    yield row, column, cells[column].strip().translate(_PLAIN)


def read_sheet(file: Path) -> Sheet:
    return parse_sheet(read_text(file, MAX_BYTES))


def parse_sheet(text: str, renumber: Callable[[int], int] = int) -> Sheet:
    """Any usual separator; titles above the header, comments and blank rows are passed over.

    If the text is only a part of its file, `renumber` gives each line's number there.
    """
    text = _INVISIBLE.sub("", text)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it has more lines than the limit of {MAX_LINES:,}")
    separator = max(_SEPARATORS, key=lambda one: _regularity(text, one))
    rows, size = [], 0
    for row in _rows(text, separator, renumber):
        rows.append(row)
        _require_few_cells(size := size + len(row[1]))
    start = _header_position([cells for _, cells in rows[:_SAMPLE]])
    body = [
        (line, cells)
        for line, cells in rows[start + 1 :]
        if cells != rows[start][1] and not (cells[0].startswith("#") and not any(cells[1:]))
    ]
    if not body:
        raise InputError("it has no rows under a header; expected a line of column names, and then rows")
    headers = _names(rows[start][1], [cells for _, cells in body], separator)
    _require_few_cells(len(headers) * len(body))
    for line, cells in body:
        if any(cells[len(headers) :]):
            raise InputError(
                f"line {line} has {len(cells)} cells and the header on line {rows[start][0]} has {len(headers)}; "
                f"put quotes around a cell that holds {separator!r}"
            )
        cells += [""] * (len(headers) - len(cells))
    kept = [k for k, header in enumerate(headers) if header or any(cells[k] for _, cells in body)]
    sheet = _sheet([headers[k] for k in kept], [[cells[k] for k in kept] for _, cells in body], [n for n, _ in body])
    return replace(sheet, separator=separator, positions=kept)


def as_sheet(table: Any) -> Sheet:
    """A DataFrame, a dict of columns, or a list of dicts."""
    if hasattr(table, "itertuples"):
        table = table.reset_index(drop=table.index.names == [None] and table.index.dtype.kind in "iu")
        headers, rows = list(table.columns), list(table.itertuples(index=False, name=None))
    elif isinstance(table, Mapping):
        headers, rows = list(table), list(zip_longest(*table.values()))
    else:
        headers = list(dict.fromkeys(key for record in table for key in record))
        rows = [tuple(map(record.get, headers)) for record in table]
    if not rows:
        raise InputError("the table has no rows")
    return _sheet(headers, rows, range(len(rows)), "row")


def _sheet(headers: Iterable[Any], rows: Sequence[Sequence[Any]], lines: Sequence[int], place: str = "line") -> Sheet:
    names = [_label(header) for header in headers]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}; give each its own name")
    return Sheet(names, list(rows), lines, place)


def _require_few_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"it has more cells than the limit of {MAX_CELLS:,}")


def _rows(text: str, separator: str, renumber: Callable[[int], int] = int) -> Iterator[tuple[int, list[str]]]:
    """Each row that has content, after the line on which it starts."""
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader, start = csv.reader(chain(lines, [""]), delimiter=separator, skipinitialspace=True), 1
    last = text.count("\n") + (not text.endswith("\n"))
    with suppress(csv.Error):
        for cells in reader:
            if cells and reader.line_num > last:  # It went on into the empty line that was added.
                break
            if any(cells := [cell.strip() for cell in cells]) and not _RULE.fullmatch("".join(cells)):
                yield renumber(start), cells
            start = reader.line_num + 1
        else:
            return
    raise InputError(
        f"line {renumber(start)}: a quote is not closed, or a cell has over {csv.field_size_limit():,} characters"
    )


def _regularity(text: str, separator: str) -> float:
    """The share of rows that a separator cuts into the usual number of cells, with a handicap for doubtful ones."""
    rows: list[list[str]] = []
    with suppress(InputError):
        rows.extend(cells for _, cells in islice(_rows(text[:_SAMPLE_LENGTH], separator), _SAMPLE))
    if not (cut := [cells for cells in rows if len(cells) > 1]):
        return 0.0
    headless = all(any(map(_is_number, cells)) for cells in cut)  # as when it only cuts at decimal commas
    share = max(Counter(map(len, cut)).values()) / len(rows)
    return share * {",": 0.6, " ": 0.3}.get(separator, 1) * (0.4 if headless else 1)


def _names(header: list[str], body: Sequence[list[str]], separator: str) -> list[str]:
    """NumPy writes the header as a comment, and R gives its column of row numbers no name."""
    if separator == " " and header[0] == "#" and len(header) > len(body[0]):
        return header[1:]
    numbered = (len(cells) == len(header) + 1 and cells[0] == str(row) for row, cells in enumerate(body, 1))
    if separator != "," and all(numbered) and any(cells[-1] for cells in body):
        return ["", *header]
    return [re.sub(r"^# +(?!of )", "", header[0]), *header[1:]]


def _header_position(rows: Sequence[list[str]]) -> int:
    """The last of the fullest rows before the first that has numbers and is as wide as the data."""
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = max(Counter(filled[len(rows) // 2 :]).most_common(1), default=(0, 0))[0]
    for position, cells in enumerate(rows):
        numeric = any(map(_is_number, cells))
        if position and numeric and filled[position] >= usual and max(filled[:position]) >= max(2, usual - 1):
            wordy = [k for k in range(position) if not any(map(_is_number, rows[k]))]
            full = [k for k in wordy if filled[k] >= max(2, usual - 1)] or range(position)
            return max(full, key=lambda k: (filled[k], -k))
    return 0


def _is_number(text: str) -> bool:
    return any(written.fullmatch(text) for written in _WRITTEN.values())


def _label(cell: Any) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else normalize("NFC", str(cell).strip())
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text
