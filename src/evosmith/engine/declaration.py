"""Declaring an operator: its arguments with their defaults and ranges, and the table of all operators."""

import math
import typing
from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import get_annotations
from typing import Any, TypeVar

from evosmith.engine.compiler import memoized
from evosmith.engine.kinds import Number, Operator
from evosmith.engine.state import Encoding
from evosmith.errors import InputError

OperatorClass = TypeVar("OperatorClass", bound=type[Operator])

OPERATORS: dict[str, type[Operator]] = {}
REQUIRED: Any = object()


@dataclass(frozen=True)
class Argument:
    """One argument of an operator: a child, a number or a switch."""

    default: Any
    low: float | None = None  # The range that `tune` searches. Without one, the argument is not tuned.
    high: float | None = None
    log: bool = False
    least: float = 0.0  # What is allowed at all
    most: float = math.inf
    inherits: bool = False
    name: str = ""
    type: Any = None  # int, float, bool, or a kind of operator

    @property
    def is_number(self) -> bool:
        return self.type in (int, float, Number)

    @property
    def is_child(self) -> bool:
        return not self.is_number and self.type is not bool

    def within(self, slot: "Argument") -> "Argument":
        """This argument of a number source, when the source stands in `slot`."""
        if not self.inherits:
            return self
        return replace(self, low=slot.low, high=slot.high, log=slot.log, least=slot.least, most=slot.most)


def parameter(
    default: float,
    low: float | None = None,
    high: float | None = None,
    *,
    log: bool = False,
    least: float = 0.0,
    most: float = math.inf,
) -> Any:
    """A number or a switch. `low` and `high` are the range to tune in; `least` and `most` are what is allowed."""
    return Argument(default, low, high, log, least, most)


def probability(default: float, low: float = 0.0, high: float = 1.0, *, log: bool = False) -> Any:
    return parameter(default, low, high, log=log, most=1.0)


def inherited(default: float) -> Any:
    """A number source's parameter that has the range of whatever the source stands for."""
    return Argument(default, least=-math.inf, inherits=True)


def child(default: type[Operator] = REQUIRED) -> Any:
    """A place for an operator of the annotated kind."""
    return Argument(default)


def operator(*encodings: Encoding, source: str = "") -> Callable[[OperatorClass], OperatorClass]:
    """Register an operator for these encodings, or for all. Expressions can then name it."""

    def register(declared: OperatorClass) -> OperatorClass:
        if not hasattr(declared, "kind"):
            raise InputError(f"{declared.__name__} must be a subclass of a kind of operator, such as Variation")
        for name in declared.needs:
            if hasattr(getattr(declared, name), "is_hook"):
                raise InputError(f"{declared.__name__} is a {declared.kind}, so it needs a method {name}")
        taken = OPERATORS.get(declared.__name__, declared)
        if taken is not declared and taken.__module__.startswith("evosmith."):
            raise InputError(f"there is a built-in operator named {declared.__name__}; choose another name")
        for base in declared.__mro__[1:]:
            for name in get_annotations(declared).keys() & get_annotations(base).keys():
                raise InputError(f"{declared.__name__} cannot have a field {name!r}: {base.__name__} has one")
        declared.encodings = frozenset(encodings or Encoding)
        declared.source = source
        OPERATORS[declared.__name__] = declared
        return declared

    return register


@memoized
def arguments_of(declared: type[Operator]) -> dict[str, Argument]:
    """An operator's arguments by name, in the order that a call gives them."""
    return {
        name: replace(value, name=name, type=hint)
        for name, hint in typing.get_type_hints(declared).items()
        if isinstance(value := getattr(declared, name, None), Argument)
    }
