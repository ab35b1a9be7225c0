"""Ending a run's processes: when it is over, and also when evosmith itself is killed.

Run as a script, this file is the guard. It hears of each run on standard input, which the system closes however
its parent dies, and then clears away those that were in flight.
"""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO, Any, cast

import psutil

# For Popen: a child that Ctrl-C does not reach, so that it is not mistaken for a failed run.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}

_lock = threading.Lock()


def end_tree(leader: int, *, alive: bool = True) -> None:
    """Kill a process, its descendants and, if it leads a session, the orphans that are left there."""
    victims = []
    if alive:
        with suppress(psutil.Error):
            process = psutil.Process(leader)
            victims = [*process.children(recursive=True), process]
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
        for pid in psutil.pids():  # `timeout` and shells with job control make groups of their own
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == leader:
                    victims.append(psutil.Process(pid))
    for victim in victims:
        with suppress(psutil.Error):
            victim.kill()


def start_guard() -> None:
    """Have the guard ready, so that a process is guarded from the moment that it starts."""
    with _lock:
        _guard()


@contextmanager
def guarded(leader: int, scratch: str) -> Iterator[None]:
    """Should this process die within the block, the guard ends the tree and removes the folder."""
    _tell(leader, scratch)
    try:
        yield
    finally:
        _tell(leader, None)


def _tell(leader: int, scratch: str | None) -> None:
    with _lock, suppress(OSError):  # a broken pipe, which Windows calls an invalid argument
        _guard().write(json.dumps([leader, scratch]).encode() + b"\n")


@cache
def _guard() -> IO[bytes]:
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", __file__]
    guard = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **APART)
    atexit.register(guard.communicate)
    return cast(IO[bytes], guard.stdin)


def _stand_guard() -> None:
    running = {}
    for leader, scratch in map(json.loads, sys.stdin):
        running[leader] = scratch
        if scratch is None:
            del running[leader]
    for leader, scratch in running.items():
        end_tree(leader)
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _stand_guard()
