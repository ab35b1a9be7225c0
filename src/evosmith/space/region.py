"""Regions: boxes of configs that can be split."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from evosmith.errors import InputError, located
from evosmith.space.parameters import Choice, Float, Int, Interval
from evosmith.space.space import Space

Box = dict[str, Any]
"""A region as users read and write it: `(low, high)` for a number, a list of values for a Choice."""

MAX_START_REGIONS = 1000


@dataclass(frozen=True)
class Region:
    """An interval of codes and a remaining depth for each parameter of a space.

    `centre` is the point that stands for the region: each parameter's `start` until its first split, and the
    centre of its interval from then on.
    """

    space: Space = field(repr=False)
    intervals: tuple[Interval, ...]
    depths: tuple[float, ...]
    centre: tuple[float, ...]

    @classmethod
    def whole(cls, space: Space) -> "Region":
        return cls(
            space,
            tuple(kind.interval for kind in space.kinds),
            tuple(math.inf if kind.depth is None else kind.depth for kind in space.kinds),
            tuple(kind.start_code for kind in space.kinds),
        )

    @classmethod
    def from_box(cls, space: Space, box: Mapping[str, Any]) -> list["Region"]:
        """The regions that make up a box: one, unless it lists some but not all of a Choice's values.

        A parameter that the box leaves out keeps its whole range, and a single value fixes it. A Float or an Int in
        place of `(low, high)` also gives this region its own `start` and `depth`.
        """
        if not isinstance(box, Mapping):
            raise InputError(f"a region is a dict such as {{'x': (0, 1)}}, not {box!r}")
        regions = [cls.whole(space)]
        for name, extent in box.items():
            column = space.column(name)
            with located(f"parameter {name!r}"):
                parts = (part for region in regions for part in region._narrowed(column, extent))
                regions = list(islice(parts, MAX_START_REGIONS + 1))
            if len(regions) > MAX_START_REGIONS:
                raise InputError(f"its choices make more than {MAX_START_REGIONS:,} regions; list fewer values")
        return regions

    @cached_property
    def active(self) -> list[bool]:
        """Which parameters are active at the centre."""
        return self.space.active(np.array([self.centre]))[0].tolist()

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """Equal for regions that differ only in inactive parameters, or in the order of their splits."""
        extents = zip(self.intervals, self.centre, self.active, strict=True)
        return tuple((interval, centre) if active else None for interval, centre, active in extents)

    def split(self, column: int, children: int) -> list["Region"]:
        """The parts along one parameter; none if it is inactive, out of depth, or down to one value."""
        if self.depths[column] < 1 or not self.active[column]:
            return []
        kind = self.space.kinds[column]
        parts = kind.split(self.intervals[column], children)
        depth = self.depths[column] - 1
        return [self._with(column, part, depth, kind.centre(part)) for part in parts] if len(parts) > 1 else []

    def points(self, columns: Sequence[int], unit: np.ndarray) -> np.ndarray:
        """Points at the centre, but for `columns`, which `unit`, of shape (n, len(columns)), places in the region."""
        points = np.tile(np.array(self.centre, dtype=float), (len(unit), 1))
        for column, coordinates in zip(columns, unit.T, strict=True):
            points[:, column] = self.space.kinds[column].from_unit(coordinates, self.intervals[column])
        return points

    def box(self) -> Box:
        """The ranges of the active parameters."""
        box: Box = {}
        for (name, kind), (low, high), active in zip(
            self.space.parameters.items(), self.intervals, self.active, strict=True
        ):
            if active and isinstance(kind, Choice):
                box[name] = list(kind.values[int(low) : int(high) + 1])
            elif active:
                box[name] = (kind.value(low), kind.value(high))
        return box

    def _with(self, column: int, interval: Interval, depth: float, centre: float) -> "Region":
        def put(row: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
            return (*row[:column], item, *row[column + 1 :])

        return Region(self.space, put(self.intervals, interval), put(self.depths, depth), put(self.centre, centre))

    def _narrowed(self, column: int, extent: Any) -> list["Region"]:
        kind, depth, start = self.space.kinds[column], self.depths[column], self.centre[column]
        if isinstance(extent, Float | Int):
            depth = depth if extent.depth is None else extent.depth
            start = start if extent.start is None else extent.start
            extent = extent.interval
        listed = isinstance(extent, list | tuple)
        codes = [kind.code(value) for value in (extent if listed else [extent, extent])]
        if isinstance(kind, Choice) and codes:
            chosen = list(dict.fromkeys(codes))
            whole = len(chosen) == len(kind.values)
            return [self] if whole else [self._with(column, (code, code), depth, code) for code in chosen]
        if len(codes) != 2 or codes[0] > codes[1]:
            raise InputError(f"expected one value, [low, high] or a Choice's values, not {extent!r}")
        low, high = codes
        return [self._with(column, (low, high), depth, start if low <= start <= high else kind.centre((low, high)))]
