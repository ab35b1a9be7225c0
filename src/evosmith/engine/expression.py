"""An expression: an operator with a checked value for each of its arguments."""

import math
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evosmith.engine.declaration import REQUIRED, Argument, arguments_of
from evosmith.engine.kinds import Number, Operator, Scale, Search
from evosmith.engine.state import Encoding
from evosmith.errors import InputError, unknown

LARGEST_WHOLE = 10**9


@dataclass(frozen=True)
class Expression:
    """Build one with `call`. `str` gives the text that parses back to an equal expression."""

    operator: type[Operator]
    values: tuple[Any, ...]

    @property
    def name(self) -> str:
        return self.operator.__name__

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return dict(zip(arguments_of(self.operator), self.values, strict=True))

    def slots(self) -> Iterator[tuple[Argument, Any]]:
        return zip(arguments_of(self.operator).values(), self.values, strict=True)

    def walk(self, *, into_searches: bool = True) -> Iterator["Expression"]:
        """This expression and all inside it, parents first."""
        yield self
        for value in self.values:
            if isinstance(value, Expression) and (into_searches or not issubclass(value.operator, Search)):
                yield from value.walk(into_searches=into_searches)

    @cached_property
    def encodings(self) -> frozenset[Encoding]:
        return frozenset.intersection(*(part.operator.encodings for part in self.walk()))

    @cached_property
    def length(self) -> int:
        """How many operators it has."""
        return sum(1 for _ in self.walk())

    @cached_property
    def least_size(self) -> int:
        return max(part.operator.least_size(part.arguments) for part in self.walk(into_searches=False))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.name, self.values))

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.operator, self.values)  # Without the hash, which differs between processes

    def replace(self, **changes: Any) -> "Expression":
        return call(self.operator, self.arguments | changes)

    def text(self, *, full: bool = False) -> str:
        """Leading children go by position. Unless `full`, an argument that nobody tunes is left out at its default."""
        shown, by_position = [], True
        for argument, value in self.slots():
            by_position &= argument.is_child and argument.default is REQUIRED
            tuned = argument.inherits or (argument.low is not None and argument.low <= argument.default)
            if full or tuned or argument.default is REQUIRED or value != _default(argument):
                written = value.text(full=full) if isinstance(value, Expression) else repr(value)
                shown.append(written if by_position else f"{argument.name}={written}")
        return f"{self.name}({', '.join(shown)})"

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__


def call(operator: type[Operator], given: Mapping[str, Any]) -> Expression:
    """Check the arguments, and fill in the defaults."""
    declared = arguments_of(operator)
    for name in given.keys() - declared.keys():
        raise unknown(f"argument of {operator.__name__}", name, declared)
    values = []
    for name, argument in declared.items():
        if name not in given and argument.default is REQUIRED:
            raise InputError(f"{operator.__name__} needs its argument {name}, {_wanted(argument)}")
        values.append(_checked(operator, argument, given[name]) if name in given else _default(argument))
    expression = Expression(operator, tuple(values))
    size = expression.arguments.get("size")
    if issubclass(operator, Search) and isinstance(size, int) and size < expression.least_size:
        needy = max(expression.walk(into_searches=False), key=lambda part: part.operator.least_size(part.arguments))
        raise InputError(
            f"size={size} is too small: {needy.name} needs a population of {expression.least_size} or more"
        )
    return expression


def _default(argument: Argument) -> Any:
    if argument.is_child:
        return call(argument.default, {})
    return float(argument.default) if argument.type in (float, Number) else argument.default


def _checked(operator: type[Operator], argument: Argument, value: Any) -> Any:
    if isinstance(value, Expression):
        kinds = (Scale,) * argument.is_number + (argument.type,) * issubclass(argument.type, Operator)
        if issubclass(value.operator, kinds):
            for inner, given in value.slots():
                if inner.inherits:
                    _checked(value.operator, inner.within(argument), given)
            return value
    elif isinstance(value, bool | np.bool_):
        if argument.type is bool:
            return bool(value)
    elif argument.is_number and isinstance(value, numbers.Real):
        number: Any = value
        allowed = argument.least <= number <= argument.most and abs(number) < 1e300
        if allowed and argument.type is not int:
            return float(number)
        if allowed and number == int(number) and number <= LARGEST_WHOLE:
            return int(number)
    found = f"{value.name}, a {value.operator.kind}" if isinstance(value, Expression) else repr(value)
    raise InputError(f"{argument.name} of {operator.__name__} must be {_wanted(argument)}, not {found}")


def _wanted(argument: Argument) -> str:
    if argument.type is bool:
        return "True or False"
    if argument.is_child:
        return f"a {argument.type.kind} operator"
    most = min(argument.most, LARGEST_WHOLE) if argument.type is int else argument.most
    span = f"from {argument.least:g} to {most:g}" if math.isfinite(most) else f"of {argument.least:g} or more"
    return f"a whole number {span}" if argument.type is int else f"a finite number {span}"
