"""ConfigSpace's objects, and the JSON and YAML files that it saves."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from evosmith.errors import InputError, located, missing_extra
from evosmith.files import read_text
from evosmith.formats.parameter_text import by_order
from evosmith.space import Choice, Float, Int, Parameter, Space

MAX_BYTES = 2 * 2**20
_SIGNS = {
    "Equals": "==",
    "NotEquals": "!=",
    "LessThan": "<",
    "LessThanEquals": "<=",
    "GreaterThan": ">",
    "GreaterThanEquals": ">=",
}


def is_configspace(value: object) -> bool:
    return any(kind.__name__ == "ConfigurationSpace" for kind in type(value).__mro__)


def read_configspace(file: Path) -> Space:
    try:
        from ConfigSpace import ConfigurationSpace
    except ImportError:
        raise missing_extra("smac", f"reading {file}") from None
    with located(file):
        text = StringIO(read_text(file, MAX_BYTES))
        with _as_bad_input():
            if file.suffix.lower() == ".json":
                found = ConfigurationSpace.from_json(text, decoders=_placing_decoders())
            else:
                _require_few_aliases(text.getvalue())
                found = ConfigurationSpace.from_yaml(text, decoders=_placing_decoders())
        return from_configspace(found)


@contextmanager
def _as_bad_input() -> Iterator[None]:
    """ConfigSpace raises errors of any kind for a faulty file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"ConfigSpace cannot read it: {type(error).__name__}: {error!s:.500}") from None


def _placing_decoders() -> dict[Any, dict[str, Any]]:
    """ConfigSpace's own decoders, made to name the entry that they fail on."""
    from ConfigSpace.read_and_write import dictionary

    def decode(section: str, decoder: Any, entry: dict[str, Any], *rest: Any) -> Any:
        owner = entry.get("name") or entry.get("child") or entry
        with located(f"{section}, the entry for {owner!r:.200}"), _as_bad_input():
            return decoder(entry, *rest)

    sections = {
        "hyperparameters": dictionary.HYPERPARAMETER_DECODERS,
        "conditions": dictionary.CONDITION_DECODERS,
        "forbiddens": dictionary.FORBIDDEN_DECODERS,
    }
    return {name: {kind: partial(decode, name, one) for kind, one in own.items()} for name, own in sections.items()}


def _require_few_aliases(text: str) -> None:
    """YAML's aliases can make a short file stand for billions of values."""
    import yaml  # It comes with ConfigSpace.

    @cache
    def size(node: Any) -> int:
        inner = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        return 1 if isinstance(node, yaml.ScalarNode) else 1 + sum(map(size, inner))

    if (root := yaml.compose(text, yaml.SafeLoader)) is None:
        raise InputError("it is empty")
    if size(root) > MAX_BYTES:
        raise InputError(f"its aliases stand for more values than the limit of {MAX_BYTES:,}")


def from_configspace(space: Any) -> Space:
    """Its ranges, defaults, conditions and forbidden clauses. Priors and weights are not kept."""
    parameters = {}
    for name, hyperparameter in space.items():
        with located(f"hyperparameter {name!r}"):
            parameters[name] = _parameter(hyperparameter)
    for name, conditions in space.parent_conditions_of.items():
        if conditions:
            when = " and ".join(_clause(condition, parameters) for condition in conditions)
            parameters[name] = replace(parameters[name], when=when)
    return Space(parameters, [_clause(clause, parameters) for clause in space.forbidden_clauses])


def _parameter(source: Any) -> Parameter:
    if hasattr(source, "lower"):
        number = Int if "Integer" in type(source).__name__ else Float
        return number(source.lower, source.upper, log=bool(source.log), default=source.default_value)
    values = getattr(source, "choices", None) or getattr(source, "sequence", None) or [source.default_value]
    return Choice(values, ordered=hasattr(source, "sequence"), default=source.default_value)


def _clause(clause: Any, parameters: Mapping[str, Parameter]) -> str:
    kind = re.sub(r"^Forbidden|(Condition|Clause|Relation|Conjunction)$", "", type(clause).__name__)
    if kind in ("And", "Or"):
        return "(" + f" {kind.lower()} ".join(_clause(part, parameters) for part in clause.components) + ")"
    if kind != "In" and kind not in _SIGNS:
        raise InputError(f"ConfigSpace's {type(clause).__name__} is not supported")
    if hasattr(clause, "left"):
        return f"`{clause.left.name}` {_SIGNS[kind]} `{clause.right.name}`"
    name = (clause.parent if hasattr(clause, "parent") else clause.hyperparameter).name
    values = [one.item() if isinstance(one, np.generic) else one for one in getattr(clause, "values", [])]
    if kind == "In":
        return f"`{name}` in {values!r}"
    value, parameter = np.asarray(clause.value).item(), parameters[name]
    if isinstance(parameter, Choice) and _SIGNS[kind][0] in "<>":
        return by_order(name, parameter, _SIGNS[kind], value)
    if kind == "NotEquals":  # ConfigSpace holds an inactive parent to differ from every value.
        return f"(`{name}` != {value!r} or not active(`{name}`))"
    return f"`{name}` {_SIGNS[kind]} {value!r}"
