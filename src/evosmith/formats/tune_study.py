"""The TOML file of a tune study. docs/study-file.md is its reference."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from evosmith.errors import InputError, located, unknown
from evosmith.formats.problem_table import ProblemTable, expand
from evosmith.formats.toml import StudyTable, Table, beside
from evosmith.space import Choice, Float, Int, Parameter
from evosmith.study import Target
from evosmith.targets.function import FileTarget

_TYPES: dict[str, type[Parameter]] = {"float": Float, "int": Int, "choice": Choice}


class ParameterTable(Table):
    """The parameter classes check the values, so that Python and TOML give the same messages."""

    type: str | None = None
    low: Any = None
    high: Any = None
    log: bool = False
    values: list[Any] | None = None
    ordered: bool = False
    default: Any = None
    start: Any = None
    depth: int | None = None
    when: str | None = None

    def build(self) -> Parameter:
        if self.type is None and self.values is None:
            raise InputError('give type = "float" or "int" with low and high, or a list of values')
        name = "choice" if self.type is None else self.type
        if name not in _TYPES:
            raise unknown("type", name, _TYPES)
        given = self.model_dump(exclude_unset=True, exclude={"type"})
        keys = {field.name: field for field in fields(_TYPES[name])}
        if foreign := [key for key in given if key not in keys]:
            raise InputError(f"type {name!r} takes no {foreign[0]}; its keys are {', '.join(keys)}")
        if missing := [key for key, field in keys.items() if not field.kw_only and key not in given]:
            raise InputError(f"type {name!r} needs {' and '.join(missing)}")
        return _TYPES[name](**given)


class TargetTable(Table):
    """Says what to run. Each kind of target has a key of its own."""

    function: str | None = None
    algorithm: str | None = None

    def build(self, folder: Path) -> Target | str | Path:
        if (self.function is None) == (self.algorithm is None):
            raise InputError("target: give either function or algorithm")
        if self.function is None:
            return beside(self.algorithm or "", folder)
        with located("target.function"):
            return FileTarget(self.function, folder)


class AlgorithmTable(Table):
    """One of several algorithms in a study."""

    target: TargetTable
    space: dict[str, ParameterTable] | None = None


class TuneStudy(StudyTable):
    target: TargetTable | None = None
    space: dict[str, ParameterTable] | None = None
    algorithms: dict[str, AlgorithmTable] | None = None
    instances: list[Any] | None = None
    problems: list[ProblemTable] | None = None
    evaluations: int | None = None
    forbidden: list[str] | None = None
    regions: list[dict[str, Any]] | None = None
    method: Any = "auto"
    maximize: Any = False
    dominance: str = "weak"
    deterministic: bool = False
    batch: int | None = None

    def arguments(self, folder: Path) -> dict[str, Any]:
        """The arguments of `tune` that say what to tune. Paths are relative to `folder`."""
        options = {"instances", "regions", "method", "maximize", "dominance", "deterministic", "batch"}
        arguments = self.model_dump(include=options) | {"forbidden": self.forbidden or []}
        arguments["evaluations"] = self.evaluations
        if self.problems is not None:
            if self.instances is not None:
                raise InputError("give problems for a built-in algorithm, or instances for any other target, not both")
            problems = expand(self.problems, folder)
            arguments["instances"] = [problem for _, problem in problems]
            arguments["evaluations"] = [table.evaluations or self.evaluations for table, _ in problems]
        if self.target and (self.space is not None or self.target.algorithm) and self.algorithms is None:
            return arguments | {"space": _build_space(self.space), "target": self.target.build(folder)}
        if self.target or self.space is not None or not self.algorithms:
            raise InputError(
                "give both [target] and [space]; or, for several algorithms, only [algorithms.NAME] tables"
            )
        spaces, targets = {}, {}
        for name, algorithm in self.algorithms.items():
            with located(f"algorithms.{name}"):
                spaces[name], targets[name] = _build_space(algorithm.space), algorithm.target.build(folder)
        return arguments | {"space": spaces, "target": targets}


def _build_space(tables: Mapping[str, ParameterTable] | None) -> dict[str, Parameter] | None:
    if tables is None:
        return None
    space = {}
    for name, table in tables.items():
        with located(f"space.{name}"):
            space[name] = table.build()
    return space
