"""What a user should know before trusting a result."""

from collections.abc import Iterator

from evosmith.study import History
from evosmith.tuning.confirmation import Evidence
from evosmith.tuning.sampler import Sampler
from evosmith.tuning.search import Survivor


def failure_notices(history: History) -> Iterator[str]:
    if first := history.first_failure:
        yield f"{history.failures:,} of {len(history):,} runs failed. The first, with {first.config}: {first.error}"


def evidence_notices(winner: Survivor, evidence: Evidence, sampler: Sampler) -> Iterator[str]:
    if not evidence.best:
        yield "Every confirmation run of the best config failed, so it has no estimate."
        return
    name, sign, sampling = sampler.names[0], sampler.signs[0], sampler.sampling
    estimate, gain = evidence.best[name], evidence.gain.get(name)
    if sampling.held_out:
        yield f"The estimate is from {len(evidence.instances)} instances that the search never saw."
    elif sampling.deterministic:
        yield "There is no interval: the target is deterministic, and has too few instances to keep some unseen."
    elif len(evidence.instances) < sampling.instances:
        yield f"The estimate is from {len(evidence.instances)} of the {sampling.instances} instances, drawn at random."
    if gain and (gain.mean if gain.high is None else gain.high) < 0:
        yield f"The default config has a better {name} than the best that the search found."
    if estimate.low is None or estimate.high is None:
        return
    if len(winner.costs) == 1 and not winner.columns:  # a model's estimate, not a sample
        return
    searched, confirmed = winner.means[0], sign * estimate.mean
    outside = searched < min(sign * estimate.low, sign * estimate.high)
    if (outside and confirmed - searched > abs(confirmed) / 2) or 0 <= searched < confirmed / 10:
        yield (
            f"The winner looked far better during the search ({sign * searched:.4g}) than when confirmed "
            f"({estimate.mean:.4g}), so luck steered the search. Raise the method's samples."
        )
