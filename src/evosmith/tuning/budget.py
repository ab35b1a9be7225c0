"""How a round's runs are shared between search, selection and confirmation."""

from evosmith.tuning.sampler import Sampling

SMALLEST_ROUND = 20
MAX_FINALISTS = 8
MAX_SELECTION = 800
MAX_PAIRS = 200


def confirmation_pairs(runs: int, sampling: Sampling) -> int:
    """The runs kept for the winner, and as many for the default: a twentieth each, and more in a small study."""
    pairs = min(max(runs // 20, min(10, runs // 6), 1), MAX_PAIRS)
    return min(pairs, sampling.held_out or sampling.instances) if sampling.deterministic else pairs


def search_runs(runs: int, sampling: Sampling) -> int:
    selection = min(runs // 10, MAX_SELECTION)
    if sampling.deterministic:
        selection = min(selection, MAX_FINALISTS * sampling.training)
    return runs - selection - 2 * confirmation_pairs(runs, sampling)


def runs_needed(search: int, sampling: Sampling) -> int:
    """A total that leaves `search` runs for the search."""
    runs = search
    while (short := search - search_runs(runs, sampling)) > 0:
        runs += short
    return runs
