"""What a search method is, and what it hands to the next one."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from evosmith.space import Box, Config, Region, Value
from evosmith.study import Job
from evosmith.tuning.budget import Shares
from evosmith.tuning.sampler import Sampler, Sampling


@dataclass(frozen=True, eq=False)
class Survivor:
    """A region that the search has not rejected, and the config that it recommends there.

    `costs` is its sample, of shape (runs, costs) with NaN for failed runs, and `columns` are the parameters
    that the sample varied.
    """

    region: Region
    config: Config
    costs: np.ndarray = field(default_factory=lambda: np.empty((0, 1)))
    columns: tuple[int, ...] = ()

    @cached_property
    def means(self) -> np.ndarray:
        return mean_costs(self.costs)


@dataclass(frozen=True)
class Effect:
    """The model's mean cost at each of a parameter's `values`, with the others as in the winner.

    `low` and `high` bound the difference from the winner, at 95%. The `importance` of all parameters adds up to 1.
    """

    importance: float
    values: list[Value]
    mean: list[float]
    low: list[float]
    high: list[float]

    def negated(self) -> "Effect":
        mean, low, high = ([-cost for cost in curve] for curve in (self.mean, self.high, self.low))
        return Effect(self.importance, self.values, mean, low, high)


@dataclass(frozen=True)
class Findings:
    """What a model says of the first cost: configs from the disjoint `boxes` are within `margin` of the winner."""

    margin: float
    boxes: list[Box]
    effects: dict[str, Effect]


@dataclass
class Standing:
    """Where a search stands. `survivors` are in order, best first, and are valid whenever the job is suspended.

    `initial` are the user's own configs, each as a region of one point. They all enter the selection, unless a method
    judges them during the search and then empties this.
    """

    survivors: list[Survivor]
    initial: tuple[Survivor, ...] = ()
    notices: list[str] = field(default_factory=list)
    findings: Findings | None = None
    out_of_time: bool = False

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)


class Method(Protocol):
    """A way to search. One object serves one study, and may keep state from round to round."""

    shares: Shares

    def opening_runs(self, standing: Standing, sampling: Sampling) -> int:
        """The fewest runs with which it can start."""

    def ends(self, standing: Standing) -> bool:
        """Whether it stops by itself, and not only for want of runs."""

    def search(self, standing: Standing, sampler: Sampler, until: int) -> Job[None]:
        """Improve the standing, until the ledger has planned `until` runs at most. Each round calls it again."""

    def select(self, standing: Standing, sampler: Sampler, runs: int) -> Job[Survivor]:
        """The winner, after at most `runs` more runs. Only the last method of a study is asked."""

    def explain(self, standing: Standing, gain: float) -> None:
        """Set the standing's findings, given the winner's gain over the default as far as it is known."""


def failure_rate(costs: np.ndarray) -> float:
    return float(np.isnan(costs[:, 0]).mean()) if len(costs) else 0.0


def mean_costs(costs: np.ndarray) -> np.ndarray:
    """The mean of each cost over the runs that succeeded; infinite if none did."""
    good = costs[~np.isnan(costs[:, 0])]
    return good.mean(axis=0) if len(good) else np.full(costs.shape[1], math.inf)


def rank(costs: np.ndarray) -> tuple[float, ...]:
    """The key that orders samples: failure rate, then the mean of each cost in turn."""
    return failure_rate(costs), *mean_costs(costs).tolist()
