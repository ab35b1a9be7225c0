"""The search methods, by name."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import signature
from typing import Any

from evosmith.errors import InputError, unknown
from evosmith.tuning.auto import Auto
from evosmith.tuning.divide import AllForAll, AllForOne, DivideAndCompare, OneForOne
from evosmith.tuning.options import Options
from evosmith.tuning.search import Method
from evosmith.tuning.taguchi import Taguchi

MethodSpec = str | Mapping[str, Any]
"""A method's name, or a dict of its `name` and its options."""

MAX_CHAIN = 100


def _divide_and_compare(kind: type[DivideAndCompare], **options: Any) -> Method:
    if kind is AllForAll and "step" in options:
        raise InputError("step is an option of ofo and afo; afa descends one level in each of its iterations")
    return kind(Options(**{"samples": kind.samples, **options}))


METHODS: dict[str, tuple[Callable[..., Method], Callable[..., Any]]] = {
    "auto": (Auto, Auto),
    "afa": (partial(_divide_and_compare, AllForAll), Options),
    "ofo": (partial(_divide_and_compare, OneForOne), Options),
    "afo": (partial(_divide_and_compare, AllForOne), Options),
    "taguchi": (Taguchi, Taguchi),
}
"""What makes each method, and the class whose arguments are its options."""


def method_chain(method: MethodSpec | Sequence[MethodSpec]) -> tuple[dict[str, Any], ...]:
    """One method or a list of them, each as a dict of its name and its options."""
    specs = method if isinstance(method, list | tuple) else [method]
    if not 1 <= len(specs) <= MAX_CHAIN:
        raise InputError(f"method must list from 1 to {MAX_CHAIN} methods")
    chain = [{"name": spec} if isinstance(spec, str) else spec for spec in specs]
    for spec in chain:
        if not isinstance(spec, Mapping) or not isinstance(spec.get("name"), str):
            raise InputError(f"a method is a name, or a dict such as {{'name': 'afo', 'samples': 20}}, not {spec!r}")
    return tuple(dict(sorted(spec.items(), key=str)) for spec in chain)  # type: ignore[union-attr]


def make_method(spec: Mapping[str, Any]) -> Method:
    name = spec["name"]
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    make, declared = METHODS[name]
    options = {option: value for option, value in spec.items() if option != "name"}
    known = signature(declared).parameters
    try:
        for option in options:
            if option not in known:
                raise unknown("option", option, known)
        return make(**options)
    except InputError as error:
        raise InputError(f"method {name!r}: {error}") from None
