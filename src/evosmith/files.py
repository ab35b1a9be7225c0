"""Users' files: read within one limit of size, and written whole. Read them within `located(file)`."""

import os
from contextlib import suppress
from pathlib import Path

from evosmith.errors import InputError, StudyError

MAX_BYTES = 10 * 2**20


def read_bytes(file: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(data) > limit:
        raise InputError(f"larger than the limit of {limit // 2**20} MB")
    return data


def read_text(file: Path, limit: int = MAX_BYTES) -> str:
    try:
        return read_bytes(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8; save the file as UTF-8 text") from None


def write_whole(file: Path, data: bytes) -> None:
    """Write a study's result, whole or not at all."""
    draft = file.with_name(f".{file.name}.evosmith")
    try:
        draft.write_bytes(data)
        draft.replace(file)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StudyError(f"cannot write {file}: {error.strerror}; the stored runs are whole") from None


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it takes a name of any length."""
    return os.path.isfile(path)  # noqa: PTH113
