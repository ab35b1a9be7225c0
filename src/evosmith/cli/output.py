"""Standard output carries results, and nothing else."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

INTERRUPTED = 130


@contextmanager
def results_only() -> Iterator[None]:
    """Send to standard error whatever a target prints: from Python, from C, or from a process that it starts."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))
