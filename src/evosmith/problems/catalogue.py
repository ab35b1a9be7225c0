"""The built-in problems by name."""

from collections.abc import Iterator
from typing import Any

from evosmith.engine.domain import MAX_DIM, domain_of, is_pair
from evosmith.engine.state import Encoding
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


def describe_problems() -> Iterator[tuple[str, Encoding, str, str, str]]:
    """Each problem's name, encoding, description, parameters and source."""
    for name, classic in CLASSICS.items():
        dim = f"{len(classic.solution)} variables" if isinstance(classic.solution, tuple) else f"dim={USUAL_DIM}"
        parameters = f"{dim}, instance=0, bounds=({-classic.box:g}, {classic.box:g})"
        yield name, Encoding.REAL, f"f{classic.number}: {classic.formula.__doc__}", parameters, "Yao, Liu and Lin 1999"
