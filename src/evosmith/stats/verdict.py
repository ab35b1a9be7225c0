"""From an interval to one of three answers: better, as good within a margin, or not enough runs to tell."""

import math
from dataclasses import dataclass

from evosmith.stats.interval import Estimate

BETTER, WORSE, AS_GOOD, UNDECIDED = "better", "worse", "as good", "undecided"
SPREADS_IN_MARGIN = 0.5  # the default margin, in standard deviations of one run's cost
FEWEST_PAIRS = 6  # five that all agree happen by chance more often than one time in twenty
_POWER = 1.43  # (1.96 + 0.84) / 1.96: an interval this much narrower than the gap decides four times in five


@dataclass(frozen=True)
class Verdict:
    """`more` is about how many more pairs an undecided comparison needs, or None if that cannot be said.

    With `at_least`, it is only what the test needs before it can decide anything.
    """

    answer: str
    margin: float
    more: int | None = None
    at_least: bool = False

    def shortfall(self, units: str) -> str:
        if self.more is None:
            return ""
        noun = units.removesuffix("s") if self.more == 1 else units
        return f"; it would take {'at least' if self.at_least else 'about'} {self.more:,} more {noun}"


def decide(gain: Estimate, margin: float, fewest: int = FEWEST_PAIRS) -> Verdict:
    """The verdict on a gain, which is positive where the first is better. With no interval it is taken as exact."""
    low, high = (gain.mean, gain.mean) if gain.low is None or gain.high is None else (gain.low, gain.high)
    if gain.low is not None and gain.runs < fewest:
        return Verdict(UNDECIDED, margin, fewest - gain.runs, at_least=True)
    if low > 0 or high < 0:
        return Verdict(BETTER if low > 0 else WORSE, margin)
    if max(-low, high) <= margin:
        return Verdict(AS_GOOD, margin)
    gap = max(abs(gain.mean), margin - abs(gain.mean))
    needed = gain.runs * min(_POWER * (high - low) / 2 / gap, 1e6) ** 2 if 0 < gap < math.inf else math.inf
    return Verdict(UNDECIDED, margin, max(1, round(float(f"{needed - gain.runs:.2g}"))) if needed < 1e9 else None)


def usual_margin(estimate: Estimate) -> float:
    """The default margin for costs that have this mean and interval."""
    if estimate.low is None or estimate.high is None:
        return 0.0
    return SPREADS_IN_MARGIN * (estimate.high - estimate.low) / (2 * 1.96) * math.sqrt(estimate.runs)
