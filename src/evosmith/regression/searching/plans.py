"""What an episode is to do. No one setting suits both exact laws and noisy tables, so each episode draws its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from evosmith.regression.formulas.formula import Formula, number, size
from evosmith.regression.formulas.functions import Functions, families_in
from evosmith.regression.searching.scoring import Scored, front_of
from evosmith.regression.task import Task

_FEW_ROWS, _MANY_ROWS = 192, (768, 4096)
_PRICES = 0.015, 0.8  # Of a unit of size, in the loss's logarithm
_GAINS = 1.0, 30.0  # The same on many rows, in twice the log likelihood
_SMALLEST_LIMIT = 10
_NOISY, _ROUGH = 1e-6, 0.05  # Losses above which noise may hide, or surely hides, what is left to find
_GENOMES = 100


@dataclass(frozen=True)
class Plan:
    start: Formula
    functions: Functions
    price: float
    max_size: int  # A larger formula is scored, but not searched from.
    rows: int
    relative: bool = False  # Errors relative to the target show the shape of a law whose values span decades.
    genomes: int = 0  # To search for more starts
    omit: bool = False  # Whether to take a part out of `start` first


def plan_for(task: Task, episode: int, elite: Sequence[Scored], random: Random) -> Plan:
    best, price, rows = front_of(elite)[-1:], _between(*_PRICES, random), min(_FEW_ROWS, task.searched)
    if best and best[0].is_exact and episode % 2:  # Look for a shorter form.
        return Plan(best[0].formula, task.functions, price, task.max_size, rows, omit=random.random() < 0.5)
    families, relative = _families(task, elite, random), random.random() < 0.5
    functions, front = (
        task.functions.only(families),
        front_of(one for one in elite if families_in(one.formula) <= families),
    )
    is_rough = bool(front) and front[-1].loss > _ROUGH
    if not front or random.random() < (0.25 if is_rough else 0.5):
        start, genomes = number(float(task.y[0]) or 1.0), _GENOMES * (episode > 0 and random.random() < 0.3)
        max_size = _limit(task, start, random) if episode else task.max_size
        return Plan(start, functions, price, max_size, rows, relative, genomes)
    start = (min(front, key=lambda one: one.cost(price)) if random.random() < 0.5 else random.choice(front)).formula
    if front[-1].loss > _NOISY and random.random() < (0.85 if is_rough else 0.5):
        rows = min(task.searched, random.choice(_MANY_ROWS) if is_rough else _MANY_ROWS[0])
        price, relative = min(price, _between(*_GAINS, random) / rows) if is_rough else price / 4, False
    functions = task.functions if random.random() < 0.6 else functions
    return Plan(start, functions, price, _limit(task, start, random), rows, relative, omit=random.random() < 0.5)


def _between(low: float, high: float, random: Random) -> float:
    return low * (high / low) ** random.random()


def _limit(task: Task, start: Formula, random: Random) -> int:
    return round(_between(min(max(_SMALLEST_LIMIT, size(start)), task.max_size), task.max_size, random))


def _families(task: Task, elite: Sequence[Scored], random: Random) -> frozenset[str]:
    """With every function at hand, a long imitation of a law is easier to find than the law. So many episodes get
    arithmetic and at most one family of functions, often one that the best small formulas use.
    """
    every, luck, front = task.functions.families, random.random(), front_of(elite)
    if not front or luck < 0.4:
        return frozenset(every)
    if not every or luck < 0.65:
        return frozenset()
    used = [family for one in front[: len(front) // 2 + 1] for family in sorted(families_in(one.formula))]
    return frozenset([random.choice(random.choice([used or every, every]))])
