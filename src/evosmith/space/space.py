"""A space: named parameters, the conditions that switch them on, and the combinations that are forbidden."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from evosmith.errors import InputError, unknown
from evosmith.space.condition import Condition, parse_condition, rename
from evosmith.space.parameters import Choice, Config, Float, Int, Parameter

MAX_PARAMETERS = 1000
ALGORITHM = "algorithm"


class Space:
    """Maps between configs, points and the unit cube.

    A config is a dict without its inactive parameters. A point is a row of codes, one for every parameter, active
    or not; arrays of points and of unit coordinates have the shape (n, parameters).

    >>> space = Space({"base": Choice(["rand", "best"]), "p": Float(0, 1, when="base == 'best'")})
    >>> space.configs(space.from_unit(np.array([[0.1, 0.25], [0.9, 0.25]])))
    [{'base': 'rand'}, {'base': 'best', 'p': 0.25}]
    """

    def __init__(self, parameters: Mapping[str, Parameter], forbidden: Iterable[str] = ()) -> None:
        if not isinstance(parameters, Mapping) or not 1 <= len(parameters) <= MAX_PARAMETERS:
            raise InputError(f"a space is a dict of 1 to {MAX_PARAMETERS:,} parameters, such as {{'x': Float(0, 1)}}")
        for name, parameter in parameters.items():
            if not isinstance(name, str) or not name or "`" in name:
                raise InputError(f"a parameter's name is a non-empty string without backticks, not {name!r}")
            if not isinstance(parameter, Float | Int | Choice):
                raise InputError(f"parameter {name!r} must be a Float, an Int or a Choice, not {parameter!r}")
        self.parameters = dict(parameters)
        self.names = tuple(parameters)
        self.kinds = tuple(parameters.values())
        self._conditions = {
            column: self._parse(f"`when` of parameter {name!r}", parameter.when)
            for column, (name, parameter) in enumerate(parameters.items())
            if parameter.when is not None
        }
        rules = [forbidden] if isinstance(forbidden, str) else forbidden
        self._rules = [self._parse("forbidden", rule) for rule in rules]
        self.order = self._dependency_order()
        default = self.points([{}])
        self.default: Config = self.configs(default)[0]
        for rule in self._rules:
            if rule.holds(self._masked(default))[0]:
                raise InputError(f"{rule.text!r} forbids the default config {self.default}; give allowed defaults")

    @classmethod
    def of_algorithms(cls, spaces: Mapping[str, "Space"]) -> "Space":
        """One space for several algorithms: a Choice of `algorithm`, and each one's parameters as `NAME.parameter`."""
        parameters: dict[str, Parameter] = {ALGORITHM: Choice(list(spaces))}
        forbidden = []
        for algorithm, space in spaces.items():
            for name, parameter in space.parameters.items():
                parameters[f"{algorithm}.{name}"] = replace(parameter, when=_only_for(algorithm, parameter.when))
            forbidden += [_only_for(algorithm, rule) for rule in space.rules]
        return cls(parameters, forbidden)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Space({self.parameters!r}, forbidden={self.rules!r})"

    @property
    def rules(self) -> list[str]:
        """The conditions that forbid a config."""
        return [rule.text for rule in self._rules]

    def column(self, name: str) -> int:
        if name not in self.parameters:
            raise unknown("parameter", name, self.names)
        return self.names.index(name)

    def from_unit(self, unit: np.ndarray) -> np.ndarray:
        return np.column_stack([kind.from_unit(unit[:, i], kind.interval) for i, kind in enumerate(self.kinds)])

    def to_unit(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([kind.to_unit(points[:, i]) for i, kind in enumerate(self.kinds)])

    def active(self, points: np.ndarray) -> np.ndarray:
        """Which parameters are active at each point: booleans of shape (n, parameters)."""
        return ~np.isnan(self._masked(points))

    def forbidden(self, points: np.ndarray) -> np.ndarray:
        """Which points a rule forbids: booleans of shape (n,)."""
        masked = self._masked(points)
        return np.any([np.zeros(len(points), bool), *(rule.holds(masked) for rule in self._rules)], axis=0)

    def configs(self, points: np.ndarray) -> list[Config]:
        named = self.parameters.items()
        return [
            {name: kind.value(code) for (name, kind), code in zip(named, row, strict=True) if code == code}
            for row in self._masked(points).tolist()
        ]

    def points(self, configs: Sequence[Mapping[str, Any]]) -> np.ndarray:
        """The points of configs. A parameter that a config leaves out takes its default."""
        points = np.tile([float(kind.default_code) for kind in self.kinds], (len(configs), 1))
        for point, config in zip(points, configs, strict=True):
            for name, value in config.items():
                column = self.column(name)
                point[column] = self.kinds[column].code(value, f"{name} value")
        return points

    def to_json(self) -> dict[str, Any]:
        parameters = [
            {"name": name, "type": type(kind).__name__.lower()}
            | {field.name: getattr(kind, field.name) for field in fields(kind) if getattr(kind, field.name) is not ...}
            for name, kind in self.parameters.items()
        ]
        return {"parameters": parameters, "forbidden": self.rules}

    def _masked(self, points: np.ndarray) -> np.ndarray:
        """A copy of the points with NaN for each inactive parameter."""
        masked = np.array(points, dtype=float)
        for column in self.order:
            if column in self._conditions:
                masked[~self._conditions[column].holds(masked), column] = np.nan
        return masked

    def _parse(self, place: str, text: str) -> Condition:
        try:
            return parse_condition(text, self.parameters)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    def _dependency_order(self) -> tuple[int, ...]:
        """The columns, each after those that its condition reads."""
        sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(self)), ()))
        for column, condition in self._conditions.items():
            sorter.add(column, *sorted(condition.columns))
        try:
            return tuple(sorter.static_order())
        except CycleError as error:
            cycle = " -> ".join(self.names[column] for column in error.args[1])
            raise InputError(f"the `when` conditions form a cycle, {cycle}; remove one of them") from None


def _only_for(algorithm: str, condition: str | None) -> str:
    chosen = f"{ALGORITHM} == {algorithm!r}"
    return chosen if condition is None else f"{chosen} and ({rename(condition, lambda name: f'`{algorithm}.{name}`')})"
