"""A formula's score: its constants are set, and its error on new rows is estimated."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import Formula, size
from evosmith.regression.formulas.functions import families_in
from evosmith.regression.searching.probes import Probes
from evosmith.regression.task import Task

EXACT = 1e-12  # Of the errors' size, relative to the target's spread
_ENOUGH = 6e-6
_BEYOND_DOUBT = 1e-12


class Scored(NamedTuple):
    """`loss` is a mean squared error relative to the target's variance; or the square of such an absolute error."""

    loss: float
    size: int
    formula: Formula

    @property
    def is_exact(self) -> bool:
        return self.loss <= EXACT**2

    @property
    def log_loss(self) -> float:
        return math.log(max(self.loss, EXACT**2))

    def cost(self, price: float) -> float:
        """In units of the loss's logarithm, with `price` for each unit of size.

        Past a point, more accuracy is worth little unless it is exact: any smooth law has ever longer imitations.
        """
        if self.is_exact or self.loss > _ENOUGH:
            return self.log_loss + price * self.size
        return 0.7 * math.log(_ENOUGH) + 0.3 * self.log_loss + price * self.size


def front_of(scored: Iterable[Scored]) -> list[Scored]:
    """By size, each better than all the smaller ones."""
    front: list[Scored] = []
    for one in sorted(scored, key=lambda one: (one.size, one.loss)):
        if not front or one.log_loss < front[-1].log_loss - 1e-6:
            front.append(one)
    return front


def elite_of(scored: Iterable[Scored]) -> list[Scored]:
    """The front, and those of the formulas that use no family of functions, or only one."""
    used = {one: families_in(one.formula) for one in scored}
    niches = sorted({families for families in used.values() if len(families) < 2}, key=sorted)
    fronts = (front_of(one for one, families in used.items() if families <= niche) for niche in niches)
    return list(dict.fromkeys(chain(front_of(used), *fronts)))


class Scorer:
    def __init__(self, task: Task) -> None:
        self.task, self._probes = task, Probes(task)

    def __call__(self, program: Program, sample: Sample, steps: int, tolerance: float) -> Scored | None:
        if self.task.set_constants(sample, program, steps, tolerance) == math.inf:
            return None
        loss = sample.left_out_loss(program)
        loss, formula = loss * loss if sample.absolute else loss, program.fitted()
        if loss > _BEYOND_DOUBT:
            loss *= self._probes.doubt(program, loss)
        return Scored(loss, size(formula), formula) if loss < math.inf else None
