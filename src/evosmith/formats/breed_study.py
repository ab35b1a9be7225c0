"""The TOML file of a breed study. docs/study-file.md is its reference."""

from pathlib import Path
from typing import Any

from pydantic import Field

from evosmith.formats.problem_table import ProblemTable, expand
from evosmith.formats.study_table import StudyTable, beside


class BreedStudy(StudyTable):
    verb = "breed"

    runs: int = Field(5000, ge=1)
    problems: list[ProblemTable]
    held_out: list[ProblemTable] | None = None
    evaluations: int = 10_000
    operators: list[str] | None = None
    fixed: dict[str, Any] | None = None
    presets: Any = True
    baselines: dict[str, str] = Field(default_factory=dict)
    driver: str = "de/rand/1/bin"
    edits: float = 0.9
    constants: str = "tuned"
    genes: int = 30

    def arguments(self, folder: Path) -> dict[str, Any]:
        """The arguments of `breed` that say what to breed. Paths are relative to `folder`."""
        seen, unseen = expand(self.problems, folder), expand(self.held_out or [], folder)
        presets = [beside(str(one), folder) for one in self.presets] if isinstance(self.presets, list) else self.presets
        return self.model_dump(include={"operators", "fixed", "edits", "constants", "genes"}) | {
            "problems": [problem for _, problem in seen],
            "held_out": None if self.held_out is None else [problem for _, problem in unseen],
            "evaluations": [table.evaluations or self.evaluations for table, _ in seen + unseen],
            "goals": [table.goal for table, _ in seen + unseen],
            "presets": presets,
            "baselines": {name: beside(source, folder) for name, source in self.baselines.items()},
            "driver": beside(self.driver, folder),
        }
