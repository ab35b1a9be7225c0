"""The ledger: a job's only view of its study.

A job is a generator that plans batches of runs and waits for them:

    ticket = ledger.plan("search", lambda: [Request(config, 0, seed) for seed in ledger.seeds(10)])
    runs = yield from ledger.wait(ticket)

It must decide from what `wait` returns and from the ledger's seeds alone. Then its answer does not depend on
workers or timing, and resuming is running it again: stored batches come back at once.
"""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from evosmith.errors import InputError, StudyError, whole_number
from evosmith.study.fingerprint import fingerprint
from evosmith.study.run import Reply, Request, Run
from evosmith.study.store import Store, open_store

T = TypeVar("T")
Job = Generator[None, None, T]

MAX_RUNS = 10**9
_FIRST_RUNS = 20  # when so many fail before any succeeds, the target is broken
_PRIME = 2**31 - 1


@dataclass
class Ticket:
    """A planned batch."""

    stage: str
    positions: range
    missing: int


class Ledger:
    """The plan of a study and its finished runs.

    `budgets` holds the study's total at the end of each round. `status` is the job's line for a progress bar.
    """

    def __init__(self, store: Store, seed: int, budgets: Sequence[int]) -> None:
        self.seed = seed
        self.budgets = tuple(budgets)
        self.finished = 0
        self.stage = ""
        self.status = ""
        self._store = store
        self._runs: list[Run | None] = []
        self._pending: dict[int, tuple[Ticket, Request]] = {}
        self._unasked: list[tuple[int, Request]] = []
        self._batches = 0
        self._decisions = 0
        self._succeeded = store.has_success()
        self._multiplier = int(np.random.default_rng(seed).integers(1, _PRIME))

    @property
    def planned(self) -> int:
        """How many runs the job has planned so far."""
        return len(self._runs)

    @property
    def history(self) -> list[Run]:
        """The finished runs, in the order of the plan."""
        return [run for run in self._runs if run is not None]

    def seeds(self, count: int) -> list[int]:
        """Seeds, from 1 to 2^31 - 2, for the next batch. No other batch gets them if it has `count` runs or more."""
        # Both the product and the fifth power permute the residues, since 5 does not divide _PRIME - 1.
        return [pow(self._multiplier * (self.planned + 1 + offset), 5, _PRIME) for offset in range(count)]

    def rng(self, *labels: int) -> np.random.Generator:
        """A generator that depends only on the study's seed, the number of batches planned, and `labels`."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(self._batches, *labels)))

    def plan(self, stage: str, propose: Callable[[], Sequence[Request]]) -> Ticket:
        """Register the next batch. `propose` is not called if the batch is stored, so it must change no state."""
        if (stored := self._store.batch(self._batches)) is None:
            self._store.put_batch(self._batches, stage, propose())
            stored = self._store.batch(self._batches)  # read back, so that a resumed job sees the same values
        if stored is None or stored[0] != stage:
            raise StudyError(f"{self._store.folder} was planned by another version of evosmith; use a new folder")
        self._batches += 1
        requests = stored[1]
        ticket = Ticket(stage, range(self.planned, self.planned + len(requests)), 0)
        replies = self._store.replies(ticket.positions)
        for position, request in zip(ticket.positions, requests, strict=True):
            if position in replies:
                self._runs.append(Run.of(stage, request, replies[position]))
            else:
                self._runs.append(None)
                self._pending[position] = (ticket, request)
                self._unasked.append((position, request))
                ticket.missing += 1
        self.finished += len(replies)
        return ticket

    def wait(self, ticket: Ticket) -> Job[list[Run]]:
        """Suspend the job until a batch is finished. Its runs come in the order in which they were proposed."""
        self.stage = ticket.stage
        while ticket.missing:
            yield
        return [run for run in self._runs[ticket.positions.start : ticket.positions.stop] if run is not None]

    def decide(self, compute: Callable[[], T]) -> T:
        """Make a costly decision once, as plain JSON data other than None; a resumed job reads it back."""
        name = f"decision {self._decisions}"
        self._decisions += 1
        if self._store.note(name) is None:
            self._store.put_note(name, compute())
        return self._store.note(name)

    def ask(self) -> list[tuple[int, Request]]:
        """The runs that need making and were not handed out yet, each with its position."""
        requests, self._unasked = self._unasked, []
        return requests

    def tell(self, replies: Sequence[tuple[int, Reply]]) -> None:
        """Record finished runs, in any order."""
        self._store.put_replies(replies)
        for position, reply in replies:
            ticket, request = self._pending.pop(position)
            self._runs[position] = Run.of(ticket.stage, request, reply)
            self._succeeded |= reply.error is None
            ticket.missing -= 1
        self.finished += len(replies)
        if not self._succeeded and self.planned >= _FIRST_RUNS and all(self._runs[:_FIRST_RUNS]):
            self.require_success()

    def require_success(self) -> None:
        """Stop a study whose runs have all failed."""
        if self.finished and not self._succeeded:
            first = self.history[0]
            raise StudyError(
                f"the first {self.finished} runs all failed. The first, with config {first.config} and seed "
                f"{first.seed}, gave: {first.error}"
            )

    def save_result(self, result: Any) -> None:
        """Keep the job's answer, as JSON, in the study's folder."""
        self._store.put_result(result)


@contextmanager
def open_ledger(
    out: str | os.PathLike[str] | None, identity: Mapping[str, Any], *, seed: int, runs: int, smallest_round: int = 1
) -> Iterator[Ledger]:
    """Start a study, or go on with the one in the folder `out`.

    `identity` names everything but the seed that the answer depends on. More `runs` than before add a round, which
    must have `smallest_round` runs. A study in which no run has succeeded has nothing to lose, and starts afresh.
    """
    seed, runs = whole_number("seed", seed, 0, 2**63 - 1), whole_number("runs", runs, 1, MAX_RUNS)
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f"out must be a folder's path, not {out!r}")
    parts = {} if out is None else {name: fingerprint(part) for name, part in {**identity, "seed": seed}.items()}
    with open_store(None if out is None else Path(out)) as store:
        if not store.has_success():
            store.clear()
            store.put_note("fingerprint", parts)
        stored = store.note("fingerprint")
        if changed := [name for name in {**stored, **parts} if stored.get(name) != parts.get(name)]:
            raise InputError(
                f"{out} holds a study that differs in: {', '.join(changed)}. "
                "Undo the change to resume it, or delete that folder or choose another to start afresh"
            )
        budgets = store.note("budgets") or []
        if budgets and runs != budgets[-1] and runs < budgets[-1] + smallest_round:
            raise InputError(
                f"{out} holds a study of {budgets[-1]} runs, and runs is its total: give {budgets[-1]} to resume or "
                f"reprint it, {budgets[-1] + smallest_round} or more to extend it, or choose another folder"
            )
        if runs not in budgets:
            budgets.append(runs)
            store.put_note("budgets", budgets)
        yield Ledger(store, seed, budgets)
