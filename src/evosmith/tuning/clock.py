"""A round's elapsed time."""

import time

from evosmith.study import Ledger


class Clock:
    """Its readings are stored, so a resumed job decides as before, and the time while it was stopped does not count."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._elapsed, self._since = 0.0, time.monotonic()

    def read(self) -> float:
        self._elapsed = self._ledger.decide(lambda: self._elapsed + time.monotonic() - self._since)
        self._since = time.monotonic()
        return self._elapsed
