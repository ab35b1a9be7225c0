"""What makes a study the same study in another process."""

import dis
import hashlib
import inspect
import os
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cache, partial
from numbers import Number
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from evosmith.files import is_file

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_DEEPEST = 40
_END = 2**16
_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, f"{Path(__file__).parents[1]}{os.sep}")


@dataclass(frozen=True)
class Source:
    """A file that counts by its content. If `doubtful`, it may turn out to be one that the runs write."""

    name: str
    path: Path
    doubtful: bool = False


class Fingerprint:
    """A digest for each part of a study's identity, and for each file and each variable that a part reads.

    A function counts by its code, its defaults, and the variables that it closes over or finds in its module.
    """

    def __init__(self, identity: Mapping[str, Any]) -> None:
        self.digests: dict[str, str] = {}
        self._changeable: dict[str, Any] = {}
        for name, part in identity.items():
            reader = _Reader(name, part)
            self.digests |= reader.digests
            if reader.variables or reader.doubtful:
                self._changeable[name] = part

    def changed_by_runs(self, *, files: bool) -> set[str]:
        """The variables, and with `files` the doubtful files, that differ by now: a call counter, a cache, a log."""
        readers = [_Reader(name, part) for name, part in self._changeable.items()]
        return {
            name
            for reader in readers
            for name in reader.variables | (reader.doubtful if files else set())
            if reader.digests[name] != self.digests.get(name)
        }


def fingerprint(value: Any) -> str:
    """One digest of a value's content."""
    return _digest(repr(_Reader("", value).digests))


def file_ends(path: Path) -> str:
    """A digest of a file's size and of both its ends, for instances: reading them all could take hours."""
    with path.open("rb") as stream:
        head = stream.read(_END)
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(len(head), size - _END))
        return f"{size} {hashlib.sha256(head + stream.read()).hexdigest()}"


class _Reader:
    """Describes one part. Within a variable, a library's object such as a lock or a client counts by its type."""

    def __init__(self, name: str, part: Any) -> None:
        self.variables: set[str] = set()
        self.doubtful: set[str] = set()
        self._name = name
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._seen: dict[int, Any] = {}
        self._within: set[int] = set()
        self._texts[name].append(self._text(part, False))
        self.digests = {key: _digest("\0".join(texts)) for key, texts in self._texts.items()}

    def _text(self, value: Any, variable: bool) -> str:
        if value is None or isinstance(value, str | int | float | bytes | Number | PurePath | range | Enum):
            return repr(value)
        if id(value) in self._within or len(self._within) > _DEEPEST:
            return "..."
        self._within.add(id(value))
        try:
            content = self._content(value, variable)
            if isinstance(content, str):
                return content
            return f"[{','.join(self._text(item, variable) for item in content)}]"
        finally:
            self._within.remove(id(value))

    def _content(self, value: Any, variable: bool) -> Any:
        """A text, or the values that it consists of."""
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, Mapping):
            return list(value.items()) if not isinstance(value, type(os.environ)) else "environ"
        if isinstance(value, Set):
            return sorted(self._text(item, variable) for item in value)
        if isinstance(value, Source):
            return self._file(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts, value.co_argcount
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, type):
            members = [(n, m) for c in value.__mro__ if _is_own(c) for n, m in vars(c).items() if _is_member(n, m)]
            return value.__qualname__, members
        if hasattr(type(value), "__array__"):
            array = np.asarray(value)
            content = array.tolist() if array.dtype == object else hashlib.sha256(array.tobytes()).hexdigest()
            return str(array.dtype), array.shape, content
        if callable(value) and (content := self._callable(value)) is not None:
            return content
        kind = type(value)
        if is_dataclass(value) and not (callable(value) and _is_own(kind)):
            return kind, *(getattr(value, field.name) for field in fields(value) if field.compare)
        if isinstance(value, SimpleNamespace) or _is_own(kind) or (not variable and kind.__repr__ is object.__repr__):
            slots = {name: getattr(value, name, None) for name in getattr(kind, "__slots__", ())}
            return kind, self._variables(kind.__name__, slots | getattr(value, "__dict__", {}))
        return kind.__qualname__ if variable else _ADDRESS.sub("", repr(value))

    def _callable(self, value: Any) -> Any:
        attributes = getattr(value, "__dict__", {})
        if "identity" in attributes:
            return (value.identity,)
        if isinstance(value, partial):
            return value.func, self._variables("partial", {"arguments": value.args, **value.keywords})
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, FunctionType) and _is_own(value):
            if id(value) in self._seen:
                return value.__qualname__
            self._seen[id(value)] = value
            return value.__code__, self._variables(value.__name__, dict(_read_by(value)))
        if inner := attributes.get("__wrapped__") or attributes.get("pyfunc") or getattr(value, "__func__", None):
            return (inner,)  # a decorator's result, such as a compiled or a vectorised function
        if isinstance(value, FunctionType):
            return value.__qualname__, self._variables(value.__name__, dict(_closed_over(value)))
        return value.__name__ if inspect.isroutine(value) or isinstance(value, np.ufunc) else None

    def _variables(self, owner: str, values: Mapping[str, Any]) -> str:
        for name, value in values.items():
            key = f"{self._name} ({name} in {owner})"
            self.variables.add(key)
            self._texts[key].append(self._text(value, True))
        return owner

    def _file(self, source: Source) -> str:
        key = f"{self._name} (file {source.name})"
        if source.doubtful:
            self.doubtful.add(key)
        content = "none"
        if is_file(source.path):
            with suppress(OSError), source.path.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
        self._texts[key].append(content)
        return source.name


def _read_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """What a function finds outside its own code. Of the user's other modules, that is the attributes it names."""
    for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
        if parameter.default is not parameter.empty:
            yield name, parameter.default
    yield from _closed_over(function)
    steps = [step for code in _codes(function.__code__) for step in dis.get_instructions(code)]
    attributes = sorted({step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")})
    for name in sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & function.__globals__.keys()):
        value = function.__globals__[name]
        if isinstance(value, ModuleType) and _is_own_module(value.__name__):
            yield from ((f"{name}.{one}", vars(value)[one]) for one in attributes if one in vars(value))
        else:
            yield name, value


def _closed_over(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:  # not assigned yet
            yield name, None


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _is_member(name: str, member: Any) -> bool:
    """Whether a class's attribute is a method or a constant, and not Python's own bookkeeping."""
    constant = isinstance(member, Number | str | tuple) and not name.startswith("__")
    return constant or isinstance(member, FunctionType | staticmethod)


def _is_own(definition: Any) -> bool:
    """Whether the user wrote a function or a class, and not a library's author."""
    module = definition.__globals__.get("__name__") if isinstance(definition, FunctionType) else definition.__module__
    return _is_own_module(str(module))


@cache
def _is_own_module(name: str) -> bool:
    if name == "__main__" or name not in sys.modules:
        return True
    file = getattr(sys.modules[name], "__file__", None) or ""
    return bool(file) and not file.startswith(_LIBRARIES) and not re.search(r"(site|dist)-packages", file)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
