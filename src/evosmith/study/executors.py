"""Executors: where runs are made."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from evosmith.errors import whole_number
from evosmith.study.run import Reply, Request, Target, make_run

MAX_WORKERS = 1024
_PATIENCE = 2.0  # seconds for cancelled runs to return


class Executor(Protocol):
    def submit(self, requests: Sequence[tuple[int, Request]]) -> None:
        """Queue runs, each with its position in the plan."""

    def collect(self) -> list[tuple[int, Reply]]:
        """Wait until a run is finished, and give all that are."""

    def close(self) -> None:
        """Stop, abandoning the runs that are not finished."""


def count_workers(target: Target, workers: int | None) -> int:
    """The workers asked for; by default every core for compiled runs, and otherwise one."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    if not target.releases_gil or getattr(target, "outside", False):
        return 1
    from loky import cpu_count  # honours a container's quota, unlike os.cpu_count

    return cpu_count()


def choose_executor(target: Target, instances: Sequence[Any], workers: int, scheduler: Any) -> Executor:
    if (workers > 1 or scheduler is not None) and hasattr(target, "expect_parallel_runs"):
        target.expect_parallel_runs()
    if scheduler is not None:
        from evosmith.study.cluster import Cluster

        return Cluster(target, instances, scheduler)
    call = partial(make_run, target, instances)
    if target.releases_gil:
        return Threads(call, workers, getattr(target, "cancel", None))
    if workers == 1:
        return Serial(call)
    from evosmith.study.processes import Processes, pickled

    processes = Processes(pickled(call), workers)
    return Threads(processes, workers, processes.close, always_cancel=True)


class Serial:
    """Makes runs in the caller's own thread, where debuggers and signals work."""

    def __init__(self, call: Callable[[Request], Reply]) -> None:
        self._call = call
        self._queue: deque[tuple[int, Request]] = deque()

    def submit(self, requests: Sequence[tuple[int, Request]]) -> None:
        self._queue.extend(requests)

    def collect(self) -> list[tuple[int, Reply]]:
        position, request = self._queue.popleft()
        return [(position, self._call(request))]

    def close(self) -> None:
        self._queue.clear()


class Threads:
    """Makes runs in daemon threads; those of `concurrent.futures` would hold up the exit after Ctrl-C.

    `cancel` is called on closing if runs are unfinished, or with `always_cancel` in any case.
    """

    def __init__(
        self,
        call: Callable[[Request], Reply],
        workers: int,
        cancel: Callable[[], None] | None,
        always_cancel: bool = False,
    ) -> None:
        self._call, self._cancel, self._always_cancel = call, cancel, always_cancel
        self._todo: SimpleQueue[tuple[int, Request] | None] = SimpleQueue()
        self._done: SimpleQueue[tuple[int, Reply] | BaseException] = SimpleQueue()
        self._unfinished = 0
        self._closed = False
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()

    def submit(self, requests: Sequence[tuple[int, Request]]) -> None:
        self._unfinished += len(requests)
        for request in requests:
            self._todo.put(request)

    def collect(self) -> list[tuple[int, Reply]]:
        replies: list[tuple[int, Reply]] = []
        while not replies or not self._done.empty():
            with suppress(Empty):  # a wait without a time-out may not notice Ctrl-C
                reply = self._done.get(timeout=0.1)
                if isinstance(reply, BaseException):
                    raise reply
                replies.append(reply)
        self._unfinished -= len(replies)
        return replies

    def close(self) -> None:
        self._closed = True
        for _ in self._threads:
            self._todo.put(None)
        if self._cancel and (self._unfinished or self._always_cancel):
            self._cancel()
            deadline = time.monotonic() + _PATIENCE
            for thread in self._threads:
                thread.join(max(0.0, deadline - time.monotonic()))

    def _work(self) -> None:
        while (task := self._todo.get()) and not self._closed:
            try:
                self._done.put((task[0], self._call(task[1])))
            except BaseException as error:
                self._done.put(error)
