"""The anytime quality of a run: from 0, for no progress, to 1, for the goal at the first evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evosmith.study import Run
from evosmith.targets.algorithm import CURVE_POINTS

_EDGES = (np.arange(CURVE_POINTS + 1) / CURVE_POINTS) ** 2
_WEIGHTS = (np.diff(_EDGES) + np.diff(_EDGES, append=1.0)[1:]) / 2  # The trapezium rule over a trial's marks
_WEIGHTS[0] += _EDGES[1] / 2


def curves_of(runs: Sequence[Run]) -> NDArray[np.float64]:
    """Shape (runs, marks), with infinity where a run had no cost."""
    curves = np.array([run.extra or [None] * CURVE_POINTS for run in runs], float).reshape(-1, CURVE_POINTS)
    return np.where(np.isnan(curves), np.inf, curves)


@dataclass(frozen=True)
class Yardstick:
    """Errors above `reference` count on a log scale, from `ceiling` down to `floor`. The defaults make it AOCC."""

    reference: float
    floor: float = 1e-8
    ceiling: float = 1e2

    @classmethod
    def from_runs(cls, curves: NDArray[np.float64]) -> "Yardstick":
        """For an unknown optimum: from a usual first cost down to the best found, as finely as the best ones differ."""
        finals = np.unique(curves[np.isfinite(curves[:, -1]), -1])
        if len(finals) == 0:
            return cls(0.0)
        ceiling = float(_usual_first(curves) - finals[0]) or 1.0
        floor = float(np.clip(finals[:4][-1] - finals[0], 1e-10 * ceiling, 1e-2 * ceiling))
        return cls(finals[0] - floor, floor, ceiling)

    def within_reach_of(self, curves: NDArray[np.float64]) -> "Yardstick":
        """If most runs never get under the ceiling, all would score 0, so it is raised to a usual first cost."""
        finals = curves[np.isfinite(curves[:, -1]), -1]
        if len(finals) == 0 or np.median(finals) - self.reference <= self.ceiling:
            return self
        return replace(self, ceiling=_usual_first(curves) - self.reference)

    def quality(self, curves: NDArray[np.float64], *, steering: bool = False) -> NDArray[np.float64]:
        """With `steering`, errors above the ceiling count too, below 0."""
        errors = np.clip(curves - self.reference, self.floor, 1e20 * self.ceiling)
        levels = np.log(self.ceiling / errors) / np.log(self.ceiling / self.floor)
        return (levels if steering else np.maximum(levels, 0.0)) @ _WEIGHTS


def _usual_first(curves: NDArray[np.float64]) -> float:
    firsts = np.where(np.isfinite(curves), curves, -np.inf).max(axis=1)
    return float(np.median(firsts[np.isfinite(firsts)]))
