"""The SQLite file that keeps a study."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evosmith.errors import InputError, StudyError
from evosmith.files import write_whole
from evosmith.study.run import Reply, Request

FORMAT = 1
DATABASE, RESULT, REPORT, ALGORITHM_FILE = "study.sqlite", "result.json", "report.html", "algorithm.txt"
_RESULTS = (RESULT, REPORT, ALGORITHM_FILE)

_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE batches (number INTEGER PRIMARY KEY, stage TEXT NOT NULL, configs TEXT NOT NULL, requests TEXT NOT NULL);
CREATE TABLE runs (position INTEGER PRIMARY KEY, cost, error TEXT, extra TEXT, seconds REAL NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class _Damaged(sqlite3.DatabaseError):
    """SQLite keeps no checksums, so it hands a damaged text over as it is."""


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError):
        raise _Damaged("one of its records is damaged") from None


class Store:
    """Batches as they were planned, runs by their position in the plan, and named JSON notes.

    Each write is one transaction. A run's cost is a number, or JSON text when there are several.
    """

    def __init__(self, connection: sqlite3.Connection, folder: Path | None) -> None:
        self._sql = connection
        self.folder = folder

    def note(self, name: str) -> Any:
        row = self._sql.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        with _intact():
            return None if row is None else json.loads(row[0])

    def put_note(self, name: str, value: Any) -> None:
        with self._sql:
            self._sql.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def batch(self, number: int) -> tuple[str, list[Request]] | None:
        row = self._sql.execute("SELECT stage, configs, requests FROM batches WHERE number = ?", (number,)).fetchone()
        if row is None:
            return None
        with _intact():
            configs = json.loads(row[1])
            return row[0], [Request(configs[config], *rest) for config, *rest in json.loads(row[2])]

    def latest_stage_start(self) -> int:
        """The number of the batch from which on the stage has stayed the same."""
        latest = "SELECT stage FROM batches ORDER BY number DESC LIMIT 1"
        return self._sql.execute(
            f"SELECT ifnull(max(number) + 1, 0) FROM batches WHERE stage != ({latest})"
        ).fetchone()[0]

    def put_batch(self, number: int, stage: str, requests: Sequence[Request]) -> None:
        configs: dict[str, int] = {}
        rows = [
            (configs.setdefault(json.dumps(config), len(configs)), int(instance), int(seed), limit and float(limit))
            for config, instance, seed, limit in requests
        ]
        with self._sql:
            record = (number, stage, f"[{','.join(configs)}]", json.dumps(rows, separators=(",", ":")))
            self._sql.execute("INSERT INTO batches VALUES (?, ?, ?, ?)", record)

    def replies(self, positions: range) -> dict[int, Reply]:
        rows = self._sql.execute(
            "SELECT * FROM runs WHERE position >= ? AND position < ?", (positions.start, positions.stop)
        )
        with _intact():
            return {
                position: Reply(json.loads(cost) if isinstance(cost, str) else cost, *rest)
                for position, cost, *rest in rows
            }

    def put_replies(self, replies: Sequence[tuple[int, Reply]]) -> None:
        rows = [
            (position, json.dumps(reply.cost) if isinstance(reply.cost, dict) else reply.cost, *reply[1:])
            for position, reply in replies
        ]
        with self._sql:
            self._sql.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", rows)

    def has_success(self) -> bool:
        return self._sql.execute("SELECT 1 FROM runs WHERE error IS NULL LIMIT 1").fetchone() is not None

    def clear(self) -> None:
        self._sql.executescript("BEGIN; DELETE FROM notes; DELETE FROM batches; DELETE FROM runs; COMMIT;")
        if self.folder is not None:
            (self.folder / RESULT).unlink(missing_ok=True)

    def put_result(self, result: Any) -> None:
        """The note is what reports read. The file is a copy for people and other programs."""
        if self.folder is not None:
            self.put_note("result", result)
            write_whole(self.folder / RESULT, json.dumps(result, indent=2).encode() + b"\n")


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """The store in a study folder, locked against other processes; or one in memory."""
    path = ":memory:" if folder is None else folder / DATABASE
    with ExitStack() as stack:
        try:
            if folder is not None:
                _refuse_to_overwrite(folder)
                require_writable(folder)
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder / "study.lock", timeout=0))
            connection = stack.enter_context(closing(sqlite3.connect(path)))
            _prepare(connection, path)
        except Timeout:
            raise InputError(f"{folder} is in use by another study; wait for it, or choose another folder") from None
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot keep a study in {folder}: {error}; choose another folder") from None
        try:
            yield Store(connection, folder)
        except _Damaged as error:
            raise InputError(f"{path}: {error}; restore it from a copy, or choose another folder") from None
        except sqlite3.Error as error:
            raise StudyError(
                f"{path}: {error}. If the disk is full, make room: the stored runs are whole, and the same command "
                "goes on"
            ) from error


def _refuse_to_overwrite(folder: Path) -> None:
    if not (folder / DATABASE).exists() and (taken := [name for name in _RESULTS if (folder / name).exists()]):
        raise InputError(f"{folder} holds no study, and one would overwrite its {taken[0]}; choose another folder")


def require_writable(folder: Path) -> None:
    """Even to read a study, SQLite makes files beside it."""
    if (folder / DATABASE).exists() and not os.access(folder, os.W_OK):
        raise InputError(f"the study in {folder} is read-only; copy its folder to a place where you can write")


def stored_format(connection: sqlite3.Connection, path: Path | str) -> int:
    """0 for a database that is still empty."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version not in (0, FORMAT):
        raise InputError(f"{path} has format {version}, and this evosmith reads {FORMAT}; use the one that wrote it")
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if tables and not (version and tables >= {"notes", "batches", "runs"}):
        raise InputError(f"{path} is another program's database; choose another folder")
    return version


def _prepare(connection: sqlite3.Connection, path: Path | str) -> None:
    version = stored_format(connection, path)
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise _Damaged("its database is damaged")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")  # a killed process loses nothing; a power cut, the last runs
    if version == 0:
        connection.executescript(_SCHEMA)
