"""Elementary functions over whole rows. Polynomials that vectorise serve usual arguments, and libm the rest."""

import math

import numpy as np

from evosmith.engine.arithmetic import as_bits, as_float, log_positive, sin_pi_folded
from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.records import Floats

_EXPM1 = tuple(1 / math.factorial(k) for k in range(13, 0, -1))
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves a number's whole part in the lowest bits.
# Each constant in two parts, the first so short that its multiples are exact (Cody and Waite)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10


@inlined
def _within(x: Floats, low: float, high: float) -> bool:
    inside = True
    for i in range(len(x)):
        inside &= (x[i] >= low) & (x[i] <= high)
    return inside


@inlined
def _exp_parts(x: float) -> tuple[float, float]:
    """exp(x) = power (1 + rest), where `power` is a power of 2."""
    whole = np.rint(x * (1 / math.log(2.0)))
    r, rest = x - whole * _LN2_HIGH - whole * _LN2_LOW, 0.0
    for k in range(len(_EXPM1)):
        rest = (rest + _EXPM1[k]) * r
    return as_float((as_bits(whole + _ROUNDER) + 1023) << 52), rest


@compiled
def exp(x: Floats, out: Floats) -> None:
    if not _within(x, -700.0, 700.0):
        for i in range(len(x)):
            out[i] = math.exp(x[i])
        return
    for i in range(len(x)):
        power, rest = _exp_parts(x[i])
        out[i] = power + power * rest


@compiled
def tanh(x: Floats, out: Floats) -> None:
    for i in range(len(x)):
        power, rest = _exp_parts(40.0 if abs(x[i]) > 20 else 2 * abs(x[i]))
        grown = power * rest + (power - 1)
        out[i] = math.copysign(grown / (grown + 2), x[i])


@compiled
def log(x: Floats, out: Floats) -> None:
    if not _within(x, 1e-300, 1e300):
        for i in range(len(x)):
            out[i] = np.log(x[i])
        return
    for i in range(len(x)):
        out[i] = log_positive(x[i])


@compiled
def sine(x: Floats, out: Floats, cosine: bool) -> None:
    if not _within(x, -1e5, 1e5):
        for i in range(len(x)):
            out[i] = math.cos(x[i]) if cosine else math.sin(x[i])
        return
    shift = 0.5 if cosine else 0.0
    for i in range(len(x)):
        whole = np.rint(x[i] * (1 / math.pi) + shift)
        r = (x[i] - (whole - shift) * _PI_HIGH - (whole - shift) * _PI_LOW) * (1 / math.pi)
        value = sin_pi_folded(min(max(r, -0.5), 0.5))
        out[i] = -value if as_bits(whole + _ROUNDER) & 1 else value


@compiled
def power(x: Floats, exponent: float, out: Floats) -> None:
    """Small whole and half exponents need no logarithm."""
    if 2 * exponent != np.rint(2 * exponent) or abs(exponent) > 12:
        if abs(exponent) < 10 and _within(x, 1e-30, 1e30):
            for i in range(len(x)):
                twos, rest = _exp_parts(exponent * log_positive(x[i]))
                out[i] = twos + twos * rest
        else:
            for i in range(len(x)):
                out[i] = x[i] ** exponent
        return
    whole = int(abs(exponent))
    if abs(exponent) > whole:
        for i in range(len(x)):
            out[i] = np.sqrt(x[i])
    else:
        for i in range(len(x)):
            out[i] = 1.0
    for _ in range(whole):
        for i in range(len(x)):
            out[i] *= x[i]
    if exponent < 0:
        for i in range(len(x)):
            out[i] = 1 / out[i]
