"""A tune study's answer, in a sentence or two."""

from evosmith.stats.verdict import AS_GOOD, BETTER, WORSE, decide, usual_margin
from evosmith.tuning.confirmation import Evidence


def verdict_of(evidence: Evidence, runs: int, *, interrupted: bool, is_default: bool) -> str:
    """It is about the mean of the first cost, since that is what was tuned, and about failures if there were any."""
    after, name = f"After {runs:,} runs,", next(iter(evidence.gain), None)
    rate, default_rate = evidence.failure_rate or 0, evidence.default_failure_rate or 0
    if interrupted:
        return f"Interrupted after {runs:,} runs."
    if is_default:
        return f"{after} the best config found is the default." + f" It fails {_percent(rate)} of its runs." * (
            rate > 0
        )
    if name and not rate and not default_rate:
        return f"{after} {_gain(evidence, name)}"
    failures = f"{after} the best config fails {_percent(rate)} of its runs, and the default {_percent(default_rate)}."
    return f"{failures} Where both succeed, {_gain(evidence, name)}" if name else failures


def _percent(rate: float) -> str:
    return f"{100 * rate:.2g}%" if 0 < rate < 0.1 else f"{rate:.0%}"


def _gain(evidence: Evidence, name: str) -> str:
    gain = evidence.gain[name]
    verdict = decide(gain, min(usual_margin(evidence.best[name]), usual_margin(evidence.default[name])))
    by = f"{gain} in {name}" if len(evidence.gain) > 1 else str(gain)
    if verdict.answer == BETTER:
        return f"the best config beats the default by {by}."
    if verdict.answer == WORSE:
        return f"the default is better than the best config found, whose gain is {by}."
    if verdict.answer == AS_GOOD:
        return f"the default is as good as the best config, within {verdict.margin:.3g}: the gain is {by}."
    return (
        f"the best config's gain over the default is {by}. "
        f"Not enough runs to tell{verdict.shortfall('confirmation pairs')}."
    )
