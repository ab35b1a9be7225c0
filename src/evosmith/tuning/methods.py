"""The search methods, by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from numbers import Real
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


def _divide_and_compare(kind: type[DivideAndCompare], options: Mapping[str, Any]) -> Method:
    known = [field.name for field in fields(Options)]
    for option in options:
        if option not in known:
            raise unknown("option", option, known)
    if kind is AllForAll and "step" in options:
        raise InputError("step is an option of ofo and afo; afa descends one level in each of its iterations")
    return kind(Options(**{"samples": kind.samples, **options}))


def _auto(options: Mapping[str, Any]) -> Method:
    for option, value in options.items():
        if option != "margin":
            raise unknown("option", option, ["margin"])
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise InputError(f"margin is a share of the gain over the default, from 0 to 1, not {value!r}")
    return Auto(**options)


METHODS: dict[str, Callable[[Mapping[str, Any]], Method]] = {
    "auto": _auto,
    "afa": partial(_divide_and_compare, AllForAll),
    "ofo": partial(_divide_and_compare, OneForOne),
    "afo": partial(_divide_and_compare, AllForOne),
    "taguchi": Taguchi.from_options,
}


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
    try:
        return METHODS[name]({option: value for option, value in spec.items() if option != "name"})
    except InputError as error:
        raise InputError(f"method {name!r}: {error}") from None
