"""The setting of K. Tomola Fabro's experiments (Zagreb 2013, chapter 5), which the scripts here share."""

from dataclasses import dataclass

import evosmith as es

# What the thesis calls pop, birth, mutCh and elite, with its defaults and the most splits of each.
SPACE = {
    "size": es.Int(20, 500, default=50, depth=5),
    "births": es.Int(20, 600, default=50, depth=5),
    "sigma": es.Float(0, 0.4, default=0.13, depth=6),
    "elite": es.Int(0, 20, default=1, depth=4),
}


@dataclass(frozen=True)
class Function:
    """A test function, with the evaluations of one run and the runs that each method made in the thesis."""

    name: str
    evaluations: int
    afa: int
    ofo: int
    afo: int


# Tables 5.1 and 5.3 to 5.5
FUNCTIONS = {
    "f1": Function("sphere", 150_000, afa=35_556, ofo=542, afo=7_600),
    "f2": Function("schwefel-2.22", 200_000, afa=41_766, ofo=464, afo=9_280),
    "f3": Function("schwefel-1.2", 500_000, afa=20_748, ofo=464, afo=6_000),
    "f4": Function("schwefel-2.21", 500_000, afa=16_752, ofo=543, afo=6_640),
    "f5": Function("rosenbrock", 2_000_000, afa=36_534, ofo=905, afo=6_320),
    "f6": Function("step", 300_000, afa=13_674, ofo=502, afo=5_360),
    "f7": Function("quartic", 300_000, afa=18_552, ofo=462, afo=6_480),
    "f8": Function("schwefel", 500_000, afa=27_474, ofo=723, afo=4_800),
    "f9": Function("rastrigin", 500_000, afa=13_488, ofo=886, afo=8_560),
    "f10": Function("ackley", 150_000, afa=25_806, ofo=841, afo=7_920),
    "f11": Function("griewank", 200_000, afa=31_518, ofo=581, afo=8_160),
    "f12": Function("penalized-1", 150_000, afa=30_576, ofo=682, afo=14_560),
    "f13": Function("penalized-2", 150_000, afa=17_868, ofo=822, afo=8_160),
    "f14": Function("foxholes", 10_000, afa=36_678, ofo=885, afo=24_000),
    "f15": Function("kowalik", 400_000, afa=35_280, ofo=1_206, afo=12_480),
    "f16": Function("camel", 10_000, afa=31_716, ofo=643, afo=2_480),
}
IN_FULL = ("f1", "f14", "f16")  # The others get a tenth of their evaluations.


def evaluations_for(key, full=False):
    return FUNCTIONS[key].evaluations // (1 if full or key in IN_FULL else 10)


def method_and_space(name):
    """The thesis's settings are evosmith's defaults, except that its AFO made 20 iterations with no limit on depth."""
    if name != "afo":
        return name, SPACE
    unlimited = {key: type(kind)(kind.low, kind.high, default=kind.default) for key, kind in SPACE.items()}
    return {"name": "afo", "iterations": 20}, unlimited


def fresh_costs(algorithm, problem, evaluations):
    """The costs of 50 runs, as in the thesis. Every config is tested on the same seeds, above all that tuning draws."""
    return [es.minimize(problem, algorithm=algorithm, evaluations=evaluations, seed=2**31 + k).fun for k in range(50)]
