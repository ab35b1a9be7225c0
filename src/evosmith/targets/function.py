"""Python functions as targets."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from evosmith.errors import InputError, unknown
from evosmith.study.fingerprint import fingerprint
from evosmith.study.run import describe_failure

_ARGUMENTS = ("config", "instance", "seed")


class FunctionTarget:
    """A callable that takes `(config)`, `(config, instance)` or `(config, instance, seed)`, by position."""

    releases_gil = False

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"a target is a function of (config, instance, seed), not {function!r}")
        self._function = function
        self._count = _count_arguments(function)

    @property
    def identity(self) -> Any:
        return _identity(self._function)

    def __call__(self, config: dict[str, Any], instance: Any, seed: int) -> Any:
        return self._function(*(config, instance, seed)[: self._count])


class FileTarget(FunctionTarget):
    """The function that `FILE.py:FUNCTION` names. A worker process loads the file for itself."""

    def __init__(self, reference: str, folder: Path = Path()) -> None:
        file, _, self._name = reference.rpartition(":")
        super().__init__(load_function(reference, folder))
        self._path = (folder / file).resolve()
        self._source = self._path.read_bytes()

    @property
    def identity(self) -> Any:
        return self._name, _without_layout(self._source)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileTarget, (f"{self._path}:{self._name}",)


def is_reference(text: object) -> bool:
    """Whether it has the form FILE.py:FUNCTION."""
    return isinstance(text, str) and ".py:" in text


def load_function(reference: str, folder: Path = Path()) -> Any:
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(f"expected FILE.py:FUNCTION, such as 'solver.py:run', not {reference!r}")
    if not (folder / file).is_file():
        raise InputError(f"cannot read {folder / file}: there is no such file")
    names = vars(_load((folder / file).resolve()))
    if name not in names:
        raise InputError(f"{file}: {unknown('function', name, (n for n in names if callable(names[n])))}")
    return names[name]


def _load(path: Path) -> ModuleType:
    """Run a file as a module that, like a script, can import its neighbours."""
    module = ModuleType(f"{path.stem}_{fingerprint(path)[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        SourceFileLoader(module.__name__, str(path)).exec_module(module)
    except (Exception, SystemExit) as error:
        cause = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else describe_failure(error)
        raise InputError(f"cannot load {path}: {cause}") from error
    return module


def _count_arguments(function: Callable[..., Any]) -> int:
    try:
        signature = inspect.signature(function)
    except ValueError:  # a compiled function may not tell
        return len(_ARGUMENTS)
    if list(signature.parameters)[1:] == ["seed"]:
        raise InputError(
            "a target's arguments go by position, so `seed` would get the instance; write (config, instance, seed)"
        )
    for count in (3, 2, 1):
        try:
            signature.bind(*_ARGUMENTS[:count])
        except TypeError:
            continue
        return count
    raise InputError(f"a target takes (config), (config, instance) or (config, instance, seed), not {signature}")


def _identity(function: Any) -> Any:
    """A callable's name and code. What it calls or closes over is beyond reach."""
    if isinstance(function, partial):
        return _identity(function.func), function.args, function.keywords
    definition: Any = function if inspect.isroutine(function) else type(function)
    state = None if definition is function else function
    try:
        # A lambda's source is the whole line around it, which may hold other arguments such as `runs`.
        if definition.__name__ == "<lambda>":
            return definition.__code__.co_names, [c for c in definition.__code__.co_consts if not inspect.iscode(c)]
        return _without_layout(textwrap.dedent(inspect.getsource(definition))), state
    except (OSError, TypeError, SyntaxError):
        return definition.__qualname__, state


def _without_layout(source: str | bytes) -> str:
    return ast.unparse(ast.parse(source))
