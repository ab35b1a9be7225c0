"""The commands `tune`, `init` and `check`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from evosmith.cli.options import File, Json, Out, Runs, Seed, Workers
from evosmith.cli.output import conclude, results_only


def tune(
    file: File, runs: Runs = None, seed: Seed = None, workers: Workers = None, out: Out = None, json: Json = False
) -> None:
    """Find a target's best settings. The same command resumes or reprints."""
    from evosmith.api.study_files import study_folder, tune_file
    from evosmith.report.terminal import print_tune_summary

    with results_only():
        result = tune_file(file, runs=runs, seed=seed, workers=workers, out=out, progress=True)
    conclude(result, print_tune_summary, study_folder(file, out), json=json)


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
    print(f"{file} is valid: " + ", ".join(f"{name} {count:,}" for name, count in found.sizes.items()) + ".")
    print(f"A run of {found.run.config} cost {found.run.cost} and took {found.run.seconds:.3g} s.")
