"""An algorithm: an expression with a search at its root."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosmith.algorithms.language import is_expression, parse
from evosmith.algorithms.parameters import parameters_of, space_of, with_values
from evosmith.algorithms.presets import PRESETS
from evosmith.engine.domain import Domain
from evosmith.engine.expression import Expression
from evosmith.engine.kinds import Search
from evosmith.engine.state import Encoding
from evosmith.errors import InputError, located, unknown
from evosmith.files import is_file, read_text
from evosmith.space import Float, Int

FORMAT = 1
_MANY_VARIABLES = 200
_FEW_EVALUATIONS = 250  # For each variable
_FEW_FLIPS = 30  # For each bit: under this, a tabu search makes too few moves
_HEADER = re.compile(r"#\s*evosmith algorithm, format (\d{1,9})", re.IGNORECASE)


@dataclass(frozen=True)
class Algorithm:
    """`str` gives its expression, which `es.algorithm` reads back."""

    expression: Expression

    def __post_init__(self) -> None:
        root = self.expression
        if not issubclass(root.operator, Search):
            raise InputError(f"{root.name} is a {root.operator.kind}; an algorithm is a search, such as Evolve(...)")

    @property
    def parameters(self) -> dict[str, Any]:
        """Its numbers and switches, by the names that `replace` takes."""
        found = parameters_of(self.expression).items()
        return {name: parameter.value for name, parameter in found if not isinstance(parameter.value, Expression)}

    @property
    def space(self) -> dict[str, Float | Int]:
        """What `tune` searches, unless it is given another space."""
        return space_of(self.expression)

    def replace(self, **parameters: Any) -> "Algorithm":
        return Algorithm(with_values(self.expression, parameters)) if parameters else self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a text file that `es.algorithm` reads. It spells out every argument, so defaults may change."""
        text = f"# evosmith algorithm, format {FORMAT}\n{self.expression.text(full=True)}\n"
        try:
            Path(path).write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def __str__(self) -> str:
        return str(self.expression)

    __repr__ = __str__


def named_algorithm(source: "str | os.PathLike[str] | Algorithm") -> Algorithm:
    """Read a preset's name, an expression or a file."""
    if isinstance(source, Algorithm):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"an algorithm is a preset's name, an expression or a file, not {source!r}")
    if isinstance(source, str) and source.strip().lower() in PRESETS:
        return _preset(source.strip().lower())
    if is_file(Path(source)):
        return _load(Path(source))
    if isinstance(source, str) and is_expression(source):
        return Algorithm(parse(source))
    if isinstance(source, os.PathLike) or Path(source).suffix:
        raise InputError(f"{source}: there is no such algorithm file")
    raise unknown("algorithm", source, PRESETS)


def algorithm_for(
    source: "str | os.PathLike[str] | Algorithm", domain: Domain, evaluations: int, constrained: bool
) -> Algorithm:
    """`named_algorithm`, where "auto" means the default for such a problem and budget."""
    return named_algorithm(_default(domain, evaluations, constrained) if is_auto(source) else source)


def is_auto(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() == "auto"


def _default(domain: Domain, evaluations: int, constrained: bool) -> str:
    if domain.encoding == Encoding.PERMUTATION:
        return "auto/tour" if domain.distance.size else "auto/permutation"
    if domain.encoding == Encoding.BITS:
        return "auto/bits" if evaluations >= _FEW_FLIPS * domain.dim else "ea/1+1"
    large = len(domain.free) > _MANY_VARIABLES
    if constrained:  # Slopes and line searches cannot follow the edge of the feasible region.
        return "sep-cmaes" if large else "bipop-cmaes"
    if large:
        return "auto/large"
    return "auto/short" if evaluations < _FEW_EVALUATIONS * len(domain.free) and not domain.whole.any() else "auto"


@functools.cache
def _preset(name: str) -> Algorithm:
    return Algorithm(parse(PRESETS[name].expression))


def _load(path: Path) -> Algorithm:
    with located(path):
        text = read_text(path)
        if (header := _HEADER.search(text)) and int(header[1]) > FORMAT:
            raise InputError(f"it has format {header[1]}, and this evosmith reads up to {FORMAT}; upgrade evosmith")
        return Algorithm(parse(text))
