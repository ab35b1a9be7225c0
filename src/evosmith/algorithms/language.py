"""Read an expression from text. It is Python's call syntax, parsed with `ast` and never run."""

import ast
import re
import warnings
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import evosmith.operators  # noqa: F401  (registers the built-in operators)
from evosmith.engine.declaration import OPERATORS, arguments_of
from evosmith.engine.expression import Expression, call
from evosmith.errors import InputError, located, unknown

MAX_LENGTH = 20_000
MAX_DEPTH = 50
_PREAMBLE = r"(?:\s|#.*+)*+"  # Blank lines, comments and the first indent


def is_expression(text: str) -> bool:
    """Whether it starts as a call does, so that it is not meant as a name."""
    return bool(re.match(rf"{_PREAMBLE}\w+\s*\(", text))


def parse(text: str) -> Expression:
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression has at most {MAX_LENGTH:,} characters, not {len(text):,}")
    _, preamble, code = re.split(f"^({_PREAMBLE})", text.replace("\xa0", " ").rstrip(), maxsplit=1)
    if not code:
        raise InputError("there is no expression; write one such as Evolve(Differential(Select()))")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("\n" * preamble.count("\n") + code, mode="eval").body
    except SyntaxError as error:
        place = f" at line {error.lineno}, column {error.offset}" if error.lineno else ""
        raise InputError(f"malformed expression{place}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("malformed expression: it is not plain text, or nests too deeply") from None
    expression = _read(tree, 1)
    if not isinstance(expression, Expression):
        raise InputError(f"an expression is a call of an operator, such as Evolve(...), not {expression!r}")
    return expression


def _read(node: ast.expr, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"an expression nests at most {MAX_DEPTH} deep")
    match node:
        case ast.Constant(int(value)) if value.bit_length() > 1024:
            raise InputError(f"the number at line {node.lineno}, column {node.col_offset + 1} is too large")
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float()) as number):
            return _read(number, depth) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.Name():
            return _call(node, [], [], depth)
        case ast.Call(ast.Name() as name, positional, keywords):
            return _call(name, positional, keywords, depth)
    raise InputError(
        f"malformed expression at line {node.lineno}, column {node.col_offset + 1}: "
        "only calls of operators, numbers, True and False may stand in one"
    )


def _call(name: ast.Name, positional: list[ast.expr], keywords: list[ast.keyword], depth: int) -> Expression:
    with _line_of(name):
        given = _by_name(name.id, positional, keywords)
    values = {key: _read(value, depth + 1) for key, value in given.items()}
    with _line_of(name):
        return call(OPERATORS[name.id], values)


def _by_name(name: str, positional: list[ast.expr], keywords: list[ast.keyword]) -> dict[str, ast.expr]:
    if name not in OPERATORS:
        raise unknown("operator", name, [*OPERATORS, "True", "False"])
    declared = arguments_of(OPERATORS[name])
    if len(positional) > len(declared):
        raise InputError(f"{name} takes at most {len(declared)} arguments ({', '.join(declared) or 'none'})")
    given = dict(zip(declared, positional, strict=False))
    for keyword in keywords:
        if keyword.arg in given:
            raise InputError(f"{name} is given {keyword.arg} twice")
        given[keyword.arg or "**"] = keyword.value
    return given


def _line_of(node: ast.expr) -> AbstractContextManager[None]:
    return located(f"line {node.lineno}") if node.lineno > 1 else nullcontext()
