"""Tune, breed and compare stochastic optimizers. Each name is imported when it is first used."""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "StudyError": "errors",
    "Choice": "space",
    "Float": "space",
    "Int": "space",
    "Space": "space",
    "TuneResult": "tuning",
    "Command": "targets.command",
    "Ecf": "targets.ecf",
    "Study": "api.asking",
    "tune": "api.tuning",
    "Algorithm": "algorithms",
    "Bits": "engine.domain",
    "Optimizer": "api.minimizing",
    "Permutation": "engine.domain",
    "Problem": "problems",
    "algorithm": "api.minimizing",
    "breed": "api.breeding",
    "minimize": "api.minimizing",
    "problem": "api.minimizing",
    "CompareResult": "comparison",
    "compare": "api.comparing",
    "SymbolicRegressor": "api.estimator",
    "bootstrap_means": "stats",
    "mean_squared_deviation": "stats",
    "observed_significance": "stats",
    "orthogonal_array": "stats",
    "paired_t_test": "stats",
    "repeatability": "stats",
    "signal_to_noise": "stats",
    "topsis": "stats",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evosmith' has no attribute {name!r}")
    return getattr(import_module(f"evosmith.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
