"""Users' files: read within one limit of size, and written whole. Read them within `located(file)`."""

import os
import re
from collections.abc import Iterator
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


def read_lines(file: Path, count: int, limit: int) -> Iterator[list[str]]:
    """`read_text` for a large file: about `count` characters at a time, in whole lines."""
    try:
        if file.stat().st_size > limit:
            raise InputError(f"larger than the limit of {limit // 2**20:,} MB")
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            first = 1
            while text := stream.read(count) + stream.readline(count):
                if wrong := re.search("[\0\ufffd]", text) if "\0" in text or "\ufffd" in text else None:
                    raise _not_text(first + text.count("\n", 0, wrong.start()))
                if not text.endswith("\n") and len(text) == 2 * count:
                    raise InputError(f"a line is longer than the limit of {count:,} characters")
                yield (lines := text.removesuffix("\n").split("\n"))
                first += len(lines)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None


def _not_text(line: int) -> InputError:
    return InputError(f"line {line} is not UTF-8 text; save the file as plain UTF-8, not as a workbook or an archive")


def write_whole(file: Path, data: bytes) -> None:
    """Write a result, whole or not at all."""
    draft = file.with_name(f".{file.name}.evosmith")
    try:
        draft.write_bytes(data)
        draft.replace(file)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StudyError(f"cannot write {file}: {error.strerror}") from None


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it takes a name of any length."""
    return os.path.isfile(path)  # noqa: PTH113
