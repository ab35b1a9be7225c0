"""Consoles and tables that print users' text as it is."""

from rich.console import Console
from rich.table import Table


def plain_console(stderr: bool = False) -> Console:
    """A console that reads no markup or emoji codes: `[red]` is a legal name for a parameter."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain_table(*headers: str) -> Table:
    """A table without lines that folds long text and never cuts it."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
