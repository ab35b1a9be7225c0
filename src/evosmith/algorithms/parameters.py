"""The parameters of an expression under flat names, and the space that they span."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from evosmith.algorithms.language import parse
from evosmith.engine.declaration import Argument
from evosmith.engine.expression import Expression, call
from evosmith.engine.kinds import Search
from evosmith.errors import unknown
from evosmith.space import Float, Int

Place = tuple[str, ...]  # The arguments that lead from the root to a value


@dataclass(frozen=True)
class Parameter:
    place: Place
    argument: Argument
    value: Any
    owner: Expression


def parameters_of(expression: Expression) -> dict[str, Parameter]:
    """Every argument, from left to right. A repeated name is numbered, as in F and F_2.

    An argument of a number source takes its place's name as a prefix, as in F_low.
    """
    seen, named = Counter[str](), {}
    for name, parameter in _found(expression, (), "", None):
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name}_{seen[name]}"] = parameter
    return named


def _found(expression: Expression, place: Place, prefix: str, slot: Argument | None) -> Iterator[tuple[str, Parameter]]:
    for argument, value in expression.slots():
        argument, here = argument.within(slot) if slot else argument, (*place, argument.name)
        yield prefix + argument.name, Parameter(here, argument, value, expression)
        if isinstance(value, Expression) and argument.is_number:
            yield from _found(value, here, f"{prefix}{argument.name}_", argument)
        elif isinstance(value, Expression):
            yield from _found(value, here, "", None)


def with_values(expression: Expression, values: Mapping[str, Any]) -> Expression:
    """Set parameters by their flat names. A text is read as an expression."""
    known, changes = parameters_of(expression), {}
    for name, value in values.items():
        if name not in known:
            raise unknown("parameter", name, known)
        changes[known[name].place] = parse(value) if isinstance(value, str) else value
    return _changed(expression, changes)


def _changed(expression: Expression, changes: Mapping[Place, Any]) -> Expression:
    if not changes:
        return expression
    arguments = dict(expression.arguments)
    for name, value in arguments.items():
        inner = {place[1:]: change for place, change in changes.items() if place[0] == name}
        arguments[name] = inner[()] if () in inner else _changed(value, inner)
    return call(expression.operator, arguments)


def space_of(expression: Expression) -> dict[str, Float | Int]:
    """The operators' ranges, widened to hold the present values, which are the defaults."""
    space: dict[str, Float | Int] = {}
    for name, parameter in parameters_of(expression).items():
        argument, value = parameter.argument, parameter.value
        if argument.low is None or argument.high is None or isinstance(value, Expression):
            continue
        if value < argument.low and (value == argument.default or value <= 0 < argument.log):  # Switched off
            continue
        low, high = min(argument.low, value), max(argument.high, value)
        if argument.name == "size" and issubclass(parameter.owner.operator, Search):
            low = max(low, parameter.owner.least_size)
        kind = Int if argument.type is int else Float
        space[name] = kind(low, high, log=argument.log, default=value)
    return space
