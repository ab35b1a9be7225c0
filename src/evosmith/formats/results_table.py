"""Results that the user already has: a row for each run, or a column for each algorithm."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import normalize

from evosmith.comparison import Score
from evosmith.comparison.scores import MAX_SCORES
from evosmith.errors import InputError, unknown
from evosmith.formats.delimited import Sheet

_ALGORITHM = ("algorithm", "method", "optimizer", "solver", "config")
_INSTANCE = ("instance", "problem", "function", "benchmark", "dataset")
_SEED = ("seed", "run", "repetition", "trial")
_ROW_NAMES = ("", "#", "index", "unnamed: 0")
_SUMMARIES = ("total", "sum", "mean", "average", "avg", "median", "std", "stdev")
_WHOLE = re.compile(r"0*([1-9][0-9]*|0)(?:[.,]0{1,2})?")
_FAILURES = dict.fromkeys(
    ("failed", "fail", "error", "crash", "crashed", "timeout", "inf", "+inf", "-inf", "infinity", "-infinity"), math.inf
)


def read_scores(sheet: Sheet, cost: str | None) -> tuple[list[Score], list[str]]:
    """The table's runs, and notices on how it was read. `cost` names a long table's column of costs."""
    algorithm, seed = sheet.find(*_ALGORITHM), sheet.find(*_SEED)
    instance = [column for name in _INSTANCE if (column := sheet.find(name)) is not None]
    names = [column for column, header in enumerate(sheet.headers) if header.casefold() in _ROW_NAMES]
    rest = [column for column in range(len(sheet.headers)) if column not in (algorithm, seed, *instance, *names)]
    if len(sheet.rows) * (len(rest) if algorithm is None else 1) > MAX_SCORES:
        raise InputError(f"it holds more than the limit of {MAX_SCORES:,} runs")
    if algorithm is not None:
        return _long(sheet, algorithm, instance, seed, rest, cost)
    if cost is not None or sheet.find("cost") is not None:
        raise InputError(f"a table with a column of costs needs one named 'algorithm'; it has {sheet.headers}")
    texts = [column for column in sorted(names + rest) if sheet.is_text(column, _FAILURES)]
    if not instance and seed is None and texts[:1] == [0]:
        instance = [0]
    unused = [sheet.headers[column] for column in texts if column in rest and column not in instance]
    columns = [column for column in rest if column not in texts]
    if len(columns) < 2:
        raise InputError(
            f"expected the columns algorithm, instance, seed and cost, or one for each algorithm, not {sheet.headers}"
            + f"; {', '.join(unused)} must hold one number in each cell" * bool(unused)
        )
    notices = [f"These columns hold no costs, and are not used: {', '.join(unused)}."] * bool(unused)
    if all(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", sheet.headers[column]) for column in columns):
        notices.append("The first row's numbers were taken as names; if they are costs, put a header above them.")
    return _wide(sheet, instance, seed, columns), notices


def _long(
    sheet: Sheet, algorithm: int, instance: Sequence[int], seed: int | None, rest: list[int], cost: str | None
) -> tuple[list[Score], list[str]]:
    column, others = sheet.find(cost or "cost"), [sheet.headers[one] for one in rest]
    if column is None and cost is not None:
        raise unknown("column", cost, others)
    if column is None and len(rest) != 1:
        raise InputError(f"no column is named 'cost'; rename one of {others}, or name it in the option cost")
    column = rest[0] if column is None else column
    seeds: Sequence[str | None] = [None] * len(sheet.rows) if seed is None else _seeds(sheet, seed)
    keys = list(zip(_filled(sheet, algorithm), _instances(sheet, instance), seeds, strict=True))
    if seed is not None:
        _require_distinct(sheet, keys, "algorithm, instance and seed")
    (costs,) = sheet.numbers([column], _FAILURES)
    scores = [Score(*key, value if math.isfinite(value) else None) for key, value in zip(keys, costs, strict=True)]
    unused = [name for name in others if name != sheet.headers[column]]
    notices = [f"The cost is the column {sheet.headers[column]!r}; not used: {', '.join(unused)}."] * bool(unused)
    return scores, [*notices, *_look_alikes(key[0] for key in keys), *_look_alikes(key[1] for key in keys)]


def _look_alikes(names: Iterable[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if (other := first.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            yield f"{other!r} and {name!r} count as two; if they are one, spell them alike."


def _wide(sheet: Sheet, instance: Sequence[int], seed: int | None, columns: list[int]) -> list[Score]:
    seeds = list(map(str, range(1, len(sheet.rows) + 1))) if seed is None else _seeds(sheet, seed)
    keys = list(zip(_instances(sheet, instance), seeds, strict=True))
    _require_distinct(sheet, keys, "instance and seed")
    for line, key in zip(sheet.lines, keys, strict=True):
        if summary := next((label for label in key if label.casefold() in _SUMMARIES), None):
            raise InputError(f"{sheet.place} {line}, {summary!r}, sums up other rows and is no run; remove it")
    scores = []
    for column, costs in zip(columns, sheet.numbers(columns, _FAILURES), strict=True):
        if all(map(math.isnan, costs)):
            raise InputError(
                f"column {sheet.headers[column]!r} has no costs; remove it, or write 'failed' in its cells"
            )
        present = ((key, cost) for key, cost in zip(keys, costs, strict=True) if not math.isnan(cost))
        scores += [Score(sheet.headers[column], *key, cost if math.isfinite(cost) else None) for key, cost in present]
    return scores


def _instances(sheet: Sheet, columns: Sequence[int]) -> list[str]:
    """Several columns, such as function and instance, name one together."""
    parts = [sheet.labels(one) if len(set(sheet.labels(one))) == 1 else _filled(sheet, one) for one in columns]
    return [" ".join(names) for names in zip(*parts, strict=True)] or [""] * len(sheet.rows)


def _seeds(sheet: Sheet, column: int) -> list[str]:
    """1, 01 and 1.0 are one seed, so that runs from different programs pair up."""
    return [whole[1] if (whole := _WHOLE.fullmatch(label)) else label for label in _filled(sheet, column)]


def _filled(sheet: Sheet, column: int) -> list[str]:
    labels = sheet.labels(column)
    if "" in labels:
        raise InputError(f"{sheet.at(labels.index(''), column)} is empty; fill it in, or remove the row")
    return labels


def _require_distinct(sheet: Sheet, keys: Sequence[tuple[str | None, ...]], what: str) -> None:
    first: dict[tuple[str | None, ...], int] = {}
    for line, key in zip(sheet.lines, keys, strict=True):
        if first.setdefault(key, line) != line:
            raise InputError(
                f"{sheet.place}s {first[key]} and {line} have the same {what}, {key}; remove one, or put what tells "
                "them apart in the column 'instance'"
            )
