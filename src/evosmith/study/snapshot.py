"""A study's folder as it is now, read without its lock, so also while the study runs."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from evosmith.errors import InputError
from evosmith.files import is_file
from evosmith.study.run import Run
from evosmith.study.store import DATABASE, Store, require_writable, stored_format

SEEDS_WITH_EXTRA = 200


@dataclass(frozen=True)
class Snapshot:
    """`result` is the last finished answer, if any. To save memory, only runs of the latest stage keep their `extra`,
    and only for the first 200 seeds of each instance.
    """

    description: dict[str, Any]
    runs: list[Run]
    budget: int
    result: dict[str, Any] | None

    @property
    def finished(self) -> bool:
        """Whether the result is about all the runs. A table of results has none of its own."""
        return self.result is not None and (not self.runs or self.result["runs"] == len(self.runs))


def read_snapshot(folder: Path) -> Snapshot:
    path = folder / DATABASE
    if not is_file(path):
        raise InputError(
            f"{folder} holds no study: it has no {DATABASE}. Give the folder that --out named, or NAME.study"
        )
    require_writable(folder)
    try:
        with closing(sqlite3.connect(_read_only(path), uri=True)) as connection:
            connection.execute("BEGIN")  # all reads see one moment
            stored_format(connection, path)
            store = Store(connection, folder)
            description, budgets, result = map(store.note, ("description", "budgets", "result"))
            runs = _runs(store)
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if description is None:
        raise InputError(f"{folder} does not say what its study is; give the study's command again, and then this one")
    return Snapshot(description, runs, budgets[-1] if budgets else 0, result)


def _read_only(path: Path) -> str:
    """SQLite takes no host in a URI, so that of a Windows share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.resolve().as_uri()) + "?mode=ro"


def _runs(store: Store) -> list[Run]:
    runs: list[Run] = []
    position, latest, kept = 0, store.latest_stage_start(), defaultdict[int, set[int]](set)
    for number in count():
        if (batch := store.batch(number)) is None:
            break
        stage, requests = batch
        for place, reply in store.replies(range(position, position + len(requests))).items():
            request = requests[place - position]
            if number >= latest and len(kept[request.instance]) < SEEDS_WITH_EXTRA:
                kept[request.instance].add(request.seed)
            if reply.extra_json is not None and request.seed not in kept[request.instance]:
                reply = reply._replace(extra_json=None)
            runs.append(Run.of(stage, request, reply))
        position += len(requests)
    return runs
