"""TOML files as checked tables, with errors that name the file and the key."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from evosmith.errors import InputError, unknown
from evosmith.files import is_file, read_text

_ERRORS_SHOWN = 5


class Table(BaseModel):
    """A TOML table that converts no types and refuses unknown keys."""

    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if not isinstance(table, dict):
            raise InputError(f"expected a table with keys from: {', '.join(keys)}")
        for key in table:
            if key not in keys:
                raise unknown("key", key, keys)
        return table


class StudyTable(Table):
    """The keys of every kind of study."""

    runs: int = Field(1000, ge=1)
    seed: int = Field(1, ge=0)
    workers: int | None = Field(None, ge=1)

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(include={"runs", "seed", "workers"})


T = TypeVar("T", bound=Table)


def beside(source: str, folder: Path) -> str | Path:
    """The file of this name in the study's folder, if there is one; otherwise the text, as a name or an expression."""
    return folder / source if is_file(folder / source) else source


def read_toml(file: Path, *models: type[T]) -> T:
    """Read it as the model that has most of its keys. Call it within `located(file)`."""
    text = read_text(file)
    try:
        table = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("its lists or tables nest too deeply") from None
    return as_table(max(models, key=lambda model: len(table.keys() & model.model_fields)), table)


def as_table(model: type[T], table: Any) -> T:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise InputError("\n  ".join(map(_describe, error.errors()[:_ERRORS_SHOWN]))) from None


def _describe(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        cause = "this key is required"
    else:
        cause = f"{error['msg'].removeprefix('Input ')}, not {repr(error['input'])[:80]}"
    return f"{key}: {cause}" if key else cause
