"""Worker processes, for targets that hold the GIL."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress

import cloudpickle
import psutil
from loky import ProcessPoolExecutor, cpu_count

from evosmith.errors import InputError, StudyError
from evosmith.study.process_tree import end_tree
from evosmith.study.run import Reply, Request, describe_failure

_WATCH_SECONDS = 0.5
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_call: Callable[[Request], Reply] | StudyError  # in a worker process: what makes a run


def pickled(work: object, what: str = "the target or an instance") -> bytes:
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise InputError(
            f"{what} cannot be sent to worker processes ({error}); "
            "create that object inside the function that uses it, or use one worker"
        ) from None


def thread_limits(share: int) -> dict[str, str]:
    """A worker's environment, in which numerical libraries use its share of the cores."""
    return {name: os.environ.get(name, str(share)) for name in _THREAD_LIMITS}


class Processes:
    """Passes each calling thread's runs to a process of its own, so that a crash costs only the run that caused it."""

    def __init__(self, call: bytes, workers: int) -> None:
        self._pickled = call
        self._environment = thread_limits(max(1, cpu_count() // workers))
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __call__(self, request: Request) -> Reply:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                return Reply(None, "cancelled")
            if thread not in self._pools:
                self._pools[thread] = ProcessPoolExecutor(
                    1, initializer=_start, initargs=(self._pickled, os.getpid()), env=self._environment
                )
            future = self._pools[thread].submit(_run, request)
        try:
            return future.result()
        except BrokenExecutor:
            with self._lock:
                self._pools.pop(thread).shutdown(wait=False)
            return Reply(None, "the worker process died: the target crashed, or was killed for lack of memory")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for pool in self._pools.values():
                pool.shutdown(kill_workers=True)


def serve(parent: int) -> None:
    """Call it in a new worker process. Its parent then decides what Ctrl-C does, and is not outlived."""
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_end_with, args=(psutil.Process(parent),), daemon=True).start()


def _start(call: bytes, parent: int) -> None:
    global _call
    serve(parent)
    try:
        _call = cloudpickle.loads(call)
    except Exception as error:
        _call = StudyError(f"a worker process could not load the target: {describe_failure(error)}")


def _end_with(parent: psutil.Process) -> None:
    """A killed study leaves no worker behind, nor anything that a worker started."""
    with suppress(psutil.Error):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    end_tree(os.getpid())


def _run(request: Request) -> Reply:
    if isinstance(_call, StudyError):
        raise _call
    return _call(request)
