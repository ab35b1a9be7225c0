"""The page of a breed study."""

from collections import Counter

from evosmith.report.page.convergence import convergence_section, curves_by_instance, runtime_section
from evosmith.report.page.document import Page, Section, facts_of, failures_section, headline
from evosmith.report.page.figures import colours, intervals
from evosmith.study.history import runs_table
from evosmith.study.snapshot import Snapshot
from evosmith.tables import Table, tables_of


def breed_page(snapshot: Snapshot) -> Page:
    about, runs, result = snapshot.description, snapshot.runs, snapshot.result
    tables, sections, facts = tables_of(result) if result else {}, [], facts_of(snapshot)
    if result:
        contenders = result["contenders"]
        shades = colours(one["name"] for one in contenders)
        where = "unseen problems" if result["held_out"] else "fresh seeds"
        names, qualities = [one["name"] for one in contenders], [one["quality"] for one in contenders]
        quality = intervals(names, qualities, [shades[name] for name in names], "quality")
        meaning = (
            "Quality is progress averaged over a run, from 0 for none to 1 for the goal at once; with 95% intervals."
        )
        sections = [
            Section(f"Quality on {where}", meaning, [quality], tables["quality"]),
            Section("The algorithm", "Each operator, and what it does with those inside it.", tree=result["tree"]),
        ]
        if snapshot.finished:  # the last batch is the confirmation, one contender after another
            each = contenders[0]["quality"]["runs"]
            named = ((names[k // each], run) for k, run in enumerate(runs[-each * len(names) :]))
            curves = curves_by_instance(named, about["curves"])
            sections.append(convergence_section(curves, about, shades, f"Convergence on {where}"))
            sections.append(runtime_section(curves, about["curves"], shades))
        sections.append(
            Section("Each problem", "The median final cost, and the share of runs solved.", table=tables["problems"])
        )
        others = {one["name"]: one["expression"] for one in contenders if one["expression"] != result["algorithm"]}
        sections.append(Section("The others", texts=others))
        facts.insert(1, f"{result['expressions']:,} expressions")
    stages = Table(["stage", "runs"], list(Counter(run.stage for run in runs).items()))
    sections += [Section("Where the runs went", table=stages), failures_section(runs, about["instances"])]
    texts = {"The algorithm, as minimize takes it": result["algorithm"]} if result else {}
    return Page("breed", headline(snapshot), facts, texts, (), sections, tables, lambda: runs_table(runs))
