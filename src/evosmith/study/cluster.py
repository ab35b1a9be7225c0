"""Runs on the workers of a Dask scheduler."""

import multiprocessing
import threading
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

import cloudpickle

from evosmith.errors import InputError, StudyError, missing_extra
from evosmith.study.processes import Processes, pickled
from evosmith.study.run import Reply, Request, Target, describe_failure, make_run

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise missing_extra("cluster", "running on a scheduler") from None

_WINDOW = 4096  # runs that the scheduler knows of at a time
_GRACE = 0.2  # seconds in which a failure may turn out to come from the worker's own end


class Cluster:
    """Sends the target once to every worker, present or future, and then only requests.

    The scheduler repeats the runs of a worker that dies, so its death is never a failed run.
    """

    def __init__(self, target: Target, instances: Sequence[Any], scheduler: Any) -> None:
        station = _Station(pickled(partial(make_run, target, instances)), isolated=not target.releases_gil)
        self._own = isinstance(scheduler, str)
        self._client = _connect(scheduler)
        self._name = f"evosmith-{uuid.uuid4().hex}"
        self._waiting: deque[tuple[int, Request]] = deque()
        self._sent: dict[Any, tuple[int, Request]] = {}
        self._finished = as_completed(loop=self._client.loop)
        try:
            self._client.register_plugin(station, name=self._name)
        except Exception as error:
            self.close()
            raise StudyError(f"the workers need this version of evosmith and of Python: {error}") from error

    def submit(self, requests: Sequence[tuple[int, Request]]) -> None:
        self._waiting.extend(requests)

    def collect(self) -> list[tuple[int, Reply]]:
        replies: list[tuple[int, Reply]] = []
        while not replies:
            try:
                self._send()
                futures = self._finished.next_batch()
                results = self._client.gather(futures)
            except (CancelledError, KilledWorker, OSError) as error:
                raise StudyError(f"lost the scheduler or its workers ({error}); the same command goes on") from error
            for future, reply in zip(futures, results, strict=True):
                position, request = self._sent.pop(future)
                if isinstance(reply, Exception):
                    raise reply
                if reply is None:
                    self._waiting.appendleft((position, request))
                else:
                    replies.append((position, reply))
        return replies

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            if self._client.status == "running":
                self._client.cancel(list(self._sent))
                self._client.unregister_worker_plugin(self._name)
        if self._own:
            self._client.close()

    def _send(self) -> None:
        tasks = [self._waiting.popleft() for _ in range(min(len(self._waiting), _WINDOW - len(self._sent)))]
        if tasks:
            # As bytes, because Dask looks inside tuples and dicts for the keys of other tasks.
            requests = [cloudpickle.dumps(request) for _, request in tasks]
            futures = self._client.map(_run, requests, study=self._name, pure=False)
            self._sent.update(zip(futures, tasks, strict=True))
            self._finished.update(futures)


def _connect(scheduler: Any) -> Client:
    if isinstance(scheduler, Client):
        return scheduler
    if not isinstance(scheduler, str):
        raise InputError(f"scheduler must be an address such as 'tcp://host:8786', or a Dask Client, not {scheduler!r}")
    try:
        return Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a scheduler at {scheduler}: {error}; start it with `dask scheduler`") from None


class _Station(WorkerPlugin):
    """A study's place on one worker. An `isolated` target runs in child processes, as it does on one machine."""

    def __init__(self, call: bytes, *, isolated: bool) -> None:
        self._pickled, self._isolated = call, isolated

    def setup(self, worker: Any) -> None:
        self._threads = worker.state.nthreads
        self._closed, self._lock = threading.Event(), threading.Lock()
        self._call: Callable[[Request], Reply] | None = None
        self._cancel: Callable[[], None] | None = None

    def teardown(self, worker: Any) -> None:
        self._closed.set()
        if self._cancel:
            self._cancel()

    def run(self, request: Request) -> Reply | None:
        with self._lock:
            self._call = self._call or self._load()
        reply = None if self._closed.is_set() else self._call(request)
        return None if self._closed.wait(_GRACE if reply and reply.error else 0) else reply

    def _load(self) -> Callable[[Request], Reply]:
        if self._isolated:
            multiprocessing.current_process().daemon = False  # a nanny's worker is a daemon, which may have no children
            processes = Processes(self._pickled, self._threads)
            self._cancel = processes.close
            return processes
        try:
            call = cloudpickle.loads(self._pickled)
        except Exception as error:
            raise StudyError(f"a worker could not load the target: {describe_failure(error)}") from None
        self._cancel = getattr(call.args[0], "cancel", None)
        return call


def _run(request: bytes, study: str) -> Reply | InputError | StudyError | None:
    """None if the worker is closing, so that another must make the run. Dask may change the type of a raised error."""
    station: Any = get_worker().plugins.get(study)
    try:
        return station and station.run(cloudpickle.loads(request))
    except (InputError, StudyError) as error:
        return type(error)(*error.args)
