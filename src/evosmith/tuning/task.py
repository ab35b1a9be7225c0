"""A tune job's input, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evosmith.errors import InputError, located, positive_seconds, unknown, whole_number
from evosmith.space import Region, Space
from evosmith.space.region import MAX_START_REGIONS
from evosmith.study.ledger import MAX_RUNS
from evosmith.tuning.auto.method import FIRST_BATCH
from evosmith.tuning.children import Child, allowed_points, recommend
from evosmith.tuning.methods import MethodSpec, make_method, method_chain
from evosmith.tuning.sampler import Sampling
from evosmith.tuning.search import Standing, Survivor

DOMINANCE = ("weak", "strict")
MAX_INITIAL, MAX_BATCH = 1000, 10**6
USUAL_RUNS, TIMED_RUNS = 1000, 10**6


@dataclass(frozen=True)
class Task:
    space: Space
    starts: tuple[Survivor, ...]
    initial: tuple[Survivor, ...]
    methods: tuple[dict[str, Any], ...]
    sampling: Sampling

    @property
    def identity(self) -> dict[str, Any]:
        """What the answer depends on, apart from the target, the instances and the seed."""
        return {
            "space": self.space.to_json(),
            "regions": [(start.region.intervals, start.region.depths, start.region.centre) for start in self.starts],
            "initial": [one.config for one in self.initial],
            "held_out": self.sampling.reserved,
            "method": self.methods,
            "deterministic": self.sampling.deterministic,
            "maximize": self.sampling.maximize,
            "dominance": self.sampling.strict,
            "batch": self.sampling.batch,
            "max_time": self.sampling.max_time,
        }

    @property
    def first_batch(self) -> int | None:
        """The runs in the first batches if `batch` is not given; None where that is a whole step."""
        return FIRST_BATCH if any(spec["name"] == "auto" for spec in self.methods) else None

    def budget(self, runs: int | None) -> int:
        """The study's runs: those given, or the usual number. Refuses too few to pay for the first step."""
        usual = USUAL_RUNS if self.sampling.max_time is None else TIMED_RUNS
        runs = whole_number("runs", usual if runs is None else runs, 1, MAX_RUNS)
        methods = [make_method(spec) for spec in self.methods]
        shares = methods[-1].shares
        opening = methods[0].opening_runs(Standing(list(self.starts)), self.sampling)
        if opening > MAX_BATCH:
            raise InputError(
                f"the first step needs {opening:,} runs, over the limit of {MAX_BATCH:,}; lower samples or children"
            )
        if opening > shares.search_runs(runs, self.sampling):
            raise InputError(
                f"runs={runs} is too few: the first step of {self.methods[0]['name']} needs {opening} runs, and "
                f"{shares.runs_needed(opening, self.sampling)} with selection and confirmation. Raise runs"
                + (self.methods[0]["name"] != "auto")
                * ", or lower the method's samples"
            )
        return runs


def define_task(
    space: Space,
    *,
    instances: int,
    method: MethodSpec | Sequence[MethodSpec],
    regions: Sequence[Mapping[str, Any]] | None,
    deterministic: bool,
    maximize: bool | str | Sequence[str],
    dominance: str,
    batch: int | None,
    initial: Sequence[Mapping[str, Any]] = (),
    held_out: int = 0,
    cappable: bool = False,
    max_time: float | None = None,
) -> Task:
    if dominance not in DOMINANCE:
        raise unknown("dominance", dominance, DOMINANCE)
    if not isinstance(deterministic, bool):
        raise InputError(f"deterministic must be true or false, not {deterministic!r}")
    if not isinstance(maximize, bool | str | list | tuple):
        raise InputError(f"maximize must be true, false or the names of costs, not {maximize!r}")
    sampling = Sampling(
        instances,
        deterministic,
        maximize if isinstance(maximize, bool) else (maximize,) if isinstance(maximize, str) else tuple(maximize),
        dominance == "strict",
        None if batch is None else whole_number("batch", batch, 1, MAX_BATCH),
        held_out,
        cappable and not maximize,
        None if max_time is None else _seconds(max_time, method),
    )
    starts = _starts(space, [{}] if regions is None else regions)
    return Task(space, starts, _initial(space, initial), method_chain(method), sampling)


def _seconds(max_time: Any, method: MethodSpec | Sequence[MethodSpec]) -> float:
    seconds = positive_seconds("max_time", max_time)
    if [spec["name"] for spec in method_chain(method)] != ["auto"]:
        raise InputError('max_time needs method="auto"; the other methods plan their steps by the runs that are left')
    return seconds


def _initial(space: Space, configs: Sequence[Mapping[str, Any]]) -> tuple[Survivor, ...]:
    listed = isinstance(configs, list | tuple) and all(isinstance(config, Mapping) for config in configs)
    if not listed or len(configs) > MAX_INITIAL:
        raise InputError(f"initial must list at most {MAX_INITIAL:,} configs, such as [{{'x': 0.5}}]")
    found = []
    for number, given in enumerate(configs, 1):
        with located(f"initial config {number}"):
            config = space.complete(given)
        found.append(Survivor(Region.from_box(space, config)[0], config))
    return tuple(found)


def _starts(space: Space, boxes: Sequence[Mapping[str, Any]]) -> tuple[Survivor, ...]:
    if not isinstance(boxes, list | tuple) or not 1 <= len(boxes) <= MAX_START_REGIONS:
        raise InputError(f"regions must list from 1 to {MAX_START_REGIONS:,} dicts, such as [{{'x': (0, 1)}}]")
    starts = []
    for number, box in enumerate(boxes, 1):
        with located(f"region {number}"):
            regions = Region.from_box(space, box)
        found = [(r, allowed_points(Child(r, ()), np.empty((1, 0)), np.random.default_rng(0))) for r in regions]
        allowed = [Survivor(region, recommend(region, points)) for region, points in found if points is not None]
        if not allowed:
            raise InputError(f"region {number} seems to hold only forbidden configs; widen it")
        starts += allowed
        if len(starts) > MAX_START_REGIONS:
            raise InputError(f"the regions' choices make more than the limit of {MAX_START_REGIONS:,} start regions")
    return tuple(starts)
