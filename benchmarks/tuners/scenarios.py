"""The scenarios: a real stochastic solver, its space, and instances to train and to test on.

Instances are small, so that a run takes about a millisecond. An instance is a number: the first 20 train, and the
next 20 test. Every Choice holds strings, and every condition reads `parent in [...]`, which all tuners can express.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import outside

import evosmith as es
from evosmith import Choice, Float, Int
from evosmith.space import Space

TRAINING, TEST = range(1, 21), range(21, 41)
FUNCTIONS = ("rastrigin", "ackley", "griewank", "rosenbrock", "schwefel-1.2")


@dataclass(frozen=True)
class Scenario:
    about: str
    space: Space
    target: Callable[[dict, int, int], float]
    kept_aside: bool = False


problem = cache(es.problem)
algorithm = cache(es.algorithm)


def mixed(instance, dim):
    return problem(FUNCTIONS[instance % len(FUNCTIONS)], dim=dim, instance=instance)


def solve(expression, on, evaluations, seed):
    return es.minimize(on, algorithm=algorithm(expression), evaluations=evaluations, seed=seed).fun


def digits(error):
    return math.log10(max(error, 1e-10))


def de(c, instance, seed):
    base = {"rand": "Select()", "best": "Best()", "top": f"Top({c.get('top')})"}[c["base"]]
    if c["origin"] == "between":
        base = f"Blend(Active(), {base}, weight={c['weight']})"
    variation = f"{c['crossover']}(Differential({base}, F={c['F']}, pairs={c['pairs']}), CR={c['CR']})"
    return digits(solve(f"Evolve({variation}, size={c['size']})", mixed(instance, 10), 4000, seed))


def pso(c, instance, seed):
    guide = "Best()" if c["guide"] == "best" else f"Ring({c['reach']})"
    velocity = f"Velocity({guide}, inertia={c['inertia']}, own={c['own']}, social={c['social']})"
    on = problem(FUNCTIONS[instance % 3], dim=(4, 8, 12, 16)[instance % 4], instance=instance)
    return solve(f"Evolve({velocity}, repair={c['repair']}(), size={c['size']})", on, 3000, seed)


def ga(c, instance, seed):
    child = f"Gaussian(Blend(Select(), Select(), weight=0.8), sigma={c['sigma']}, relative=False)"
    rest = f"survive=Generational(elite={c['elite']}), repair=Clamp(), size={c['size']}, births={c['births']}"
    return solve(f"Evolve({child}, {rest})", problem("sphere", dim=5, instance=instance, bounds=(-10, 10)), 4000, seed)


def tour(instance, cities):
    return problem("tsp", dim=cities + 2 * (instance % 5), instance=instance)


def ants(c, instance, seed):
    trails = ", ".join(f"{name}={c[name]}" for name in ("alpha", "beta", "evaporation", "nearest"))
    expression = f"Evolve(Pheromone({trails}), survive=Truncation(), repair=Clamp(), size={c['size']})"
    return solve(expression, tour(instance, 22), 150, seed)


def annealing(c, instance, seed):
    move = f"{c['move']}(nearest={c['nearest']})" if "nearest" in c else "Swap()"
    survive = f"Metropolis(Geometric({c['hot']}, {c['cold']}))"
    rest = f"survive={survive}, repair=Clamp(), size={c['size']}"
    return solve(f"Evolve(Mutate(Active(), by={move}, moves={c['moves']}), {rest})", tour(instance, 30), 2000, seed)


def ga_order(c, instance, seed):
    parents = f"Tournament({c['first']}), Tournament({c['second']})"
    child = f"Mutate(Reproduce(OrderCrossover({parents}), rate={c['rate']}), by={c['move']}(), moves={c['moves']})"
    survive = f"SteadyState({c['entrants']})" if c["survive"] == "steady" else "Truncation()"
    rest = f"survive={survive}, repair=Clamp(), size={c['size']}, births={c['births']}"
    return solve(f"Evolve({child}, {rest})", tour(instance, 14), 1000, seed)


def lshade(c, instance, seed):
    scale = f"Learned({c['F']}, memory={c['memory']}, heavy=True)"
    donor = f"Guided(Top({c['top']}), F={scale}, archive={c['archive']})"
    rest = f"repair={c['repair']}(), schedule=Shrink({c['last']}), size={c['size']}"
    expression = f"Evolve(Binomial({donor}, CR=Learned({c['CR']}, memory={c['memory']})), {rest})"
    return digits(solve(expression, mixed(instance, 8), 3000, seed))


def knapsack(c, instance, seed):
    parent = f"Tournament({c['entrants']})" if c["select"] == "tournament" else f"Ranked({c['pressure']})"
    cross = f"{c['crossover']}({parent}, {parent})"
    child = f"BitFlip(Reproduce({cross}, rate={c['rate']}), rate={c['flip']}, forced=False)"
    expression = f"Evolve({child}, survive=Generational(elite={c['elite']}), repair=Clamp(), size={c['size']})"
    return solve(expression, problem("knapsack", dim=40 + 10 * (instance % 4), instance=instance), 1500, seed)


def hybrid(c, instance, seed):
    def phase(n):
        def p(name):
            return c.get(f"{name}{n}")

        base = {"rand": "Select()", "best": "Best()", "top": f"Top({p('top')})"}[p("base")]
        donor = f"Differential(Blend(Active(), {base}, weight={p('weight')}), F={p('F')}, pairs={p('pairs')})"
        parents = f"Tournament({p('entrants')}), Tournament({p('entrants')})"
        genetic = f"Gaussian(BoxCrossover({parents}, beyond={p('beyond')}), sigma={p('sigma')})"
        mix = f"Mix({p('crossover')}({donor}, CR={p('CR')}), {genetic}, share={p('share')})"
        varied = f"Reset({mix}, rate={p('reset')})"
        return f"Evolve({varied}, survive={p('survive')}(), repair={p('repair')}(), size={p('size')})"

    return digits(solve(f"Then({phase(1)}, {phase(2)}, at={c['at']})", mixed(instance, 8), 2500, seed))


def _phase_space(n):
    return {
        f"base{n}": Choice(["rand", "best", "top"]),
        f"top{n}": Float(0.05, 0.5, when=f"base{n} in ['top']"),
        f"weight{n}": Float(0, 1),
        f"F{n}": Float(0.1, 1.2),
        f"pairs{n}": Int(1, 2, default=1),
        f"crossover{n}": Choice(["Binomial", "Exponential"]),
        f"CR{n}": Float(0, 1),
        f"entrants{n}": Int(2, 8),
        f"beyond{n}": Float(0, 1),
        f"sigma{n}": Float(1e-4, 0.3, log=True),
        f"share{n}": Float(0, 1),
        f"reset{n}": Float(1e-4, 0.3, log=True),
        f"survive{n}": Choice(["Pairwise", "Truncation", "Replace"]),
        f"repair{n}": Choice(REPAIRS),
        f"size{n}": Int(8, 200, log=True),
    }


REPAIRS = ["Clamp", "Reflect", "Midpoint", "Redraw"]
MOVES = ["Swap", "TwoOpt", "OrOpt"]

_SPACES = {
    "de": {
        "base": Choice(["rand", "best", "top"]),
        "top": Float(0.05, 0.6, when="base in ['top']"),
        "origin": Choice(["base", "between"]),
        "weight": Float(0, 1, when="origin in ['between']"),
        "crossover": Choice(["Binomial", "Exponential"]),
        "pairs": Int(1, 2, default=1),
        "F": Float(0.05, 1.5, default=0.8),
        "CR": Float(0, 1, default=0.9),
        "size": Int(8, 300, log=True, default=50),
    },
    "pso": {
        "guide": Choice(["best", "ring"]),
        "reach": Int(1, 8, when="guide in ['ring']"),
        "inertia": Float(0, 1, default=0.73),
        "own": Float(0, 3, default=1.5),
        "social": Float(0, 3, default=1.5),
        "repair": Choice(REPAIRS),
        "size": Int(5, 200, log=True, default=40),
    },
    "ga": {
        "size": Int(20, 500, default=50),
        "births": Int(20, 600, default=50),
        "sigma": Float(0, 0.4, default=0.13),
        "elite": Int(0, 20, default=1),
    },
    "ants": {
        "alpha": Float(0, 4, default=1),
        "beta": Float(0, 8, default=3),
        "evaporation": Float(0.01, 0.99, default=0.2),
        "nearest": Int(2, 20, default=15),
        "size": Int(2, 75, log=True, default=20),
    },
    "annealing": {
        "move": Choice(MOVES),
        "nearest": Int(2, 25, log=True, when="move in ['TwoOpt', 'OrOpt']"),
        "hot": Float(1e-3, 3, log=True, default=0.3),
        "cold": Float(1e-5, 0.3, log=True, default=1e-3),
        "moves": Float(1, 4, default=1),
        "size": Int(1, 10, log=True, default=1),
    },
    "hybrid": {**_phase_space(1), **_phase_space(2), "at": Float(0.05, 0.95)},
    "ga-order": {
        "first": Int(1, 8, default=2),
        "second": Int(1, 8, default=2),
        "rate": Float(0, 1, default=1),
        "move": Choice(MOVES),
        "moves": Float(0.05, 3, log=True, default=0.3),
        "survive": Choice(["steady", "truncation"]),
        "entrants": Int(2, 8, default=3, when="survive in ['steady']"),
        "size": Int(8, 200, log=True, default=30),
        "births": Int(1, 50, log=True, default=1),
    },
    "lshade": {
        "top": Float(0.02, 0.6, default=0.11),
        "F": Float(0.1, 1, default=0.5),
        "CR": Float(0.05, 1, default=0.5),
        "memory": Int(1, 50, log=True, default=6),
        "archive": Float(0, 3, default=2.6),
        "repair": Choice(REPAIRS, default="Midpoint"),
        "last": Int(4, 10, default=4),
        "size": Int(10, 400, log=True, default=144),
    },
    "knapsack": {
        "select": Choice(["tournament", "ranked"]),
        "entrants": Int(1, 10, default=2, when="select in ['tournament']"),
        "pressure": Float(0, 8, when="select in ['ranked']"),
        "crossover": Choice(["PointCrossover", "UniformCrossover"]),
        "rate": Float(0, 1, default=0.8),
        "flip": Float(1e-3, 0.2, log=True, default=0.02),
        "elite": Int(0, 8, default=2),
        "size": Int(10, 200, log=True, default=50),
    },
    **outside.SPACES,
}

_TARGETS = {
    "de": ("DE with a choice of strategy; log error on five functions", de),
    "pso": ("particle swarm; raw error, on scales 100 times apart", pso),
    "ga": ("the thesis's GA on spheres; raw error with a heavy tail", ga),
    "ants": ("ant colony; tour length", ants),
    "annealing": ("annealing with a choice of move; tour length", annealing),
    "hybrid": ("two phases, each a mix of DE and a GA; log error", hybrid),
    "sga": ("pygmo's genetic algorithm; raw error", outside.sga),
    "highs": ("HiGHS on linear programs; its CPU time", outside.highs),
    "ga-order": ("GA with order crossover; tour length", ga_order, True),
    "lshade": ("L-SHADE; log error on five functions", lshade, True),
    "knapsack": ("GA on bits; minus the value packed", knapsack, True),
    "modcma": ("modcma's modular CMA-ES on BBOB; log error", outside.modcma, True),
}

SCENARIOS = {name: Scenario(about, Space(_SPACES[name]), *rest) for name, (about, *rest) in _TARGETS.items()}
