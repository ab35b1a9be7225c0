"""From a function, a file's function or a command to a target that a study can run."""

import os
from collections.abc import Sequence
from typing import Any

from evosmith.errors import located
from evosmith.space import Space
from evosmith.study import Target
from evosmith.targets.command import Command
from evosmith.targets.function import FileTarget, FunctionTarget, is_reference


def is_built_in(target: Any) -> bool:
    if isinstance(target, str | os.PathLike):
        return not is_reference(target) and not os.fspath(target).endswith(".py")
    return type(target).__module__.startswith("evosmith.algorithms")


def bind(target: Any, space: Space, instances: Sequence[Any], maximize: Any) -> tuple[Target, Space]:
    if isinstance(target, Command):
        with located("target"):
            return target.bind(space, instances, maximize)
    if isinstance(target, str | os.PathLike):
        return FileTarget(os.fspath(target)), space
    return target if isinstance(target, Target) else FunctionTarget(target), space
