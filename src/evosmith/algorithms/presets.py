"""Every named algorithm. A preset is an expression, and has no code of its own."""

from typing import NamedTuple

from evosmith.engine.state import Encoding


class Preset(NamedTuple):
    summary: str
    source: str
    expression: str


DEFAULTS = {Encoding.REAL: "auto", Encoding.BITS: "auto/bits", Encoding.PERMUTATION: "auto/permutation"}

_DE_MUTATIONS = {
    "rand/1": "Differential(Select(), F=0.8)",
    "best/1": "Differential(Best(), F=0.8)",
    "rand-to-best/1": "Differential(Blend(Active(), Best(), weight=0.8), F=0.8)",
    "rand/2": "Differential(Select(), F=0.8, pairs=2)",
    "best/2": "Differential(Best(), F=0.8, pairs=2)",
}

PRESETS = {
    "auto": Preset(
        "The default for real and integer variables",
        "",
        "Evolve(Binomial(Differential(Select(), F=0.5), CR=0.9), size=50)",
    ),
    **{
        f"de/{name}/{ending}": Preset(
            "Differential evolution", "Storn and Price 1997", f"Evolve({crossover}({mutation}, CR=0.9), size=50)"
        )
        for name, mutation in _DE_MUTATIONS.items()
        for ending, crossover in [("bin", "Binomial"), ("exp", "Exponential")]
    },
    "soma/all-to-one": Preset(
        "Self-organising migration: all travel towards the best",
        "Metelková 2006, 1.11",
        "Evolve(Perturb(Travel(Best(), path=3, step=0.11), PRT=0.1), size=20, rest=True)",
    ),
    "ga": Preset(
        "Generational genetic algorithm with blend crossover",
        "Tomola Fabro 2013, 5",
        """Evolve(Gaussian(Blend(Select(), Select(), weight=0.8), sigma=0.13, relative=False),
                  survive=Generational(elite=1), repair=Clamp(), size=50, births=50)""",
    ),
}
