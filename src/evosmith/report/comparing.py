"""The summary of a comparison, for a terminal."""

from rich.console import Console

from evosmith.comparison import CompareResult
from evosmith.comparison.result import SCALES
from evosmith.report.console import plain_table
from evosmith.tables.table import shown

_PAIRS_SHOWN = 15


def print_compare_summary(result: CompareResult, console: Console) -> None:
    console.print(result.verdict, style="bold", soft_wrap=True)
    standings = result.tables["ranking"]
    ranking = plain_table(*standings.columns)
    for row in standings.rows:
        ranking.add_row(*map(shown, row))
    cut = f" ({_PAIRS_SHOWN} of {len(result.pairs)})" * (len(result.pairs) > _PAIRS_SHOWN)
    pairs = plain_table(f"first{cut}", "second", "answer", "difference", "interval", "p")
    for pair in result.pairs[:_PAIRS_SHOWN]:
        interval = f"{pair.low:.3g} to {pair.high:.3g}"
        pairs.add_row(pair.first, pair.second, pair.answer, f"{pair.difference:.3g}", interval, f"{pair.p:.2g}")
    for part in (ranking, pairs):
        console.print()
        console.print(part)
    console.print(f"\n{SCALES[result.scale]}", style="dim", soft_wrap=True)
    for notice in result.notices:
        console.print(f"Note: {notice}", style="yellow", soft_wrap=True)
