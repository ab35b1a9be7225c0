"""Guided edits: where in a formula would which small formula help most?

Putting c L at a site changes the result by about c g L, where g is the result's slope there. So one matrix product
tells, for every L in the library, how much error would be left once all constants are refitted (Rao's score test).
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import numpy as np

from evosmith.engine.records import Floats, Matrix
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import Formula, scaled
from evosmith.regression.searching.library import Library
from evosmith.regression.searching.sites import Site, Survey

_SITES, _BEST_OF_A_SITE = 10, 3
_PAIRS = 30  # Shared among a formula's constants, which each make a site cost more
_TAKEN = 4
_DISCOUNT = 0.7  # On the price of size, since the test underrates what a full fit gains


def guided_edits(
    formula: Formula, sample: Sample, library: Library, random: Random, price: float, shorten: bool
) -> list[Formula]:
    """At some random sites. A few of them also take a product of two of the library's formulas, one of them small."""
    library.adapt(formula)
    survey = Survey(formula, sample, random)
    sites = survey.sites(shorten)[:_SITES]
    if sites and len(library.atoms):
        for site in random.choices(sites, k=_PAIRS // (2 + len(survey.jacobian(without=())))):
            atom = library.atoms[int(len(library.atoms) * random.random() ** 2)]
            sites.append(site.times(library.formula(atom), library.values[atom], library.sizes[atom]))
    return _most_promising(survey, sites, library, _DISCOUNT * price)


def _most_promising(survey: Survey, sites: Sequence[Site], library: Library, price: float) -> list[Formula]:
    """The edits for the best L of the best few sites, and for as many more L from any site."""
    firsts: list[tuple[float, Site, int, float]] = []
    others = firsts.copy()
    for site, (losses, multipliers) in zip(sites, _tests(survey, sites, library), strict=True):
        costs = np.nan_to_num(np.log(losses) + price * (library.sizes + site.size), nan=math.inf, posinf=math.inf)
        for rank in range(_BEST_OF_A_SITE):
            best = int(costs.argmin())
            if costs[best] < math.inf:
                (others if rank else firsts).append((costs[best], site, best, multipliers[best].item()))
            costs[best] = math.inf
    firsts.sort(key=lambda one: one[0])
    chosen = firsts[:_TAKEN] + sorted(firsts[_TAKEN:] + others, key=lambda one: one[0])[:_TAKEN]
    return [edit for _, site, best, c in chosen for edit in site.edits(scaled(library.formula(best), c))]


def _tests(survey: Survey, sites: Sequence[Site], library: Library) -> Iterator[tuple[Floats, Floats]]:
    """For each site, the loss that each L would leave, and its c."""
    if not sites:
        return
    bases = cache(lambda lost: _basis(survey.jacobian(without=lost)))
    blocks, losses = [], []
    for site in sites:
        basis = _basis(np.vstack([bases(site.lost), site.slope])) if site.offset else bases(site.lost)
        errors = survey.errors + site.removed
        errors = errors - basis @ errors @ basis
        blocks.append(np.vstack([errors, basis]) * site.slope)
        losses.append(errors @ errors)
    products = np.split(np.vstack(blocks) @ library.values.T, np.cumsum([len(block) for block in blocks])[:-1])
    lengths = np.square([site.slope for site in sites]) @ library.squares.T
    for loss, rows, length in zip(losses, products, lengths, strict=True):
        new = length - np.einsum("ij,ij->j", rows[1:], rows[1:])  # The part of g L that refitting cannot imitate
        multipliers = rows[0] / new
        left = np.maximum(loss - multipliers * rows[0], 1e-12 * loss + 1e-300)
        yield np.where(new > 1e-10 * length, left, math.inf), multipliers


def _basis(vectors: Matrix) -> Matrix:
    """Orthonormal rows with the same span."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    usable = (norms > 0) & (norms < math.inf)
    vectors = vectors[usable] / norms[usable, None]
    spreads, directions = np.linalg.eigh(vectors @ vectors.T)
    kept = spreads > 1e-11
    return (directions[:, kept] / np.sqrt(spreads[kept])).T @ vectors
