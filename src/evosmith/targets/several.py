"""Several algorithms as one target, so that a study can choose among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evosmith.space import ALGORITHM
from evosmith.study import Target


@dataclass(frozen=True)
class SeveralTargets:
    """Runs the target that a config of `Space.of_algorithms` names, with that target's own parameters."""

    targets: Mapping[str, Target]

    @property
    def releases_gil(self) -> bool:
        return all(target.releases_gil for target in self.targets.values())

    @property
    def identity(self) -> Any:
        return {name: target.identity for name, target in self.targets.items()}

    def __call__(self, config: dict[str, Any], instance: Any, seed: int) -> Any:
        chosen = config[ALGORITHM]
        own = {name.removeprefix(f"{chosen}."): value for name, value in config.items() if name != ALGORITHM}
        return self.targets[chosen](own, instance, seed)

    def cancel(self) -> None:
        for target in self.targets.values():
            if cancel := getattr(target, "cancel", None):
                cancel()
