"""From R's conditions and arithmetic to ours, with the meaning that they have in irace."""

import operator
from collections.abc import Mapping
from itertools import islice
from typing import Any

from evosmith.errors import InputError, unknown
from evosmith.formats.irace.syntax import Call, Name
from evosmith.formats.parameter_text import among, as_number, matching, written_alike
from evosmith.space import Choice, Parameter
from evosmith.space.parameters import MAX_VALUES
from evosmith.targets.placeholders import as_text

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ARITHMETIC = {"+": "+", "-": "-", "*": "*", "/": "/", "%%": "%", "^": "**"}
_FUNCTIONS = {name: name for name in ("min", "max", "round", "floor", "trunc", "abs")} | {
    "ceiling": "ceil",
    "as.integer": "trunc",
    "as.numeric": "",
}


def condition(node: Any, parameters: Mapping[str, Parameter]) -> str:
    match node:
        case bool():
            return str(node)
        case Call("&" | "|" as sign, parts):
            return "(" + (" and " if sign == "&" else " or ").join(condition(one, parameters) for one in parts) + ")"
        case Call("!", [operand]):
            return f"(not {condition(operand, parameters)})"
        case Call("is.na", [Name(name)]):
            return f"(not active(`{name}`))"
        case Call("%in%", [left, right]):
            # In R, NA %in% anything is FALSE and not NA, so its negation holds while the parameter is inactive.
            present = [f"active(`{name}`)" for name in names_in(left)]
            return "(" + " and ".join([*present, _one_of(left, _constants(right), parameters)]) + ")"
        case Call(sign, [left, right]) if sign in _MIRRORED:
            if not isinstance(left, Name | Call):
                left, sign, right = right, _MIRRORED[sign], left
            return f"({_comparison(left, sign, right, parameters)})"
    raise InputError('expected a condition such as mode == "a" or mode %in% c("a", "b"), or several joined by & | !')


def arithmetic(node: Any) -> str:
    match node:
        case Name(name):
            return f"`{name}`"
        case str():
            return f"({as_number(node)})"
        case int() | float():
            return f"({node + 0})"
        case Call("+" | "-" as sign, [operand]):
            return f"(0 {sign} {arithmetic(operand)})"
        case Call(sign, operands) if sign in _ARITHMETIC:
            return "(" + f" {_ARITHMETIC[sign]} ".join(map(arithmetic, operands)) + ")"
        case Call(function, arguments) if function in _FUNCTIONS and arguments:
            return f"{_FUNCTIONS[function]}({', '.join(map(arithmetic, arguments))})"
    found = repr(node.function) if isinstance(node, Call) else "NA or NULL"
    raise InputError(f"{found} is not supported here; use {' '.join([*_ARITHMETIC, *_FUNCTIONS])}")


def names_in(node: Any) -> list[str]:
    if isinstance(node, Call):
        return [name for argument in node.arguments for name in names_in(argument)]
    return [node.text] if isinstance(node, Name) else []


def _comparison(left: Any, sign: str, right: Any, parameters: Mapping[str, Parameter]) -> str:
    found = _choice(left, parameters)
    if not found or isinstance(right, Name | Call):
        return _between_parameters(left, sign, right, parameters)
    name, choice = found
    if sign not in _ORDER:
        return ("not " if sign == "!=" else "") + among(name, matching(choice, _text(right)))
    numeric = [value for value in choice.values if _ORDER[sign](as_number(as_text(value)), as_number(_text(right)))]
    textual = [value for value in choice.values if _ORDER[sign](as_text(value), _text(right))]
    if isinstance(left, Name) and numeric != textual:
        raise _compared_as_text(name)
    return among(name, numeric)


def _between_parameters(left: Any, sign: str, right: Any, parameters: Mapping[str, Parameter]) -> str:
    """R holds the values of c and o as text, and makes text of whatever they are compared with."""
    texts = [found for side in (left, right) if isinstance(side, Name) and (found := _choice(side, parameters))]
    if len(texts) == 2 and sign not in _ORDER:
        return "not " * (sign == "!=") + written_alike(*texts[0], *texts[1])
    if texts and sign in _ORDER:
        written = sorted({as_text(value) for _, choice in texts for value in choice.values})
        if len(texts) == 1 or written != sorted(written, key=as_number):
            raise _compared_as_text(texts[0][0])
    return f"{arithmetic(left)} {sign} {arithmetic(right)}"


def _compared_as_text(name: str) -> InputError:
    return InputError(f"R compares {name} as text, where '10' < '9'; write as.numeric({name}), or use %in%")


def _one_of(left: Any, values: list[Any], parameters: Mapping[str, Parameter]) -> str:
    if found := _choice(left, parameters):
        return among(found[0], [value for wanted in values for value in matching(found[1], _text(wanted))])
    return f"{arithmetic(left)} in [{', '.join(map(arithmetic, values))}]"


def _choice(node: Any, parameters: Mapping[str, Parameter]) -> tuple[str, Choice] | None:
    match node:
        case Name(name) | Call("as.numeric", [Name(name)]):
            if name not in parameters:
                raise unknown("parameter", name, parameters)
            return (name, kind) if isinstance(kind := parameters[name], Choice) else None
    return None


def _constants(node: Any) -> list[Any]:
    match node:
        case Call("c", arguments):
            values = list(islice((value for argument in arguments for value in _constants(argument)), MAX_VALUES + 1))
            if len(values) > MAX_VALUES:
                raise InputError(f"%in% takes at most {MAX_VALUES:,} values")
            return values
        case Call(":", [int(first), int(last)]) if 0 <= last - first < MAX_VALUES:
            return list(range(first, last + 1))
        case str() | int() | float():
            return [node]
    raise InputError('%in% takes constants, such as c("a", "b") or 1:3; a text value needs quotes')


def _text(value: Any) -> str:
    if value is None:
        raise InputError("a comparison with NA never holds; use is.na()")
    return str(value).upper() if isinstance(value, bool) else as_text(value)
