"""What a breed job answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from evosmith.algorithms import Algorithm
from evosmith.breeding.judging import Contender
from evosmith.study import Run

BRED = "bred"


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
    history: Sequence[Run]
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


def verdict_of(contenders: list[Contender], preset: Contender | None, tried: int, held_out: bool) -> str:
    if not contenders:
        return f"Interrupted after {tried:,} expressions; this is the best so far, without evidence."
    where = "on unseen problems" if held_out else "on fresh seeds"
    if preset is None:
        return f"The best of {tried:,} expressions has a quality of {contenders[0].quality} {where}."
    rival = f"the best preset ({preset.name}) {where}"
    if preset.lead.mean <= 0:
        return f"Breeding did not beat {rival}, so this is the preset."
    if preset.lead.low is None or preset.lead.low <= 0:
        return f"The bred algorithm is ahead of {rival} by {preset.lead}, which may be luck; more runs would tell."
    return f"The bred algorithm beats {rival} by {preset.lead} in quality."
