"""irace's table of initial configurations."""

from pathlib import Path

from evosmith.errors import InputError, located
from evosmith.formats.irace.instances import fields_of
from evosmith.formats.parameter_text import as_number, content_lines, matching
from evosmith.space import Choice, Config, Space
from evosmith.tuning.task import MAX_INITIAL


def read_configurations(file: Path, space: Space) -> list[Config]:
    """A header of names, and a row for each config with NA where a parameter is inactive."""
    header: list[str] = []
    configs: list[Config] = []
    width = 0
    with located(file):
        for place, line in content_lines(file, 1 + MAX_INITIAL):
            with located(place):
                row = fields_of(line)
                if not header:
                    header = _header(row, space)
                    continue
                width = width or len(header) + (len(row) > len(header))  # R may write every row's name first.
                if len(row) != width:
                    raise InputError(f"{len(row)} values in place of {width}; write NA for an inactive parameter")
                configs.append(_configuration(dict(zip(header, row[-len(header) :], strict=True)), space))
        if not configs:
            raise InputError("it lists no configs; write a header of names, and a row for each config")
    return configs


def _header(names: list[str], space: Space) -> list[str]:
    if len(names) == 1 and set(names[0]) & {",", ";"}:
        raise InputError("put spaces between the columns, not commas or semicolons")
    if len(set(map(space.column, names))) < len(names):
        raise InputError("the header repeats a name")
    return names


def _configuration(texts: dict[str, str], space: Space) -> Config:
    given = {}
    for name, text in texts.items():
        kind = space.parameters[name]
        if text not in ("NA", "<NA>"):
            with located(name):
                given[name] = (matching(kind, text) or [text])[0] if isinstance(kind, Choice) else as_number(text)
    config = space.complete(given)
    for name in config:
        low, high = space.parameters[name].interval
        if name not in given and low < high:
            raise InputError(f"{name} is active in this config, and has no value")
    return config
