"""What a breed job answers."""

from dataclasses import asdict, dataclass
from typing import Any

from evosmith.algorithms import Algorithm
from evosmith.breeding.judging import Contender
from evosmith.study import Run


@dataclass(frozen=True, repr=False)
class BreedResult:
    """`algorithm` is the one to use: the bred one, or the best preset if breeding did not beat it.

    `contenders` hold the evidence, the bred one first. They are empty if the study was interrupted.
    """

    algorithm: Algorithm
    bred: Algorithm
    verdict: str
    contenders: list[Contender]
    held_out: bool  # Whether the evidence is from problems that breeding never saw, or only from fresh seeds
    expressions: int  # How many were tried
    history: list[Run]
    interrupted: bool

    @property
    def runs(self) -> int:
        return len(self.history)

    def to_json(self) -> dict[str, Any]:
        """Everything but the history, as plain data."""
        return {
            "algorithm": str(self.algorithm),
            "bred": str(self.bred),
            "verdict": self.verdict,
            "contenders": [asdict(contender) for contender in self.contenders],
            "held_out": self.held_out,
            "expressions": self.expressions,
            "runs": self.runs,
            "failed_runs": sum(run.failed for run in self.history),
            "interrupted": self.interrupted,
        }

    def __repr__(self) -> str:
        return f"{self.verdict}\n{self.algorithm}"
