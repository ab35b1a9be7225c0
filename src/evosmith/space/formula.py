"""A parsed condition or bound: a tree of NumPy functions over the columns of points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from evosmith.space.parameters import Interval

_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)


@dataclass(frozen=True)
class Reference:
    """A parameter's column of codes, or what `table` gives for each code."""

    column: int
    table: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Operation:
    """A NumPy function of one operand, or one folded over several."""

    function: np.ufunc
    operands: tuple["Node", ...]


Node = float | Reference | Operation


@dataclass(frozen=True)
class Formula:
    """Its points have the shape (n, parameters), and hold NaN for inactive parameters."""

    text: str
    tree: Node
    columns: frozenset[int]

    def values(self, points: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.broadcast_to(_evaluate(self.tree, points), len(points))

    def holds(self, points: np.ndarray) -> np.ndarray:
        return self.values(points) == 1

    def span(self, intervals: Sequence[Interval]) -> Interval:
        """An interval that holds all its values while each column keeps to its own. It may be infinite."""
        with np.errstate(all="ignore"):
            return _span(self.tree, intervals)


def _evaluate(node: Node, points: np.ndarray) -> Any:
    if isinstance(node, Reference):
        codes = points[:, node.column]
        return codes if node.table is None else np.interp(codes, range(len(node.table)), node.table) + 0 * codes
    if not isinstance(node, Operation):
        return node
    operands = [_evaluate(operand, points) for operand in node.operands]
    result = node.function(*operands) * 1.0 if node.function.nin == 1 else reduce(node.function, operands)
    if node.function in _COMPARISONS:
        return np.where(np.isnan(operands[0]) | np.isnan(operands[1]), 0.5, result)
    return result


def _span(node: Node, intervals: Sequence[Interval]) -> Interval:
    if isinstance(node, Reference):
        return intervals[node.column] if node.table is None else (min(node.table), max(node.table))
    if not isinstance(node, Operation):
        return node, node
    spans = [_span(operand, intervals) for operand in node.operands]
    if node.function.nin == 1:
        values = node.function(np.array([*spans[0], np.clip(0, *spans[0])], dtype=float))
        return float(values.min()), float(values.max())
    return reduce(lambda left, right: _combined(node.function, left, right), spans)


def _combined(function: np.ufunc, left: Interval, right: Interval) -> Interval:
    """Each function but the remainder has its extremes at the ends of its operands, or where the first is 0."""
    if function is np.mod:
        return min(0, right[0]), max(0, right[1])
    if function is np.divide and right[0] <= 0 <= right[1]:
        return -np.inf, np.inf
    values = function.outer(np.array([*left, np.clip(0, *left)], dtype=float), right)
    return float(values.min()), float(values.max())
