"""The loop between a job and an executor."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from evosmith.study.executors import choose_executor, count_workers
from evosmith.study.ledger import Job, Ledger
from evosmith.study.run import Target

T = TypeVar("T")
Watcher = Callable[[Ledger], None]


def drive(
    job: Job[T],
    ledger: Ledger,
    target: Target,
    instances: Sequence[Any],
    *,
    workers: int | None = None,
    scheduler: Any = None,
    watch: Watcher | None = None,
) -> T | None:
    """Make the runs that a job plans, and return what it returns; or None, after Ctrl-C.

    `scheduler` is a Dask scheduler's address or client, whose workers then make the runs. `watch` is called
    before each wait for runs, so it must be quick.
    """
    try:
        with closing(choose_executor(target, instances, count_workers(target, workers), scheduler)) as executor:
            while True:
                try:
                    next(job)
                except StopIteration as end:
                    ledger.require_success()
                    return end.value
                executor.submit(ledger.ask())
                if watch:
                    watch(ledger)
                ledger.tell(executor.collect())
    except KeyboardInterrupt:
        return None
