"""Solvers that we did not write, as targets."""

import math
import time
from functools import cache

import highspy
import ioh
import numpy as np
import pygmo
import scipy.sparse
from modcma import c_maes

from evosmith import Choice, Float, Int

_HIGHS_CHOICES = {
    "presolve": ["on", "off"],
    "solver": ["simplex", "ipm"],
    "simplex_strategy": ["1", "4"],
    "simplex_scale_strategy": ["2", "0", "3", "4"],
    "simplex_dual_edge_weight_strategy": ["-1", "0", "1", "2"],
    "simplex_primal_edge_weight_strategy": ["-1", "0", "1"],
    "simplex_price_strategy": ["3", "0", "1", "2"],
}
_MODULES = {
    "mirrored": (c_maes.options.Mirror, ["NONE", "MIRRORED", "PAIRWISE"]),
    "weights": (c_maes.options.RecombinationWeights, ["DEFAULT", "EQUAL", "EXPONENTIAL"]),
    "ssa": (c_maes.options.StepSizeAdaptation, ["CSA", "TPA", "MSR", "PSR"]),
    "bound_correction": (c_maes.options.CorrectionMethod, ["NONE", "MIRROR", "SATURATE", "TOROIDAL"]),
    "matrix_adaptation": (c_maes.options.MatrixAdaptationType, ["COVARIANCE", "NONE", "MATRIX", "SEPARABLE"]),
}
_SWITCHES = ("elitist", "active", "sequential_selection")

SPACES = {
    "sga": {
        "crossover": Choice(["exponential", "binomial", "single", "sbx"]),
        "cr": Float(0, 1, default=0.9),
        "eta_c": Float(1, 100, log=True, default=1, when="crossover in ['sbx']"),
        "mutation": Choice(["polynomial", "gaussian", "uniform"]),
        "m": Float(0.002, 0.8, log=True, default=0.02),
        "eta_m": Float(1, 100, log=True, default=1, when="mutation in ['polynomial']"),
        "width": Float(0.001, 1, log=True, when="mutation in ['gaussian']"),
        "selection": Choice(["tournament", "truncated"]),
        "param_s": Int(1, 6, default=2),
        "couples": Int(3, 40, log=True, default=10),
    },
    "highs": {
        **{name: Choice(values) for name, values in _HIGHS_CHOICES.items()},
        "simplex_update_limit": Int(3, 5000, log=True, default=5000),
        "factor_pivot_threshold": Float(0.001, 0.5, log=True, default=0.1),
        "dual_simplex_cost_perturbation_multiplier": Float(0, 10, default=1),
    },
    "modcma": {
        **{name: Choice(values) for name, (_, values) in _MODULES.items()},
        **{name: Choice(["no", "yes"]) for name in _SWITCHES},
        "offspring": Int(4, 40, log=True, default=7),
        "parents": Float(0.1, 0.5, default=0.5),
        "sigma": Float(0.05, 5, log=True, default=2),
    },
}


@cache
def _pygmo_problem(instance):
    function = (pygmo.rastrigin, pygmo.ackley, pygmo.griewank)[instance % 3]
    return pygmo.problem(function(4 + instance % 4))


def sga(c, instance, seed):
    size = 2 * c["couples"]
    options = {name: c[name] for name in ("crossover", "cr", "mutation", "m", "selection", "param_s")}
    spread = c.get("eta_m", c.get("width", 1.0))
    solver = pygmo.sga(gen=600 // size - 1, eta_c=c.get("eta_c", 1.0), param_m=spread, seed=seed, **options)
    population = pygmo.population(_pygmo_problem(instance), size, seed=seed)
    return float(pygmo.algorithm(solver).evolve(population).champion_f[0])


@cache
def _linear_program(instance):
    """A random packing problem with rows of uneven scale."""
    rng = np.random.default_rng(instance)
    rows = 20 + 6 * (instance % 5)
    columns = 2 * rows
    dense = rng.random((rows, columns)) * (rng.random((rows, columns)) < 0.2) * 10 ** rng.uniform(-1, 1, (rows, 1))
    matrix, program = scipy.sparse.csc_array(dense), highspy.HighsLp()
    program.num_col_, program.num_row_ = columns, rows
    program.col_cost_ = -rng.uniform(0.5, 1.5, columns)
    program.col_lower_, program.col_upper_ = np.zeros(columns), np.ones(columns)
    program.row_lower_, program.row_upper_ = np.full(rows, -highspy.kHighsInf), dense.sum(axis=1) / 4
    program.a_matrix_.start_, program.a_matrix_.index_ = matrix.indptr, matrix.indices
    program.a_matrix_.value_ = matrix.data
    return program


def highs(c, instance, seed):
    """Milliseconds of the solver's own CPU time."""
    solver = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, "random_seed": seed, **c}.items():
        solver.setOptionValue(name, int(value) if name.endswith("strategy") else value)
    solver.passModel(_linear_program(instance))
    began = time.thread_time()
    solver.run()
    return 1000 * (time.thread_time() - began)


@cache
def _bbob(instance):
    return ioh.get_problem((1, 2, 8, 10, 14)[instance % 5], instance, 3)


def modcma(c, instance, seed):
    function, modules = _bbob(instance), c_maes.parameters.Modules()
    function.reset()
    c_maes.utils.set_seed(seed)
    for name, (kind, _) in _MODULES.items():
        setattr(modules, name, getattr(kind, c[name]))
    for name in _SWITCHES:
        setattr(modules, name, c[name] == "yes")
    offspring = c["offspring"] + c["offspring"] % 2
    sizes = {"lambda0": offspring, "mu0": max(1, round(offspring * c["parents"]))}
    box = {"lb": np.full(3, -5.0), "ub": np.full(3, 5.0), "x0": np.zeros(3)}
    solver = c_maes.ModularCMAES(c_maes.parameters.Settings(3, modules, budget=200, sigma0=c["sigma"], **sizes, **box))
    # With sequential selection it reads offspring that it has not made, and so would find an earlier run's NaNs there.
    for population in (solver.p.pop, solver.p.old_pop):
        for name in ("X", "X_transformed", "Y", "Z", "S", "t"):
            setattr(population, name, np.zeros_like(getattr(population, name)))
    solver.run(function)
    return math.log10(max(function.state.current_best.y - function.optimum.y, 1e-10))
