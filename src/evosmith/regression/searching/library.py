"""Thousands of small formulas with their values: all the smallest ones, and a random choice of larger ones."""

import numpy as np
from numpy import concatenate as join

from evosmith.regression.fitting.machine import FIRST_COLUMN, ONE
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import Formula, columns_in, places, scaled, single
from evosmith.regression.formulas.functions import Functions
from evosmith.regression.searching.shelf import Shelf, Slots

_CAPACITY = 6000
_ROWS = 400  # With more rows than this, there are fewer formulas.
_COLUMNS = 12  # Of a wider table, only so many are combined at a time.
_PARTS = 8
_ONE = np.array([ONE])


class Library:
    """`values` has a row of unit length for each formula. `atoms` are the rows of the smallest sums and calls."""

    def __init__(self, sample: Sample) -> None:
        share, self._every = min(1.0, _ROWS / len(sample.y)), FIRST_COLUMN + np.arange(len(sample.columns))
        capacity = int(share * _CAPACITY) + 100 + len(sample.columns)
        self._shelf = Shelf(sample, capacity, share)
        self._store = np.empty((2, capacity, len(sample.y)))
        self._slots, self._norms = np.zeros(capacity, np.int64), np.zeros(capacity)
        self._print = np.random.default_rng(0).normal(size=len(sample.y))

    def stock(self, random: np.random.Generator, functions: Functions, start: Formula) -> None:
        """Fill the library anew. Of a wide table, the columns that `start` has are the most likely to be combined."""
        shelf = self._shelf
        shelf.random, shelf.functions = random, functions
        shelf.keep(0)
        luck = random.random(len(self._every)) + 0.7 * np.isin(self._every - FIRST_COLUMN, columns_in(start))
        x = self._x = np.sort(self._every[np.argsort(-luck)[:_COLUMNS]])
        simple = self._simple = join([x, shelf.powers(x, [-1], 99)])
        powers, pairs = shelf.powers(x, [2, -2, 0.5, -0.5, 3], 99), shelf.products(simple, simple, 300)
        triples = shelf.products(pairs, simple, 300)
        longer = [
            shelf.products(powers, simple, 200),
            shelf.powers(pairs, [2, 0.5], 150),
            shelf.products(triples, simple, 100),
        ]
        sums = shelf.sums(x, x, 200)
        uneven = join([shelf.sums(join([_ONE, x]), x, 60, tuned=True), shelf.sums(_ONE, join([x, x, pairs]), 60)])
        squares, plain = shelf.powers(sums, [2, -1], 200), shelf.calls(x, 100)
        arguments = join(
            [simple, powers[: len(x)], shelf.some(pairs, 60), shelf.some(sums, 40), shelf.some(triples, 20)]
        )
        stretched, spread = shelf.multiples(arguments, [0.5, 2, -1], 150), shelf.spread(join([x, x, x, arguments]), 200)
        calls = join([shelf.calls(arguments, 400), shelf.calls(stretched, 150), shelf.calls(spread, 300)])
        atoms = join([sums, squares, shelf.powers(uneven, [2, -1, 0.5, -0.5], 150), calls])
        mixed = [
            shelf.powers(plain, [2, -1], 60),
            shelf.powers(calls, [2, -1], 100),
            shelf.products(atoms, simple, 200),
        ]
        mixed.append(shelf.products(plain, join([simple, plain]), 150))
        self._stocked = self._list(
            join([_ONE, self._every, simple, powers, pairs, triples, *longer, plain, atoms, *mixed]), 0
        )
        self._shelved = shelf.count
        self.atoms = np.flatnonzero(np.isin(self._slots[: self._stocked], join([plain, sums, squares])))

    def adapt(self, formula: Formula) -> None:
        """Add what can be made from some of this formula's own parts, in place of what the last call added."""
        shelf, parts = self._shelf, dict[Formula, None]()
        shelf.keep(self._shelved)
        for place in places(formula):
            factors = place.term.factors
            some = [factor for factor in factors if shelf.random.random() < 0.6]
            for chosen in (factors, some, [factor for factor in factors if not factor.arguments]):
                parts[single(*chosen)] = None
            parts[place.inside] = None
        varying = [part for part in parts if part[-1].factors and part is not formula]
        given = shelf.given([varying[at] for at in shelf.random.permutation(len(varying))[:_PARTS]])
        near = join([given, shelf.powers(given, [-1, 2, 0.5], 24)])
        beside = join([shelf.products(given, self._simple, 60), shelf.sums(given, self._x, 30)])
        spread = shelf.spread(join([given, given, near]), 120)
        calls = [shelf.calls(near, 100), shelf.calls(beside, 100), shelf.calls(spread, 250)]
        brackets = shelf.powers(shelf.sums(_ONE, near, 60, tuned=True), [-1, -2, 2, 0.5, -0.5], 100)
        self._list(join([near, beside, *calls, brackets]), self._stocked)

    def _list(self, slots: Slots, first: int) -> int:
        """List the slots from row `first` on, the smallest first, without the undefined or repeated ones."""
        shelf = self._shelf
        low, high = slots.min(initial=shelf.inputs + shelf.count), shelf.inputs + shelf.count
        values, slots = shelf.values[low:high], slots[np.argsort(shelf.sizes[slots], kind="stable")]
        norms = np.sqrt(np.einsum("ij,ij->i", values, values))[slots - low]
        prints = abs(values @ self._print)[slots - low] / norms
        kept = np.sort(np.unique(prints.round(10), return_index=True)[1])
        kept = kept[(prints[kept] > 0) & (prints[kept] < np.inf)]
        last = first + len(kept)
        self._slots[first:last], self._norms[first:last] = slots[kept], norms[kept]
        new, squares = self._store[:, first:last]
        np.take(shelf.values, slots[kept], axis=0, out=new, mode="clip")
        new *= 1 / norms[kept, None]
        np.square(new, out=squares)
        self.values, self.squares = self._store[:, :last]
        self.sizes = shelf.sizes[self._slots[:last]]
        return last

    def formula(self, row: int) -> Formula:
        """The formula whose values are `values[row]`."""
        return scaled(self._shelf.formula(int(self._slots[row])), 1 / self._norms[row].item())
