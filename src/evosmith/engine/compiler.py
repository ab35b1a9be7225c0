"""How a Python function becomes machine code that is compiled once and kept on disk."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Only `contract`: NaN and infinity keep their meaning, and a cost does not depend on its place in a batch.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED_FILES = sorted(Path(__file__).parent.glob("*.py"))


def memoized(function: Function) -> Function:
    """`functools.cache`, keeping the function's type."""
    return cast(Function, functools.cache(function))


def compiled(function: Function) -> Function:
    """Make a function that kernels can call. Python cannot call it."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a few lines that must melt into the caller's loop so that it vectorises."""
    return numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def reduction(function: Function) -> Function:
    """Like `inlined`, for a sum whose terms may be added in any order."""
    options = _OPTIONS | {"fastmath": {"contract", "reassoc", "nsz"}}
    return numba.njit(function, no_cpython_wrapper=True, forceinline=True, **options)


def entry(function: Function) -> Function:
    """Make a compiled function that Python calls, with the GIL released."""
    return _cached(numba.njit(function, nogil=True, **_OPTIONS))


def kernel(function: Callable[..., Any], signature: Any) -> tuple[int, object]:
    """Compile a function, or load it. Returns its address, and the object that keeps the code alive."""
    dispatcher = _cached(compiled(function))
    dispatcher.compile(signature)
    code = dispatcher.overloads[signature.args]
    return code.library.get_pointer_to_function(code.fndesc.llvm_func_name), dispatcher


def _cached(dispatcher: Any) -> Any:
    function = dispatcher.py_func
    # Neither a closure nor a function typed at a prompt is determined by a file.
    if not function.__closure__ and Path(inspect.getfile(function)).is_file():
        with suppress(RuntimeError):  # No folder can be written to, so each process compiles for itself.
            dispatcher._cache = _Cache(function)
    return dispatcher


class _Cache(FunctionCache):
    """numba stamps a function's own file alone. This stamp also covers the engine and every callee's file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = super().load_overload(signature, context)
        if found is None:
            _announce()
        return found


@memoized
def _announce() -> None:
    print("Compiling the operators in use. This happens once, and takes some seconds.", file=sys.stderr)


def _stamp(function: Callable[..., Any]) -> tuple[str, ...]:
    files, seen, waiting = {*_SHARED_FILES, Path(inspect.getfile(function))}, set(), [function.__module__]
    while waiting:
        name = waiting.pop()
        names = vars(sys.modules[name]) if name in sys.modules and name not in seen else {}
        seen.add(name)
        if names.get("__file__") and not name.startswith("evosmith.engine"):
            files.add(Path(names["__file__"]))
            waiting += [value.__module__ for value in names.values() if _is_compiled(value)]
    return tuple(_digest(file) for file in sorted(files))


def _is_compiled(value: object) -> bool:
    is_record = isinstance(value, type) and hasattr(value, "is_record")
    return is_record or isinstance(value, numba.core.dispatcher.Dispatcher)


@memoized
def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
