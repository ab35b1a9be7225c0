"""Other libraries' optimizers, each as a function of a `Recorder` and a seed."""

import minionpy
import numpy as np
import pygmo
import scipy.optimize
from modcma import c_maes


def minion(name):
    def solve(f, seed):
        def costs(points):  # minionpy swallows exceptions, so a callback ends its run
            return [1e300] * len(points) if f.finished else list(f(np.array(points)))

        left = f.evaluations - len(f.costs)
        minionpy.Minimizer(costs, f.bounds, None, name, max(left, 2), lambda _: f.finished, seed).optimize()

    return solve


def modcma(bounds, evaluations, seed, restarts):
    """Active CMA-ES, clipped to the box, from a random point with a step of a fifth of the box."""
    low, high = np.array(bounds, float).T
    c_maes.utils.set_seed(seed)
    modules = c_maes.parameters.Modules()
    modules.active = True
    modules.bound_correction = c_maes.options.CorrectionMethod.SATURATE
    modules.restart_strategy = getattr(c_maes.options.RestartStrategy, restarts)
    modules.center_placement = c_maes.options.CenterPlacement.UNIFORM
    options = {"lb": low, "ub": high, "sigma0": 0.2 * (high - low).mean(), "budget": evaluations}
    return c_maes.ModularCMAES(c_maes.Parameters(c_maes.Settings(len(low), modules, **options)))


def modcma_bipop(f, seed):
    modcma(f.bounds, f.evaluations, seed, "BIPOP").run(f.one)


def dual_annealing(f, seed):
    scipy.optimize.dual_annealing(f.one, f.bounds, maxfun=f.evaluations, rng=seed)


def differential_evolution(f, seed):
    scipy.optimize.differential_evolution(f.one, f.bounds, tol=0, rng=seed)


class _ForPygmo:
    def __init__(self, f):
        self.get_bounds = lambda: (f.low, f.high)
        self.fitness = lambda x: [f.one(x)]

    def __deepcopy__(self, memo):
        return self


def pygmo_solver(make, size):
    """`make` takes the dimension, the evaluations and a seed."""

    def solve(f, seed):
        population = pygmo.population(pygmo.problem(_ForPygmo(f)), size, seed=seed)
        pygmo.algorithm(make(len(f.low), f.evaluations, seed)).evolve(population)

    return solve


def pygmo_de(variant):
    return lambda dim, n, seed: pygmo.de(n // 50, F=0.8, CR=0.9, variant=variant, ftol=0, xtol=0, seed=seed)


def pygmo_pso(topology):
    return lambda dim, n, seed: pygmo.pso(n // 40, neighb_type=topology, seed=seed)


def pygmo_annealing(dim, n, seed):
    """Corana's method, with the budget spread over its temperatures."""
    return pygmo.simulated_annealing(10, 1e-8, max(1, n // (10 * dim)), n_range_adj=1, bin_size=10, seed=seed)


DE_NAMES = ["best/1", "rand/1", "rand-to-best/1", "best/2", "rand/2"]
DE_VARIANTS = {
    f"de/{name}/{end}": 1 + 5 * k + n for k, end in enumerate(["exp", "bin"]) for n, name in enumerate(DE_NAMES)
}
