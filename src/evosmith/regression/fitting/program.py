"""A formula as instructions for the machine, and back again with other numbers."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evosmith.regression.fitting.machine import FIRST_COLUMN, ONE, ZERO, Operation
from evosmith.regression.formulas.formula import Factor, Formula, Term, column, is_fitted, product, total
from evosmith.regression.formulas.functions import BUILT_IN

ADD_SCALED, MULTIPLY, DIVIDE, POWER, OWN = (int(Operation(k)) for k in range(5))
OPERATIONS = {name: int(Operation[name.upper()]) for name in BUILT_IN}


class Layout(NamedTuple):
    """The slots of data: zeros, ones, the columns, then each column's log |x| less its mean, which is its centre."""

    centres: Sequence[float]
    own: Sequence[str]

    @property
    def inputs(self) -> int:
        return FIRST_COLUMN + 2 * len(self.centres)

    def instruction(self, function: str) -> tuple[int, int]:
        """The operation, and its k."""
        return (OPERATIONS[function], 0) if function in OPERATIONS else (OWN, self.own.index(function))


class Trace(NamedTuple):
    """The instruction that adds a term, its numbers with its coefficient last, and its factors' slots."""

    instruction: int
    numbers: range
    factors: list[int]


class Loose(NamedTuple):
    """A number that is added to an exponent."""

    number: int
    exponent: float
    column: int  # -1 for any other base


class Program:
    """With `loose` columns, exponents can be fitted too: each term is multiplied by exp(sum of d log |base|), over its
    own bases and those columns, with every d starting at 0.
    """

    def __init__(self, formula: Formula, layout: Layout, loose: Sequence[int] | None = None) -> None:
        self.formula, self._layout, self._loose_columns = formula, layout, loose
        self.traces: dict[int, Trace] = {}  # By the id of each term
        self.loose: list[Loose] = []
        self.divisors: list[int] = []  # The slots of bases with negative exponents
        self.angles: list[int] = []  # and of periodic functions' arguments
        self._code: list[int] = []
        self._numbers: list[float] = []
        self._free: list[int] = []
        self._marks: list[float] = []
        self._next = layout.inputs
        self._sum(formula, False, False)
        self.code = np.array(self._code).reshape(-1, 4)
        self.numbers = np.array(self._numbers, float)
        self.free = np.array(self._free)
        self.linear = np.array([self.traces[id(term)].numbers[-1] for term in formula])

    @property
    def key(self) -> tuple[float, ...]:
        """Equal for formulas that would be fitted alike: those of one shape, whose functions have like arguments."""
        return (*self._code, *self._marks)

    def _emit(self, operation: int, a: int, b: int = ZERO, k: int = 0) -> int:
        self._code += operation, a, b, k
        self._next += 1
        return self._next - 1

    def _add_scaled(self, a: int, b: int, value: float) -> int:
        self._free.append(len(self._numbers))
        self._numbers.append(value)
        return self._emit(ADD_SCALED, a, b, len(self._numbers) - 1)

    def _power(self, base: int, exponent: float, free: bool) -> int:
        if free:
            self._free.append(len(self._numbers))
        else:
            self._marks.append(exponent)
        self._numbers.append(exponent)
        return self._emit(POWER, base, ONE if free else ZERO, len(self._numbers) - 1)

    def _sum(self, formula: Formula, in_bracket: bool, in_call: bool) -> int:
        slot = ZERO
        for term in formula:
            first, value, bases, powers = len(self._numbers), ONE, [], []
            is_loose = self._is_loose(term, formula, in_bracket)
            for factor in term.factors:
                bases.append(self._base(factor, in_call))
                power, divides = bases[-1], factor.exponent == -1
                if factor.exponent < 0:
                    self.divisors.append(power)
                if factor.exponent != 1 and not divides:
                    power = self._power(power, factor.exponent, is_fitted(factor.exponent) and not is_loose)
                powers.append(power)
                value = power if value == ONE and not divides else self._emit(MULTIPLY + divides, value, power)
            if is_loose:
                value = self._emit(MULTIPLY, value, self._loosen(term, bases))
            if in_call:
                self._marks.append(math.frexp(term.coefficient**3 if abs(term.coefficient) < 1e99 else 0)[1])
            slot = self._add_scaled(slot, value, term.coefficient)
            self.traces[id(term)] = Trace(slot - self._layout.inputs, range(first, len(self._numbers)), powers)
        return slot

    def _base(self, factor: Factor, in_call: bool) -> int:
        if not factor.arguments:
            return FIRST_COLUMN + factor.column
        if not factor.function:
            return self._sum(factor.arguments[0], True, in_call)
        a, b, *_ = *(self._sum(argument, False, True) for argument in factor.arguments), ZERO
        if factor.function in ("sin", "cos", "tan"):
            self.angles.append(a)
        operation, k = self._layout.instruction(factor.function)
        return self._emit(operation, a, b, k)

    def _is_loose(self, term: Term, inside: Formula, in_bracket: bool) -> bool:
        """A bracket's first term stays, since what it might gain can as well stand before the bracket."""
        return self._loose_columns is not None and not (in_bracket and term is inside[0])

    def _loose_factors(self, term: Term) -> list[Factor]:
        present = {factor.column for factor in term.factors}
        return [*term.factors, *(column(j, 0.0) for j in self._loose_columns or () if j not in present)]

    def _loosen(self, term: Term, bases: Sequence[int]) -> int:
        slot = ZERO
        for position, factor in enumerate(self._loose_factors(term)):
            if factor.function == "exp":
                continue
            if factor.arguments:
                logarithm = self._emit(OPERATIONS["log"], self._emit(OPERATIONS["abs"], bases[position]))
            else:
                logarithm = FIRST_COLUMN + len(self._layout.centres) + factor.column
            self.loose.append(Loose(len(self._numbers), factor.exponent, factor.column))
            slot = self._add_scaled(slot, logarithm, 0.0)
        return self._emit(OPERATIONS["exp"], slot)

    def fitted(self) -> Formula:
        """The formula with the present numbers."""
        return self._rebuilt(self.formula, False, iter(self.numbers[self._free].tolist()))

    def _rebuilt(self, formula: Formula, in_bracket: bool, numbers: Iterator[float]) -> Formula:
        terms = []
        for term in formula:
            factors, shift, is_loose = [], 0.0, self._is_loose(term, formula, in_bracket)
            for factor in term.factors:
                if factor.arguments:
                    inner = tuple([self._rebuilt(one, not factor.function, numbers) for one in factor.arguments])
                    factor = Factor(factor.function, -1, inner, factor.exponent)
                if not is_loose and is_fitted(factor.exponent):
                    factor = factor._replace(exponent=next(numbers))
                factors.append(factor)
            if is_loose:
                factors = self._loose_factors(Term(tuple(factors), 1.0))
                for position, factor in enumerate(factors):
                    change = 0.0 if factor.function == "exp" else next(numbers)
                    factors[position] = factor._replace(exponent=round(factor.exponent + change, 12))
                    shift -= 0.0 if factor.arguments else change * self._layout.centres[factor.column]
            terms.append(product(next(numbers) * math.exp(min(shift, 700)), factors))
        return total(terms)
