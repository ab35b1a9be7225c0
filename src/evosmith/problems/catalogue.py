"""The built-in problems by name."""

from collections.abc import Iterable, Iterator
from typing import Any

from evosmith.engine.domain import MAX_DIM, Domain, domain_of, is_pair
from evosmith.engine.state import Encoding
from evosmith.errors import InputError, unknown, whole_number
from evosmith.problems import bbob, discrete
from evosmith.problems.classic import CLASSICS
from evosmith.problems.instances import classic_problem
from evosmith.problems.problem import Problem

MAX_PROBLEMS = 10_000
MAX_NUMBERS = 250_000_000  # That a study's problems hold together: 2 GB
_VECTORS = 8  # Of a problem's bounds, solution and the like
_CLASSIC_DIM, _BBOB_DIM, _DISCRETE_DIM = 30, 5, 100
_NUMBERED = {f"f{classic.number}": name for name, classic in CLASSICS.items()}
_BBOB = {f"bbob:{number}": number for number in range(1, bbob.FUNCTIONS + 1)}
_DISCRETE = {make.__name__: make for make in (discrete.onemax, discrete.leadingones, discrete.knapsack, discrete.tsp)}


def named_problem(name: str, dim: int | None = None, instance: int = 0, bounds: Any = None) -> Problem:
    instance = whole_number("instance", instance, 0, 2**31 - 1)
    dim = None if dim is None else whole_number("dim", dim, 1, MAX_DIM)
    name = _NUMBERED.get(name.lower(), name.lower())

    def label(size: int) -> str:
        return f"{name} {size}-D" + (f" #{instance}" if instance else "")

    if name in _DISCRETE:
        if bounds is not None:
            raise InputError(f"{name} takes no bounds")
        return _DISCRETE[name](label(dim or _DISCRETE_DIM), dim or _DISCRETE_DIM, instance)
    if name in _BBOB:
        domain = _box(bbob.BOX if bounds is None else bounds, dim, _BBOB_DIM)
        return bbob.bbob_problem(label(domain.dim), _BBOB[name], domain, instance)
    if name not in CLASSICS:
        raise unknown("problem", name, [*CLASSICS, *_DISCRETE, *_BBOB, *_NUMBERED])
    classic = CLASSICS[name]
    if isinstance(classic.solution, tuple):
        if dim not in (None, len(classic.solution)):
            raise InputError(f"{name} has {len(classic.solution)} dimensions, not {dim}")
        dim = len(classic.solution)
    domain = _box((-classic.box, classic.box) if bounds is None else bounds, dim, _CLASSIC_DIM)
    return classic_problem(label(domain.dim), classic, domain, instance)


def require_room(problems: Iterable[tuple[str | None, int | None, int]]) -> None:
    """Refuse problems that are too many or too large together, from their names, dims and instances alone."""
    numbers = 0
    for count, (name, dim, instance) in enumerate(problems, 1):
        name, size = (name or "").lower(), dim if dim and 0 < dim <= MAX_DIM else 0
        has_matrix = name == "tsp" or name in _BBOB or (instance and _NUMBERED.get(name, name) in CLASSICS)
        numbers += size * (_VECTORS + (size if has_matrix else 0))
        if count > MAX_PROBLEMS:
            raise InputError(f"more problems than the limit of {MAX_PROBLEMS:,}")
        if count > 1 and numbers > MAX_NUMBERS:
            raise InputError("the problems would take over 2 GB together; give fewer instances, or a lower dim")


def _box(bounds: Any, dim: int | None, usual: int) -> Domain:
    domain = domain_of(bounds, dim=dim or (usual if is_pair(bounds) else None))
    if domain.has_labels:
        raise InputError("the variables of a built-in problem are numbers")
    return domain


def describe_problems() -> Iterator[tuple[str, Encoding, str, str, str]]:
    """Each problem's name, encoding, description, parameters and source."""
    for name, classic in CLASSICS.items():
        dim = f"{len(classic.solution)} variables" if isinstance(classic.solution, tuple) else f"dim={_CLASSIC_DIM}"
        parameters = f"{dim}, instance=0, bounds=({-classic.box:g}, {classic.box:g})"
        yield name, Encoding.REAL, f"f{classic.number}: {classic.formula.__doc__}", parameters, "Yao, Liu and Lin 1999"
    about = f"BBOB's function N, from 1 to {bbob.FUNCTIONS}, through ioh. It needs the extra bbob."
    yield "bbob:N", Encoding.REAL, about, f"dim={_BBOB_DIM}, instance=0, bounds=(-5, 5)", "Hansen and others 2009"
    for name, make in _DISCRETE.items():
        yield name, make(name, 1, 0).domain.encoding, make.__doc__ or "", f"dim={_DISCRETE_DIM}, instance=0", ""
    yield "FILE.tsp", Encoding.PERMUTATION, "A symmetric or asymmetric TSPLIB file.", "", "Reinelt 1991"
