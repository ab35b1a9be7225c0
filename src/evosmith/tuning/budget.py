"""How a round's runs are shared between search, selection and confirmation."""

from dataclasses import dataclass

from evosmith.tuning.sampler import Sampling

SMALLEST_ROUND = 20
MAX_FINALISTS = 8
MAX_SELECTION = 800
MAX_PAIRS = 200


@dataclass(frozen=True)
class Shares:
    """Selection gets one run in `selection`, and the winner and the default each one in `confirmation`.

    With `whole_turns`, runs that would not make a whole turn through the confirming instances go to the search.
    """

    selection: int
    confirmation: int
    whole_turns: bool = False

    def confirmation_pairs(self, runs: int, sampling: Sampling) -> int:
        """The runs kept for the winner, and as many for the default; a small study gives them a larger share."""
        pairs = min(max(runs // self.confirmation, min(10, runs // 6), 1), MAX_PAIRS)
        instances = sampling.held_out or sampling.instances
        if sampling.deterministic:
            return min(pairs, instances)
        return pairs - pairs % instances if self.whole_turns and pairs > instances else pairs

    def search_runs(self, runs: int, sampling: Sampling) -> int:
        selection = min(runs // self.selection, MAX_SELECTION)
        if sampling.deterministic:
            selection = min(selection, MAX_FINALISTS * sampling.training)
        return runs - selection - 2 * self.confirmation_pairs(runs, sampling)

    def runs_needed(self, search: int, sampling: Sampling) -> int:
        """A total that leaves `search` runs for the search."""
        runs = search
        while (short := search - self.search_runs(runs, sampling)) > 0:
            runs += short
        return runs
