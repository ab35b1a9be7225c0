"""From points to requests, and from finished runs to rows."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from evosmith.study import Job, Request, Run
from evosmith.tuning.auto.allotment import allot, first_of_block, instances_in_use
from evosmith.tuning.auto.candidates import Candidates, keys
from evosmith.tuning.auto.planner import View
from evosmith.tuning.auto.rows import Rows
from evosmith.tuning.sampler import Sampler

MAX_ROWS = 1200
_FIRST_CAP = 10  # without a model, a run is stopped at so many times the fastest on its instance
_UNCAPPED = 0.25  # the share of the model's batches without limits, so that a long tail among good configs can show


class Pipeline:
    """Holds the finished `rows`, the batches that are being made, and the last `view` of the models."""

    def __init__(self, candidates: Candidates, sampler: Sampler) -> None:
        self._candidates, self._sampler = candidates, sampler
        nothing = np.empty((0, len(candidates.space)))
        self.rows = Rows.planned(nothing, nothing, [], [], 1, 0)
        self.view: View | None = None
        self.planned_rows = self.planned_runs = 0
        self._batches: deque[tuple[Rows, Job[list[Run]]]] = deque()
        self._ran: dict[bytes, set[int]] = {}

    @property
    def waiting(self) -> Rows:
        return sum((rows for rows, _ in self._batches), self.rows[:0])

    def adopt(self, view: View) -> None:
        """Take over a view of the finished rows and of the one batch, if any, that is waiting."""
        self.view, ranks = view, np.array(view["ranks"])
        self.rows, ranks = replace(self.rows, ranks=ranks[: len(self.rows)]), ranks[len(self.rows) :]
        if self._batches:
            rows, runs = self._batches[0]
            self._batches[0] = replace(rows, ranks=ranks), runs

    def instances(self, count: int) -> list[int]:
        """An instance for each of the next `count` rows."""
        weights = dict(zip(self.view["instances"], self.view["weights"], strict=True)) if self.view else {}
        in_use = instances_in_use(self._sampler.training, self.planned_rows + count)
        return allot(count, in_use, weights, np.concatenate([self.rows.instances, self.waiting.instances]))

    def begin(self, stage: str, points: np.ndarray, repeats: int, instances: Sequence[int] | None = None) -> bool:
        """Plan a row for each point, unless that would repeat a deterministic run. False if none is left."""
        unit = self._candidates.unit(points)
        names, used = keys(unit), list(instances or self.instances(len(points)))
        if self._sampler.sampling.deterministic:
            spare = self._sampler.training if instances is None else ()
            used = [self._unused(name, chain([one], spare)) for name, one in zip(names, used, strict=True)]
        if not (kept := [place for place, instance in enumerate(used) if instance >= 0]):
            return False
        names, used = [names[place] for place in kept], [used[place] for place in kept]
        blocks = first_of_block(names, used) if not self.view or self.view["paired"] else range(len(kept))
        seeds, limits = self._sampler.ledger.seeds(len(kept) * repeats), self._limits() if stage == "search" else {}
        requests = [
            Request(config, instance, seed, limits.get(instance))
            for config, instance, first in zip(self._candidates.space.configs(points[kept]), used, blocks, strict=True)
            for seed in seeds[first * repeats : (first + 1) * repeats]
        ]
        rank = 0.5 if stage == "search" else 0  # until a model ranks them
        rows = Rows.planned(points[kept], unit[kept], used, np.add(blocks, self.planned_rows), repeats, rank)
        self._batches.append((rows, self._sampler.begin(stage, requests)))
        self.planned_rows += len(rows)
        self.planned_runs += len(requests)
        return True

    def finish(self, ahead: int = 0) -> Job[None]:
        """Wait for all batches but the last `ahead`."""
        while len(self._batches) > ahead:
            runs = yield from self._batches[0][1]
            limits = np.array([run.limit if run.capped else np.nan for run in runs], dtype=float)
            rows = self._batches.popleft()[0].finished(self._sampler.costs(runs), limits)
            self.rows = (self.rows + rows).thinned(MAX_ROWS)

    def _unused(self, config: bytes, instances: Iterable[int]) -> int:
        """Take the first of `instances` on which a config has not run; -1 if there is none."""
        ran = self._ran.setdefault(config, set())
        instance = next((one for one in instances if one not in ran), -1)
        ran.add(instance)
        return instance

    def _limits(self) -> dict[int, float]:
        """The seconds after which to stop a run, by instance."""
        if not self._sampler.sampling.cappable or (self.view and self._sampler.ledger.rng(4).random() < _UNCAPPED):
            return {}
        if self.view:
            return dict(zip(self.view["instances"], self.view["limits"], strict=True))
        made = self.rows[(self.rows.failed == 0) & (self.rows.costs[:, 0] > 0)]
        return {one: _FIRST_CAP * made.costs[made.instances == one, 0].min() for one in made.instances.tolist()}
