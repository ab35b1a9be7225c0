"""Several algorithms as one target, so that a study can choose among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evosmith.space import ALGORITHM, Config
from evosmith.study import Target


@dataclass(frozen=True)
class SeveralTargets:
    """Runs the target that a config of `Space.of_algorithms` names, with that target's own parameters."""

    targets: Mapping[str, Target]

    @property
    def releases_gil(self) -> bool:
        return all(target.releases_gil for target in self.targets.values())

    @property
    def folder(self) -> Path:
        return getattr(next(iter(self.targets.values())), "folder", Path())

    @property
    def outside(self) -> bool:
        return any(getattr(target, "outside", False) for target in self.targets.values())

    @property
    def cappable(self) -> bool:
        return all(getattr(target, "cappable", False) for target in self.targets.values())

    @property
    def identity(self) -> Any:
        return {name: target.identity for name, target in self.targets.items()}

    def __call__(self, config: Config, instance: Any, seed: int, **limit: float) -> Any:
        return self.targets[config[ALGORITHM]](own_config(config), instance, seed, **limit)

    def command_line(self, config: Config) -> str | None:
        describe = getattr(self.targets[config[ALGORITHM]], "command_line", None)
        return describe and describe(own_config(config))

    def cancel(self) -> None:
        self._tell_all("cancel")

    def expect_parallel_runs(self) -> None:
        self._tell_all("expect_parallel_runs")

    def _tell_all(self, name: str) -> None:
        for target in self.targets.values():
            if method := getattr(target, name, None):
                method()


def own_config(config: Config) -> Config:
    """The chosen algorithm's parameters, under their own names."""
    return {name.removeprefix(f"{config[ALGORITHM]}."): value for name, value in config.items() if name != ALGORITHM}
