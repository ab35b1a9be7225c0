"""How the stages of a tune job get their runs, and read costs from them."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from evosmith.errors import StudyError, unknown
from evosmith.study import Job, Ledger, Request, Run

SINGLE_COST = "cost"
_LARGEST = 1e300  # a penalty such as the largest float must not overflow a sum
_INSTANCES_TO_HOLD_OUT = 9  # with fewer, a third would be too few for an interval

_Key = tuple[str, int, float | None]  # a config, an instance and a limit


@dataclass(frozen=True)
class Sampling:
    """What a study's options say about making runs and judging them. `instances` is their number.

    The last `reserved` of them are those that the user held out. With `cappable`, the cost is the run's time, and the
    target honours a request's `limit`. `max_time` is the seconds that a round may take.
    """

    instances: int
    deterministic: bool
    maximize: bool | tuple[str, ...]
    strict: bool
    batch: int | None
    reserved: int = 0
    cappable: bool = False
    max_time: float | None = None

    @property
    def held_out(self) -> int:
        """How many instances are kept for confirmation: new seeds tell nothing about a deterministic target."""
        if self.reserved:
            return self.reserved
        return self.instances // 3 if self.deterministic and self.instances >= _INSTANCES_TO_HOLD_OUT else 0

    @property
    def training(self) -> int:
        return self.instances - self.held_out


class Sampler:
    """Turns requests into runs, and runs into costs for which lower is always better."""

    def __init__(self, ledger: Ledger, sampling: Sampling) -> None:
        self.ledger = ledger
        self.sampling = sampling
        self.names: tuple[str, ...] = ()
        self.signs = np.ones(1)
        shuffled = ledger.rng(0, 0).permutation(sampling.instances).tolist()
        shuffled.sort(key=lambda instance: instance >= sampling.instances - sampling.reserved)
        self.training: list[int] = shuffled[: sampling.training]
        self.confirming: list[int] = shuffled[sampling.training :] or self.training
        self._known: dict[_Key, Run] = {}

    def training_instances(self, count: int, offset: int = 0) -> list[int]:
        return [self.training[(offset + j) % len(self.training)] for j in range(count)]

    def runs(self, stage: str, count: int, propose: Callable[[], Sequence[Request]]) -> Job[list[Run]]:
        """The runs for `count` requests. A deterministic target never repeats a config on an instance."""
        if not self.sampling.deterministic:
            return (yield from self._make(stage, count, propose))
        keys, new = self._unknown(propose())
        made = yield from self._make(stage, len(new), lambda: list(new.values()))
        return self._recalled(keys, new, made)

    def begin(self, stage: str, requests: Sequence[Request]) -> Job[list[Run]]:
        """Plan one batch now. What comes back waits for its runs, so the job can plan another first."""
        keys, new = self._unknown(requests) if self.sampling.deterministic else ([], {})
        ticket = self.ledger.plan(stage, lambda: list(new.values()) if keys else requests)

        def wait() -> Job[list[Run]]:
            made = self._checked((yield from self.ledger.wait(ticket)))
            return self._recalled(keys, new, made) if keys else made

        return wait()

    def paired_runs(self, stage: str, configs: Sequence[dict], instances: Sequence[int]) -> Job[list[list[Run]]]:
        """For each config, a run on each of `instances`, with seeds that are new but shared between the configs."""
        pairs = list(zip(instances, self.ledger.seeds(len(instances)), strict=True))
        runs = yield from self.runs(
            stage, len(configs) * len(pairs), lambda: [Request(config, *pair) for pair in pairs for config in configs]
        )
        return [runs[index :: len(configs)] for index in range(len(configs))]

    def costs(self, runs: Sequence[Run]) -> np.ndarray:
        """Shape (runs, costs), with NaN for failed and capped runs. Until a run has succeeded there is one column."""
        columns = [
            [run.cost[name] if isinstance(run.cost, dict) else run.cost for run in runs]
            for name in self.names or (SINGLE_COST,)
        ]
        costs = np.array(columns, dtype=float).T
        return np.clip(costs * self.signs, -_LARGEST, _LARGEST)

    def _make(self, stage: str, count: int, propose: Callable[[], Sequence[Request]]) -> Job[list[Run]]:
        """Plan the requests in batches, each before the wait for the one before it, so that workers stay busy."""
        requests, size = cache(propose), self.sampling.batch or max(count, 1)
        runs: list[Run] = []
        waiting = None
        for first in range(0, max(count, 1), size):
            ticket = self.ledger.plan(stage, lambda: requests()[first : first + size])  # noqa: B023
            if waiting:
                runs += yield from self.ledger.wait(waiting)
            waiting = ticket
        runs += yield from self.ledger.wait(ticket)
        return self._checked(runs)

    def _unknown(self, requests: Sequence[Request]) -> tuple[list[_Key], dict[_Key, Request]]:
        """The key of each request to a deterministic target, and the requests that no earlier run answers."""
        keys = [(json.dumps(request.config), request.instance, request.limit) for request in requests]
        keys = [(*key[:2], None) if (*key[:2], None) in self._known else key for key in keys]
        return keys, {key: request for key, request in zip(keys, requests, strict=True) if key not in self._known}

    def _recalled(self, keys: Sequence[_Key], new: Iterable[_Key], made: Sequence[Run]) -> list[Run]:
        for key, run in zip(new, made, strict=True):
            self._known[key] = run
            if not run.capped:  # it answers for any limit
                self._known[*key[:2], None] = run
        return [self._known[key] for key in keys]

    def _checked(self, runs: list[Run]) -> list[Run]:
        costs = (run.cost for run in runs if run.cost is not None)
        for names in dict.fromkeys(tuple(cost) if isinstance(cost, dict) else (SINGLE_COST,) for cost in costs):
            self._check_names(names)
        return runs

    def _check_names(self, names: tuple[str, ...]) -> None:
        maximize = self.sampling.maximize
        if not self.names:
            maximized = (names if maximize else ()) if isinstance(maximize, bool) else maximize
            for name in maximized:
                if name not in names:
                    raise unknown("cost to maximize", name, names)
            self.names, self.signs = names, np.array([-1.0 if name in maximized else 1.0 for name in names])
        elif names != self.names and set(names) != set(self.names):
            raise StudyError(
                f"the target returned the costs {list(self.names)} and later {list(names)}; keep them the same"
            )
