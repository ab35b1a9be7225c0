"""Selection: from the survivors' recommendations to one winner."""

import json
import math

from evosmith.study import Job, Run
from evosmith.tuning.budget import MAX_FINALISTS
from evosmith.tuning.sampler import Sampler
from evosmith.tuning.search import Standing, Survivor, rank

_RUNS_PER_FINALIST = 6


def select(standing: Standing, sampler: Sampler, runs: int) -> Job[Survivor]:
    """Race the best survivors' and the initial configs on new seeds, dropping the worse half each time, in `runs`."""
    entrants = [standing.survivors[0], *standing.initial, *standing.survivors[1:]]
    distinct = {json.dumps(entrant.config): entrant for entrant in reversed(entrants)}.values()
    enough = min(_RUNS_PER_FINALIST, len(sampler.training)) if sampler.sampling.deterministic else _RUNS_PER_FINALIST
    places = max(1, min(MAX_FINALISTS, runs // enough), min(1 + len(standing.initial), runs // 2))
    if places <= len(standing.initial):
        standing.notice(f"The runs were enough to try only the first {places - 1} of the initial configs.")
    finalists = sorted(distinct, key=entrants.index)[:places]
    made: dict[Survivor, list[Run]] = {finalist: [] for finalist in finalists}
    until = sampler.ledger.planned + runs
    while len(finalists) > 1:
        done = len(made[finalists[0]])
        each = (until - sampler.ledger.planned) // len(finalists)
        each = min(each, max(1, each // math.ceil(math.log2(len(finalists)))))
        if sampler.sampling.deterministic:
            each = min(each, len(sampler.training) - done)
        configs = [finalist.config for finalist in finalists]
        batches = yield from sampler.paired_runs("selection", configs, sampler.training_instances(each, done))
        for finalist, batch in zip(finalists, batches, strict=True):
            made[finalist] += batch
        finalists.sort(key=lambda finalist: rank(sampler.costs(made[finalist])))
        del finalists[math.ceil(len(finalists) / 2) :]
    return finalists[0]
