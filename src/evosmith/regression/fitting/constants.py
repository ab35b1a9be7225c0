"""Analytic programming's three versions: how the constants K of a formula are set (Metelková 2006, 3.4)."""

import itertools
import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from evosmith.algorithms import named_algorithm
from evosmith.engine.domain import domain_of
from evosmith.engine.loop import Objective
from evosmith.engine.records import Floats, IntMatrix, Ints, Matrix
from evosmith.engine.runner import Runner
from evosmith.regression.fitting.least_squares import fitting_at, loss_of
from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample

TERMINALS = (1.0, 2.0, 3.0, 5.0, 10.0, math.pi)
_MADE = np.unique([(a + b, a * b, a / b, 1 / (a * b)) for a, b in itertools.product(TERMINALS, repeat=2)])
_SECOND_OPTIMIZER = named_algorithm("nelder-mead").expression
_EVALUATIONS_A_STEP = 4  # For each constant, in place of one step of least squares


class Setter(Protocol):
    def __call__(
        self, sample: Sample, program: Program, steps: int, tolerance: float, free: Sequence[int] | None = None, /
    ) -> float:
        """Set the program's numbers, or only the `free` ones, and return the loss."""


def _basic(sample: Sample, program: Program, steps: int, tolerance: float, free: Sequence[int] | None = None) -> float:
    """Nothing is fitted. A number is the nearest that one or two terminals make."""
    numbers = program.numbers[program.free]
    nearest = _MADE[np.searchsorted(np.sqrt(_MADE[1:] * _MADE[:-1]), abs(numbers))]
    program.numbers[program.free] = np.copysign(nearest, numbers)
    return sample.fit(program, 0, tolerance)


class _Loss(Objective):
    fitting: int
    code: IntMatrix
    numbers: Floats
    free: Ints

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        for j in range(len(self.free)):
            self.numbers[self.free[j]] = points[0, j]
        costs[0] = loss_of(fitting_at(self.fitting), self.code, self.numbers)


def _meta(sample: Sample, program: Program, steps: int, tolerance: float, free: Sequence[int] | None = None) -> float:
    """One of the engine's optimizers searches around the present numbers. It needs no derivative."""
    moved = program.free if free is None else np.array(free, np.int64)
    start, loss = program.numbers[moved], sample.fit(program, 0, tolerance)
    if loss == math.inf or not steps or not len(moved) or not abs(start).max() < 1e150:
        return loss
    domain = domain_of(list(zip(start - 3 * abs(start), start + 3 * abs(start), strict=True)))
    evaluations = _EVALUATIONS_A_STEP * steps * (1 + len(moved))
    runner = Runner(_SECOND_OPTIMIZER, domain, evaluations, 0, origin=start)
    fields = {"fitting": sample.fitting, "code": program.code, "numbers": program.numbers, "free": moved}
    runner.finish(lambda memory: memory.new(_Loss, rows=1, **fields))
    program.numbers[moved] = runner.best_point
    return sample.fit(program, 0, tolerance)


VERSIONS: dict[str, Setter] = {"nf": Sample.fit, "meta": _meta, "basic": _basic}
