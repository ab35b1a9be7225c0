"""`tune`, from Python."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Union

from evosmith.errors import InputError, refuses_unknown_options
from evosmith.report.progress import progress_bar
from evosmith.space import ALGORITHM, Parameter, Space
from evosmith.study import Target, drive, open_ledger
from evosmith.study.executors import count_workers
from evosmith.targets.function import FileTarget, FunctionTarget, is_reference
from evosmith.targets.several import SeveralTargets
from evosmith.tuning import Task, Tuner, TuneResult, define_task
from evosmith.tuning.budget import SMALLEST_ROUND
from evosmith.tuning.methods import MethodSpec

if TYPE_CHECKING:
    from evosmith.algorithms import Algorithm

TargetLike = Union[Target, Callable[..., Any], str, os.PathLike[str], "Algorithm"]
SpaceLike = Space | Mapping[str, Parameter]

MAX_INSTANCES = 10**6


@refuses_unknown_options
def tune(
    target: TargetLike | Mapping[str, TargetLike],
    space: SpaceLike | Mapping[str, SpaceLike] | None = None,
    *,
    instances: Iterable[Any] | None = None,
    evaluations: int | Sequence[int] | None = None,
    runs: int = 1000,
    seed: int = 1,
    method: MethodSpec | Sequence[MethodSpec] = "auto",
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    forbidden: Sequence[str] = (),
    regions: Sequence[Mapping[str, Any]] | None = None,
    maximize: bool | str | Sequence[str] = False,
    dominance: str = "weak",
    deterministic: bool = False,
    batch: int | None = None,
    initial: Sequence[Mapping[str, Any]] = (),
    progress: bool = False,
) -> TuneResult:
    """Find the config with the lowest mean cost, and confirm it on fresh seeds.

    >>> import evosmith as es
    >>> result = es.tune(lambda config: abs(config["n"] - 7), {"n": es.Int(0, 20)}, runs=300)
    >>> result.best
    {'n': 7}

    Args:
        target: A function of `(config, instance, seed)` that returns a cost or a dict of costs, and may leave out
            the last arguments; or "FILE.py:FUNCTION"; or anything that `es.algorithm` takes or returns; or a dict of
            algorithms' names to targets.
        space: A dict of parameters; or, for several algorithms, a dict of their names to such dicts. A built-in
            algorithm has its own.
        instances: What the target gets as `instance`, in turn. Without them it gets None. For a built-in algorithm
            they are problems.
        evaluations: The budget of one run of a built-in algorithm, 10,000 by default; or one for each problem.
        runs: The study's total, selection and confirmation included.
        seed: With the same seed, the same answer, whatever the workers.
        method: "auto", "afa", "ofo" or "afo"; a dict such as `{"name": "afo", "samples": 20}`; or a list of
            these, run in turn.
        workers: Runs at once: by default all cores for compiled runs, and otherwise one.
        out: A folder that keeps the study, so that the same call resumes it and more `runs` extend it.
        forbidden: Conditions that no config may meet.
        regions: Where the search starts, as dicts such as `{"x": (0, 1), "base": ["best"]}`.
        maximize: True, or the names of the costs for which higher is better.
        dominance: "weak" or "strict", for several costs.
        deterministic: The seed has no effect, so no config is run twice on an instance.
        batch: The most runs in a batch; by default a whole step.
        progress: Show a progress bar on standard error.

    After Ctrl-C the result holds the best config so far, and `interrupted` is true.
    """
    runnable, listed, task = prepare(
        target,
        space,
        instances=instances,
        evaluations=evaluations,
        forbidden=forbidden,
        regions=regions,
        method=method,
        maximize=maximize,
        dominance=dominance,
        deterministic=deterministic,
        batch=batch,
        initial=initial,
    )
    task.require_budget(runs)
    workers = count_workers(runnable, workers)
    identity = {"job": "tune", "target": runnable.identity, "instances": listed, **task.identity}
    with (
        open_ledger(out, identity, seed=seed, runs=runs, smallest_round=SMALLEST_ROUND) as ledger,
        progress_bar(progress) as watch,
    ):
        tuner = Tuner(task, ledger)
        result = drive(tuner.job(), ledger, runnable, listed, workers=workers, watch=watch)
        if result is None:
            return tuner.partial_result()
        ledger.save_result(result.to_json())
    if batch is not None and 2 * batch < workers:
        idle = f"batch={batch} keeps at most {2 * batch} of the {workers} workers busy; raise it."
        return replace(result, notices=[*result.notices, idle])
    return result


def prepare(
    target: Any, space: Any, *, instances: Any, evaluations: Any, forbidden: Sequence[str], regions: Any, **options: Any
) -> tuple[Target, list[Any], Task]:
    """Check and resolve what `tune` was given."""
    several = isinstance(target, Mapping)
    targets, spaces = (dict(target), {} if space is None else space) if several else ({"": target}, {"": space})
    if not isinstance(spaces, Mapping) or set(spaces) - set(targets) or not all(isinstance(n, str) for n in targets):
        raise InputError(f"with several targets, space must be a dict of spaces for the same names, {list(targets)}")
    if targets and all(map(_is_built_in, targets.values())):
        from evosmith.api.trials import algorithm_targets  # Only now is numba needed.

        targets, spaces, instances = algorithm_targets(targets, spaces, instances, evaluations)
    elif evaluations is not None or any(map(_is_built_in, targets.values())):
        raise InputError("evaluations is for built-in algorithms, and they cannot share a study with other targets")
    elif several and set(spaces) != set(targets):
        raise InputError(f"with several targets, space must be a dict of spaces for the same names, {list(targets)}")
    if several:
        runnable: Target = SeveralTargets({name: _as_target(one) for name, one in targets.items()})
        space = Space.of_algorithms({name: _as_space(spaces[name]) for name in targets})
        regions = [{ALGORITHM: name} for name in targets] if regions is None else regions
    else:
        runnable, space = _as_target(targets[""]), spaces[""]
    listed = _as_instances(instances)
    return runnable, listed, define_task(_as_space(space, forbidden), instances=len(listed), regions=regions, **options)


def _is_built_in(target: Any) -> bool:
    if isinstance(target, str | os.PathLike):
        return not is_reference(target) and not os.fspath(target).endswith(".py")
    return type(target).__module__.startswith("evosmith.algorithms")


def _as_target(target: Any) -> Target:
    if isinstance(target, str | os.PathLike):
        return FileTarget(os.fspath(target))
    return target if isinstance(target, Target) else FunctionTarget(target)


def _as_space(space: Any, forbidden: Sequence[str] = ()) -> Space:
    if not isinstance(forbidden, list | tuple):
        raise InputError(f"forbidden must be a list of conditions, such as ['a > b'], not {forbidden!r}")
    if isinstance(space, Space):
        return Space(space.parameters, [*space.rules, *forbidden])
    return Space(space, forbidden)


def _as_instances(instances: Any) -> list[Any]:
    if instances is None:
        return [None]
    if isinstance(instances, str | bytes | Mapping | Set) or not isinstance(instances, Iterable):
        raise InputError(f"instances must be a list, not a {type(instances).__name__}")
    listed = list(islice(instances, MAX_INSTANCES + 1))
    if not 1 <= len(listed) <= MAX_INSTANCES:
        raise InputError(f"instances must list from 1 to {MAX_INSTANCES:,} items; leave it out if there are none")
    return listed
