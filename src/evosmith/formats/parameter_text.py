"""What irace's and SMAC's parameter files share: lines with comments, and values that are all written as text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from evosmith.errors import InputError
from evosmith.files import read_text
from evosmith.space import Choice, Value
from evosmith.space.condition import MAX_LENGTH
from evosmith.space.space import MAX_PARAMETERS
from evosmith.targets.placeholders import as_text


def content_lines(file: Path) -> Iterator[tuple[str, str]]:
    """Each line that has more than a comment, after the words that say where it is."""
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(file)), 1):
        if content := line.partition("#")[0].strip():
            if len(content) > MAX_LENGTH:
                raise InputError(f"line {number} is longer than the limit of {MAX_LENGTH:,} characters")
            yield f"line {number}", content


def require_new(name: str, known: Iterable[str]) -> None:
    names = list(known)
    if name in names:
        raise InputError(f"the parameter {name!r} is declared twice")
    if len(names) >= MAX_PARAMETERS:
        raise InputError(f"more parameters than the limit of {MAX_PARAMETERS:,}")


def as_number(text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", text.strip(), re.ASCII) or len(text) > 100:
        raise InputError(f"expected a number such as 12 or 0.5, not {text[:100]!r}")
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


def typed(texts: Sequence[str]) -> list[Value]:
    """Numbers if each is passed to a program just as it is written here; otherwise the texts."""
    with suppress(InputError):
        numbers: list[Value] = list(map(as_number, texts))
        if list(map(as_text, numbers)) == list(texts):
            return numbers
    return list(texts)


def matching(choice: Choice, text: str) -> list[Value]:
    """The value that is written so, or else those that are the same number."""
    if exact := [value for value in choice.values if as_text(value) == text]:
        return exact
    same = []
    for value in choice.values:
        with suppress(InputError):
            same += [value] if as_number(as_text(value)) == as_number(text) else []
    return same


def among(name: str, values: Sequence[Value]) -> str:
    """The condition that a parameter has one of these values, of which there may be none."""
    return f"`{name}` in {list(values)!r}" if values else f"`{name}` != `{name}`"


def by_order(name: str, choice: Choice, sign: str, value: Value) -> str:
    """The condition that an ordinal is <, <=, > or >= a value: by position, even if its values are numbers."""
    position = int(choice.code(value)) + (sign in (">", "<="))
    return among(name, choice.values[position:] if sign[0] == ">" else choice.values[:position])
