"""Any study's progress, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from evosmith.report.console import plain_console
from evosmith.study import Ledger, Watcher

_SECONDS_BETWEEN_LINES = 30
_SECONDS_OF_SPEED = 3600  # long enough to span several runs of a slow target


@contextmanager
def progress_bar(shown: bool) -> Iterator[Watcher | None]:
    """A watcher for `drive`: a bar with the time left and the job's status; in a log, a line now and then."""
    if not shown:
        yield None
        return
    console = plain_console(stderr=True)
    if not console.is_terminal:
        yield _line_writer(console)
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("left  {task.fields[status]}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, speed_estimate_period=_SECONDS_OF_SPEED) as bar:

        def watch(ledger: Ledger) -> None:
            if not bar.tasks:  # added now, so that the stored runs of a resumed study do not count as speed
                bar.add_task(ledger.stage, total=ledger.budgets[-1], completed=ledger.finished, status=ledger.status)
            bar.update(bar.task_ids[0], description=ledger.stage, completed=ledger.finished, status=ledger.status)

        yield watch


def _line_writer(console: Console) -> Watcher:
    due = 0.0

    def watch(ledger: Ledger) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            line = f"{ledger.stage}: {ledger.finished:,} of {ledger.budgets[-1]:,} runs  {ledger.status}"
            console.print(line.rstrip(), soft_wrap=True)

    return watch
