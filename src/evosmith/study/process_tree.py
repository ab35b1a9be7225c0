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
import time
from contextlib import suppress
from functools import cache
from typing import IO, Any, cast

import psutil

# For Popen: a child that Ctrl-C does not reach, so that it is not mistaken for a failed run.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}

_MARK, _STARTING = "EVOSMITH_SCRATCH", 0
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


class Guarded:
    """Should this process die within the block, the guard ends the run's processes and removes its `scratch` folder.

    Start the program with `environment`, by which the guard can find it in the moment before `started` is called.
    """

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.environment = {**os.environ, _MARK: scratch}

    def __enter__(self) -> "Guarded":
        _tell(self._scratch, _STARTING)
        return self

    def started(self, leader: int) -> None:
        _tell(self._scratch, leader)

    def __exit__(self, *_: object) -> None:
        _tell(self._scratch, None)


def _tell(scratch: str, leader: int | None) -> None:
    with _lock, suppress(OSError):  # a broken pipe, which Windows calls an invalid argument
        _guard().write(json.dumps([scratch, leader]).encode() + b"\n")


@cache
def _guard() -> IO[bytes]:
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", __file__]
    guard = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **APART)
    atexit.register(guard.communicate)
    return cast(IO[bytes], guard.stdin)


def _stand_guard() -> None:
    running = {}
    for scratch, leader in map(json.loads, sys.stdin):
        running[scratch] = leader
        if leader is None:
            del running[scratch]
    for scratch, leader in running.items():
        for pid in _marked(scratch) if leader == _STARTING else [leader]:
            end_tree(pid)
        shutil.rmtree(scratch, ignore_errors=True)


def _marked(scratch: str) -> list[int]:
    time.sleep(0.1)  # A child has its parent's environment until it becomes the program.
    return [one.pid for one in psutil.process_iter(["environ"]) if (one.info["environ"] or {}).get(_MARK) == scratch]


if __name__ == "__main__":
    _stand_guard()
