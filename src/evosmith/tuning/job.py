"""The tune job: each round searches, selects and confirms."""

import numpy as np

from evosmith.space import Config
from evosmith.study import Job, Ledger
from evosmith.tuning.budget import MAX_SELECTION
from evosmith.tuning.confirmation import Evidence, confirm
from evosmith.tuning.methods import make_method
from evosmith.tuning.notices import evidence_notices, failure_notices
from evosmith.tuning.result import FrontPoint, TuneResult
from evosmith.tuning.sampler import Sampler
from evosmith.tuning.search import Standing, Survivor
from evosmith.tuning.task import Task


class Tuner:
    """Runs a task on a ledger. The three stages never share a seed, and only the last gives evidence."""

    def __init__(self, task: Task, ledger: Ledger) -> None:
        self._task, self._ledger = task, ledger
        self._sampler = Sampler(ledger, task.sampling)
        self._methods = [make_method(spec) for spec in task.methods]
        self._standing = Standing(list(task.starts), task.initial)

    def job(self) -> Job[TuneResult]:
        ledger, sampler, standing, last = self._ledger, self._sampler, self._standing, self._methods[-1]
        for budget in ledger.budgets:
            start, runs = ledger.planned, budget - ledger.planned
            yield from self.search(last.shares.search_runs(runs, sampler.sampling))
            if standing.out_of_time:
                runs = min(runs, last.shares.runs_needed(ledger.planned - start, sampler.sampling))
                budget = start + runs
            spare = budget - ledger.planned - 2 * last.shares.confirmation_pairs(runs, sampler.sampling)
            winner = yield from last.select(standing, sampler, min(spare, max(runs // 10, spare // 2), MAX_SELECTION))
            evidence = yield from confirm(winner.config, self._task.space.default, sampler, budget - ledger.planned)
            last.explain(standing, next((gain.mean for gain in evidence.gain.values()), 0.0))
        return self._result(winner, evidence)

    def partial_result(self) -> TuneResult:
        """The search's recommendation so far, without evidence."""
        return self._result(self._standing.survivors[0], None)

    def search(self, runs: int) -> Job[Config]:
        """The search stage alone, in at most `runs` runs; it returns the config that it recommends.

        The methods run in turn. One that would never end gets an equal share of the runs that are left.
        """
        ledger, standing, until = self._ledger, self._standing, self._ledger.planned + runs
        for position, method in enumerate(self._methods):
            if position:
                self._methods[position - 1].explain(standing, 0.0)
            share = until - ledger.planned
            if not method.ends(standing):
                opening = method.opening_runs(standing, self._task.sampling) if ledger.planned == 0 else 0
                share = min(share, max(share // (len(self._methods) - position), opening))
            leader = None
            for _ in method.search(standing, self._sampler, ledger.planned + share):
                if leader is not standing.survivors[0]:
                    leader = standing.survivors[0]
                    if np.isfinite(leader.means[0]):
                        ledger.status = f"best so far {leader.means[0] * self._sampler.signs[0]:.4g}"
                yield
        return dict(standing.survivors[0].config)

    def _result(self, winner: Survivor, evidence: Evidence | None) -> TuneResult:
        sampler, survivors, history = self._sampler, self._standing.survivors, self._ledger.history
        winner = next((one for one in survivors if one.config is winner.config), winner)
        front = [
            FrontPoint(
                one.config,
                dict(zip(sampler.names, (one.means * sampler.signs).tolist(), strict=True)),
                one.region.box(),
            )
            for one in survivors
            if len(sampler.names) > 1 and np.isfinite(one.means[0])
        ]
        unconfirmed = ["The study was interrupted, so the best config is only the search's guess so far."]
        return TuneResult(
            best=dict(winner.config),
            default=dict(self._task.space.default),
            evidence=evidence or Evidence(),
            survivors=[winner, *(one for one in survivors if one is not winner)],
            front=front,
            history=history,
            notices=[
                *(evidence_notices(winner, evidence, sampler) if evidence else unconfirmed),
                *failure_notices(history),
                *self._standing.notices,
            ],
            interrupted=evidence is None,
            findings=self._standing.findings,
            maximized=tuple(bool(sign < 0) for sign in sampler.signs),
        )
