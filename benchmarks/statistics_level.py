"""The level and the power of compare's test, beside Holm-corrected Wilcoxon signed-rank tests.

Run: python benchmarks/statistics_level.py [TABLES]
"""

import sys
from functools import cache
from itertools import combinations

import numpy as np
from scipy import stats

from evosmith.comparison.job import doubling_looks
from evosmith.stats import mean_interval
from evosmith.stats.difference import Contrast, holm
from evosmith.stats.verdict import BETTER, WORSE, decide

COSTS = {
    "normal": lambda z: z,
    "log-normal": lambda z: np.exp(1.5 * z),
    "tied": lambda z: np.floor(z).clip(-1, 2),
}
SEEDS = (5, 8, 12, 20, 30, 50)


def ours(a, b):
    return np.array([Contrast.paired(*rows).p() for rows in zip(a, b, strict=True)])


def unpaired(a, b):
    return np.array([Contrast(*rows).p() for rows in zip(a, b, strict=True)])


@cache
def exact_null(doubled_ranks):
    """The distribution of twice the signed-rank sum, given the ties. SciPy's permutation method, but quick."""
    counts = np.ones(1)
    for rank in doubled_ranks:
        counts = np.pad(counts, (0, rank)) + np.pad(counts, (rank, 0))
    return counts.cumsum() / counts.sum()


def wilcoxon(a, b):
    """As SciPy's default: exact without ties, exact given the ties up to 13 pairs, and otherwise normal."""
    differences = a - b
    sizes = np.where(differences == 0, np.nan, abs(differences))
    if a.shape[1] > 13 and np.isnan(sizes).any():
        return np.nan_to_num(stats.wilcoxon(differences, axis=1, method="asymptotic").pvalue, nan=1)
    doubled = np.nan_to_num(2 * stats.rankdata(sizes, axis=1, nan_policy="omit")).astype(int)
    smaller = np.minimum((doubled * (differences > 0)).sum(axis=1), (doubled * (differences < 0)).sum(axis=1))
    return np.array([min(1, 2 * exact_null(tuple(sorted(r)))[s]) for r, s in zip(doubled, smaller, strict=True)])


def rejections(test, tables, alpha=0.05):
    """Shape (tables, pairs), from costs of shape (algorithms, tables, seeds). The first one's pairs come first."""
    return holm(np.column_stack([test(a, b) for a, b in combinations(tables, 2)])) <= alpha


def main(count):
    rng = np.random.default_rng(1)
    print(
        "| costs | algorithms | seeds | false: paired | false: unpaired | power | Wilcoxon's power |\n"
        + "|---" * 7
        + "|"
    )
    for name, shape in COSTS.items():
        for algorithms in (2, 4):
            for seeds in SEEDS:
                noise = rng.normal(size=(algorithms, count, seeds))
                equal = shape(noise.copy())
                noise[0] += (3.2 if algorithms == 2 else 4.2) / np.sqrt(seeds)  # about half are found
                shares = [rejections(test, equal).any(axis=1).mean() for test in (ours, unpaired)]
                shares += [rejections(test, shape(noise))[:, : algorithms - 1].mean() for test in (ours, wilcoxon)]
                print(
                    f"| {name} | {algorithms} | {seeds} | " + " | ".join(f"{s:.1%}" for s in shares) + " |", flush=True
                )
    looks = doubling_looks(200)
    for name, shape in COSTS.items():
        equal = shape(rng.normal(size=(2, count, looks[-1])))
        p = np.min([ours(*equal[:, :, :seeds]) for seeds in looks], axis=0)
        print(f"{name}, at {looks}: false {np.mean(p * len(looks) <= 0.05):.1%}, uncorrected {np.mean(p <= 0.05):.1%}")
    for name, shape in COSTS.items():
        gains = {seeds: np.subtract(*shape(rng.normal(size=(2, count, seeds)))) for seeds in (6, 13, 50)}
        false = {
            n: np.mean([decide(mean_interval(row), 0).answer in (BETTER, WORSE) for row in gains[n]]) for n in gains
        }
        print(f"{name}, a mean gain as in tune: false " + ", ".join(f"{false[n]:.1%} at {n}" for n in false))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
