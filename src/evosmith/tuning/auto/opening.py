"""The configs that are run before there is a model."""

import numpy as np

from evosmith.tuning.auto.allotment import BLOCK
from evosmith.tuning.auto.candidates import Candidates, distinct
from evosmith.tuning.search import Standing

_OPENING = 48
_NEAR = 0.15  # the share that lie near the default: in a large space, nearly all random configs are far worse


def opening_points(candidates: Candidates, standing: Standing, runs: int, rng: np.random.Generator) -> np.ndarray:
    """The default, the initial configs, some near those, and a Sobol sequence: about a third of `runs` at most."""
    from scipy.stats import qmc

    space, given = candidates.space, [one.config for one in standing.initial[: max(1, runs // 2)]]
    if len(given) < len(standing.initial):
        standing.notice(f"The runs were enough to try only the first {len(given)} of the initial configs.")
    standing.initial = ()
    starts = space.points([space.default, *(one.config for one in standing.survivors[:BLOCK])])
    known = np.concatenate([starts[candidates.inside(starts)], space.points(given)])
    count = min(max(runs // 3, BLOCK), _OPENING)
    near = candidates.near(candidates.unit(known), int(count * _NEAR) + 1, rng)
    spread = candidates.spread(qmc.Sobol(len(space), rng=rng).random_base2(8), rng)
    points = np.concatenate([known, rng.permutation(np.concatenate([near, spread[: count - len(near)]]))])
    return points[distinct(candidates.unit(points))]
