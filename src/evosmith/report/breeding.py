"""The summary of a breed study, for a terminal."""

from rich.console import Console

from evosmith.breeding import BreedResult
from evosmith.report.console import plain_table
from evosmith.report.terminal import interval_cells
from evosmith.stats import Estimate

_PROBLEMS_SHOWN = 12


def print_breed_summary(result: BreedResult, console: Console) -> None:
    console.print(result.verdict, style="bold", soft_wrap=True)
    console.print(f"\n{result.algorithm}\n", soft_wrap=True)
    if not result.contenders:
        return
    where = "unseen problems" if result.held_out else "fresh seeds"
    table = plain_table(f"on {where}", "quality", "95% interval", "runs", "bred is ahead by")
    for position, contender in enumerate(result.contenders):
        table.add_row(contender.name, *interval_cells(contender.quality), _lead(contender.lead) if position else "")
    console.print(table)
    problems = plain_table("median cost (solved)", "evaluations", *(one.name for one in result.contenders))
    for row in list(zip(*(contender.problems for contender in result.contenders), strict=True))[:_PROBLEMS_SHOWN]:
        cells = (
            ("failed" if one.median is None else f"{one.median:.6g}")
            + ("" if one.solved is None else f" ({one.solved:.0%})")
            for one in row
        )
        problems.add_row(row[0].problem, f"{row[0].evaluations:,}", *cells)
    console.print()
    console.print(problems)


def _lead(lead: Estimate) -> str:
    """In two digits, so that its row fits 80 columns."""
    return f"{lead.mean:.2g}" + ("" if lead.low is None else f" ({lead.low:.2g} to {lead.high:.2g})")
