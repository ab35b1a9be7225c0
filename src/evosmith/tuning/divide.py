"""AFA, OFO and AFO: three orders in which to take the one step (Tomola Fabro 2013, section 4.3)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from evosmith.errors import InputError
from evosmith.space import Int, Region
from evosmith.study import Job
from evosmith.tuning.budget import Shares
from evosmith.tuning.options import Options
from evosmith.tuning.sampler import Sampler, Sampling
from evosmith.tuning.search import Standing, Survivor
from evosmith.tuning.selection import select
from evosmith.tuning.step import MAX_CHILDREN, Groups, Step, plan_step, take_step

_RESOLUTION = 64  # runs are saved up until a parameter is known to one part in so many


class DivideAndCompare(ABC):
    """Takes steps until nothing is splittable, the iterations are done, or the runs are spent."""

    name: str
    samples: int
    shares = Shares(selection=10, confirmation=20)

    def __init__(self, options: Options) -> None:
        self.options = options
        self._iteration = 0
        self._schedule: Iterator[Groups] | None = None
        self._next: Groups | None = None

    @abstractmethod
    def iteration(self, standing: Standing) -> Iterator[Groups]:
        """What each step of one iteration splits."""

    def steps_needed(self, levels: list[float]) -> float:
        """How many steps take each parameter down so many levels."""
        return sum(levels)

    def opening_runs(self, standing: Standing, sampling: Sampling) -> int:
        step = plan_step(standing.survivors, next(self.iteration(standing)), self.options, sampling, math.inf)
        if len(step.children) > MAX_CHILDREN:
            raise InputError(
                f"the first step of {self.name} would compare over {MAX_CHILDREN:,} regions and need over "
                f"{step.price:,} runs; use ofo, or fewer parameters, children or start regions"
            )
        return step.price

    def ends(self, standing: Standing) -> bool:
        return self.options.iterations is not None or all(
            depth < math.inf or isinstance(kind, Int)
            for survivor in standing.survivors
            for kind, depth in zip(survivor.region.space.kinds, survivor.region.depths, strict=True)
        )

    def search(self, standing: Standing, sampler: Sampler, until: int) -> Job[None]:
        self._schedule = self._schedule or self._steps(standing)
        while groups := self._next or next(self._schedule, None):
            self._next = groups  # a step that this round cannot pay for waits for the next
            step = self._affordable(standing, groups, sampler.sampling, until - sampler.ledger.planned)
            if step is None:
                return
            self._next = None
            if step.splits:
                survivors = yield from take_step(step, self.options, sampler)
                if not survivors:
                    return
                standing.survivors = survivors
                if step.dropped:
                    standing.notice(
                        "More regions survived than the runs could follow, so only the most promising were split; "
                        "there may be other good ranges."
                    )

    def select(self, standing: Standing, sampler: Sampler, runs: int) -> Job[Survivor]:
        return select(standing, sampler, runs)

    def explain(self, standing: Standing, gain: float) -> None:
        standing.findings = None

    def _steps(self, standing: Standing) -> Iterator[Groups]:
        while self._iteration != self.options.iterations:
            before = standing.survivors
            yield from self.iteration(standing)
            self._iteration += 1
            if standing.survivors is before:
                return

    def _affordable(self, standing: Standing, groups: Groups, sampling: Sampling, left: int) -> Step | None:
        """The next step, kept to a fair share of the runs that are left: survivors multiply on a noisy target."""
        steps = self.steps_needed(_levels_left(standing.survivors[0].region, self.options.children))
        if self.options.iterations is not None:
            steps = min(steps, len(list(self.iteration(standing))) * (self.options.iterations - self._iteration))
        step = plan_step(standing.survivors, groups, self.options, sampling, left / max(steps, 1))
        if not step.splits or (step.price <= left and len(step.children) <= MAX_CHILDREN):
            return step
        if self._iteration == 0:
            standing.notice(f"{self.name} stopped in its first iteration, at a step that needs {step.price:,} runs.")
        return None


class AllForAll(DivideAndCompare):
    """Splits all parameters at once."""

    name, samples = "afa", 3

    def iteration(self, standing: Standing) -> Iterator[Groups]:
        yield lambda survivor: [_columns(survivor)]

    def steps_needed(self, levels: list[float]) -> float:
        return max(levels)


class OneForOne(DivideAndCompare):
    """Takes one parameter at a time, in order: `step` levels, or else all its depth, or one level if unlimited."""

    name, samples = "ofo", 10

    def iteration(self, standing: Standing) -> Iterator[Groups]:
        for column in _columns(standing.survivors[0]):
            depth = max(survivor.region.depths[column] for survivor in standing.survivors)
            for _ in range(self.options.step or (int(depth) if 1 <= depth < math.inf else 1)):
                yield lambda _, column=column: [[column]]  # type: ignore[misc]


class AllForOne(DivideAndCompare):
    """Splits each parameter alone and compares all those children; survivors then go on along the same parameter."""

    name, samples = "afo", 10

    def iteration(self, standing: Standing) -> Iterator[Groups]:
        yield lambda survivor: [[column] for column in _columns(survivor)]
        for _ in range(1, self.options.step or 1):
            yield lambda survivor: [survivor.columns]


def _columns(survivor: Survivor) -> range:
    return range(len(survivor.region.space))


def _levels_left(region: Region, children: int) -> list[float]:
    """For each parameter, about how many more splits are worth saving runs for."""
    levels: list[float] = []
    for kind, (low, high), depth, active in zip(
        region.space.kinds, region.intervals, region.depths, region.active, strict=True
    ):
        wanted = depth
        if depth == math.inf:
            wanted = math.log(max(children, _RESOLUTION * np.ptp(kind.to_unit(np.array([low, high])))), children)
        if isinstance(kind, Int):
            wanted = min(wanted, math.log(high - low + 1, children))
        levels.append(math.ceil(wanted) if active and low < high else 0)
    return levels
