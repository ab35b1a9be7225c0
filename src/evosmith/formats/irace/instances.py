"""irace's instances: a folder, a list in a file, or both."""

import os
from collections.abc import Sequence
from pathlib import Path

from evosmith.errors import InputError, located
from evosmith.formats.parameter_text import content_lines
from evosmith.words import words_of


def read_instances(folder: Path | None, file: Path | None, listed: Sequence[str]) -> list[list[str]]:
    """Each instance as its arguments. A line's first word is relative to the folder, and the others are extra."""
    if listed:
        return [words_of(line) for line in listed]
    if file is None:
        return [[path] for path in _files_below(folder)] if folder else []
    instances = []
    with located(file):
        for place, line in content_lines(file):
            with located(place):
                first, *extra = words_of(line)
            instances.append([f"{folder}/{first}" if folder else first, *extra])
        if not instances:
            raise InputError("it lists no instances")
    return instances


def _files_below(folder: Path) -> list[str]:
    """Like R's list.files, it follows links and leaves out hidden files."""
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [str(Path(parent, name)) for name in files if not name.startswith(".")]
    if not found:
        raise InputError(f"there are no instances in {folder}")
    return sorted(found)
