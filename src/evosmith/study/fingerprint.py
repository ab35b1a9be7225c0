"""What makes a study the same study in another process."""

import hashlib
import re
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_DEEPEST = 20


def fingerprint(value: Any) -> str:
    """A digest of a value's content. An object of an unknown kind counts by its `repr`, without addresses."""
    return hashlib.sha256(_text(value, 0).encode(errors="replace")).hexdigest()[:32]


def _text(value: Any, nesting: int) -> str:
    if nesting > _DEEPEST:
        return "..."
    if isinstance(value, np.ndarray) and value.dtype != object:
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if is_dataclass(value) and not isinstance(value, type):
        value = [type(value).__name__, *(getattr(value, field.name) for field in fields(value) if field.compare)]
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Set):
        value = sorted(_text(item, nesting + 1) for item in value)
    if isinstance(value, list | tuple):
        return f"[{','.join(_text(item, nesting + 1) for item in value)}]"
    return _ADDRESS.sub("", repr(value))
