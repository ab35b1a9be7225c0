"""What irace's and SMAC's parameter files share: lines with comments, and values that are all written as text."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from evosmith.errors import InputError
from evosmith.files import read_text
from evosmith.space import Choice, Value
from evosmith.space.condition import MAX_LENGTH
from evosmith.space.space import MAX_PARAMETERS, MAX_RULES
from evosmith.targets.placeholders import as_text

MAX_LINES = 2 * MAX_RULES
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_LONGEST_NUMBER = 100


def content_lines(file: Path, most: int = MAX_LINES) -> Iterator[tuple[str, str]]:
    """Each line that has more than a comment, after the words that say where it is."""
    lines = [line.partition("#")[0].strip() for line in read_text(file).replace("\xa0", " ").split("\n")]
    if len(lines) - lines.count("") > most:
        raise InputError(f"it has more lines than the limit of {most:,}")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LENGTH:
            raise InputError(f"line {number} is longer than the limit of {MAX_LENGTH:,} characters")
        if line:
            yield f"line {number}", line


def require_new(name: str, known: Collection[str]) -> None:
    if name in known:
        raise InputError(f"the parameter {name!r} is declared twice")
    if len(known) >= MAX_PARAMETERS:
        raise InputError(f"more parameters than the limit of {MAX_PARAMETERS:,}")


def as_number(text: str) -> float:
    text = text.strip()
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text) or not abs(float(text)) <= 1e300:
        raise InputError(f"expected a number such as 12 or 0.5, not {text[:_LONGEST_NUMBER]!r}")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def typed(texts: Sequence[str]) -> list[Value]:
    """Numbers if each is passed to a program just as it is written here; otherwise the texts."""
    with suppress(InputError):
        numbers: list[Value] = list(map(as_number, texts))
        if list(map(as_text, numbers)) == list(texts):
            return numbers
    return list(texts)


def matching(choice: Choice, text: str) -> list[Value]:
    """The value that is written so, or else those that are the same number."""
    spellings = _spellings(tuple(choice.values))
    with suppress(InputError):
        return spellings.get(text) or spellings.get(as_number(text), [])
    return []


@lru_cache(maxsize=MAX_PARAMETERS)
def _spellings(values: tuple[Value, ...]) -> dict[str | float, list[Value]]:
    spellings: dict[str | float, list[Value]] = {as_text(value): [value] for value in values}
    for value in values:
        with suppress(InputError):
            spellings.setdefault(as_number(as_text(value)), []).append(value)
    return spellings


def among(name: str, values: Sequence[Value]) -> str:
    """The condition that a parameter has one of these values, of which there may be none."""
    return f"`{name}` in {list(values)!r}" if values else f"`{name}` != `{name}`"


def written_alike(name: str, choice: Choice, other: str, other_choice: Choice) -> str:
    """The condition that two choices have the same text, also where only one of them was read as numbers."""
    if isinstance(choice.values[0], str) == isinstance(other_choice.values[0], str):
        return f"`{name}` == `{other}`"
    others = {as_text(value): value for value in other_choice.values}
    pairs = [(value, others[as_text(value)]) for value in choice.values if as_text(value) in others]
    cases = [f"`{name}` == {one!r} and `{other}` == {two!r}" for one, two in pairs]
    return "(" + " or ".join([*cases, among(name, []), among(other, [])]) + ")"


def by_order(name: str, choice: Choice, sign: str, value: Value) -> str:
    """The condition that an ordinal is <, <=, > or >= a value: by position, even if its values are numbers."""
    position = int(choice.code(value)) + (sign in (">", "<="))
    return among(name, choice.values[position:] if sign[0] == ">" else choice.values[:position])
