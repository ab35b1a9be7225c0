"""Everything that has a name: presets, operators and problems, from their own declarations."""

import inspect
from collections.abc import Callable, Iterator
from typing import NamedTuple

from evosmith.algorithms import PRESETS, named_algorithm
from evosmith.engine.declaration import OPERATORS, REQUIRED, Argument, arguments_of
from evosmith.engine.state import Encoding
from evosmith.errors import unknown
from evosmith.problems.catalogue import describe_problems
from evosmith.space import Float, Int


class Entry(NamedTuple):
    name: str
    kind: str
    variables: str
    description: str
    parameters: str
    source: str
    expression: str = ""

    @property
    def summary(self) -> str:
        return " ".join(self.description.partition("\n\n")[0].split())


def entries(topic: str | None = None) -> dict[str, list[Entry]]:
    """The entries of each section; or of one section, or the one entry with that name."""
    sections = {name: list(section()) for name, section in _SECTIONS.items()}
    if topic is None:
        return sections
    found = {
        name: [e for e in section if topic.lower() in (name, e.name.lower())] for name, section in sections.items()
    }
    if not any(found.values()):
        raise unknown("name", topic, [*sections, *(entry.name for section in sections.values() for entry in section)])
    return {name: section for name, section in found.items() if section}


def _presets() -> Iterator[Entry]:
    for name, preset in PRESETS.items():
        algorithm = named_algorithm(name)
        ranges = ", ".join(f"{key}={one.default:g} {_span(one)}" for key, one in algorithm.space.items())
        variables = _variables(algorithm.expression.encodings)
        yield Entry(name, "preset", variables, preset.summary, ranges, preset.source, str(algorithm))


def _operators() -> Iterator[Entry]:
    for name, operator in sorted(OPERATORS.items(), key=lambda item: item[1].kind):
        arguments = ", ".join(map(_argument, arguments_of(operator).values()))
        description = inspect.cleandoc(operator.__doc__ or "")
        yield Entry(name, operator.kind, _variables(operator.encodings), description, arguments, operator.source)


def _problems() -> Iterator[Entry]:
    for name, encoding, description, parameters, source in describe_problems():
        yield Entry(name, "problem", _variables(frozenset([encoding])), description, parameters, source)


def _argument(argument: Argument) -> str:
    if argument.is_child:
        default = "" if argument.default is REQUIRED else f"={argument.default.__name__}()"
        return f"{argument.name}: {argument.type.kind}{default}"
    value = argument.default if argument.type is bool else f"{argument.default:g}"
    return f"{argument.name}={value}" + ("" if argument.low is None else f" {_span(argument)}")


def _span(ranged: Argument | Float | Int) -> str:
    return f"({ranged.low:g} to {ranged.high:g}{', log' if ranged.log else ''})"


def _variables(encodings: frozenset[Encoding]) -> str:
    names = {Encoding.REAL: "numbers", Encoding.BITS: "bits", Encoding.PERMUTATION: "permutations"}
    return "any" if len(encodings) == len(names) else ", ".join(names[encoding] for encoding in sorted(encodings))


_SECTIONS: dict[str, Callable[[], Iterator[Entry]]] = {
    "presets": _presets,
    "operators": _operators,
    "problems": _problems,
}
