"""What the model says around the winner: each parameter's effect and importance, and the ranges that are as good."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evosmith.space import Choice
from evosmith.tuning.auto.candidates import Candidates
from evosmith.tuning.auto.model import Model

_GRID = 41
_DRAWS = 256
_HALVINGS = 8
_CONFIDENCE = 0.94  # the model's chance that a config from the ranges is within the margin; 0.9 is promised
_RESOLVED = 5.0  # the least margin, in deviations of the difference between a config from the ranges and the winner


@dataclass(frozen=True)
class _Profile:
    """The model along one parameter, with the others as in the winner. `codes[home]` is the winner's own."""

    codes: np.ndarray
    home: int
    mean: np.ndarray
    deviation: np.ndarray
    allowed: np.ndarray

    def within(self, excess: float, unordered: bool) -> np.ndarray:
        """The codes that are at most `excess` worse than the winner's, cautiously; of ordered ones, only a stretch."""
        good = (self.mean + self.deviation / 2 - self.mean[self.home] <= excess) & self.allowed
        good[self.home] = True
        stretches = np.cumsum(~good)
        return self.codes[good if unordered else good & (stretches == stretches[self.home])]


class Surroundings:
    """The model's view of other configs as compared with one, the `winner`."""

    def __init__(self, model: Model, candidates: Candidates, winner: np.ndarray) -> None:
        self._model, self._candidates, self._space, self._winner = (
            model.smoothed(),
            candidates,
            candidates.space,
            winner,
        )
        self._belief = self._model.belief(candidates.unit(winner[None]))
        self._profiles = [self._profile(column) for column in range(len(self._space))]

    def findings(self, least_margin: float, rng: np.random.Generator) -> dict[str, Any]:
        """Plain data, on the scale where lower is better. `codes` are the good values of each parameter."""
        model, own = self._model, self._belief.mean
        least = float(model.values(model.costs(own) + least_margin)[0] - own[0])
        reach = max(least, self._resolution(least, rng))
        margin = (
            max(least_margin, float((model.costs(own + reach) - model.costs(own))[0]))
            if reach > least
            else least_margin
        )
        codes, active = self._ranges(reach, rng)
        variances = np.array([profile.mean[profile.allowed].var() for profile in self._profiles])
        effects = {
            self._space.names[column]: self._effect(column, variances[column] / (variances.sum() or 1))
            for column in np.argsort(-variances, kind="stable")
            if self._space.active(self._winner[None])[0, column]
        }
        return {"margin": margin, "codes": [one.tolist() for one in codes], "active": active, "effects": effects}

    def _compared(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means at some points, and the deviations of their differences from the winner."""
        belief, own = self._model.belief(self._candidates.unit(points)), self._belief
        variance = belief.deviation**2 + own.deviation**2 - 2 * self._model.covariance(belief, own)[:, 0]
        return belief.mean, np.sqrt(np.maximum(variance, 1e-12))

    def _profile(self, column: int) -> _Profile:
        kind, own = self._space.kinds[column], self._winner[column]
        if isinstance(kind, Choice):
            codes = np.arange(len(kind.values), dtype=float)
        else:
            nearby = kind.to_unit(np.array([own])) + np.outer([-1, 1], np.geomspace(0.001, 0.1, 9)).ravel()
            unit = np.append(np.linspace(0, 1, _GRID), nearby.clip(0, 1))
            codes = np.unique([own, *map(kind.value, kind.from_unit(unit, kind.interval))])
        points = np.tile(self._winner, (len(codes), 1))
        points[:, column] = codes
        home = int(np.searchsorted(codes, own))
        allowed = self._candidates.inside(points) | (codes == own)
        return _Profile(codes, home, *self._compared(points), allowed)

    def _resolution(self, margin: float, rng: np.random.Generator) -> float:
        """The least margin that is large beside the model's doubt about the configs that it would admit."""
        unit, margin = rng.random((_DRAWS // 4, len(self._space))), max(margin, self._belief.deviation[0])
        for _ in range(3):
            resolved = _RESOLVED * self._compared(self._drawn(margin / 2, unit)[1])[1].mean()
            margin = max(margin, resolved)
        return float(resolved)

    def _ranges(self, margin: float, rng: np.random.Generator) -> tuple[list[np.ndarray], list[bool]]:
        """The widest ranges, equally costly at each end, whose configs are likely enough to be within `margin`."""
        from scipy.special import ndtr

        unit = rng.random((_DRAWS, len(self._space)))
        best = [self._winner[[column]] for column in range(len(self._space))], self._winner[None]
        low, high = 0.0, 3 * margin
        for _ in range(_HALVINGS):
            excess = (low + high) / 2
            codes, points = self._drawn(excess, unit)
            mean, deviation = self._compared(points)
            if ndtr((margin + self._belief.mean - mean) / deviation).mean() >= _CONFIDENCE:
                low, best = excess, (codes, points)
            else:
                high = excess
        return best[0], [bool(column.any()) for column in self._space.active(best[1]).T]

    def _drawn(self, excess: float, unit: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """The ranges whose ends are worse than the winner by `excess`, and allowed points that `unit` places there."""
        each = zip(self._profiles, self._candidates.unordered, strict=True)
        codes = [profile.within(excess, unordered) for profile, unordered in each]
        columns = [
            own[(share * len(own)).astype(int)]
            if isinstance(kind, Choice)
            else kind.from_unit(share, (own[0], own[-1]))
            for kind, own, share in zip(self._space.kinds, codes, unit.T, strict=True)
        ]
        points = np.vstack([self._winner, np.column_stack(columns)])
        return codes, points[~self._space.forbidden(points)]

    def _effect(self, column: int, importance: float) -> dict[str, Any]:
        profile, kind = self._profiles[column], self._space.kinds[column]
        mean, reach = profile.mean[profile.allowed], 1.96 * profile.deviation[profile.allowed]
        curves = {"mean": mean, "low": mean - reach, "high": mean + reach}
        values = [kind.value(code) for code in profile.codes[profile.allowed]]
        costs = {name: self._model.costs(curve).tolist() for name, curve in curves.items()}
        return {"importance": float(importance), "values": values, **costs}
