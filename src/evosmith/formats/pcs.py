"""SMAC's parameter files, old and new. ConfigSpace has deprecated its own reader."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from evosmith.errors import InputError, located, unknown
from evosmith.formats.parameter_text import (
    as_number,
    by_order,
    content_lines,
    matching,
    require_new,
    typed,
    written_alike,
)
from evosmith.space import Choice, Float, Int, Parameter, Space, Value
from evosmith.space.condition import parse_condition

_WORD = r"[^\s{}\[\]|,=<>!&()`]++"
_DECLARATION = re.compile(
    rf"(?P<name>{_WORD})\s*+(?P<type>(?i:real|integer|categorical|ordinal))?\s*+"
    r"(?:\{(?P<values>[^{}]*)\}|\[(?P<range>[^\]]*)\])\s*\[(?P<default>[^\]]*)\]\s*(?P<flags>(?i:log|il|li|i|l))?"
)
_COMPARISON = re.compile(rf"({_WORD})(?:\s++in\s*+\{{([^{{}}]*+)\}}|\s*+([=!<>]=|[=<>])\s*+({_WORD}))")
_JOINT = re.compile(r"\s*+(\|\||&&|[,()]|$)\s*+")
_JOINTS = {"||": " or ", "&&": " and ", ",": " and "}
_HEADING = re.compile(r"(conditionals|forbidden)\s*:", re.IGNORECASE)


def read_pcs(file: Path) -> Space:
    """A parameter with several lines of conditions is active where all of them hold."""
    parameters: dict[str, Parameter] = {}
    clauses, conditions, forbidden = [], defaultdict(list), []
    with located(file):
        for place, line in content_lines(file):
            if line.startswith("{") or ("|" in line and not _DECLARATION.fullmatch(line)):
                clauses.append((place, line))
            elif not _HEADING.fullmatch(line):
                with located(place):
                    name, parameter = _declaration(line)
                    require_new(name, parameters)
                    parameters[name] = parameter
        if not parameters:
            raise InputError("it declares no parameters")
        for place, line in clauses:
            with located(place):
                child, _, condition = map(str.strip, line.partition("|"))
                if line.startswith("{"):
                    if not line.endswith("}"):
                        raise InputError("a forbidden clause ends in }")
                    forbidden.append(_condition(line[1:-1].strip(), parameters))
                elif child in parameters:
                    conditions[child].append(f"({_condition(condition, parameters)})")
                else:
                    raise unknown("parameter", child, parameters)
        whens = {name: replace(parameters[name], when=" and ".join(parts)) for name, parts in conditions.items()}
        return Space(parameters | whens, forbidden)


def _declaration(line: str) -> tuple[str, Parameter]:
    if not (found := _DECLARATION.fullmatch(line)):
        raise InputError(f"cannot read {line[:200]!r}; write `size integer [1, 100] [10] log` or `base {{a, b}} [a]`")
    kind, flags, default = (found["type"] or "").lower(), (found["flags"] or "").lower(), found["default"].strip()
    if found["values"] is not None and kind not in ("real", "integer"):
        texts = [value.strip() for value in found["values"].split(",")]
        if "" in texts:
            raise InputError("one of its values is empty; remove the spare comma")
        choice = Choice(typed(texts), ordered=kind == "ordinal")
        return found["name"], replace(choice, default=_value(choice, default))
    bounds = (found["range"] or "").split(",")
    if len(bounds) != 2 or kind in ("categorical", "ordinal"):
        raise InputError("a number takes [low, high], and a categorical or an ordinal takes {a, b}")
    number = Int if kind == "integer" or "i" in flags else Float
    return found["name"], number(*map(as_number, bounds), default=as_number(default), log="l" in flags)


def _condition(text: str, parameters: Mapping[str, Parameter]) -> str:
    """The same in our own syntax."""
    parts, position = [], 0
    while position < len(text):
        if found := _COMPARISON.match(text, position):
            parts.append(_comparison(found, parameters))
        elif found := _JOINT.match(text, position):
            parts.append(_JOINTS.get(found[1], found[1]))
        else:
            raise InputError(f"cannot read {text[position:][:200]!r}; write `base in {{a, b}} && size > 3`")
        position = found.end()
    return parse_condition("".join(parts), parameters).text


def _comparison(found: re.Match[str], parameters: Mapping[str, Parameter]) -> str:
    name, listed, sign, other = found.groups()
    if name not in parameters:
        raise unknown("parameter", name, parameters)
    kind = parameters[name]
    if listed is not None:
        return f"`{name}` in {[_value(kind, text.strip()) for text in listed.split(',')]!r}"
    is_value = other not in parameters or (isinstance(kind, Choice) and matching(kind, other))
    if is_value and isinstance(kind, Choice) and kind.ordered and sign[0] in "<>":
        return by_order(name, kind, sign, _value(kind, other))
    second = None if is_value else parameters[other]
    if isinstance(kind, Choice) and isinstance(second, Choice) and sign[0] not in "<>":
        return "not " * (sign == "!=") + written_alike(name, kind, other, second)
    return f"`{name}` {'==' if sign == '=' else sign} {repr(_value(kind, other)) if is_value else f'`{other}`'}"


def _value(kind: Parameter, text: str) -> Value:
    if not isinstance(kind, Choice):
        return as_number(text)
    if found := matching(kind, text):
        return found[0]
    raise unknown("value", text, map(str, kind.values))
