"""`auto` as a job: plan a batch from the finished runs while the batch before it is being made."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from evosmith.errors import InputError
from evosmith.space import Box, Choice, Region
from evosmith.study import Job
from evosmith.tuning.auto.allotment import BLOCK
from evosmith.tuning.auto.candidates import Candidates
from evosmith.tuning.auto.layout import Layout
from evosmith.tuning.auto.opening import opening_points
from evosmith.tuning.auto.pipeline import MAX_ROWS, Pipeline
from evosmith.tuning.auto.planner import Planner, View
from evosmith.tuning.budget import Shares
from evosmith.tuning.clock import Clock
from evosmith.tuning.sampler import Sampler, Sampling
from evosmith.tuning.search import Effect, Findings, Standing, Survivor

T = TypeVar("T")

_BLOCKS = (2, 30)  # a batch has one block for every 64 rows so far, within these
FIRST_BATCH = BLOCK * _BLOCKS[0]
_FEWEST_SUCCESSES = 3
_REFIT = 1.3  # hyperparameters are fitted again whenever the rows have grown by this factor
_RUNS_PER_REPEAT = 1500  # a row gets one more run for every so many in the study, so that the model keeps up
_SELECTION_ROWS = 50  # for each finalist, at most
_LARGE_BLOCK = 30 * 2**20  # bytes; see M_MMAP_THRESHOLD in mallopt(3)


class Auto:
    """`margin` is the share of the gain over the default by which a config from the ranges may be worse."""

    shares = Shares(selection=20, confirmation=30, whole_turns=True)

    def __init__(self, margin: float = 0.05) -> None:
        if isinstance(margin, bool) or not isinstance(margin, Real) or not 0 <= float(margin) <= 1:
            raise InputError(f"margin is a share of the gain over the default, from 0 to 1, not {margin!r}")
        self._margin: float = float(margin)
        self._search: _Search

    def opening_runs(self, standing: Standing, sampling: Sampling) -> int:
        return FIRST_BATCH

    def ends(self, standing: Standing) -> bool:
        return False

    def search(self, standing: Standing, sampler: Sampler, until: int) -> Job[None]:
        if not hasattr(self, "_search"):
            self._search = _Search(standing, sampler, until - sampler.ledger.planned)
        return self._search.go_on(until)

    def select(self, standing: Standing, sampler: Sampler, runs: int) -> Job[Survivor]:
        yield from self._search.select(runs)
        return standing.survivors[0]

    def explain(self, standing: Standing, gain: float) -> None:
        self._search.explain(self._margin * max(gain, 0))


class _Search:
    """One study's search, within the regions that had survived when it began."""

    def __init__(self, standing: Standing, sampler: Sampler, runs: int) -> None:
        self._standing, self._sampler, self._ledger = standing, sampler, sampler.ledger
        self._candidates = Candidates([survivor.region for survivor in standing.survivors])
        self._space = self._candidates.space
        self._layout = Layout(self._space, self._candidates.unordered)
        self._opening = opening_points(self._candidates, standing, runs, self._ledger.rng(1))
        self._pipeline = Pipeline(self._candidates, sampler)
        self._fitted_rows = 0
        np.empty(_LARGE_BLOCK, np.uint8)  # after freeing one, glibc keeps our matrices' pages: a third less time

    def go_on(self, until: int) -> Job[None]:
        ledger, pipeline, start, clock = self._ledger, self._pipeline, self._ledger.planned, Clock(self._ledger)
        while left := until - ledger.planned:
            count, repeats = self._batch_shape(left)
            if self._out_of_time(clock, ledger.planned - start, count * repeats):
                break
            if not pipeline.begin("search", self._next_points(count), repeats):
                break
            yield from pipeline.finish(ahead=1)
        yield from pipeline.finish()
        if (pipeline.rows.failed < 1).any():
            self._adopt(self._decide(Planner.finalists))

    def select(self, runs: int) -> Job[None]:
        """The finalists run side by side, and the model, which then knows those runs too, names the winner."""
        pipeline = self._pipeline
        finalists = np.array(pipeline.view["points"] if pipeline.view else [])
        if len(finalists) < 2 or not (each := runs // len(finalists)):
            return
        repeats = 1 if self._sampler.sampling.deterministic else math.ceil(each / _SELECTION_ROWS)
        turns = pipeline.instances(BLOCK * (each // repeats))[::BLOCK]
        instances = [instance for instance in turns for _ in finalists]
        if pipeline.begin("selection", np.tile(finalists, (len(turns), 1)), repeats, instances):
            yield from pipeline.finish()
            self._adopt(self._decide(lambda planner: planner.verdict(finalists)))

    def explain(self, least_margin: float) -> None:
        if not self._pipeline.view:
            return
        found, winner = self._decide(lambda planner: planner.findings(least_margin)), self._standing.survivors[0]
        kinds = self._space.parameters
        boxes = [
            {name: own if isinstance(kinds[name], Choice) else tuple(own) for name, own in box.items()}
            for box in found["boxes"]
        ]
        effects = {name: Effect(**effect) for name, effect in found["effects"].items()}
        if self._sampler.signs[0] < 0:
            effects = {name: effect.negated() for name, effect in effects.items()}
        self._standing.survivors[0] = replace(winner, region=self._region(boxes[0], winner.region.centre))
        self._standing.findings = Findings(found["margin"], boxes, effects)

    def _region(self, box: Box, centre: Sequence[float]) -> Region:
        """A region cannot list a choice's values, so it keeps the centre's, as it does where the box is silent."""
        extents = zip(map(box.get, self._space.names), centre, strict=True)
        intervals = tuple(extent if isinstance(extent, tuple) else (own, own) for extent, own in extents)
        return replace(Region.whole(self._space), intervals=intervals, centre=tuple(centre))

    def _batch_shape(self, left: int) -> tuple[int, int]:
        """The rows of the next batch, and the runs of each."""
        sampling, pipeline = self._sampler.sampling, self._pipeline
        repeats = 1 if sampling.deterministic else 1 + pipeline.planned_runs // _RUNS_PER_REPEAT
        blocks = min(max(_BLOCKS[0], pipeline.planned_rows // 64), _BLOCKS[1])
        size = min(sampling.batch or repeats * BLOCK * blocks, left)
        if not sampling.deterministic:
            repeats = min(max(repeats, math.ceil(4 * size / MAX_ROWS)), size)
        return min(size // repeats, MAX_ROWS // 2), repeats

    def _out_of_time(self, clock: Clock, planned: int, more: int) -> bool:
        """Whether `more` runs, and then selection and confirmation, would end too late at the pace so far."""
        sampling = self._sampler.sampling
        if sampling.max_time is None or not (finished := planned - int(self._pipeline.waiting.repeats.sum())):
            return False
        late = clock.read() / finished * Auto.shares.runs_needed(planned + more, sampling) > sampling.max_time
        self._standing.out_of_time = late
        return late

    def _next_points(self, count: int) -> np.ndarray:
        opening, self._opening = self._opening[:count], self._opening[count:]
        rows, planned = self._pipeline.rows, self._pipeline.planned_rows
        if len(opening) == count:
            return opening
        if (rows.failed < 1).sum() < _FEWEST_SUCCESSES:
            rng = self._ledger.rng(2)
            random = self._candidates.spread(rng.random((20 * count, len(self._space))), rng)
            return np.concatenate([opening, random, rows.points])[:count]
        if refit := planned >= min(_REFIT * self._fitted_rows, self._fitted_rows + MAX_ROWS // 2):
            self._fitted_rows = planned
        view = self._decide(lambda planner: planner.next_batch(count - len(opening), refit))
        self._adopt(view)
        return np.concatenate([opening, np.reshape(view["points"], (-1, len(self._space)))])

    def _decide(self, decision: Callable[[Planner], T]) -> T:
        pipeline, sampling = self._pipeline, self._sampler.sampling
        setting = self._candidates, self._layout, sampling.training, sampling.deterministic
        planner = Planner(*setting, pipeline.rows, pipeline.waiting.unit, pipeline.view, self._ledger.rng(3))

        def compute() -> T:
            with _thread_pools().limit(limits=1):  # so that sums, and with them the answer, do not depend on the cores
                return decision(planner)

        return self._ledger.decide(compute)

    def _adopt(self, view: View) -> None:
        self._pipeline.adopt(view)
        configs = self._space.configs(np.array(view["leaders"]))
        self._standing.findings = None
        self._standing.survivors = [
            Survivor(self._region({}, point), config, cost)
            for point, config, cost in zip(view["leaders"], configs, np.array(view["costs"])[:, None], strict=True)
        ]


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
