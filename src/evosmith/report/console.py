"""Consoles that print users' text as it is."""

from rich.console import Console


def plain_console(stderr: bool = False) -> Console:
    """A console that reads no markup or emoji codes: `[red]` is a legal name for a parameter."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
