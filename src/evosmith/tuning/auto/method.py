"""`auto` as a job: plan a batch from the finished runs while the batch before it is being made."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from evosmith.space import Box, Choice, Region
from evosmith.study import Job, Request, Run
from evosmith.tuning.auto.allotment import BLOCK, allot, first_of_block, instances_in_use
from evosmith.tuning.auto.candidates import Candidates, distinct, keys
from evosmith.tuning.auto.findings import Surroundings
from evosmith.tuning.auto.kernel import Layout
from evosmith.tuning.auto.planner import Planner, View
from evosmith.tuning.auto.rows import Rows
from evosmith.tuning.budget import Shares
from evosmith.tuning.sampler import Sampler, Sampling
from evosmith.tuning.search import Effect, Findings, Standing, Survivor

T = TypeVar("T")

MAX_ROWS = 1200
_OPENING = 48  # configs that are run before there is a model
_NEAR = 0.15  # the share of those that lie near the default
_FEWEST_BLOCKS = 2
_FEWEST_SUCCESSES = 3
_FIRST_CAP = 10  # without a model, a run is stopped at so many times the fastest on its instance
_UNCAPPED = 0.25
_REFIT = 1.3  # hyperparameters are fitted again whenever the rows have grown by this factor
_RUNS_PER_REPEAT = 1500  # a row gets one more run for every so many in the study, so that the model keeps up


class Auto:
    """`margin` is the share of the gain over the default by which a config from the ranges may be worse."""

    shares = Shares(selection=20, confirmation=30)

    def __init__(self, margin: float = 0.05) -> None:
        self._margin = margin
        self._study: _Study | None = None

    def opening_runs(self, standing: Standing, sampling: Sampling) -> int:
        return 2 * BLOCK

    def ends(self, standing: Standing) -> bool:
        return False

    def search(self, standing: Standing, sampler: Sampler, until: int) -> Job[None]:
        self._study = self._study or _Study(standing, sampler, until - sampler.ledger.planned)
        yield from self._study.search(until)

    def select(self, standing: Standing, sampler: Sampler, runs: int) -> Job[Survivor]:
        if self._study:
            yield from self._study.select(runs)
        return standing.survivors[0]

    def explain(self, standing: Standing, gain: float) -> None:
        if self._study:
            self._study.explain(self._margin * max(gain, 0))


class _Study:
    def __init__(self, standing: Standing, sampler: Sampler, runs: int) -> None:
        self._standing, self._sampler, self._ledger = standing, sampler, sampler.ledger
        self._candidates = Candidates([survivor.region for survivor in standing.survivors])
        self._space = self._candidates.space
        self._layout = Layout(self._space, self._candidates.unordered)
        self._opening = self._opening_points(runs)
        self._rows = Rows.planned(self._opening[:0], self._opening[:0], [], [], 1)
        self._waiting: deque[tuple[Rows, Job[list[Run]]]] = deque()
        self._view: View | None = None
        self._ran: dict[bytes, set[int]] = {}
        self._planned_rows = self._planned_runs = self._fitted_rows = 0

    def search(self, until: int) -> Job[None]:
        ledger, sampling = self._ledger, self._sampler.sampling
        while left := until - ledger.planned:
            repeats = 1 if sampling.deterministic else min(1 + self._planned_runs // _RUNS_PER_REPEAT, left)
            size = sampling.batch or repeats * BLOCK * min(max(_FEWEST_BLOCKS, self._planned_rows // 64), 30)
            repeats = min(max(repeats, math.ceil(size / (MAX_ROWS / 4)) * (not sampling.deterministic)), size, left)
            if not self._begin("search", self._next_points(min(size, left, MAX_ROWS * repeats) // repeats), repeats):
                break
            if len(self._waiting) > 1:
                yield from self._finish()
        while self._waiting:
            yield from self._finish()
        if self._informed:
            self._adopt(self._decide(Planner.finalists))

    def select(self, runs: int) -> Job[None]:
        """The finalists run side by side, and the model, which now knows those runs too, names the winner."""
        finalists = np.array(self._view["points"] if self._view else [])
        each = runs // max(len(finalists), 1)
        if len(finalists) < 2 or not each:
            return
        repeats = 1 if self._sampler.sampling.deterministic else math.ceil(each / 50)
        instances = self._instances(BLOCK * (each // repeats))[::BLOCK]
        points, blocks = np.tile(finalists, (len(instances), 1)), np.arange(len(instances)).repeat(len(finalists))
        if self._begin("selection", points, repeats, np.array(instances)[blocks].tolist()):
            yield from self._finish()
            self._adopt(self._decide(lambda planner: planner.verdict(finalists)))

    def explain(self, least_margin: float) -> None:
        if not self._view:
            return
        winner, standing, sign = np.array(self._view["leaders"][0]), self._standing, self._sampler.signs[0]
        found = self._decide(
            lambda planner: Surroundings(planner.models(False)[0], self._candidates, winner).findings(
                least_margin, planner.rng
            )
        )
        box: Box = {}
        intervals: list[Any] = []
        for name, kind, own, codes, active in zip(
            self._space.names, self._space.kinds, winner, found["codes"], found["active"], strict=True
        ):
            values = [kind.value(code) for code in codes]
            intervals.append((own, own) if isinstance(kind, Choice) else (values[0], values[-1]))
            if active:
                box[name] = values if isinstance(kind, Choice) else intervals[-1]
        effects = {name: Effect(**effect) for name, effect in found["effects"].items()}
        if sign < 0:
            effects = {name: effect.negated() for name, effect in effects.items()}
        first = standing.survivors[0]
        standing.survivors[0] = replace(first, region=replace(first.region, intervals=tuple(intervals)))
        standing.findings = Findings(found["margin"], box, effects)

    @property
    def _informed(self) -> bool:
        return (self._rows.failed < 1).sum() >= (1 if self._view or not self._waiting else _FEWEST_SUCCESSES)

    def _opening_points(self, runs: int) -> np.ndarray:
        """The default, the user's configs, some configs near those, and a Sobol sequence."""
        from scipy.stats import qmc

        candidates, standing, rng = self._candidates, self._standing, self._ledger.rng(1)
        given = [one.config for one in standing.initial[: max(1, runs // 2)]]
        if len(given) < len(standing.initial):
            standing.notice(f"The runs were enough to try only the first {len(given)} of the initial configs.")
        standing.initial = ()
        starts = self._space.points([self._space.default, *(one.config for one in standing.survivors[:BLOCK])])
        known = np.concatenate([starts[candidates.inside(starts)], self._space.points(given)])
        count = min(max(runs // 3, BLOCK), _OPENING)
        near = candidates.near(candidates.unit(known), int(count * _NEAR) + 1, rng)
        spread = candidates.spread(qmc.Sobol(len(self._space), rng=rng).random_base2(8), rng)
        points = np.concatenate([known, rng.permutation(np.concatenate([near, spread[: count - len(near)]]))])
        return points[distinct(candidates.unit(points))]

    def _next_points(self, count: int) -> np.ndarray:
        opening, self._opening = self._opening[:count], self._opening[count:]
        if len(opening) == count:
            return opening
        if len(self._rows) < BLOCK or not self._informed:
            rng = self._ledger.rng(2)
            random = self._candidates.spread(rng.random((20 * count, len(self._space))), rng)
            return np.concatenate([opening, random, self._rows.points])[:count]
        rows = self._planned_rows
        refit = rows >= min(_REFIT * self._fitted_rows, self._fitted_rows + MAX_ROWS // 2)
        self._fitted_rows = rows if refit else self._fitted_rows
        view = self._adopt(self._decide(lambda planner: planner.next_batch(count - len(opening), refit)))
        return np.concatenate([opening, np.reshape(view["points"], (-1, len(self._space)))])

    def _instances(self, count: int) -> list[int]:
        weights = dict(zip(self._view["instances"], self._view["weights"], strict=True)) if self._view else {}
        earlier = np.concatenate([self._rows.instances, *(rows.instances for rows, _ in self._waiting)])
        in_use = instances_in_use(self._sampler.training, self._planned_rows + count)
        return allot(count, in_use, weights, earlier)

    def _begin(self, stage: str, points: np.ndarray, repeats: int, instances: Sequence[int] | None = None) -> bool:
        """Plan a row for each point, unless that would repeat a deterministic run. False if none is left."""
        unit = self._candidates.unit(points)
        names, used = keys(unit), list(instances or self._instances(len(points)))
        if self._sampler.sampling.deterministic:
            spare = self._sampler.training if instances is None else ()
            used = [self._unused(name, chain([one], spare)) for name, one in zip(names, used, strict=True)]
        if not (kept := [place for place, instance in enumerate(used) if instance >= 0]):
            return False
        used = [used[place] for place in kept]
        blocks = first_of_block([names[place] for place in kept], used)
        if self._view and self._view["has_tail"] and stage == "search":  # rare events need many seeds
            blocks = list(range(len(kept)))
        seeds, limits = self._ledger.seeds(len(kept) * repeats), self._limits(stage)
        requests = [
            Request(config, instance, seed, limits.get(instance))
            for config, instance, first in zip(self._space.configs(points[kept]), used, blocks, strict=True)
            for seed in seeds[first * repeats : (first + 1) * repeats]
        ]
        rows = Rows.planned(points[kept], unit[kept], used, np.add(blocks, self._planned_rows), repeats)
        self._waiting.append((rows, self._sampler.begin(stage, requests)))
        self._planned_rows += len(rows)
        self._planned_runs += len(requests)
        return True

    def _unused(self, config: bytes, instances: Iterable[int]) -> int:
        """Take the first of `instances` on which a config has not run; -1 if there is none."""
        ran = self._ran.setdefault(config, set())
        instance = next((one for one in instances if one not in ran), -1)
        ran.add(instance)
        return instance

    def _limits(self, stage: str) -> dict[int, float]:
        """By instance. Some of the model's batches go without, so that a long tail among good configs can show."""
        if not self._sampler.sampling.cappable or stage != "search":
            return {}
        if self._view:
            limits = dict(zip(self._view["instances"], self._view["limits"], strict=True))
            return limits if self._ledger.rng(4).random() > _UNCAPPED else {}
        made = self._rows[(self._rows.failed == 0) & (self._rows.costs[:, 0] > 0)]
        return {one: _FIRST_CAP * made.costs[made.instances == one, 0].min() for one in made.instances.tolist()}

    def _finish(self) -> Job[None]:
        runs = yield from self._waiting[0][1]
        limits = np.array([run.limit if run.capped else np.nan for run in runs], dtype=float)
        rows = self._waiting.popleft()[0].finished(self._sampler.costs(runs), limits)
        self._rows = (self._rows + rows).thinned(MAX_ROWS)

    def _decide(self, decision: Callable[[Planner], T]) -> T:
        waiting = np.concatenate([self._rows.unit[:0], *(rows.unit for rows, _ in self._waiting)])
        sampling, rng = self._sampler.sampling, self._ledger.rng(3)
        known = self._candidates, self._layout, sampling.training, sampling.deterministic
        planner = Planner(*known, self._rows, waiting, self._view, rng)

        def compute() -> T:
            with _thread_pools().limit(limits=1):  # so that sums, and with them the answer, are the same anywhere
                return decision(planner)

        return self._ledger.decide(compute)

    def _adopt(self, view: View) -> View:
        self._view, ranks = view, np.array(view["ranks"])
        self._rows, ranks = replace(self._rows, ranks=ranks[: len(self._rows)]), ranks[len(self._rows) :]
        if self._waiting:
            rows, runs = self._waiting[0]
            self._waiting[0] = replace(rows, ranks=ranks[: len(rows)]), runs
        whole, leaders = Region.whole(self._space), np.array(view["leaders"])
        self._standing.findings = None
        self._standing.survivors = [
            Survivor(replace(whole, intervals=tuple((code, code) for code in point), centre=tuple(point)), config, cost)
            for point, config, cost in zip(
                view["leaders"], self._space.configs(leaders), np.array(view["costs"])[:, None], strict=True
            )
        ]
        return view


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
