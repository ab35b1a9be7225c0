"""The model's view of other configs as compared with the winner: at any points, and along one parameter."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evosmith.space import Choice, Float, Int
from evosmith.tuning.auto.candidates import Candidates
from evosmith.tuning.auto.kernel import cholesky
from evosmith.tuning.auto.model import Belief, Model

_STEPS, _ALL_STEPS = (10, 40), 1000  # along one profile, and along all of them as far as that allows
_TOGETHER = 16  # profiles in one call of the model


@dataclass(frozen=True)
class Profile:
    """The model along one parameter, through a point whose own value is `codes[home]`."""

    codes: np.ndarray
    home: int
    mean: np.ndarray
    deviation: np.ndarray
    allowed: np.ndarray


class Contrast:
    """Means are on the model's scale, and deviations are those of the difference from the `winner`.

    A point is at least as much worse than the winner as the `guard` says.
    """

    def __init__(
        self, model: Model, candidates: Candidates, winner: np.ndarray, guard: "Contrast | None" = None
    ) -> None:
        self.model, self.candidates, self.winner, self._guard = model.smoothed(), candidates, winner, guard
        self.own = self.model.belief(candidates.unit(winner[None]))
        self._own_danger = self.model.danger(self.own)
        steps = int(np.clip(_ALL_STEPS // len(winner), *_STEPS))
        self._even = np.linspace(0, 1, steps + 1)
        self._nearby = np.outer([-1, 1], np.geomspace(0.001, 0.1, steps // 5 + 1)).ravel()

    def at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        belief = self.model.belief(self.candidates.unit(points))
        variance = belief.deviation**2 + self.own.deviation**2 - 2 * self.model.covariance(belief, self.own)[:, 0]
        return self._means(points, belief), np.sqrt(np.maximum(variance, 1e-12))

    def chances(self, mean: np.ndarray, deviation: np.ndarray, margin: float) -> np.ndarray:
        """That points are within `margin` of the winner, from what `at` says of them."""
        from scipy.special import ndtr

        return ndtr((margin + self.own.mean - mean) / deviation)

    def shares(self, points: np.ndarray, margin: float, normals: np.ndarray) -> np.ndarray:
        """The share of the points that is within `margin`, in one draw from the model for each column of `normals`."""
        points = np.vstack([self.winner, points])
        belief = self.model.belief(self.candidates.unit(points))
        errors = cholesky(self.model.covariance(belief, belief)) @ normals[: len(points)]
        costs = self._means(points, belief)[:, None] + errors
        return (costs[1:] <= costs[0] + margin).mean(axis=0)

    def profiles(self, through: np.ndarray, rooms: Mapping[int, np.ndarray]) -> dict[int, Profile]:
        """One for each column in `rooms`, which holds a choice's codes, or the two ends for a number."""
        found = {}
        for first in range(0, len(rooms), _TOGETHER):
            columns = list(rooms)[first : first + _TOGETHER]
            grids = [self._grid(self.candidates.space.kinds[column], through[column], rooms[column]) for column in columns]
            sizes = [len(grid) for grid in grids]
            points = np.tile(through, (sum(sizes), 1))
            points[np.arange(len(points)), np.repeat(columns, sizes)] = np.concatenate(grids)
            allowed = self.candidates.inside(points) | (points == through).all(axis=1)
            curves = (np.split(curve, np.cumsum(sizes)[:-1]) for curve in (*self.at(points), allowed))
            for column, grid, *own in zip(columns, grids, *curves, strict=True):
                found[column] = Profile(grid, int(np.searchsorted(grid, through[column])), *own)
        return found

    def _means(self, points: np.ndarray, belief: Belief) -> np.ndarray:
        """A point also pays for having more huge costs near it than the winner has."""
        means = belief.mean
        if self.model.rare_events:
            means = means + np.maximum(self.model.danger(belief) - self._own_danger, 0)
        if guard := self._guard:
            rises = guard.model.costs(guard.at(points)[0]) - guard.model.costs(guard.own.mean)
            means = np.maximum(means, self.model.values(self.model.costs(self.own.mean) + rises))
        return means

    def _grid(self, kind: Float | Int | Choice, own: float, room: np.ndarray) -> np.ndarray:
        if isinstance(kind, Choice):
            return room
        unit = np.append(self._even, kind.to_unit(np.array([own])) + self._nearby).clip(0, 1)
        return np.unique([own, *room, *np.clip([*map(kind.value, kind.from_unit(unit, kind.interval))], *room)])
