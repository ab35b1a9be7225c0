"""Constants as a person would write them, wherever the data cannot tell the difference."""

import math

import numpy as np

from evosmith.engine.records import Floats
from evosmith.regression.fitting.constants import Setter
from evosmith.regression.fitting.program import Program
from evosmith.regression.fitting.rows import Sample
from evosmith.regression.formulas.formula import Factor, Formula, Term, bracket
from evosmith.regression.formulas.simple_numbers import SIMPLE, simple_near

_ROUNDING_NOISE = 1e-14  # Of the errors' size
_DEVIATIONS = 3.5  # How far a constant may move to be a simple number
_TRIES = 3
_DIGITS = range(3, 17)


def snapped(formula: Formula, sample: Sample, set_constants: Setter) -> Formula:
    """Refit a formula that is defined on the sample, and make its constants simple where they may be."""
    program = Program(formula, sample.layout)
    set_constants(sample, program, 30, 1e-6)
    program = Program(program.fitted(), sample.layout)
    if sample.fit(program, 0, 0.0) == math.inf:
        return formula
    free, numbers, losses = program.free.tolist(), program.numbers, sample.losses()

    def may_be(at: int, value: float) -> bool:
        steps, numbers[at] = 4 * (value != numbers[at]), value
        loss = set_constants(sample, program, steps, 1e-5, [other for other in free if other != at])
        return loss < math.inf and _is_as_good(sample, losses)

    for at in free.copy():  # The refit may have left a term or a power with nothing to do.
        before, numbers[at] = numbers.copy(), 0.0
        if sample.fit(program, 0, 0.0) <= losses.sum() * (1 + 0.5 / len(losses)) + _floor(sample):
            free.remove(at)
        else:
            numbers[:] = before
    for at in sorted(free, key=lambda at: abs((simple_near(numbers[at]) or [0])[0] / (numbers[at] or 1) - 1)):
        before = numbers.copy()
        for value in simple_near(before[at])[:_TRIES]:
            simple = SIMPLE[abs(value)]
            aside = before[at] * (1 + simple.reach * (1 if simple.pi_power else 3))
            is_vague = simple.height > 2 and may_be(at, aside)  # Then to be near a simple number is no evidence.
            numbers[:] = before
            if not is_vague and may_be(at, value):
                free.remove(at)
                losses = sample.losses()
                break
            numbers[:] = before
    return rounded(program.fitted(), sample)


def rounded(formula: Formula, sample: Sample) -> Formula:
    """With no more digits than matter, and in its shortest writing."""
    program = Program(formula, sample.layout)
    free = [at for at in program.free.tolist() if abs(program.numbers[at]) not in SIMPLE]
    exact, loss = program.numbers[free].tolist(), sample.fit(program, 0, 0.0)
    for digits in _DIGITS:
        program.numbers[free] = [float(f"{number:.{digits}g}") for number in exact]
        if sample.fit(program, 0, 0.0) <= loss * (1 + 0.1 / len(sample.y)) + _floor(sample):
            break
    return _under_one_root(program.fitted())


def _floor(sample: Sample) -> float:
    return _ROUNDING_NOISE if sample.absolute else _ROUNDING_NOISE**2


def _is_as_good(sample: Sample, before: Floats) -> bool:
    """Moving a constant by z deviations makes the rows' changes add up to z / 2 of their root sum of squares, also
    when the noise differs from row to row. The second bound is for a change that one row dominates.
    """
    changes = sample.losses() - before
    allowed = min(
        _DEVIATIONS / 2 * np.linalg.norm(changes), 4 * _DEVIATIONS**2 / len(before) * before.sum(), 0.1 * before.sum()
    )
    return bool(changes.sum() <= allowed + _floor(sample))


def _under_one_root(formula: Formula) -> Formula:
    """sqrt(a) * sqrt(b) becomes sqrt(a * b)."""
    terms = []
    for term in formula:
        factors = [one._replace(arguments=tuple(map(_under_one_root, one.arguments))) for one in term.factors]
        roots: list[Factor] = [one for one in factors if abs(one.exponent) == 0.5]
        if len(roots) > 1:
            sign = max(one.exponent for one in roots) * 2
            inside = Term(tuple(one.power(2 * sign) for one in roots), 1.0)
            factors = [*(one for one in factors if one not in roots), bracket((inside,), sign / 2)]
        terms.append(Term(tuple(factors), term.coefficient))
    return tuple(terms)
