"""The part of R that irace's files are written in."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from evosmith.errors import InputError
from evosmith.formats.parameter_text import as_number

MAX_NESTING = 20

_GRAMMAR = r"""
script: (assignment | ";")*
assignment: NAME ("=" | "<-") either
list: either ("," either)*

?either: both (("|" | "||") both)*
?both: negation (("&" | "&&") negation)*
?negation: NOT negation -> prefix | comparison
?comparison: sum | sum COMPARE sum -> infix
?sum: product | sum SIGN product -> infix
?product: special | product TIMES special -> infix
?special: sequence | special PERCENT sequence -> infix
?sequence: signed | signed COLON signed -> infix
?signed: SIGN signed -> prefix | power
?power: atom | atom CARET signed -> infix
?atom: NUMBER -> number | STRING -> string | NAME -> name | "(" either ")" | NAME "(" [list] ")" -> call

NOT: "!"
COMPARE: /[=!<>]=|>|<(?!-)/
SIGN: /[-+]/
TIMES: /[*\/]/
PERCENT: "%in%" | "%%"
COLON: ":"
CARET: "^"
NUMBER.2: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?L?/
STRING: /"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'/
NAME: /([^\W\d]|\.)[\w.]*|`[^`\n]+`/
%ignore /\s+|#[^\r\n]*/
"""
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "NA": None}


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Call:
    """A function or an operator, and its arguments: calls, names or plain values."""

    function: str
    arguments: tuple[Any, ...]
    depth: int


def parse_list(text: str) -> list[Any]:
    """Expressions with commas between them."""
    try:
        return _parser().parse(text, start="list")
    except UnexpectedInput as error:
        where = "it ends too early" if getattr(error, "token", None) == "" else f"at character {error.column}"
        raise InputError(f"cannot read {text[:200]!r} as an R expression: {where}") from None


def parse_script(text: str) -> list[tuple[int, str, Any]]:
    """The line, the name and the expression of each assignment."""
    parser, line = _parser().parse_interactive(text, start="script"), 1
    try:
        token = None
        for following in parser.iter_parse():  # A part is built when the token after it is read.
            line, token = (token or following).line, following
        line = token.line if token else line
        return parser.feed_eof(token)
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
    except UnexpectedInput as error:
        lines = text.split("\n")
        number = error.line if error.line > 0 else len(lines)
        raise InputError(
            f"line {number}: cannot read {lines[number - 1].strip()[:200]!r}; an irace scenario has lines such as "
            'parameterFile = "./parameters.txt", and R code in it is not run'
        ) from None


def _call(function: str, *arguments: Any) -> Call:
    depth = 1 + max((one.depth for one in arguments if isinstance(one, Call)), default=0)
    if depth > MAX_NESTING:
        raise InputError(f"an expression nests deeper than {MAX_NESTING} levels")
    return Call(str(function), arguments, depth)


@v_args(inline=True)
class _Builder(Transformer):
    def script(self, *items: Any) -> Any:
        return [*items]

    list = script

    def assignment(self, name: Token, value: Any) -> tuple[Any, ...]:
        return name.line, name.strip("`"), value

    def either(self, *parts: Any) -> Call:
        return _call("|", *parts)

    def both(self, *parts: Any) -> Call:
        return _call("&", *parts)

    def prefix(self, sign: str, operand: Any) -> Any:
        if sign != "!" and type(operand) in (int, float):
            return -operand if sign == "-" else operand
        return _call(sign, operand)

    def infix(self, left: Any, sign: str, right: Any) -> Call:
        if sign == "+" and isinstance(left, Call) and left.function == "+":  # so that a long sum is not deep
            return Call("+", (*left.arguments, right), max(left.depth, _call(sign, right).depth))
        return _call(sign, left, right)

    def call(self, function: str, arguments: Any) -> Call:
        return _call(function, *(arguments or ()))

    def number(self, text: str) -> float:
        return as_number(text.removesuffix("L"))

    def string(self, text: str) -> str:
        if re.search(r"\\[^\\'\"]", text.replace("\\\\", "")):
            raise InputError(f"{text[:200]} has a lone backslash; write / or \\\\ in a path")
        return re.sub(r"\\(.)", r"\1", text[1:-1])

    def name(self, text: str) -> Any:
        return _CONSTANTS[text] if text in _CONSTANTS else Name(text.strip("`"))


@cache
def _parser() -> Any:
    return Lark(_GRAMMAR, parser="lalr", start=["script", "list"], transformer=_Builder())
