"""The verbs on study files: `tune`, `breed`, `check` and `init`."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from evosmith.api.tuning import prepare, tune
from evosmith.errors import InputError, StudyError, located
from evosmith.formats.breed_study import BreedStudy
from evosmith.formats.toml import StudyTable, read_toml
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


def study_folder(file: Path, out: Path | None) -> Path:
    """Where a study file's runs are kept: beside it unless `out` says otherwise, so that the same command resumes."""
    return out or file.parent / f"{file.stem}.study"


def tune_file(file: Path, *, out: Path | None = None, progress: bool = False, **overrides: int | None) -> TuneResult:
    """Run the study in a file. `overrides` are `runs`, `seed` and `workers`, where not None."""
    with located(file):
        study = read_toml(file, TuneStudy)
        settings = study.settings(**overrides)
        return tune(**study.arguments(file.parent), **settings, out=study_folder(file, out), progress=progress)


def breed_file(
    file: Path, *, out: Path | None = None, progress: bool = False, **overrides: int | None
) -> "BreedResult":
    from evosmith.api.breeding import breed

    with located(file):
        study = read_toml(file, BreedStudy)
        settings = study.settings(**overrides)
        return breed(**study.arguments(file.parent), **settings, out=study_folder(file, out), progress=progress)


def check_file(file: Path) -> Check:
    """Validate a study, and make one run on its first instance: of the default config, if any. Nothing is stored."""
    with located(file):
        study: StudyTable = read_toml(file, TuneStudy, BreedStudy)
        if isinstance(study, BreedStudy):
            from evosmith.api import breeding

            target, instances, config, sizes = breeding.trial_run(**study.arguments(file.parent))
        elif isinstance(study, TuneStudy):
            target, instances, task = prepare(**study.arguments(file.parent))
            task.require_budget(study.runs)
            config, sizes = task.space.default, {"parameters": len(task.space)}
    request = Request(config, 0, 1)
    run = Run.of("check", request, make_run(target, instances, request))
    if run.failed:
        raise StudyError(f"{file} is valid, but a run of {run.config} failed: {run.error}")
    return Check(sizes | {"instances": len(instances), "runs": study.runs}, run)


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
