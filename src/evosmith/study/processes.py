"""Worker processes, for targets that hold the GIL."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor

import cloudpickle
from loky import ProcessPoolExecutor, cpu_count

from evosmith.errors import InputError
from evosmith.study.run import Reply, Request, describe_failure

_IDLE_SECONDS = 120  # after which a worker leaves, so that a killed study leaves none behind
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

_call: Callable[[Request], Reply]  # in a worker process: what makes a run


class Processes:
    """Passes each calling thread's runs to a process of its own, so that a crash costs only the run that caused it."""

    def __init__(self, call: Callable[[Request], Reply], workers: int) -> None:
        try:
            self._pickled = cloudpickle.dumps(call)
        except Exception as error:
            raise InputError(
                f"the target or an instance cannot be sent to worker processes ({error}); "
                "create that object inside the target, or use one worker"
            ) from None
        share = str(max(1, cpu_count() // workers))
        self._environment = {name: os.environ.get(name, share) for name in _THREAD_LIMITS}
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
                    1, timeout=_IDLE_SECONDS, initializer=_start, initargs=(self._pickled,), env=self._environment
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


def _start(pickled: bytes) -> None:
    global _call
    signal.signal(signal.SIGINT, lambda *_: None)  # the study's own process decides what Ctrl-C does
    try:
        _call = cloudpickle.loads(pickled)
    except Exception as error:
        failure = Reply(None, f"a worker process could not load the target: {describe_failure(error)}")
        _call = lambda _: failure  # noqa: E731


def _run(request: Request) -> Reply:
    return _call(request)
