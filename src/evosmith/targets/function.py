"""Python functions as targets."""

import ast
import inspect
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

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
        return self._function

    def __call__(self, config: dict[str, Any], instance: Any, seed: int) -> Any:
        return self._function(*(config, instance, seed)[: self._count])


class FileTarget(FunctionTarget):
    """The function that `FILE.py:FUNCTION` names. A worker process loads the file for itself."""

    def __init__(self, reference: str, folder: Path = Path()) -> None:
        file, _, self._name = reference.rpartition(":")
        super().__init__(load_function(reference, folder))
        self.folder = folder
        self._path = (folder / file).resolve()

    @property
    def identity(self) -> Any:
        return self._name, _sources(self._path)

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
    cloudpickle.register_pickle_by_value(module)  # No worker can import it by that name.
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


def _sources(file: Path) -> list[str]:
    """A file's code without its layout and comments, and that of the neighbours which it imports, however deeply."""
    paths, sources = [file], []
    for path in paths:
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):  # a neighbour that is never really imported
            continue
        sources.append(ast.unparse(tree))
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        for name in (getattr(node, "module", None) or alias.name for node in imports for alias in node.names):
            top = file.parent / name.partition(".")[0]
            package = sorted(top.rglob("*.py")) if (top / "__init__.py").is_file() else []
            paths += [one for one in (top.with_suffix(".py"), *package) if one.is_file() and one not in paths]
    return sources
