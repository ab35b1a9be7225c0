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
from evosmith.study.fingerprint import Fingerprint
from evosmith.study.history import History, Packed
from evosmith.study.run import Reply, Request, Run
from evosmith.study.store import Store, open_store

T = TypeVar("T")
Job = Generator[None, None, T]

MAX_RUNS = 10**9
_FIRST_RUNS = 20  # when so many fail before any succeeds, the target is broken
_PRIME = 2**31 - 1


@dataclass
class Ticket:
    """A planned batch. It alone holds its runs unpacked, so a job that lets go of it frees them."""

    number: int
    stage: str
    positions: range
    runs: list[Run | None]
    missing: int


class Ledger:
    """The plan of a study and its finished runs.

    `budgets` holds the study's total at the end of each round, and `planned` the runs that the job has planned so
    far. `status` is the job's line for a progress bar.
    """

    def __init__(self, store: Store, seed: int, budgets: Sequence[int], fingerprint: Fingerprint) -> None:
        self.seed = seed
        self.budgets = tuple(budgets)
        self.planned = 0
        self.finished = 0
        self.stage = ""
        self.status = ""
        self._store = store
        self._fingerprint = fingerprint
        self._batches: list[Ticket | Packed] = []
        self._pending: dict[int, tuple[Ticket, Request]] = {}
        self._unasked: list[tuple[int, Request]] = []
        self._decisions = 0
        self._succeeded = store.has_success()
        self._multiplier = int(np.random.default_rng(seed).integers(1, _PRIME))

    @property
    def history(self) -> History:
        """The finished runs, in the order of the plan."""
        return History(Packed.of(batch.runs) if isinstance(batch, Ticket) else batch for batch in self._batches)

    def seeds(self, count: int) -> list[int]:
        """Seeds, from 1 to 2^31 - 2, for the next batch. No other batch gets them if it has `count` runs or more."""
        # Both the product and the fifth power permute the residues, since 5 does not divide _PRIME - 1.
        return [pow(self._multiplier * (self.planned + 1 + offset), 5, _PRIME) for offset in range(count)]

    def rng(self, *labels: int) -> np.random.Generator:
        """A generator that depends only on the study's seed, the number of batches planned, and `labels`."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(len(self._batches), *labels)))

    def plan(self, stage: str, propose: Callable[[], Sequence[Request]]) -> Ticket:
        """Register the next batch. `propose` is not called if the batch is stored, so it must change no state."""
        number = len(self._batches)
        if (stored := self._store.batch(number)) is None:
            self._store.put_batch(number, stage, propose())
            stored = self._store.batch(number)  # read back, so that a resumed job sees the same values
        if stored is None or stored[0] != stage:
            raise StudyError(f"{self._store.folder} was planned by another version of evosmith; use a new folder")
        requests = stored[1]
        ticket = Ticket(number, stage, range(self.planned, self.planned + len(requests)), [], 0)
        replies = self._store.replies(ticket.positions)
        for position, request in zip(ticket.positions, requests, strict=True):
            if position in replies:
                ticket.runs.append(Run.of(stage, request, replies[position]))
            else:
                ticket.runs.append(None)
                self._pending[position] = (ticket, request)
                self._unasked.append((position, request))
                ticket.missing += 1
        self._batches.append(ticket if ticket.missing else Packed.of(ticket.runs))
        self.planned += len(requests)
        self.finished += len(replies)
        return ticket

    def wait(self, ticket: Ticket) -> Job[list[Run]]:
        """Suspend the job until a batch is finished. Its runs come in the order in which they were proposed."""
        self.stage = ticket.stage
        while ticket.missing:
            yield
        return [run for run in ticket.runs if run is not None]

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
        if not self._succeeded and any(reply.error is None for _, reply in replies):
            self.note_state(files=True)
            self._succeeded = True
        self._store.put_replies(replies)
        for position, reply in replies:
            ticket, request = self._pending.pop(position)
            ticket.runs[position - ticket.positions.start] = Run.of(ticket.stage, request, reply)
            ticket.missing -= 1
            if not ticket.missing:
                self._batches[ticket.number] = Packed.of(ticket.runs)
        self.finished += len(replies)
        if not self._succeeded and next(iter(self._pending), self.planned) >= _FIRST_RUNS:
            self.require_success()

    def require_success(self) -> None:
        """Stop a study whose runs have all failed."""
        if not self._succeeded and (first := self.history.first_failure):
            raise StudyError(
                f"the first {self.finished} runs all failed. The first, with config {first.config} and seed "
                f"{first.seed}, gave: {first.error}"
            )

    def note_state(self, *, files: bool) -> None:
        """Remember what the runs themselves have changed, which therefore says nothing about the study's identity.

        Files are judged once, at the first success: a later change may be the user's edit.
        """
        known = set(self._store.note("state") or ())
        if new := self._fingerprint.changed_by_runs(files=files) - known:
            self._store.put_note("state", sorted(known | new))

    def describe(self, description: Mapping[str, Any]) -> None:
        """Keep, as JSON, what a reader of the folder needs to make sense of the runs."""
        self._store.put_note("description", description)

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
    fingerprint = Fingerprint({} if out is None else {**identity, "seed": seed})
    parts = fingerprint.digests
    with open_store(None if out is None else Path(out)) as store:
        if not store.has_success():
            store.clear()
            store.put_note("fingerprint", parts)
        stored, state = store.note("fingerprint") or {}, set(store.note("state") or ())
        if changed := [name for name in stored | parts if name not in state and stored.get(name) != parts.get(name)]:
            raise InputError(
                f"{out} holds a study that differs in: {', '.join(changed[:10])}. "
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
        ledger = Ledger(store, seed, budgets, fingerprint)
        try:
            yield ledger
        finally:
            ledger.note_state(files=False)
