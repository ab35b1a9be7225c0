"""Edits of one place in an expression, where one changed gene can reshape a whole breadth-first tree."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from evosmith.algorithms.parameters import Parameter, parameters_of
from evosmith.breeding.genepool import GenePool, is_constant
from evosmith.engine.declaration import REQUIRED, Argument
from evosmith.engine.expression import Expression, call
from evosmith.engine.kinds import Number, Operator, Search
from evosmith.space import Float

T = TypeVar("T")
Place = tuple[str, ...]

_ROOT = Argument(REQUIRED, type=Search)
_NUDGE = 0.2  # The deviation of a constant's step, as a share of its range


class Editor:
    """Random edits. New parts come from the gene pool, or are taken from `donors`."""

    def __init__(self, pool: GenePool, random: np.random.Generator, *, constants: bool) -> None:
        self._pool, self._random, self._constants = pool, random, constants
        self.donors: Sequence[Expression] = ()

    def edited(self, expression: Expression) -> Expression:
        """It raises `InputError` when the edit makes no valid expression."""
        roll = self._random.random()
        if self._constants and roll < 0.4:
            for _ in range(self._random.integers(1, 4)):
                expression = self._nudged(expression)
            return expression
        places = list(open_places(self._pool, expression))
        searches = [found for found in places if found[1].type is Search]
        place, slot, old = self._pick(searches if self._random.random() < 0.4 else places)
        change: Any = self._pick(
            [self._fresh, self._taken, self._wrapped, self._wrapped, self._swapped, self._unwrapped]
        )
        return put(self._pool, expression, place, change(slot, old))

    def _pick(self, options: Sequence[T]) -> T:
        return options[int(self._random.integers(len(options)))]

    def _fresh(self, slot: Argument, old: Any = None, keep: Sequence[Any] = (), depth: int = 0) -> Any:
        """A random operator, whose arguments are the parts in `keep` where they fit, and else taken or fresh."""
        options = self._pool.alleles(slot.type.kind, shallow=depth > 1)
        holding = [alleles for alleles in options if keep and self._fitting(alleles[0].operator, keep[0])]
        if not options:
            return old
        allele = self._pick(self._pick(holding or options))
        children: dict[str, Any] = {}
        for part in keep:
            if free := [one for one in self._fitting(allele.operator, part) if one.name not in children]:
                children[self._pick(free).name] = part
        for one in self._pool.open_slots(allele.operator):
            if one.name not in children and one.default is REQUIRED:
                children[one.name] = self._taken(one, None, depth + 1)
        made = self._pool.assemble(allele, children, slot)
        for name, parameter in parameters_of(made).items() if self._constants else ():
            if name in made.arguments and self._is_free(parameter) and self._random.random() < 0.35:
                made = self._pool.complete(made.operator, made.arguments | {name: self._value(parameter, slot, 1.0)})
        return made

    def _fitting(self, operator: type[Operator], part: Any) -> list[Argument]:
        kind = Number.kind if is_constant(part) else part.operator.kind
        return [slot for slot in self._pool.open_slots(operator) if slot.type.kind == kind]

    def _taken(self, slot: Argument, old: Any, depth: int = 0) -> Any:
        """A part of a donor; a number source only from a place of the same name."""
        donor = self._pick(self.donors) if self.donors and self._random.random() < 0.7 else None
        parts = [
            part
            for _, place, part in (open_places(self._pool, donor) if donor else ())
            if place.type is slot.type and (slot.type is not Number or place.name == slot.name)
        ]
        return self._pick(parts) if parts else self._fresh(slot, old, depth=depth)

    def _wrapped(self, slot: Argument, old: Any) -> Any:
        return self._fresh(slot, old, [] if is_constant(old) else [old])

    def _swapped(self, slot: Argument, old: Any) -> Any:
        return self._fresh(slot, old, [] if is_constant(old) else [v for v in old.values if not is_constant(v)])

    def _unwrapped(self, slot: Argument, old: Any) -> Any:
        return self._pick(list(_stand_ins(slot, old)) or [old])

    def _is_free(self, parameter: Parameter) -> bool:
        argument = parameter.argument
        changeable = argument.type is bool or argument.low is not None or argument.inherits
        return changeable and not isinstance(parameter.value, Expression) and argument.name not in self._pool.fixed

    def _nudged(self, expression: Expression) -> Expression:
        free = [parameter for parameter in parameters_of(expression).values() if self._is_free(parameter)]
        if not free:
            return expression
        parameter = self._pick(free)
        return put(self._pool, expression, parameter.place, self._value(parameter, parameter.argument, _NUDGE))

    def _value(self, parameter: Parameter, slot: Argument, deviation: float) -> Any:
        """A value near the present one. An argument whose default lies under its range is switched off by that."""
        argument, value = parameter.argument.within(slot), parameter.value
        if argument.low is None or argument.high is None:
            return not value if argument.type is bool else value
        if not argument.inherits and argument.default < argument.low <= value and self._random.random() < 0.2:
            return argument.default
        span = Float(argument.low, max(argument.high, value), log=argument.log)
        unit = (
            self._random.random() if value < argument.low else span.to_unit(value) + deviation * self._random.normal()
        )
        return _rounded(float(span.from_unit(np.abs((unit + 1) % 2 - 1), span.interval)), argument)


def _rounded(value: float, argument: Argument) -> float:
    """Two digits say all that a race can tell."""
    return round(float(f"{value:.2g}")) if argument.type is int else float(f"{value:.2g}")


def open_places(
    pool: GenePool, part: Any, place: Place = (), slot: Argument = _ROOT
) -> Iterator[tuple[Place, Argument, Any]]:
    """Every place that genes could fill, with its argument and what stands there."""
    yield place, slot, part
    for argument in () if is_constant(part) else pool.open_slots(part.operator):
        yield from open_places(pool, part.arguments[argument.name], (*place, argument.name), argument.within(slot))


def put(pool: GenePool, expression: Expression, place: Place, value: Any) -> Any:
    if not place:
        return value
    inner = put(pool, expression.arguments[place[0]], place[1:], value)
    return pool.complete(expression.operator, expression.arguments | {place[0]: inner})


def shorter(pool: GenePool, expression: Expression) -> Iterator[tuple[Place, Any]]:
    """Each way to do without an operator: a place, and what would stand there."""
    for place, slot, part in open_places(pool, expression):
        yield from ((place, stand_in) for stand_in in _stand_ins(slot, part))


def _stand_ins(slot: Argument, part: Any) -> Iterator[Any]:
    if is_constant(part):
        return
    for argument, value in part.slots():
        if argument.inherits or (argument.type is slot.type and not is_constant(value)):
            yield value
    if slot.type is Number:
        yield slot.default
    elif slot.default is not REQUIRED and part.operator is not slot.default:
        yield call(slot.default, {})
