"""The catalogue, for a terminal and for the docs."""

from collections.abc import Mapping

from rich.console import Console
from rich.padding import Padding

from evosmith.report.console import plain_table
from evosmith.report.entries import Entry

Sections = Mapping[str, list[Entry]]


def print_catalogue(sections: Sections, console: Console, *, detailed: bool) -> None:
    for title, section in sections.items():
        if detailed:
            for entry in section:
                _print_entry(entry, console)
            continue
        table = plain_table(title, "variables", "")
        for entry in section:
            table.add_row(entry.name, entry.variables, entry.summary)
        console.print(table, "")
    if not detailed:
        console.print("For parameters and sources, add a name or presets, operators or problems.", style="dim")


def _print_entry(entry: Entry, console: Console) -> None:
    console.print(f"{entry.name}  ({entry.kind}; variables: {entry.variables})", style="bold")
    labelled = {"": " ".join(entry.description.split()), "Expression: ": entry.expression}
    for label, text in (labelled | {"Parameters: ": entry.parameters, "Source: ": entry.source}).items():
        if text:
            console.print(Padding(label + text, (0, 0, 0, 4), expand=False))
    console.print()


def as_markdown(sections: Sections) -> str:
    """docs/catalogue.md"""
    lines = ["# Catalogue", "", "`evosmith list --markdown` writes this page. Ranges are those that `tune` searches."]
    for title, section in sections.items():
        lines += ["", f"## {title.capitalize()}", "", "| name | variables | what it is | parameters | source |"]
        lines.append("|---|---|---|---|---|")
        for entry in section:
            name = f"`{entry.name}`" + (f" ({entry.kind})" if title == "operators" else "")
            what = " ".join(entry.description.split()) + (f"<br>`{entry.expression}`" if entry.expression else "")
            cells = (name, entry.variables, what, entry.parameters, entry.source)
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)
