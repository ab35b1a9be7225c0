"""The two ways that evosmith refuses or gives up, and the wording that they share."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from numbers import Real
from operator import index
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the place, the cause and what would be right."""


class StudyError(RuntimeError):
    """A study with valid input could not go on. Its stored runs are whole."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest right name."""
    names, name = list(known), name[:200] if isinstance(name, str) else name
    by_folded = {candidate.lower(): candidate for candidate in names}
    nearest = get_close_matches(str(name).lower(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return InputError(f"unknown {what} {name!r}; did you mean {by_folded[nearest[0]]!r}?")
    choices = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return InputError(f"unknown {what} {name!r}; " + (f"choose from {choices}" if names else "there are none"))


def missing_extra(extra: str, purpose: str) -> InputError:
    """The error for an optional dependency that is not installed. `purpose` is what needs it."""
    from importlib.metadata import PackageNotFoundError, requires

    message = f'{purpose} needs the extra {extra!r}; in a clone of evosmith, run: pip install ".[{extra}]"'
    with suppress(PackageNotFoundError):
        listed = (line.partition(";") for line in requires("evosmith") or ())
        if packages := [f'"{package.strip()}"' for package, _, marker in listed if extra in marker]:
            message += f"\nor without a clone: pip install {' '.join(packages)}"
    return InputError(message)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file's, a line's or a key's name before any InputError from within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, or the error that says which whole numbers `name` takes."""
    try:
        if not isinstance(value, bool) and low <= index(value) <= high:
            return index(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.200}")


def positive_seconds(name: str, value: Any) -> float:
    """`value` as a float, or the error that says that `name` takes a length of time."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1e9:
        raise InputError(f"{name} must be a number of seconds above 0 and below a billion, not {value!r:.200}")
    return float(value)


def refuses_unknown_options(function: Function) -> Function:
    """Answer a misspelt keyword with the nearest right one, in place of Python's TypeError."""
    parameters = inspect.signature(function).parameters.values()
    known = [parameter.name for parameter in parameters if parameter.kind != parameter.POSITIONAL_ONLY]

    @functools.wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        for name in options:
            if name not in known:
                raise unknown("option", name, known)
        return function(*arguments, **options)

    return cast(Function, checked)
