"""One execution of a program: never through a shell, within a time limit, and leaving no process behind."""

import re
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosmith.errors import StudyError
from evosmith.study.process_tree import APART, Guarded, end_tree
from evosmith.study.run import Halt, RunFailed
from evosmith.targets.output import Output

_DRAIN = 5.0  # seconds to wait for a pipe that a detached daemon may hold open


@dataclass(frozen=True)
class Finished:
    """`status` is None if the time ran out, and negative after a signal."""

    status: int | None
    seconds: float
    stdout: Output
    stderr: Output


class Launcher:
    """Runs programs from any number of threads, and can end them all from another."""

    def __init__(self) -> None:
        self._running: set[int] = set()
        self._cancelled = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Launcher, ()

    def run(
        self, arguments: Sequence[str], cwd: Path, scratch: Path, seconds: float | None, pattern: re.Pattern[str] | None
    ) -> Finished:
        with Guarded(str(scratch)) as guard:
            process = _start(arguments, cwd, guard.environment)
            guard.started(process.pid)
            return self._follow(process, seconds, pattern)

    def _follow(
        self, process: subprocess.Popen[bytes], seconds: float | None, pattern: re.Pattern[str] | None
    ) -> Finished:
        began, late = time.perf_counter(), threading.Event()
        outputs = Output(pattern), Output(pattern)
        readers = [
            threading.Thread(target=output.read, args=(pipe,), daemon=True)
            for output, pipe in zip(outputs, (process.stdout, process.stderr), strict=True)
        ]

        def expire() -> None:
            late.set()
            end_tree(process.pid)

        # A wait with a time-out polls, and would blur the measured time.
        timer = threading.Timer(min(seconds or 0, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        self._running.add(process.pid)
        try:
            for thread in readers if seconds is None else (*readers, timer):
                thread.start()
            if not self._cancelled:
                process.wait()
            elapsed, expired = time.perf_counter() - began, late.is_set()
        finally:
            timer.cancel()
            self._running.discard(process.pid)
            end_tree(process.pid, alive=process.returncode is None)
            process.wait()
        for reader in readers:
            reader.join(_DRAIN)
        return Finished(None if expired else process.returncode, elapsed, *outputs)

    def cancel(self) -> None:
        self._cancelled = True
        for leader in list(self._running):
            end_tree(leader)


def _start(arguments: Sequence[str], cwd: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            arguments, 0, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, cwd=cwd, env=environment, **APART
        )
    except ValueError as error:
        raise RunFailed(f"cannot pass {list(arguments)!r:.500} to a program: {error}") from None
    except OSError as error:
        advice = "a script needs a first line such as #!/bin/sh that names an installed interpreter, and LF line ends"
        raise Halt(StudyError(f"cannot start {arguments[0]} in {cwd}: {error.strerror}; {advice}")) from None
