"""Conditions such as `base == 'best' and size > 10`: parsed into a tree, and never run as code.

A comparison with an inactive parameter is neither true nor false. `and`, `or` and `not` follow Kleene's logic,
with 0, 1/2 and 1 for false, unknown and true, and a condition holds only where it is true.
"""

import ast
import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosmith.errors import InputError, unknown
from evosmith.space.formula import Formula, Node, Operation, Reference
from evosmith.space.parameters import Choice, Parameter

MAX_LENGTH = 10_000
MAX_NESTING = 50

_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?P<quoted>[^`]+)`|(?<![\w.])(?P<bare>[^\W\d]\w*)""")
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    "min": np.minimum,
    "max": np.maximum,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": np.rint,
    "abs": np.absolute,
}
_SPELLINGS = {"true": "True", "false": "False"}  # TOML's


def parse_condition(text: str, parameters: Mapping[str, Parameter]) -> Formula:
    """Read Python's comparisons, `in`, arithmetic, `and`, `or` and `not`. Backticks quote any parameter name."""
    return _parse(text, parameters, _Reader.truth, "base == 'best' and size > 10")


def parse_bound(text: str, parameters: Mapping[str, Parameter]) -> Formula:
    """Read arithmetic on parameters."""
    return _parse(text, parameters, _Reader.number, "min(size / 2, 10)")


def _parse(text: str, parameters: Mapping[str, Parameter], read: Callable[..., Node], example: str) -> Formula:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise InputError(f'expected a string of at most {MAX_LENGTH:,} characters, such as "{example}"')
    columns = {name: column for column, name in enumerate(parameters)}
    used: set[int] = set()

    def identifier(name: str) -> str:
        if name in _SPELLINGS and name not in columns:
            return _SPELLINGS[name]
        if name not in columns:
            raise InputError(f"{unknown('parameter', name, columns)} (a text value needs quotes)")
        used.add(columns[name])
        return f" p{columns[name]} "

    try:
        syntax = ast.parse(rename(text, identifier).replace("\n", " ").strip(), mode="eval").body
        tree = read(_Reader(list(parameters.items())), syntax, 0)
    except InputError as error:
        raise InputError(f"in {text[:200]!r}: {error}") from None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise InputError(f'cannot read {text[:200]!r}; write it like "{example}"') from None
    return Formula(text, tree, frozenset(used))


def rename(text: str, replacement: Callable[[str], str]) -> str:
    """A condition's text with each parameter name, bare or quoted, replaced."""

    def replace(word: re.Match[str]) -> str:
        name = word["quoted"] or word["bare"]
        if not name or (word["bare"] and keyword.iskeyword(name)):
            return word[0]
        if word["bare"] and text[word.end() :].lstrip().startswith("("):
            if name not in (*_FUNCTIONS, "active"):
                raise unknown("function", name, [*_FUNCTIONS, "active"])
            return name
        return replacement(name)

    return _WORD.sub(replace, text)


def _negation(node: Node) -> Node:
    return Operation(np.subtract, (1.0, node))


@dataclass(frozen=True)
class _Reader:
    """Turns Python's syntax tree, in which the parameter of column 3 is called `p3`, into ours."""

    parameters: list[tuple[str, Parameter]]

    def truth(self, node: ast.expr, nesting: int) -> Node:
        nesting = _deeper(nesting)
        match node:
            case ast.BoolOp(op, values):
                function = np.minimum if isinstance(op, ast.And) else np.maximum
                return Operation(function, tuple(self.truth(value, nesting) for value in values))
            case ast.UnaryOp(ast.Not(), operand):
                return _negation(self.truth(operand, nesting))
            case ast.Compare(left, ops, rights):
                links = zip([left, *rights], ops, rights, strict=False)
                return Operation(np.minimum, tuple(self.comparison(*link, nesting) for link in links))
            case ast.Call(ast.Name("active"), [ast.Name() as name], []):
                return Operation(np.isfinite, (Reference(_column(name)),))
            case ast.Constant(bool(value)):
                return float(value)
            case ast.Name() if (choice := self.choice(node)) and all(isinstance(v, bool) for v in choice.values):
                return self.comparison(node, ast.Eq(), ast.Constant(True), nesting)
        raise InputError("expected a comparison, such as x > 1 or x in ['a', 'b'], or several joined by and, or, not")

    def comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr, nesting: int) -> Node:
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple | ast.Set) or not right.elts:
                raise InputError("`in` takes a list of values, such as ['a', 'b']")
            found = self.membership(left, right.elts, nesting)
            return found if isinstance(op, ast.In) else _negation(found)
        if type(op) not in _COMPARISONS:
            raise InputError("compare with ==, !=, <, <=, >, >= or in")
        equality = isinstance(op, ast.Eq | ast.NotEq)
        for side, other in ((left, right), (right, left)):
            choice = self.choice(side)
            by_position = choice and (equality or (choice.ordered and not _numeric(choice)))
            if choice and by_position and (position := self.position(other, choice)) is not None:
                pair = (Reference(_column(side)), position)
                return Operation(_COMPARISONS[type(op)], pair if side is left else pair[::-1])
        return Operation(_COMPARISONS[type(op)], (self.number(left, nesting), self.number(right, nesting)))

    def membership(self, left: ast.expr, listed: list[ast.expr], nesting: int) -> Node:
        """A Choice among literals takes one look-up, however long the list."""
        choice, values = self.choice(left), list(map(_literal, listed))
        if choice and ... not in values:
            codes = set(map(choice.code, values))
            table = tuple(float(code in codes) for code in range(len(choice.values)))
            return Operation(np.equal, (Reference(_column(left), table), 1.0))
        return Operation(np.maximum, tuple(self.comparison(left, ast.Eq(), one, nesting) for one in listed))

    def position(self, node: ast.expr, choice: Choice) -> Node | None:
        """Where a literal, or the value of another Choice, stands among the values of `choice`."""
        if (value := _literal(node)) is not ...:
            return float(choice.code(value))
        if other := self.choice(node):
            table = (choice.values.index(value) if value in choice.values else -1 for value in other.values)
            return Reference(_column(node), tuple(table))
        return None

    def number(self, node: ast.expr, nesting: int) -> Node:
        nesting = _deeper(nesting)
        match node:
            case ast.Constant(int(value) | float(value)):
                return float(value)
            case ast.UnaryOp(ast.USub(), operand):
                return Operation(np.subtract, (0.0, self.number(operand, nesting)))
            case ast.BinOp(op=ast.Add()):
                return Operation(np.add, tuple(self.number(term, nesting) for term in _terms(node)))
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return Operation(_ARITHMETIC[type(op)], (self.number(left, nesting), self.number(right, nesting)))
            case ast.Call(ast.Name(called), [first, *others], []) if called in _FUNCTIONS:
                if bool(others) != (_FUNCTIONS[called].nin == 2):
                    raise InputError(f"{called} takes {'one number' if others else 'two or more numbers'}")
                operands = tuple(self.number(operand, nesting) for operand in (first, *others))
                return Operation(_FUNCTIONS[called], operands)
            case ast.Name():
                name, parameter = self.parameters[_column(node)]
                if not isinstance(parameter, Choice):
                    return Reference(_column(node))
                if _numeric(parameter):
                    return Reference(_column(node), tuple(np.array(parameter.values, dtype=float)))
                raise InputError(f"{name!r} is not a number; use ==, != or in, or make it an ordered Choice")
        raise InputError(f"expected a number, a parameter, or arithmetic with + - * / % ** {' '.join(_FUNCTIONS)}")

    def choice(self, node: ast.expr) -> Choice | None:
        parameter = self.parameters[_column(node)][1] if isinstance(node, ast.Name) else None
        return parameter if isinstance(parameter, Choice) else None


def _column(name: Any) -> int:
    return int(name.id[1:])


def _literal(node: ast.expr) -> Any:
    """Its value, or `...` if it has none by itself."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
    return ...


def _terms(node: ast.expr) -> list[ast.expr]:
    """Those of a sum, so that a long one does not count as deep."""
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _numeric(choice: Choice) -> bool:
    return all(isinstance(value, int | float) for value in choice.values)


def _deeper(nesting: int) -> int:
    if nesting >= MAX_NESTING:
        raise InputError(f"it nests deeper than {MAX_NESTING} levels")
    return nesting + 1
