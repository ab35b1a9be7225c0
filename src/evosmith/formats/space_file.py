"""A space from another tool's file."""

from pathlib import Path

from evosmith.formats.configspace import read_configspace
from evosmith.formats.irace.parameters import read_parameters
from evosmith.formats.pcs import read_pcs
from evosmith.space import Space


def read_space(file: Path) -> Space:
    """A .pcs file; ConfigSpace's .json or .yaml; or, by any other name, irace's parameters."""
    suffix = file.suffix.lower()
    if suffix in (".json", ".yaml", ".yml"):
        return read_configspace(file)
    return read_pcs(file) if suffix == ".pcs" else read_parameters(file).space
