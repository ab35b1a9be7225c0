"""Instances that are files: those that a pattern matches, or all in a folder."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evosmith.errors import InputError
from evosmith.files import is_file

MAX_INSTANCES = 10**6


def listed_instances(name: str, given: Any, folder: Path) -> Any:
    """A list as it is, and a pattern such as "data/*.cnf" as the files that it matches."""
    if not isinstance(given, str):
        return given
    if "\0" not in given and (found := matching_files(given, folder.resolve())):
        return found
    raise InputError(f'{name}: no file in {folder.resolve()} matches {given!r}; give a pattern like "data/*" or a list')


def matching_files(pattern: str, folder: Path) -> list[str]:
    """Sorted full paths. Like a shell, it follows links and leaves out hidden files."""
    found = []
    for match in _without_loops(glob.iglob(pattern, root_dir=folder, recursive=True), folder):  # noqa: PTH207
        if is_file(folder / match):
            found.append(str(folder / match))
        if len(found) > MAX_INSTANCES:
            raise InputError(f"more instances than the limit of {MAX_INSTANCES:,}")
    return sorted(found)


def _without_loops(matches: Iterable[str], folder: Path) -> Iterator[str]:
    """A link to a folder above it would give the same files again and again."""
    checked = set()
    for match in matches:
        if (parent := Path(match).parent) not in checked:
            checked.add(parent)
            for link in (folder / one for one in (parent, *parent.parents) if one.name):
                if link.is_symlink() and link.parent.resolve().is_relative_to(link.resolve()):
                    raise InputError(f"{link} links to a folder that holds it, so its files never end; remove the link")
        yield match
