"""The commands `tune`, `init` and `check`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from evosmith.cli.options import File, Json, Out, Runs, Scheduler, Seed, Workers
from evosmith.cli.output import conclude, results_only

Function = Annotated[str | None, typer.Option(help="For a PIU file: the function to run.", metavar="FILE.py:FUNCTION")]
Command = Annotated[str | None, typer.Option(help="For a PIU file: the command to run, as one argument.")]
Maximize = Annotated[bool, typer.Option("--maximize", help="For a PIU file: higher costs are better.")]


def tune(
    file: File,
    runs: Runs = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
    target: Function = None,
    command: Command = None,
    maximize: Maximize = False,
) -> None:
    """Find a target's best settings, from a TOML study, a PIU file or an irace scenario.

    The same command resumes or reprints.
    """
    from evosmith.api.study_files import Program, study_folder, tune_file

    overrides = {"runs": runs, "seed": seed, "workers": workers, "scheduler": scheduler}
    with results_only():
        result = tune_file(file, Program(target, command, maximize), out=out, progress=True, **overrides)
    conclude(result, _print_summary, study_folder(file, out), json=json)


def _print_summary(result: Any, console: Any) -> None:
    from evosmith.report.terminal import print_tune_summary

    print_tune_summary(result, console)
    if result.command is not None:
        console.print(f"\nThe best config as a command line:\n{result.command}", soft_wrap=True)


def init(file: Annotated[Path, typer.Argument(help="The study file to write.")] = Path("study.toml")) -> None:
    """Write a starter study that runs as it is."""
    from evosmith.api.study_files import write_starter

    written = " and ".join(map(str, write_starter(file)))
    print(f"Wrote {written}. Run it with: evosmith tune {shlex.quote(str(file))}")


def check(
    file: File, runs: Runs = None, target: Function = None, command: Command = None, maximize: Maximize = False
) -> None:
    """Validate a study file and try one run."""
    from evosmith.api.study_files import Program, check_file

    with results_only():
        found = check_file(file, Program(target, command, maximize), runs)
    print(f"{file} is valid: " + ", ".join(f"{name} {count:,}" for name, count in found.sizes.items()) + ".")
    print(f"A run of {found.run.config} cost {found.run.cost} and took {found.run.seconds:.3g} s.")
    for notice in found.notices:
        print(f"Note: {notice}")
