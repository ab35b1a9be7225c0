"""Many formulas as one long program. They share their parts, so each takes a single instruction."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evosmith.engine.records import Floats
from evosmith.regression.fitting.machine import FIRST_COLUMN, ONE, ZERO
from evosmith.regression.fitting.program import ADD_SCALED, MULTIPLY, OPERATIONS, OWN, POWER
from evosmith.regression.fitting.rows import Rows, Sample
from evosmith.regression.formulas.formula import Formula, bracket, call, column, number, scaled, single, size, total

Slots = NDArray[np.int64]
_NAMES = {operation: name for name, operation in OPERATIONS.items()}
_CALL_SIZE, _TUNED_SIZE = 3, 3


class Shelf:
    """Each method makes every combination of its arguments, or a random `most` of them, and returns their slots.

    To save time and memory, only a `share` of `most` is made.
    """

    def __init__(self, sample: Sample, capacity: int, share: float) -> None:
        self._share = share
        self.functions = sample.functions
        self._sample, self._rows = sample, Rows(sample.X, sample.functions, capacity)
        self.values, self.inputs = self._rows.values, self._rows.layout.inputs
        self._code, self._numbers = np.zeros((capacity, 4), np.int64), np.zeros(capacity)
        self._given: dict[int, Formula] = {}
        self.sizes = np.ones(len(self.values))
        self.sizes[ZERO] = self.sizes[ONE] = -1
        self.count = 0
        self.random = np.random.default_rng(0)

    def keep(self, count: int) -> None:
        """Forget all but the first so many."""
        self.count, self._given = count, {at: one for at, one in self._given.items() if at < count}

    def some(self, slots: Slots, most: int) -> Slots:
        return slots if len(slots) <= most else self.random.choice(slots, most, replace=False)

    def _pairs(self, first: ArrayLike, second: ArrayLike, most: int) -> tuple[Slots, Slots]:
        first, second = np.asarray(first), np.asarray(second)
        count, most = len(first) * len(second), math.ceil(most * self._share)
        chosen = np.arange(count) if count <= most else self.random.choice(count, most, replace=False)
        return first[chosen % max(len(first), 1)], second[chosen // max(len(first), 1)]

    def given(self, formulas: list[Formula]) -> Slots:
        for at, formula in enumerate(formulas, self.count):
            self._given[at], self.sizes[self.inputs + at] = formula, size(formula)
            self.values[self.inputs + at] = self._sample.predict(formula)
        self.count += len(formulas)
        return self.inputs + np.arange(self.count - len(formulas), self.count)

    def powers(self, bases: Slots, exponents: list[float], most: int) -> Slots:
        slots, chosen = self._pairs(bases, list(filter(self.functions.allows_exponent, exponents)), most)
        return self._emit(POWER, slots, ZERO, chosen, self.sizes[slots] + 2 * (chosen != -1))

    def products(self, first: Slots, second: Slots, most: int) -> Slots:
        a, b = self._pairs(first, second, most * self.functions.multiplies * (1 + (first is second)))
        a, b = (a[a < b], b[a < b]) if first is second else (a, b)
        return self._emit(MULTIPLY, a, b, 0, self.sizes[a] + self.sizes[b] + 1)

    def multiples(self, slots: Slots, multipliers: list[float], most: int) -> Slots:
        b, chosen = self._pairs(slots, multipliers, most)
        return self._emit(ADD_SCALED, b * ZERO, b, chosen, self.sizes[b] + 2 * (chosen != -1))

    def spread(self, slots: Slots, count: int) -> Slots:
        """Random multiples that span from a fraction of a radian to several turns, whatever the data's units."""
        b = self.random.choice(slots, math.ceil(count * self._share)) if len(slots) else slots
        deviations = self.random.choice([-1, 1], len(b)) * 1.5 * 8 ** self.random.uniform(-1, 1, len(b))
        return self._emit(
            ADD_SCALED, b * ZERO, b, deviations / self.values[b, :64].std(axis=1), self.sizes[b] + _TUNED_SIZE
        )

    def sums(self, first: Slots, second: Slots, most: int, *, tuned: bool = False) -> Slots:
        """a + b and a - b; or, if `tuned`, a + k b for random k that keep the two comparable."""
        signs = np.arange(len(second) * (8 if tuned else 2))
        a, which = self._pairs(first, signs, most * self.functions.adds)
        b, k = second[which % max(len(second), 1)], (-1.0) ** (which // max(len(second), 1))
        kept = a < b if first is second else a != b
        a, b, k = a[kept], b[kept], k[kept]
        if tuned:
            typical_a, typical_b = (abs(self.values[slots, :64]).mean(axis=1) for slots in (a, b))
            k *= 5 ** self.random.uniform(-1, 1, len(a)) * typical_a / typical_b
        return self._emit(ADD_SCALED, a, b, k, abs(self.sizes[a]) + self.sizes[b] + 1 + tuned)

    def calls(self, arguments: Slots, most: int) -> Slots:
        arities = self.functions.arities
        slots, which = self._pairs(arguments, np.arange(len(arities)), most)
        made = [slots[:0]]
        for position, (name, arity) in enumerate(arities.items()):
            a, (operation, k) = slots[which == position], self._rows.layout.instruction(name)
            b = self.random.choice(arguments, len(a)) if arity == 2 and len(a) else ZERO
            made.append(self._emit(operation, a, b, 0, self.sizes[a] + self.sizes[b] + _CALL_SIZE, k))
        return np.concatenate(made)

    def _emit(self, operation: int, a: Slots, b: ArrayLike, numbers: ArrayLike, sizes: Floats, k: int = -1) -> Slots:
        start, self.count = self.count, self.count + len(a)
        made, code = np.arange(start, self.count), self._code[start : self.count]
        code[:, 0], code[:, 1], code[:, 2], code[:, 3] = operation, a, b, made if k < 0 else k
        self._numbers[made], self.sizes[self.inputs + made] = numbers, sizes
        self._rows.run(self._code[: self.count], self._numbers, start)
        return self.inputs + made

    def formula(self, slot: int) -> Formula:
        if slot < self.inputs:
            return number(float(slot == ONE)) if slot < FIRST_COLUMN else single(column(slot - FIRST_COLUMN))
        if slot - self.inputs in self._given:
            return self._given[slot - self.inputs]
        operation, first, second, k = self._code[slot - self.inputs].tolist()
        a, b = self.formula(first), self.formula(second)
        if operation == ADD_SCALED:
            return total(a + scaled(b, self._numbers[k].item()))
        if operation == MULTIPLY:
            return single(bracket(a), bracket(b))
        if operation == POWER:
            return single(bracket(a, self._numbers[k].item()))
        name = self._rows.layout.own[k] if operation == OWN else _NAMES[operation]
        return single(call(name, *(a, b)[: self.functions.arities[name]]))
