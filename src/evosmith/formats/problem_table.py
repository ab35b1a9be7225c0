"""Problems in a study file."""

from pathlib import Path
from typing import Any

from evosmith.errors import InputError
from evosmith.formats.toml import Table
from evosmith.targets.function import load_function


class ProblemTable(Table):
    """A built-in problem, a file or a function. A list of instances stands for one problem each."""

    name: str | None = None
    file: str | None = None
    function: str | None = None
    dim: int | None = None
    instance: int | list[int] = 0
    bounds: list[Any] | None = None
    bits: int | None = None
    permutation: int | None = None
    integrality: bool | list[bool] | None = None
    vectorized: bool = False
    optimum: float | None = None
    evaluations: int | None = None
    goal: float | None = None

    def build(self, folder: Path) -> list[dict[str, Any]]:
        """The arguments of `es.problem`."""
        if [self.name, self.file, self.function].count(None) != 2:
            raise InputError("a problem has exactly one of name, file and function")
        source = self.name or (folder / self.file if self.file else load_function(self.function or "", folder))
        options = self.model_dump(include={"dim", "bounds", "integrality", "vectorized", "optimum"})
        if self.bits or self.permutation:
            from evosmith.engine.domain import Bits, Permutation  # Other studies must not import numba.

            if [self.bounds, self.bits, self.permutation].count(None) != 2:
                raise InputError("a problem has only one of bounds, bits and permutation")
            options["bounds"] = Bits(self.bits) if self.bits else Permutation(self.permutation or 0)
        instances = self.instance if isinstance(self.instance, list) else [self.instance]
        return [{"source": source, "instance": instance, **options} for instance in instances]


def expand(tables: list[ProblemTable], folder: Path) -> list[tuple[ProblemTable, dict[str, Any]]]:
    """Each problem, with the table that it came from."""
    return [(table, arguments) for table in tables for arguments in table.build(folder)]
