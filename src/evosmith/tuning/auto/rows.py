"""What the model learns from. A row is one config on one instance, run once or, in a long study, several times."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rows:
    """Arrays with one entry a row, oldest first.

    Rows of one `block` share their seeds. `costs`, of shape (rows, costs), are means over the runs that did not fail,
    and NaN if there are none yet; a capped run counts as its limit. `failed` and `capped` are shares of the runs.
    `ranks`, shaped like `costs`, place the row's config among all rows' by the last model, from 0 (best) to 1.
    """

    points: np.ndarray
    unit: np.ndarray
    instances: np.ndarray
    blocks: np.ndarray
    repeats: np.ndarray
    costs: np.ndarray
    failed: np.ndarray
    capped: np.ndarray
    ranks: np.ndarray

    @classmethod
    def planned(
        cls, points: np.ndarray, unit: np.ndarray, instances: Any, blocks: Any, repeats: int, rank: float
    ) -> "Rows":
        size = len(points)
        labels = np.array(instances, int), np.array(blocks, int), np.full(size, repeats)
        outcomes = np.full((size, 1), np.nan), np.zeros(size), np.zeros(size)
        return cls(points, unit, *labels, *outcomes, np.full((size, 1), float(rank)))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: Any) -> "Rows":
        return Rows(*(getattr(self, field.name)[index] for field in fields(self)))

    def __add__(self, other: "Rows") -> "Rows":
        width = max(self.costs.shape[1], other.costs.shape[1])
        parts = self._widened(width), other._widened(width)
        return Rows(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(self)))

    def finished(self, costs: np.ndarray, limits: np.ndarray) -> "Rows":
        """With the `costs` of their runs, row by row. `limits` are those of the capped runs, and otherwise NaN."""
        shape = len(self), len(costs) // max(len(self), 1)
        costs = np.where(np.isnan(limits[:, None]), costs, limits[:, None]).reshape(*shape, costs.shape[1])
        made = (~np.isnan(costs)).sum(axis=1)
        means = np.where(made, np.nansum(costs, axis=1), np.nan) / np.maximum(made, 1)
        capped = (~np.isnan(limits)).reshape(shape).sum(axis=1) / self.repeats
        done = replace(self, costs=means, failed=1 - made[:, 0] / self.repeats, capped=capped)
        return done._widened(means.shape[1])

    def succeeded(self) -> "Rows":
        """As if the failed runs had never been made."""
        return replace(self, failed=np.zeros(len(self)))[self.failed < 1]

    def thinned(self, size: int) -> "Rows":
        """At most `size` rows: the first sixth, which cover the space, the best tenth, and the newest."""
        if len(self) <= size:
            return self
        priority = np.arange(len(self), dtype=float)
        priority[: size // 6] = priority[self.ranks.min(axis=1).argsort(kind="stable")[: size // 10]] = np.inf
        return self[np.sort(priority.argsort(kind="stable")[-size:])]

    def _widened(self, width: int) -> "Rows":
        """The number of costs is unknown until a run succeeds."""
        shape = len(self), width
        return replace(self, costs=np.broadcast_to(self.costs, shape), ranks=np.broadcast_to(self.ranks, shape))
