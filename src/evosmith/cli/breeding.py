"""The command `breed`."""

from evosmith.cli.options import File, Json, Out, Runs, Scheduler, Seed, Workers
from evosmith.cli.output import conclude, results_only


def breed(
    file: File,
    runs: Runs = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Make an optimizer for your problems. The same command resumes or reprints."""
    from evosmith.api.study_files import breed_file, study_folder
    from evosmith.report.breeding import print_breed_summary

    with results_only():
        result = breed_file(file, runs=runs, seed=seed, workers=workers, scheduler=scheduler, out=out, progress=True)
    conclude(result, print_breed_summary, study_folder(file, out), json=json)
