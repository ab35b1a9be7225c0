"""The places where a small formula c L can enter a larger one, and the result's slope at each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from evosmith.engine.records import Floats, Matrix
from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import (
    Factor,
    Formula,
    Place,
    Term,
    bracket,
    call,
    columns_in,
    number,
    places,
    scaled,
    single,
    size,
    total,
)

_OUTER_EXPONENTS = (0.5, -0.5, 2.0, -2.0, -1.0, -1.0, 1.0)


@dataclass(frozen=True)
class Site:
    """`edits` makes whole formulas from c L, larger than L by about `size`. If they take the place of a term,
    `removed` is that term's share of the result, and `lost` are the numbers that go with it.
    """

    slope: Floats
    edits: Callable[[Formula], Sequence[Formula]]
    removed: Floats | float = 0.0
    lost: Sequence[int] = ()
    size: float = 0.0
    offset: bool = False  # Whether a constant enters beside c L

    def times(self, factor: Formula, values: Floats, more: float) -> "Site":
        """The same site, for `factor` times c L."""

        def edits(new: Formula) -> Sequence[Formula]:
            return self.edits(single(bracket(new), bracket(factor)))

        return replace(self, slope=self.slope * values, edits=edits, size=self.size + more, offset=False)


class Survey:
    """A formula's errors and slopes on a sample. It reads the sample's memory, so use it before the next fit."""

    def __init__(self, formula: Formula, sample: Sample, random: Random) -> None:
        self._program, self._sample, self._random = Program(formula, sample.layout), sample, random
        self.errors = sample.linearize(self._program)

    def jacobian(self, without: Sequence[int]) -> Matrix:
        return self._sample.jacobian[[k for k in self._program.free.tolist() if k not in without]]

    def sites(self, shorten: bool) -> list[Site]:
        """In random order; to `shorten`, those that take out more tend to come first."""
        program, sample = self._program, self._sample
        found = [site for place in places(program.formula) for site in self._sites_at(place)]
        if len(program.formula) > 1:
            result = sample.seed * sample.values[sample.layout.inputs + len(program.code) - 1]
            found.append(self._correction(Place(number(1.0), 0, total), (bracket(program.formula),), result))
        found.sort(key=lambda site: self._random.random() + shorten * site.size / 15)
        return [site for site in found if np.isfinite(site.slope).all()]

    def _sites_at(self, place: Place) -> Iterator[Site]:
        factors, trace = place.term.factors, self._program.traces[id(place.term)]
        slope = self._sample.slopes[trace.instruction]
        share = place.term.coefficient * self._sample.jacobian[trace.numbers[-1]]
        if place.position == 0:  # A sum gains a term.
            yield Site(slope, lambda new: [place.put(place.inside + new)], size=3)
        yield Site(share, lambda new: [place.with_factors((*factors, bracket(new)))], share, trace.numbers[-1:], 1)
        if len(place.inside) > 1 and self._random.random() < 1.5 / len(place.inside):
            yield self._merger(place, slope)
        if factors:
            yield self._correction(place, factors, share)
        for chosen in self._choices(factors):
            yield from self._partial(place, chosen, slope, share)

    def _choices(self, factors: Sequence[Factor]) -> set[tuple[int, ...]]:
        """Factors to single out: a random few, and all that depend on the same columns as a long one."""
        random, every = self._random, range(len(factors))
        counts = [random.choice([1, random.randint(1, len(factors))]) for _ in factors[:2]]
        chosen = {tuple(sorted(random.sample(every, count))) for count in counts}
        columns = [set(columns_in((Term((factor,), 1.0),))) for factor in factors]
        return chosen | {
            tuple(at for at in every if columns[at] <= columns[long]) for long in every if factors[long].arguments
        }

    def _merger(self, place: Place, slope: Floats) -> Site:
        """Several terms of a sum become a + c L."""
        others = [term for term in place.inside if term is not place.term]
        taken = [place.term, *self._random.sample(others, self._random.randint(1, len(others)))]
        traces, slope = [self._program.traces[id(term)] for term in taken], slope.copy()
        share = (
            np.array([term.coefficient for term in taken]) @ self._sample.jacobian[[one.numbers[-1] for one in traces]]
        )

        def edits(new: Formula) -> list[Formula]:
            offset = (share - slope * self._sample.predict(new)) @ slope / (slope @ slope)
            return [place.put([*(term for term in place.inside if term not in taken), *new, *number(float(offset))])]

        lost = tuple(number for trace in traces for number in trace.numbers)
        return Site(slope, edits, share, lost, 4 - size(tuple(taken)), offset=True)

    def _correction(self, place: Place, factors: Sequence[Factor], share: Floats) -> Site:
        """A term T becomes T (1 + c L), or anything else that begins so."""

        def edits(new: Formula) -> list[Formula]:
            exponents = (1.0, -1.0, self._random.choice(_OUTER_EXPONENTS[:4]))
            extras = [bracket(total(number(1.0) + scaled(new, 1 / exponent)), exponent) for exponent in exponents]
            return [place.with_factors((*factors, extra)) for extra in (*extras, call("exp", new))]

        return Site(share, edits, size=4)

    def _partial(self, place: Place, chosen: Sequence[int], slope: Floats, share: Floats) -> Iterator[Site]:
        """Some factors U of a term become c L, or (U ** (1 / p) + c L) ** p."""
        factors, trace = place.term.factors, self._program.traces[id(place.term)]
        taken, left = [factors[at] for at in chosen], [one for at, one in enumerate(factors) if at not in chosen]
        value, slope = np.ones(len(share)), slope * place.term.coefficient
        for at, factor in enumerate(factors):
            multiply = np.divide if factor.exponent == -1 else np.multiply
            product = value if at in chosen else slope
            multiply(product, self._sample.values[trace.factors[at]], out=product)
        lost = trace.numbers[-1:] if any(factor.arguments for factor in left) else trace.numbers
        yield Site(
            slope, lambda new: [place.with_factors((*left, bracket(new)))], share, lost, 1 - size(single(*taken))
        )
        own = len(taken) == 1 and self._random.random() < 0.6
        p = taken[0].exponent if own else self._random.choice(_OUTER_EXPONENTS)
        root = single(*(factor.power(1 / p) for factor in taken))
        slope = slope if p == 1 else slope * p * value ** (1 - 1 / p)
        yield Site(slope, lambda new: [place.with_factors((*left, bracket(total(root + new), p)))], size=3)
