"""The user's own objective: a plain function, a vectorised one, or one compiled with `@njit`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from evosmith.engine.arithmetic import copy
from evosmith.engine.domain import Domain
from evosmith.engine.loop import Objective
from evosmith.engine.records import Floats, Ints, Matrix, Memory
from evosmith.engine.state import Encoding
from evosmith.errors import InputError
from evosmith.problems.problem import Compiled, Costs, Evaluator, Problem


def own_problem(
    function: Callable[..., Any],
    domain: Domain,
    *,
    vectorized: bool = False,
    constraints: Any = (),
    optimum: float | None = None,
) -> Problem:
    constraints = tuple(constraints) if isinstance(constraints, Sequence) else (constraints,)
    for constraint in constraints:
        if not callable(constraint) and not hasattr(constraint, "ub"):
            raise InputError(
                "a constraint is a function that is at most 0 where x is feasible, or one of SciPy's "
                f"NonlinearConstraint and LinearConstraint, not {constraint!r}"
            )
    evaluator: Evaluator = _Interpreted(function, vectorized, constraints)
    if numba.extending.is_jitted(function) and not (vectorized or constraints or domain.has_labels):
        whole = domain.encoding != Encoding.REAL
        evaluator = _Jitted(Objective, {"function": function, "whole": whole, "dim": domain.dim})
    name = getattr(function, "__name__", type(function).__name__)
    return Problem(name, domain, evaluator, optimum, constrained=bool(constraints))


def as_costs(values: Any, count: int, what: str) -> NDArray[np.float64]:
    """One real number for each of `count` points, in a new array."""
    try:
        array = np.asarray(values)
        if array.dtype == object:  # NumPy would read None as NaN.
            array = np.array([float(value) for value in array.flat])
        if array.dtype.kind in "fiub" and array.size == count:
            return array.astype(np.float64).ravel()
    except (TypeError, ValueError):
        pass
    raise InputError(f"{what} must give one real number for each point, but for {count} it gave {values!r:.200}")


@dataclass(frozen=True)
class _Interpreted:
    function: Callable[..., Any]
    vectorized: bool
    constraints: tuple[Any, ...]

    def __call__(self, points: NDArray[Any]) -> Costs:
        violations = np.zeros(len(points))
        for constraint in self.constraints:
            excess = np.array(self._excess(constraint, points.copy()), float).reshape(len(points), -1)
            violations += np.maximum(excess, 0).sum(axis=1)
        return as_costs(self._apply(self.function, points), len(points), "the objective"), violations

    def _apply(self, function: Callable[..., Any], points: NDArray[Any]) -> Any:
        return function(points) if self.vectorized else [function(x) for x in points]

    def _excess(self, constraint: Any, points: NDArray[Any]) -> ArrayLike:
        if callable(constraint):
            return self._apply(constraint, points)
        values = points @ constraint.A.T if hasattr(constraint, "A") else self._apply(constraint.fun, points)
        values = np.array(values, float).reshape(len(points), -1)
        return np.maximum(constraint.lb - values, values - constraint.ub)


class _Jitted(Compiled):
    """Its record is made on first use, in the process that runs it."""

    def build(self, memory: Memory) -> Any:
        function, whole, dim = self.fields["function"], self.fields["whole"], self.fields["dim"]
        argument = np.empty(dim, np.int64 if whole else np.float64)
        try:
            return memory.new(_caller(function, whole), rows=1, argument=argument)
        except numba.core.errors.TypingError as error:
            raise InputError(
                f"numba cannot compile {function.__name__} as a function from one {argument.dtype} array to a number:"
                f"\n{error}"
            ) from None


@functools.cache
def _caller(function: Callable[..., Any], whole: bool) -> type[Objective]:
    class Caller(Objective):
        argument: Ints if whole else Floats  # type: ignore[valid-type]

        def evaluate(self, points: Matrix, costs: Floats) -> None:
            copy(points[0], self.argument)
            costs[0] = function(self.argument)

    return Caller
