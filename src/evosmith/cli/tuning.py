"""The commands `tune`, `init` and `check`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from evosmith.cli.options import File, Json, Out, Runs, Seed, Workers
from evosmith.cli.output import INTERRUPTED, print_json, results_only


def tune(
    file: File, runs: Runs = None, seed: Seed = None, workers: Workers = None, out: Out = None, json: Json = False
) -> None:
    """Find a target's best settings. The same command resumes or reprints."""
    from evosmith.api.study_files import study_folder, tune_file
    from evosmith.report.console import plain_console
    from evosmith.report.terminal import print_tune_summary

    with results_only():
        result = tune_file(file, runs=runs, seed=seed, workers=workers, out=out, progress=True)
    if json:
        print_json(result.to_json())
    else:
        print_tune_summary(result, plain_console())
    following = "the same command goes on" if result.interrupted else "a larger --runs extends it"
    typer.echo(f"\nThe study is in {study_folder(file, out)}; {following}.", err=True)
    if result.interrupted:
        raise typer.Exit(INTERRUPTED)


def init(file: Annotated[Path, typer.Argument(help="The study file to write.")] = Path("study.toml")) -> None:
    """Write a starter study that runs as it is."""
    from evosmith.api.study_files import write_starter

    written = " and ".join(map(str, write_starter(file)))
    print(f"Wrote {written}. Run it with: evosmith tune {shlex.quote(str(file))}")


def check(file: File) -> None:
    """Validate a study file and try one run."""
    from evosmith.api.study_files import check_file

    with results_only():
        found = check_file(file)
    print(f"{file} is valid. Parameters: {found.parameters}; instances: {found.instances}; runs: {found.runs:,}.")
    print(f"A run of the default config {found.run.config} cost {found.run.cost} and took {found.run.seconds:.3g} s.")
