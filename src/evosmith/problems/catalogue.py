"""The built-in problems by name."""

from typing import Any

from evosmith.engine.domain import MAX_DIM, domain_of, is_pair
from evosmith.errors import InputError, unknown, whole_number
from evosmith.problems.classic import CLASSICS
from evosmith.problems.instances import classic_problem
from evosmith.problems.problem import Problem

USUAL_DIM = 30
_NUMBERED = {f"f{classic.number}": name for name, classic in CLASSICS.items()}


def named_problem(name: str, dim: int | None = None, instance: int = 0, bounds: Any = None) -> Problem:
    instance = whole_number("instance", instance, 0, 2**31 - 1)
    dim = None if dim is None else whole_number("dim", dim, 1, MAX_DIM)
    name = _NUMBERED.get(name.lower(), name.lower())
    if name not in CLASSICS:
        raise unknown("problem", name, [*CLASSICS, *_NUMBERED])
    classic = CLASSICS[name]
    if isinstance(classic.solution, tuple):
        if dim not in (None, len(classic.solution)):
            raise InputError(f"{name} has {len(classic.solution)} dimensions, not {dim}")
        dim = len(classic.solution)
    bounds = (-classic.box, classic.box) if bounds is None else bounds
    domain = domain_of(bounds, dim=dim or (USUAL_DIM if is_pair(bounds) else None))
    if domain.has_labels:
        raise InputError("the variables of a built-in problem are numbers")
    label = f"{name} {domain.dim}-D" + (f" #{instance}" if instance else "")
    return classic_problem(label, classic, domain, instance)
