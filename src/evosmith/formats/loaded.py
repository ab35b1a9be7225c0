"""A tune study as any kind of file gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evosmith.tuning import TuneResult


@dataclass(frozen=True)
class LoadedStudy:
    """`arguments` say what to tune, and `settings` are `runs`, `seed` and `workers`, where the file has them.

    `notices` say where the file was not taken literally. `conclude` writes any output that the file asks for.
    """

    arguments: dict[str, Any]
    settings: dict[str, Any]
    notices: Sequence[str] = ()
    conclude: Callable[[TuneResult], None] | None = None
