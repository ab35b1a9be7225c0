"""A run: what is asked of a target, and what comes back."""

import json
import math
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

Cost = float | dict[str, float]

_LONGEST_ERROR = 2000


@runtime_checkable
class Target(Protocol):
    """The thing that a study runs. It is pickled when runs go to other processes.

    A target that releases the GIL runs in threads, by default on every core. If it also has a method `cancel()`,
    that is called from another thread when the study stops early, and the runs in flight should then return soon;
    what they return is thrown away.

    A target with a true `outside` starts other programs, so it gets one worker by default. One with a true `cappable`
    has its time as its cost: it takes a request's `limit` as a keyword, and raises `Capped` on reaching it.
    A method `expect_parallel_runs()` is called before the first run, if runs may overlap.
    """

    @property
    def releases_gil(self) -> bool: ...

    @property
    def identity(self) -> Any:
        """Plain data that changes when the costs would, so that a stored study is not resumed with another target."""

    def __call__(self, config: dict[str, Any], instance: Any, seed: int, /) -> Any:
        """A cost, a dict of costs, or an `Outcome`."""


@dataclass(frozen=True)
class Outcome:
    """What a target returns to store `extra`, a little JSON-able data, beside its cost."""

    cost: Cost
    extra: Any = None


class RunFailed(Exception):
    """Raised by a target whose message says all that there is to say about a failed run."""


class Capped(Exception):
    """Raised by a target that stopped a run at its request's limit."""


class Halt(Exception):
    """Raised by a target when no config is to blame: the study stops with its argument, and the run is not stored."""


class Request(NamedTuple):
    """A run to be made. `instance` is a position in the study's list of instances.

    A cappable target stops the run after `limit` seconds, and any other target ignores that.
    """

    config: dict[str, Any]
    instance: int
    seed: int
    limit: float | None = None


class Reply(NamedTuple):
    """What came of a request: a cost, an error, or neither if the run was capped."""

    cost: Cost | None
    error: str | None = None
    extra_json: str | None = None
    seconds: float = 0.0


class Run(NamedTuple):
    """A finished run. A failed one has an `error` and no `cost`. A capped one has neither: it needs over `limit`."""

    stage: str
    config: dict[str, Any]
    instance: int
    seed: int
    limit: float | None
    cost: Cost | None
    error: str | None
    extra_json: str | None
    seconds: float

    @classmethod
    def of(cls, stage: str, request: Request, reply: Reply) -> "Run":
        return cls._make((stage, *request, *reply))

    @property
    def failed(self) -> bool:
        return self.error is not None

    @property
    def capped(self) -> bool:
        return self.cost is None and self.error is None

    @property
    def extra(self) -> Any:
        """Decoded on demand, because a million decoded curves would not fit in memory."""
        return None if self.extra_json is None else json.loads(self.extra_json)


def make_run(target: Target, instances: Sequence[Any], request: Request) -> Reply:
    """Call the target once. Whatever goes wrong in it becomes a failed run."""
    cap = {"limit": request.limit} if request.limit is not None and getattr(target, "cappable", False) else {}
    began = time.perf_counter()
    try:
        returned = target(dict(request.config), instances[request.instance], request.seed, **cap)
    except Halt as halt:
        raise halt.args[0] from None
    except Capped:
        return Reply(None, None, None, time.perf_counter() - began)
    except (Exception, SystemExit) as error:
        message = str(error) if isinstance(error, RunFailed) else describe_failure(error)
        return Reply(None, message, None, time.perf_counter() - began)
    return reply_of(returned, time.perf_counter() - began)


def reply_of(returned: Any, seconds: float) -> Reply:
    """What a target returned, checked."""
    cost, extra = (returned.cost, returned.extra) if isinstance(returned, Outcome) else (returned, None)
    try:
        return Reply(_checked(cost), None, None if extra is None else json.dumps(extra, separators=(",", ":")), seconds)
    except (TypeError, ValueError, OverflowError):
        message = f"the target returned {repr(returned)[:200]}; a cost is a finite number, or a dict of them"
        return Reply(None, message, None, seconds)


def describe_failure(error: BaseException) -> str:
    """The exception's message, and the line that raised it."""
    message = "".join(traceback.format_exception_only(error)).strip().encode(errors="replace").decode()
    if len(message) > _LONGEST_ERROR:
        message = f"{message[: _LONGEST_ERROR // 2]} ... {message[-_LONGEST_ERROR // 2 :]}"
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    return f"{message} ({frame.f_code.co_filename}, line {line})"


def _checked(cost: Any) -> Cost:
    if not isinstance(cost, float) and isinstance(cost, Mapping) and cost:
        return {str(name): _finite(value) for name, value in cost.items()}
    return _finite(cost)


def _finite(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)
