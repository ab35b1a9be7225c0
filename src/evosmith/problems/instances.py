"""Instances of the classic functions: the textbook form, and shifted and rotated ones."""

import numpy as np

from evosmith.engine.arithmetic import add_scaled, clip, copy
from evosmith.engine.domain import Domain
from evosmith.engine.lanes import LANES
from evosmith.engine.loop import Objective
from evosmith.engine.records import Floats, Matrix
from evosmith.errors import InputError
from evosmith.problems.classic import Classic
from evosmith.problems.problem import Compiled, Problem

MAX_ROTATED_DIM = 2000
_GENES_AT_ONCE = 1024  # So that a formula's scratch stays in the first-level cache


class Moved(Objective):
    """f(solution + R (x - shift)). Past `reach`, where f could be lower than its optimum, f is held and rises."""

    formula: Objective
    shift: Floats
    rotation: Matrix
    solution: Floats
    reach: float
    moved: Matrix
    excess: Floats

    def evaluate(self, points: Matrix, costs: Floats) -> None:
        shift, rotation, reach, excess = self.shift, self.rotation, self.reach, self.excess
        for i in range(len(points)):
            z = self.moved[i]
            copy(self.solution, z)
            for j in range(len(z)):
                add_scaled(points[i, j] - shift[j], rotation[j], z)
            excess[i] = 0.0
            for j in range(len(z) if reach < np.inf else 0):
                held = clip(z[j], -reach, reach)
                excess[i] += (z[j] - held) ** 2 / reach
                z[j] = held
        self.formula.evaluate(self.moved[: len(points)], costs)
        add_scaled(1.0, excess[: len(points)], costs)


def classic_problem(name: str, classic: Classic, domain: Domain, instance: int) -> Problem:
    """Instance 0 is the textbook form. Any other has its solution somewhere in the middle 80% of the box."""
    dim = domain.dim
    rows = max(1, _GENES_AT_ONCE // dim)
    solution = np.full(dim, classic.solution)
    optimum = classic.optimum * (dim if classic.per_dim else 1)
    formula = Compiled(classic.formula, {"rows": rows}, {"terms": ((rows + 1) * dim + LANES,)})
    if instance == 0:
        inside = np.all((domain.lower <= solution) & (solution <= domain.upper))
        known = inside and max(-domain.lower.min(), domain.upper.max()) <= classic.reach
        return Problem(name, domain, formula, *((optimum, solution) if known else (None, None)))
    if dim > MAX_ROTATED_DIM:
        raise InputError(f"a rotated instance has at most {MAX_ROTATED_DIM} dimensions, not {dim}; use instance=0")
    random = np.random.default_rng([classic.number, dim, instance])
    shift = domain.lower + random.uniform(0.1, 0.9, dim) * (domain.upper - domain.lower)
    q, r = np.linalg.qr(random.standard_normal((dim, dim)))
    rotation = np.ascontiguousarray(q * np.sign(np.diag(r)))
    fields = {"formula": formula, "shift": shift, "rotation": rotation, "solution": solution, "reach": classic.reach}
    moved = Compiled(Moved, fields | {"rows": rows}, {"moved": (rows, dim), "excess": (rows,)})
    return Problem(name, domain, moved, optimum, shift.copy())
