"""What the TOML files of tune, breed and compare studies share."""

from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, model_validator

from evosmith.errors import InputError
from evosmith.files import is_file
from evosmith.formats.toml import Table

# Tables whose own entries are easy to tell from a top-level key that was typed below their header.
_OWN_ENTRIES = {"space": (dict,), "target": (dict, str), "compare": (dict, str)}


class StudyTable(Table):
    verb: ClassVar[str]

    runs: int = Field(1000, ge=1)
    seed: int = Field(1, ge=0)
    workers: int | None = Field(None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _top_level_keys_come_first(cls, table: Any) -> Any:
        for name, own in _OWN_ENTRIES.items():
            for key, value in table[name].items() if isinstance(table.get(name), dict) else ():
                if key in cls.model_fields and not isinstance(value, own):
                    raise InputError(f"{key} stands under [{name}]; move it above the file's first [table]")
        return table

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(include={"runs", "seed", "workers"})


def beside(source: str, folder: Path) -> str | Path:
    """The file of this name in the study's folder, if there is one; otherwise the text, as a name or an expression."""
    return folder / source if is_file(folder / source) else source
