"""Command lines as words, and words as command lines, by the rules of the system that evosmith runs on."""

import shlex
import subprocess
import sys
from collections.abc import Sequence

from evosmith.errors import InputError


def words_of(text: str) -> list[str]:
    """Words as a shell would split them, with nothing expanded. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if sys.platform == "win32" else "\\"
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"cannot split {text[:200]!r} into arguments: {str(error).lower()}") from None


def line_of(words: Sequence[str]) -> str:
    """What to type into a shell to pass these words."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
