"""Confirmation: the frozen winner beside the default, on runs that played no part in choosing it."""

from dataclasses import dataclass, field, replace

import numpy as np

from evosmith.space import Config
from evosmith.stats import Estimate, mean_interval
from evosmith.study import Job
from evosmith.tuning.budget import MAX_PAIRS
from evosmith.tuning.sampler import Sampler
from evosmith.tuning.search import failure_rate


@dataclass(frozen=True)
class Evidence:
    """Estimates by the name of the cost, on the target's own scale, over the runs that succeeded.

    A gain is positive where the winner is better, and counts the pairs in which both runs succeeded. `instances` are
    the positions of those that the runs used.
    """

    best: dict[str, Estimate] = field(default_factory=dict)
    default: dict[str, Estimate] = field(default_factory=dict)
    gain: dict[str, Estimate] = field(default_factory=dict)
    failure_rate: float | None = None
    default_failure_rate: float | None = None
    instances: tuple[int, ...] = ()


def confirm(winner: Config, default: Config, sampler: Sampler, runs: int) -> Job[Evidence]:
    configs = [winner] if winner == default else [winner, default]
    available, sampling = sampler.confirming, sampler.sampling
    pairs = min(runs // len(configs), len(available) if sampling.deterministic else MAX_PAIRS)
    if pairs > len(available):
        pairs -= pairs % len(available)  # every instance weighs the same
    instances = np.resize(available, pairs)
    batches = yield from sampler.paired_runs("confirmation", configs, instances.tolist())
    best, baseline = sampler.costs(batches[0]), sampler.costs(batches[-1])
    fresh = not sampling.deterministic or sampling.held_out > 0

    def estimates(costs: np.ndarray) -> dict[str, Estimate]:
        good = ~np.isnan(costs[:, 0])
        columns = zip(sampler.names, costs[good].T, strict=True) if good.any() else ()
        found = {name: mean_interval(column, instances[good]) for name, column in columns}
        return found if fresh else {name: replace(one, low=None, high=None) for name, one in found.items()}

    return Evidence(
        estimates(best * sampler.signs),
        estimates(baseline * sampler.signs),
        estimates(baseline - best),
        failure_rate(best),
        failure_rate(baseline),
        tuple(np.unique(instances).tolist()),
    )
