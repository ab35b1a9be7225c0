"""Edits that need no search of the library: those that shorten a formula, and random ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import (
    Factor,
    Formula,
    Place,
    Term,
    bracket,
    call,
    column,
    factors_in,
    is_fitted,
    number,
    places,
    product,
    scaled,
    single,
    total,
)
from evosmith.regression.formulas.functions import Functions
from evosmith.regression.formulas.rewrites import rewrites

_EXPONENTS = (-2.0, -1.0, -0.5, 0.5, 1.0, 2.0, 3.0)
_SHIFTED = {"sin": "cos", "cos": "sin"}


def omissions(formula: Formula, sample: Sample) -> list[Callable[[], Formula]]:
    """Ways to drop a term, a factor, a function or a phase. Call one for its formula."""
    ways: list[Callable[[], Formula]] = []
    for place in places(formula):
        if len(place.inside) > 1:
            ways.append(place.replaced)
        for at, factor in enumerate(place.term.factors):
            ways += [partial(_swapped, place, at, new, sample) for new in _stand_ins(factor)]
    return ways


def _stand_ins(factor: Factor) -> Iterator[Sequence[Factor]]:
    yield ()
    if is_fitted(factor.exponent):
        yield (factor._replace(exponent=round(2 * factor.exponent) / 2),)
    if factor.function:
        inside = factor.arguments[0]
        yield (bracket(inside, factor.exponent),)
        if factor.function in _SHIFTED and len(inside) > 1 and not inside[0].factors:
            yield (call(_SHIFTED[factor.function], inside[1:]).power(factor.exponent),)


def _swapped(place: Place, at: int, new: Sequence[Factor], sample: Sample) -> Formula:
    return _exchanged(place, place.other_factors(at), new, sample)


def _exchanged(place: Place, kept: Sequence[Factor], new: Sequence[Factor], sample: Sample) -> Formula:
    """The term with other factors, scaled to be as near the old one as it can be."""
    term = product(1.0, (*kept, *new))
    if place.put is total:  # A coefficient of the whole formula is solved for anyway.
        return place.replaced(term)
    old, now = sample.predict((place.term,)), sample.predict((term,))
    return place.replaced(Term(term.factors, term.coefficient * float(old @ now / (now @ now))))


class RandomEdits:
    def __init__(self, sample: Sample, functions: Functions, random: Random) -> None:
        self._sample, self._functions, self._random = sample, functions, random

    def __call__(self, formula: Formula) -> Formula:
        random = self._random
        place, luck = random.choice(list(places(formula))), random.random()
        if not place.term.factors:
            return _exchanged(place, (), (self._column(),), self._sample)
        at = random.randrange(len(place.term.factors))
        if luck < 0.5:
            return self._wrapped(place, at)
        if luck < 0.7:  # A column or a copy of any factor, in place of one factor or beside it
            new = random.choice([self._column(), random.choice(list(factors_in(formula)))])
            return _exchanged(place, random.choice([place.term.factors, place.other_factors(at)]), (new,), self._sample)
        if luck < 0.85:
            return _swapped(
                place, at, (place.term.factors[at]._replace(exponent=random.choice(_EXPONENTS)),), self._sample
            )
        if luck < 0.92:  # Least squares finds only the nearest frequency.
            return place.with_factors(place.term.factors, random.choice((-1.0, 0.25, 0.5, 2.0, 4.0)))
        return random.choice([*rewrites(formula)] or [formula])

    def _column(self) -> Factor:
        return column(self._random.randrange(len(self._sample.columns)), self._random.choice((1.0, 1.0, -1.0)))

    def _wrapped(self, place: Place, at: int) -> Formula:
        """Some factors U become a power of f(k U), f(k U) - 1 or 1 + k U. A function's argument may stand for U."""
        random, factors, taken = self._random, place.term.factors, {at}
        if factors[at].function and random.random() < 0.6:
            inside = factors[at].arguments[0]
        else:
            share = random.choice((0.5, 0.5, 1.0))
            taken |= {other for other in range(len(factors)) if random.random() < share}
            inside = single(*(factors[other] for other in sorted(taken)))
        sign = random.choice((1.0, 1.0, -1.0))
        inside = single(bracket(inside, sign))
        sizes = abs(self._sample.predict(inside))
        k = random.choice((1.0, float(0.9 / sizes.max()), float(4 ** random.uniform(-1, 1) / sizes.mean())))
        inside, name = scaled(inside, k * random.choice((1, -1))), random.choice(["", *self._functions.unary * 2])
        if name in ("", "log"):
            inside = total(number(1.0) + inside)
        new = call(name, inside) if name else bracket(inside, random.choice(_EXPONENTS))
        if name in ("exp", "cos") and random.random() < 0.6:
            new = bracket(total(number(-1.0) + single(new)))
        kept = [factor for other, factor in enumerate(factors) if other not in taken]
        new = new.power(sign * random.choice((1, 1, 1, -1, 2)))
        return _exchanged(place, random.choice([kept, kept, factors]), (new,), self._sample)
