"""`init`: a study to start from."""

import json
from importlib.resources import files
from pathlib import Path

from evosmith.errors import InputError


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
