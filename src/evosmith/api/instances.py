"""A study's instances: as a checked list, and the files that they name."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set, ValuesView
from itertools import islice
from pathlib import Path
from typing import Any

from evosmith.errors import InputError
from evosmith.files import is_file
from evosmith.formats.instance_files import MAX_INSTANCES
from evosmith.study.fingerprint import file_ends


def list_instances(instances: Any, held_out: Any = None) -> tuple[list[Any], int]:
    """All instances, and how many at the end are held out."""
    if instances is None and held_out is not None:
        raise InputError("held_out needs instances to search on")
    unseen = [] if held_out is None else _listed("held_out", held_out)
    return ([None] if instances is None else _listed("instances", instances)) + unseen, len(unseen)


def instance_files(instances: Sequence[Any], folder: Path) -> list[str]:
    """A digest of each file that an instance, or a part of one, names."""
    wholes = (one.values() if isinstance(one, Mapping) else one for one in instances)
    parts = (part for whole in wholes for part in (whole if isinstance(whole, list | tuple | ValuesView) else [whole]))
    names = dict.fromkeys(part for part in parts if isinstance(part, str | os.PathLike))
    try:
        return [file_ends(folder / name) for name in names if is_file(folder / name)]
    except OSError as error:
        raise InputError(f"cannot read the instance {error.filename}: {error.strerror}") from None


def _listed(name: str, instances: Any) -> list[Any]:
    if isinstance(instances, str | bytes | Mapping | Set) or not isinstance(instances, Iterable):
        raise InputError(f"{name} must be a list, not a {type(instances).__name__}")
    listed = list(islice(instances, MAX_INSTANCES + 1))
    if not 1 <= len(listed) <= MAX_INSTANCES:
        raise InputError(f"{name} must list from 1 to {MAX_INSTANCES:,} items; leave it out if there are none")
    return listed
