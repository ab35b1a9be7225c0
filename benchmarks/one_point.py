"""How fast annealing could be at best: one loop with the objective inlined, beside pygmo's and our own.

uv run --group bench python benchmarks/one_point.py

Each point waits for the last one's cost, so nothing is left to vectorise across points. The fused loop has no
operators, no adaptation and no bookkeeping, and its random numbers are drawn beforehand and not timed.
"""

import numba
import numpy as np
import optimizers
from engine_speed import timed
from preset_speed import ours, pairs, pygmos

from evosmith.engine.arithmetic import cos_turns

EVALUATIONS = 100_000


@numba.njit(fastmath=True, inline="always")
def rastrigin(x):
    cost = 0.0
    for j in range(len(x)):
        cost += x[j] * x[j] + 10 - 10 * cos_turns(x[j])
    return cost


@numba.njit(fastmath=True, inline="always")
def rosenbrock(x):
    cost = 0.0
    for j in range(len(x) - 1):
        cost += 100 * (x[j + 1] - x[j] * x[j]) ** 2 + (1 - x[j]) ** 2
    return cost


def fused(objective):
    @numba.njit(fastmath=True)
    def anneal(x, steps, patience):
        cost, gene = objective(x), 0
        for k in range(len(steps)):
            gene = gene + 1 if gene + 1 < len(x) else 0
            old = x[gene]
            x[gene] = min(max(old + steps[k], -5.0), 5.0)
            new = objective(x)
            if new - cost < patience[k]:
                cost = new
            else:
                x[gene] = old
        return cost

    return anneal


if __name__ == "__main__":
    random = np.random.default_rng(1)
    steps, patience = random.uniform(-0.2, 0.2, EVALUATIONS), random.exponential(1.0, EVALUATIONS)
    loops, ratios = [fused(rastrigin), fused(rosenbrock)], []
    for dim in (2, 10, 30, 100):
        for loop, (problem, theirs) in zip(loops, pairs(dim), strict=True):
            peer = pygmos(optimizers.pygmo_annealing, 1, theirs, dim, EVALUATIONS)
            least = timed(lambda loop=loop, dim=dim: loop(np.zeros(dim), steps, patience), 3) / EVALUATIONS
            ratios.append([peer / least, peer / ours("annealing/corana", problem, EVALUATIONS)])
            print(
                f"{problem.name}: pygmo {peer * 1e9:.0f} ns; fused {ratios[-1][0]:.1f} times, ours {ratios[-1][1]:.1f}"
            )
    print("geometric means: fused {:.1f}, ours {:.1f}".format(*np.exp(np.log(ratios).mean(axis=0))))
