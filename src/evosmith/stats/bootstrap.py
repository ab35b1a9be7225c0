"""The bootstrap comparison of means that steers divide and compare (Tomola Fabro 2013, sections 2.4, 2.5 and 4.2).

It rejects too often on small samples (20% at n = 3 for a nominal 5%), so it must not give a verdict to a user.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from evosmith.errors import whole_number
from evosmith.stats.samples import as_numbers, paired_differences

_ROUNDING = 1e-14  # means this close, relative to the largest value, are equal
_INDICES_AT_ONCE = 2**22


def bootstrap_means(values: ArrayLike, resamples: int = 4000, *, antithetic: bool = False, seed: int = 1) -> np.ndarray:
    """The means of resamples of `values`. `antithetic` draws them in threes, whose errors partly cancel."""
    sample, resamples = np.sort(as_numbers("values", values)), whole_number("resamples", resamples, 1, 10**7)
    rng = np.random.default_rng(whole_number("seed", seed, 0, 2**63 - 1))
    return sample.mean() + _resampled_means(sample[None], rng, resamples, antithetic)[0]


def observed_significance(
    first: ArrayLike,
    second: ArrayLike,
    differences: ArrayLike | None = None,
    *,
    resamples: int = 4000,
    antithetic: bool = False,
    seed: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Mayo's curve (formula 2.5): supposed true differences, and for each the chance of a mean of first - second as
    high as the one observed. Where the chance is small, the true difference is very likely higher than supposed.
    """
    paired = paired_differences(first, second)
    means = bootstrap_means(paired, resamples, antithetic=antithetic, seed=seed)
    reaching = np.sort(2 * paired.mean() - means)  # the least true difference at which each resample is as high
    usual = np.linspace(min(0, reaching[0]), max(0, reaching[-1]), 101)
    supposed = usual if differences is None else as_numbers("differences", differences)
    return supposed, np.searchsorted(reaching, supposed, side="right") / len(reaching)


def significance(
    first: ArrayLike, second: ArrayLike, rng: np.random.Generator, resamples: int = 4000, antithetic: bool = False
) -> float:
    """The share of resampled differences, centred on zero, that exceed mean(first) - mean(second).

    Near 0, `first` is the higher; near 1, `second` is. A resample equal to the observed difference counts half, so
    equal samples give 1/2. Samples of one size are paired, and others are not.
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    terms = [a - b] if len(a) == len(b) else [a, -b]
    null = sum(_resampled_means(np.sort(term)[None], rng, resamples, antithetic) for term in terms)
    observed = sum(term.mean() for term in terms)
    return float(_share_above(np.asarray(null - observed), _ROUNDING * max(abs(a).max(), abs(b).max()))[0])


def significance_matrix(
    samples: Sequence[np.ndarray], rng: np.random.Generator, resamples: int = 4000, antithetic: bool = False
) -> np.ndarray:
    """`significance` of every pair: entry (i, j) is near 0 when sample i has the higher mean.

    Samples of one size are resampled once, with shared indices, because the mean of paired differences is the
    difference of means. Antithetic resampling needs each pair's sorted differences, so it goes pair by pair.
    """
    shares = np.full((len(samples), len(samples)), 0.5)
    if antithetic:
        for i, j in combinations(range(len(samples)), 2):
            shares[i, j] = significance(samples[i], samples[j], rng, resamples, antithetic)
    else:
        excess = np.empty((len(samples), resamples))
        sizes = np.array([len(sample) for sample in samples])
        for size in np.unique(sizes):
            rows = np.flatnonzero(sizes == size)
            group = np.array([samples[row] for row in rows.tolist()])
            excess[rows] = _resampled_means(group, rng, resamples, antithetic) - group.mean(axis=1, keepdims=True)
        rounding = _ROUNDING * np.array([[abs(sample).max()] for sample in samples])
        for i in range(len(samples) - 1):
            shares[i, i + 1 :] = _share_above(excess[i] - excess[i + 1 :], np.maximum(rounding[i], rounding[i + 1 :]))
    return np.triu(shares) + np.tril(1 - shares.T, -1)


def antithetic_cycle(size: int) -> np.ndarray:
    """The permutation of a sorted sample whose 3-cycles join its ends: (low, high, high), (low, low, high), ..."""
    cycle = np.arange(size)
    low, high = 0, size - 1
    for turn in range(size // 3):
        if turn % 2 == 0:
            members, low, high = [low, high, high - 1], low + 1, high - 2
        else:
            members, low, high = [low, low + 1, high], low + 2, high - 1
        cycle[members] = np.roll(members, -1)
    return cycle


def _resampled_means(samples: np.ndarray, rng: np.random.Generator, resamples: int, antithetic: bool) -> np.ndarray:
    """Means of shape (samples, resamples), of centred samples of shape (samples, size)."""
    size = samples.shape[1]
    centred = samples - samples.mean(axis=1, keepdims=True)
    views = [centred]
    if antithetic:
        cycle = antithetic_cycle(size)
        views += [centred[:, cycle], centred[:, cycle[cycle]]]
    draws, at_once = -(-resamples // len(views)), max(1, _INDICES_AT_ONCE // size)
    means = []
    for done in range(0, draws, at_once):
        rows = min(at_once, draws - done)
        indices = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        weights = np.bincount(indices.ravel(), minlength=rows * size).reshape(rows, size).T / size
        means += [view @ weights for view in views]
    return np.hstack(means)[:, :resamples]


def _share_above(excess: np.ndarray, rounding: np.ndarray | float) -> np.ndarray:
    return ((excess > rounding).mean(axis=1) + (excess >= -rounding).mean(axis=1)) / 2
