"""The model's view of other configs as compared with the winner: at any points, and along one parameter."""

from dataclasses import dataclass

import numpy as np

from evosmith.space import Choice
from evosmith.tuning.auto.candidates import Candidates
from evosmith.tuning.auto.kernel import cholesky
from evosmith.tuning.auto.model import Model

_GRID = np.linspace(0, 1, 41)
_NEARBY = np.outer([-1, 1], np.geomspace(0.001, 0.1, 9)).ravel()


@dataclass(frozen=True)
class Profile:
    """The model along one parameter, through a point whose own value is `codes[home]`."""

    codes: np.ndarray
    home: int
    mean: np.ndarray
    deviation: np.ndarray
    allowed: np.ndarray


class Contrast:
    """Means are on the model's scale, and deviations are those of the difference from the `winner`."""

    def __init__(self, model: Model, candidates: Candidates, winner: np.ndarray) -> None:
        self.model, self.candidates, self.winner = model.smoothed(), candidates, winner
        self.own = self.model.belief(candidates.unit(winner[None]))

    def at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        belief = self.model.belief(self.candidates.unit(points))
        variance = belief.deviation**2 + self.own.deviation**2 - 2 * self.model.covariance(belief, self.own)[:, 0]
        return belief.mean, np.sqrt(np.maximum(variance, 1e-12))

    def chances(self, points: np.ndarray, margin: float) -> np.ndarray:
        """That each point is within `margin` of the winner."""
        from scipy.special import ndtr

        mean, deviation = self.at(points)
        return ndtr((margin + self.own.mean - mean) / deviation)

    def shares(self, points: np.ndarray, margin: float, normals: np.ndarray) -> np.ndarray:
        """The share of the points that is within `margin`, in one draw from the model for each column of `normals`."""
        belief = self.model.belief(self.candidates.unit(np.vstack([self.winner, points])))
        costs = belief.mean[:, None] + cholesky(self.model.covariance(belief, belief)) @ normals[: len(points) + 1]
        return (costs[1:] <= costs[0] + margin).mean(axis=0)

    def profile(self, through: np.ndarray, column: int, room: np.ndarray) -> Profile:
        """`room` holds a choice's codes, or the two ends for a number."""
        kind, own, codes = self.candidates.space.kinds[column], through[column], room
        if not isinstance(kind, Choice):
            unit = np.append(_GRID, kind.to_unit(np.array([own])) + _NEARBY).clip(0, 1)
            grid = np.array([*map(kind.value, kind.from_unit(unit, kind.interval))])
            codes = np.unique([own, *room, *grid.clip(*room)])
        points = np.tile(through, (len(codes), 1))
        points[:, column] = codes
        allowed = self.candidates.inside(points) | (codes == own)
        return Profile(codes, int(np.searchsorted(codes, own)), *self.at(points), allowed)
