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


def read_text(file: Path, limit: int = MAX_BYTES, *, keep_line_ends: bool = False) -> str:
    """UTF-8 text, in which every line ends in a plain newline unless `keep_line_ends`."""
    try:
        text = read_bytes(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_text(error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise _not_text(text.count("\n", 0, text.index("\0")) + 1)
    return text if keep_line_ends else text.replace("\r\n", "\n").replace("\r", "\n")


def _not_text(line: int) -> InputError:
    return InputError(f"line {line} is not UTF-8 text; save the file as plain UTF-8, not as a workbook or an archive")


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
