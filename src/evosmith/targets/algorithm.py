"""The engine's algorithms as targets."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosmith.algorithms import Algorithm, algorithm_for
from evosmith.engine.declaration import OPERATORS
from evosmith.engine.runner import Runner, encoding_for
from evosmith.problems import Problem
from evosmith.space import ALGORITHM
from evosmith.study import Outcome

CURVE_POINTS = 48


@dataclass(frozen=True)
class Trial:
    """An instance for an algorithm: a problem, and the evaluations that one run may spend on it.

    A run that reaches the `goal` ends there.
    """

    problem: Problem
    evaluations: int
    goal: float | None = None

    @property
    def marks(self) -> NDArray[np.int64]:
        """After how many evaluations a curve has its points. They are denser early, where most happens."""
        shares = (np.arange(1, CURVE_POINTS + 1) / CURVE_POINTS) ** 2
        return np.ceil(shares * self.evaluations).astype(np.int64)

    def algorithm(self, source: Any) -> Algorithm:
        """The algorithm that a name, an expression or a file means here, if it suits the problem's variables."""
        found = algorithm_for(source, self.problem.domain, self.evaluations, self.problem.constrained)
        encoding_for(found.expression, self.problem.domain)
        return found

    def __str__(self) -> str:
        return self.problem.name


class AlgorithmTarget:
    """A run's cost is the best that the algorithm found.

    A config holds parameters of `algorithm`, and may name another one under the key "algorithm". With `curves`, a
    run's `extra` is its best cost at each of its trial's marks, or None where there was none yet.
    """

    def __init__(self, trials: Sequence[Trial], algorithm: Algorithm | None = None, *, curves: bool = False) -> None:
        self.releases_gil = all(trial.problem.is_compiled for trial in trials)
        self._algorithm, self._curves = algorithm, curves
        self._running: set[Runner] = set()

    @property
    def identity(self) -> Any:
        return self._algorithm and self._algorithm.expression.text(full=True)

    def __call__(self, config: dict[str, Any], trial: Trial, seed: int) -> Outcome:
        problem, marks = trial.problem, trial.marks if self._curves else None
        search = trial.algorithm(config.pop(ALGORITHM, self._algorithm)).replace(**config).expression
        runner = Runner(
            search,
            problem.domain,
            trial.evaluations,
            seed,
            constrained=problem.constrained,
            goal=trial.goal,
            marks=marks,
        )
        self._running.add(runner)
        try:
            problem.solve(runner)
        finally:
            self._running.discard(runner)
        if runner.best_violation > 0:
            raise ArithmeticError("no feasible point was found")
        curve = [cost if math.isfinite(cost) else None for cost in runner.curve.tolist()]
        return Outcome(runner.best_cost, curve or None)

    def cancel(self) -> None:
        for runner in list(self._running):
            runner.cancel()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process must know the user's own operators before it reads an expression."""
        own = [operator for operator in OPERATORS.values() if not operator.__module__.startswith("evosmith.")]
        return _with_operators, (own,), vars(self) | {"_running": set()}


def _with_operators(operators: Iterable[Any]) -> AlgorithmTarget:
    for operator in operators:
        OPERATORS[operator.__name__] = operator
        try:
            import_module(operator.__module__)
        except ImportError:  # numba 0.61 would cache the kernels under a name that no process can load
            sys.modules[operator.__module__] = ModuleType(operator.__module__)
    return AlgorithmTarget(())
