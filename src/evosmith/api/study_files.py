"""The verbs on study files: `tune`, `breed`, `compare`, `check` and `init`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evosmith.api.comparing import compare, trial_run
from evosmith.api.setup import prepare
from evosmith.api.tuning import run_tuning
from evosmith.comparison import CompareResult
from evosmith.errors import InputError, StudyError, located
from evosmith.formats.breed_study import BreedStudy
from evosmith.formats.compare_study import CompareStudy
from evosmith.formats.irace.scenario import read_scenario
from evosmith.formats.loaded import LoadedStudy
from evosmith.formats.piu_study import read_piu_study
from evosmith.formats.toml import read_toml
from evosmith.formats.tune_study import TuneStudy
from evosmith.study import Request, Run
from evosmith.study.run import make_run
from evosmith.tuning import TuneResult

if TYPE_CHECKING:
    from evosmith.breeding import BreedResult


@dataclass(frozen=True)
class Check:
    """A valid study's size, and its trial run."""

    sizes: dict[str, int]
    run: Run
    notices: Sequence[str]


@dataclass(frozen=True)
class Program:
    """What a PIU file leaves to its user: the function or the command to run, and whether higher costs are better."""

    function: str | None = None
    command: str | None = None
    maximize: bool = False


_NO_PROGRAM = Program()


def study_folder(file: Path, out: Path | None) -> Path:
    """Where a study file's runs are kept: beside it unless `out` says otherwise, so that the same command resumes."""
    return out or file.parent / f"{file.stem}.study"


def tune_file(
    file: Path, program: Program = _NO_PROGRAM, *, out: Path | None = None, progress: bool = False, **overrides: Any
) -> TuneResult:
    """Run the study in a file. `overrides` are `runs`, `seed`, `workers` and `scheduler`, where not None."""
    with located(file):
        study = _load(file, program, overrides.get("runs"), TuneStudy)
        settings = _settings(study.settings, overrides)
        setup, out = prepare(**study.arguments), study_folder(file, out)
        result = run_tuning(setup, **settings, out=out, progress=progress, notices=study.notices)
    if study.conclude and not result.interrupted:
        study.conclude(result)
    return result


def breed_file(file: Path, *, out: Path | None = None, progress: bool = False, **overrides: Any) -> "BreedResult":
    from evosmith.api.breeding import breed

    with located(file):
        study = read_toml(file, BreedStudy)
        settings = _settings(study.settings, overrides)
        return breed(**study.arguments(file.parent), **settings, out=study_folder(file, out), progress=progress)


def compare_file(file: Path, *, out: Path | None = None, progress: bool = False, **overrides: Any) -> CompareResult:
    """Run the study in a .toml file, or compare the results in any other. `overrides` are options of `compare`."""
    out = study_folder(file, out)
    if file.suffix.lower() != ".toml":
        return compare(file, out=out, **_settings({}, overrides))
    with located(file):
        study = read_toml(file, CompareStudy)
        return compare(
            **study.arguments(file.parent), **_compare_settings(study.settings, overrides), out=out, progress=progress
        )


def check_file(file: Path, program: Program = _NO_PROGRAM, runs: int | None = None) -> Check:
    """Validate a study, and make one run on its first instance: of the default config, if any. Nothing is stored."""
    with located(file):
        study = _load(file, program, runs, TuneStudy, BreedStudy, CompareStudy)
        given, runs = runs, runs or study.settings["runs"]
        if "algorithms" in study.arguments:
            settings = _compare_settings(study.settings, {"runs": given})
            target, instances, config, sizes, runs = trial_run(study.arguments, settings)
        elif "problems" in study.arguments:
            from evosmith.api import breeding

            target, instances, config, sizes = breeding.trial_run(**study.arguments)
        else:
            setup = prepare(**study.arguments)
            runs = setup.task.budget(runs)
            target, instances, space = setup.target, setup.instances, setup.task.space
            config, sizes = space.default, {"parameters": len(space)}
        request = Request(config, 0, 1)
        run = Run.of("check", request, make_run(target, instances, request))
    if run.failed:
        raise StudyError(f"{file} is valid, but a run of {run.config} failed: {run.error}")
    return Check(sizes | {"instances": len(instances), "runs": runs}, run, study.notices)


def _load(file: Path, program: Program, runs: int | None, *models: Any) -> LoadedStudy:
    """A .toml file as one of `models`, a PIU .xml file, or by any other name an irace scenario."""
    suffix = file.suffix.lower()
    if suffix == ".xml":
        return read_piu_study(file, program.function, program.command, program.maximize)
    if program != _NO_PROGRAM:
        raise InputError("--target, --command and --maximize are for PIU files; this one names its own target")
    if suffix == ".pcs":
        raise InputError(f'a pcs file names no program; write a .toml study with space = "{file.name}" and a [target]')
    if suffix != ".toml":
        return read_scenario(file, runs)
    study = read_toml(file, *models)
    return LoadedStudy(study.arguments(file.parent), study.settings)


def _settings(own: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    return own | {name: value for name, value in overrides.items() if value is not None}


def _compare_settings(own: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """`seeds` and `runs` say the same, so either one on the command line replaces both in the file."""
    resized = overrides.get("seeds") or overrides.get("runs")
    return _settings(own | ({"seeds": None, "runs": None} if resized else {}), overrides)


def write_starter(file: Path) -> list[Path]:
    """Write a study that runs as it is, and its target beside it. No file is replaced."""
    if file.suffix != ".toml":
        raise InputError(f"a study file's name ends in .toml, such as study.toml; got {file}")
    target, starter = file.with_name(f"{file.stem}_target.py"), files("evosmith.formats") / "starter"
    reference = json.dumps(f"{target.name}:run", ensure_ascii=False)
    texts = {
        file: (starter / "study.toml").read_text("utf-8").replace('"target.py:run"', reference),
        target: (starter / "target.py").read_text("utf-8"),
    }
    try:
        if taken := [path for path in texts if path.exists()]:
            raise InputError(f"{taken[0]} exists already; choose another name for the study")
        file.parent.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
    return list(texts)
