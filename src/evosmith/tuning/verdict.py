"""A tune study's answer, in a sentence."""

from evosmith.stats.verdict import AS_GOOD, BETTER, WORSE, decide, usual_margin
from evosmith.tuning.confirmation import Evidence


def verdict_of(evidence: Evidence, runs: int, *, interrupted: bool, is_default: bool) -> str:
    """It is about the mean of the first cost, since that is what was tuned."""
    after, name = f"After {runs:,} runs,", next(iter(evidence.gain), None)
    rate, default_rate = evidence.failure_rate or 0, evidence.default_failure_rate or 0
    if interrupted:
        return f"Interrupted after {runs:,} runs."
    if is_default:
        return f"{after} the best config found is the default."
    if rate != default_rate or name is None:
        return f"{after} the best config fails {rate:.0%} of its runs, and the default {default_rate:.0%}."
    gain = evidence.gain[name]
    verdict = decide(gain, min(usual_margin(evidence.best[name]), usual_margin(evidence.default[name])))
    by = f"{gain} in {name}" if len(evidence.gain) > 1 else str(gain)
    if verdict.answer == BETTER:
        return f"{after} the best config beats the default by {by}."
    if verdict.answer == WORSE:
        return f"{after} the default is better than the best config found, whose gain is {by}."
    if verdict.answer == AS_GOOD:
        return f"{after} the default is as good as the best config, within {verdict.margin:.3g}: the gain is {by}."
    return (
        f"{after} the best config's gain over the default is {by}. "
        f"Not enough runs to tell{verdict.shortfall('confirmation pairs')}."
    )
