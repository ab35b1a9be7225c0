"""`check`: a run of each of a study's algorithms, before the study is started."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evosmith.errors import StudyError
from evosmith.space import Config
from evosmith.study import Request, Run, Target
from evosmith.study.run import make_run


@dataclass(frozen=True)
class Check:
    """A valid study's sizes, the run of its first or only algorithm, and those of the `others`."""

    sizes: dict[str, int]
    run: Run
    others: Sequence[Run]
    notices: Sequence[str]


@dataclass(frozen=True)
class Rehearsal:
    """`configs` has one for each algorithm, `sizes` are those special to the job, and `runs` is the study's total."""

    target: Target
    instances: Sequence[Any]
    configs: Sequence[Config]
    sizes: dict[str, int]
    runs: int

    def check(self, notices: Sequence[str] = ()) -> Check:
        """Run each config on the first instance. Nothing is stored."""
        requests = [Request(config, 0, 1) for config in self.configs]
        made = [Run.of("check", request, make_run(self.target, self.instances, request)) for request in requests]
        if failures := [f"a run of {run.config} failed: {run.error}" for run in made if run.failed]:
            raise StudyError("the study is valid, but " + "\nand ".join(failures))
        return Check(self.sizes | {"instances": len(self.instances), "runs": self.runs}, made[0], made[1:], notices)
