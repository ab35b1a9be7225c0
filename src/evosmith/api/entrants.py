"""From what users give `compare` to one target that runs any of the algorithms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evosmith.api.binding import bind, is_built_in
from evosmith.api.instances import list_instances
from evosmith.api.reporting import curve_axes
from evosmith.comparison.scores import MAX_ALGORITHMS
from evosmith.errors import InputError, located
from evosmith.space import ALGORITHM, Choice, Config, Space
from evosmith.study import Target
from evosmith.targets.several import SeveralTargets

Entrant = tuple[Any, Config]  # a target as the user gave it, and its config


@dataclass(frozen=True)
class Field:
    """`configs` has one for each algorithm. `curves` is what a report needs to draw convergence, if there is any."""

    target: SeveralTargets
    configs: list[Config]
    instances: list[Any]
    settings: dict[str, str]
    curves: list[dict[str, Any]]


def field_of(algorithms: Any, instances: Any, target: Any, evaluations: Any, maximize: bool) -> Field:
    entrants = {name: _entrant(name, source, target) for name, source in _named(algorithms).items()}
    built_in = [is_built_in(source) for source, _ in entrants.values()]
    if all(built_in):
        if maximize:
            raise InputError("built-in algorithms minimize; leave maximize out, and negate the objective")
        return _built_in_field(entrants, instances, evaluations)
    if evaluations is not None or any(built_in):
        raise InputError("evaluations is for built-in algorithms, and they cannot share a study with other targets")
    listed, targets = list_instances(instances)[0], {}
    for name, (source, config) in entrants.items():
        with located(name):
            space = Space({key: Choice([value]) for key, value in config.items()}, fewest=0)
            targets[name] = bind(source, space, listed, maximize)[0]
    settings = {name: str(config) for name, (_, config) in entrants.items() if config}
    return Field(SeveralTargets(targets), _configs(entrants), listed, settings, [])


def _built_in_field(entrants: dict[str, Entrant], problems: Any, evaluations: Any) -> Field:
    from evosmith.algorithms import is_auto, named_algorithm  # Only now is numba needed.
    from evosmith.api.trials import trials_of
    from evosmith.targets.algorithm import AlgorithmTarget

    trials, targets, settings = trials_of(problems, evaluations), dict[str, Target](), {}
    for name, (source, config) in entrants.items():
        with located(name):
            if is_auto(source):  # it depends on the problem
                targets[name], entrants[name] = (
                    AlgorithmTarget(trials, curves=True),
                    (source, config | {ALGORITHM: "auto"}),
                )
                continue
            algorithm = named_algorithm(source).replace(**config)
            for trial in trials:
                trial.algorithm(algorithm)
        targets[name], settings[name] = AlgorithmTarget(trials, algorithm, curves=True), str(algorithm)
        entrants[name] = source, {}
    return Field(SeveralTargets(targets), _configs(entrants), trials, settings, curve_axes(trials))


def _named(algorithms: Any) -> Mapping[str, Any]:
    example = "such as {'de': 'de/rand/1/bin', 'cma': 'cmaes'}"
    if not isinstance(algorithms, Mapping | list | tuple) or not 2 <= len(algorithms) <= MAX_ALGORITHMS:
        raise InputError(f"give a table of results, or 2 to {MAX_ALGORITHMS} algorithms, {example}")
    named = (
        algorithms
        if isinstance(algorithms, Mapping)
        else {getattr(one, "__name__", str(one)): one for one in algorithms}
    )
    if len(named) < len(algorithms) or not all(isinstance(name, str) and name for name in named):
        raise InputError(f"each algorithm needs a name of its own; give a dict, {example}")
    return named


def _entrant(name: str, source: Any, target: Any) -> Entrant:
    if isinstance(source, Mapping):
        if target is None:
            raise InputError(f"{name} is a config, so give the target that runs it")
        source = target, source
    source, config = source if isinstance(source, tuple) and len(source) == 2 else (source, {})
    if not isinstance(config, Mapping) or not all(isinstance(key, str) for key in config):
        raise InputError(f"{name}: a config is a dict of parameters' names and values, not {config!r:.80}")
    with located(name):
        return source, {key: Choice([value]).values[0] for key, value in config.items()}  # as plain values


def _configs(entrants: Mapping[str, Entrant]) -> list[Config]:
    return [
        {ALGORITHM: name} | {f"{name}.{key}": value for key, value in config.items()}
        for name, (_, config) in entrants.items()
    ]
