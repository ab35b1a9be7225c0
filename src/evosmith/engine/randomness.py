"""A counter-based generator: SplitMix64 (Steele, Lea and Flood, 2014).

The k-th number is a function of k alone. A kernel reserves a stretch of counters with `stream` and reads it in a
loop that vectorises, or takes single numbers with `uniform`, `integer` and `normal`.
"""

import math

import numpy as np

from evosmith.engine.arithmetic import as_float, clip, copy, cos_turns, log_positive
from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.records import Floats, Ints
from evosmith.engine.state import DISTINCT_DRAWS, Batch, Encoding, Population, Run

_GOLDEN, _MIX_1, _MIX_2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_ONE_BITS = 0x3FF << 52


@inlined
def stream(run: Run, count: int) -> int:
    """Reserve `count` counters and return the first."""
    run.counter += count
    return run.counter - count


@inlined
def bits_at(counter: int) -> int:
    z = np.uint64(counter) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * _MIX_1
    z = (z ^ (z >> np.uint64(27))) * _MIX_2
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def uniform_at(counter: int) -> float:
    """In [0, 1)."""
    return as_float(_ONE_BITS | (bits_at(counter) & (2**52 - 1))) - 1.0


@inlined
def integer_at(counter: int, count: int) -> int:
    """In range(count), for a count below 2^31."""
    return ((bits_at(counter) & (2**32 - 1)) * count) >> 32


@inlined
def uniform(run: Run) -> float:
    return uniform_at(stream(run, 1))


@inlined
def integer(run: Run, count: int) -> int:
    return integer_at(stream(run, 1), count)


@inlined
def _polar_at(counter: int) -> tuple[float, float]:
    """The radius, and the angle in turns, of a pair of normal numbers (Box and Muller)."""
    bits = bits_at(counter)
    u = as_float(_ONE_BITS | ((bits & (2**36 - 1)) << 16)) - (1.0 - 2.0**-37)
    return math.sqrt(-2.0 * log_positive(u)), as_float(_ONE_BITS | ((bits >> 12) & (2**52 - 2**24)))


@inlined
def normal(run: Run) -> float:
    radius, angle = _polar_at(stream(run, 1))
    return radius * cos_turns(angle)


@compiled
def fill_normal(run: Run, out: Floats) -> None:
    half = len(out) // 2
    first, second, at = out[:half], out[half:], stream(run, half)
    for k in range(half):
        radius, angle = _polar_at(at + k)
        first[k] = radius * cos_turns(angle)
        second[k] = radius * cos_turns(angle - 0.25)
    if len(out) % 2:
        out[-1] = normal(run)


@compiled
def shuffle(run: Run, values: Floats) -> None:
    for k in range(len(values) - 1, 0, -1):
        other = integer(run, k + 1)
        values[k], values[other] = values[other], values[k]


@compiled
def scatter(run: Run, x: Floats, origin: Floats, radius: float) -> None:
    """Make x a random point: anywhere if `origin` is empty, else within `radius` of it, as a share of the box."""
    dim, near = run.dim, len(origin) > 0
    if run.encoding == Encoding.PERMUTATION:
        for j in range(dim):
            x[j] = origin[j] if near else j
        span = min(dim, max(2, int(radius * dim))) if near else dim
        start = integer(run, dim - span + 1)
        shuffle(run, x[start : start + span])
        return
    lower, upper, width, at = run.lower, run.upper, run.width, stream(run, dim)
    for j in range(dim):
        u = uniform_at(at + j)
        if run.encoding == Encoding.BITS:
            x[j] = abs(origin[j] - (u < radius / 2)) if near else u < 0.5
        else:
            low = max(lower[j], origin[j] - radius * width[j]) if near else lower[j]
            high = min(upper[j], origin[j] + radius * width[j]) if near else upper[j]
            x[j] = clip(low + u * (high - low), low, high)


@compiled
def draw_others(run: Run, population: Population, batch: Batch, out: Ints) -> Ints:
    """For each row, a random member other than its active one and those that it drew before. Returns `out`.

    The draws are a Lehmer code, so no draw is ever rejected. When the members run out, the code starts again.
    """
    if batch.draws + 1 >= min(population.size, DISTINCT_DRAWS):
        batch.draws = 0
    count, level, picked = batch.size, batch.draws, out[: batch.size]
    code, choices, at = batch.drawn[level], population.size - level - 1, stream(run, count)
    for i in range(count):
        picked[i] = integer_at(at + i, choices)
    copy(picked, code)
    for before in range(level - 1, -2 if choices else -1, -1):
        taken = batch.drawn[before] if before >= 0 else batch.parent
        for i in range(count):
            picked[i] += picked[i] >= taken[i]
    batch.draws += 1
    return picked
