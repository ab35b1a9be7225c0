"""Ask and tell, for those who make the runs themselves."""

import os
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evosmith.api.instances import list_instances
from evosmith.api.setup import as_space, task_for
from evosmith.api.tuning import open_tuning
from evosmith.errors import InputError, unknown, whole_number
from evosmith.space import Config
from evosmith.study import Cost, Request
from evosmith.study.ledger import MAX_RUNS
from evosmith.study.run import Reply, reply_of
from evosmith.tuning import Tuner, TuneResult

_OPTIONS = ("method", "forbidden", "regions", "initial", "maximize", "dominance", "deterministic", "batch", "max_time")


@dataclass(frozen=True)
class Asked:
    """A run to make. Its `number` stays the same when the study is opened again."""

    number: int
    config: Config
    instance: Any
    seed: int


class Study:
    """The study that `tune` makes of the same arguments, with the same answer, in whatever order runs are told.

    >>> import evosmith as es
    >>> with es.Study({"n": es.Int(0, 20)}, runs=300) as study:
    ...     while not study.done:
    ...         for run in study.ask():
    ...             study.tell(run, abs(run.config["n"] - 7))
    >>> study.result.best
    {'n': 7}

    With `out`, each told run is stored at once, and runs that were asked but not told are asked again on reopening.
    """

    def __init__(
        self,
        space: Any,
        *,
        instances: Any = None,
        held_out: Any = None,
        runs: int | None = None,
        seed: int = 1,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        if wrong := [name for name in options if name not in _OPTIONS]:
            raise unknown("option", wrong[0], ("instances", "held_out", "runs", "seed", "out", *_OPTIONS))
        self._instances, reserved = list_instances(instances, held_out)
        task = task_for(as_space(space), len(self._instances), held_out=reserved, **options)
        self._untold: dict[int, Request] = {}
        self._unasked: deque[int] = deque()
        self._result: TuneResult | None = None
        with ExitStack() as stack:
            self._ledger = stack.enter_context(open_tuning(task, None, self._instances, Path(), runs, seed, out))
            self._tuner = Tuner(task, self._ledger)
            self._job = self._tuner.job()
            self._advance()
            self._stack: ExitStack | None = stack.pop_all()

    @property
    def done(self) -> bool:
        return self._result is not None

    @property
    def result(self) -> TuneResult:
        """The answer; until the study is done, the search's guess so far."""
        return self._result or self._tuner.partial_result()

    def ask(self, count: int | None = None) -> list[Asked]:
        """Up to `count` runs, or all that can be made now. There are none while the study waits to be told more."""
        count = MAX_RUNS if count is None else whole_number("count", count, 1, MAX_RUNS)
        asked: list[Asked] = []
        while self._unasked and len(asked) < count:
            if request := self._untold.get(number := self._unasked.popleft()):
                asked.append(Asked(number, dict(request.config), self._instances[request.instance], request.seed))
        return asked

    def tell(self, run: Asked | int, cost: Cost | None = None, *, error: str | None = None) -> None:
        """Record a run, or its number, with its cost or with the error of a failed run."""
        number = run.number if isinstance(run, Asked) else run
        if self._stack is None:
            raise InputError("the study is closed; open it again to go on")
        if not isinstance(number, int) or number not in self._untold:
            raise InputError(f"run {number!r} is not waiting to be told: it was told already, or never asked")
        if (cost is None) == (error is None):
            raise InputError("tell either a cost, or the error of a failed run")
        reply = reply_of(cost, 0.0) if error is None else Reply(None, str(error).encode(errors="replace").decode())
        del self._untold[number]
        try:
            self._ledger.tell([(number, reply)])
            self._advance()
        except BaseException as failure:
            stack, self._stack = self._stack, None
            stack.__exit__(type(failure), failure, failure.__traceback__)  # it words the store's errors
            raise

    def close(self) -> None:
        """Let go of the study's folder."""
        if self._stack:
            self._stack.close()
            self._stack = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _advance(self) -> None:
        try:
            next(self._job)
        except StopIteration as end:
            self._ledger.require_success()
            self._ledger.save_result(end.value.to_json())
            self._result = end.value
        requests = dict(self._ledger.ask())
        self._untold |= requests
        self._unasked += requests
