"""Plain analytic programming: one of the engine's optimizers searches genomes, and the decoder makes them formulas."""

from collections.abc import Callable
from random import Random

import numpy as np

from evosmith.algorithms import named_algorithm
from evosmith.engine.domain import domain_of
from evosmith.engine.runner import Runner
from evosmith.genome import Grammar, Symbol, Tree
from evosmith.regression.fitting.constants import TERMINALS
from evosmith.regression.formulas.formula import Formula, bracket, call, column, number, scaled, single, total
from evosmith.regression.formulas.functions import Functions

_DRIVER = named_algorithm("de/rand/1/bin").replace(F=0.5, CR=0.3, size=20).expression
_GENES = 11
_ARITHMETIC: dict[str, Callable[..., Formula]] = {
    "add": lambda a, b: total(a + b),
    "sub": lambda a, b: total(a + scaled(b, -1.0)),
    "mul": lambda a, b: single(bracket(a), bracket(b)),
    "div": lambda a, b: single(bracket(a), bracket(b, -1.0)),
    "square": lambda a: single(bracket(a, 2.0)),
    "sqrt": lambda a: single(bracket(a, 0.5)),
}


def search_genomes(
    functions: Functions, columns: int, cost: Callable[[Formula], float], count: int, random: Random
) -> None:
    """Have `cost` judge the formulas of `count` genomes."""
    grammar = _grammar(functions, columns, random)
    domain = domain_of((0, len(grammar.options[None]) - 1), integrality=True, dim=_GENES)
    runner = Runner(_DRIVER, domain, count, random.getrandbits(31))
    while not runner.done:
        trees = map(grammar.decode, runner.ask().astype(int).tolist())
        runner.tell(np.array([cost(formula_of(tree)) for tree in trees]))


def _grammar(functions: Functions, columns: int, random: Random) -> Grammar:
    """Arithmetic and terminals are repeated, so that each has a third of a gene's values or more."""
    arithmetic = [(name, make.__code__.co_argcount) for name, make in _ARITHMETIC.items() if name in functions.names]
    operators = [Symbol(name, None, (None,) * arity) for name, arity in [*arithmetic * 2, *functions.arities.items()]]
    terminals = [
        *(single(column(random.randrange(columns))) for _ in range(12)),
        *map(number, random.sample(TERMINALS, 3)),
    ]
    return Grammar([*operators, *map(Symbol, terminals)])


def formula_of(tree: Tree) -> Formula:
    name, arguments = tree.symbol.name, [formula_of(child) for child in tree.children]
    if not isinstance(name, str):
        return name  # type: ignore[return-value]
    return _ARITHMETIC[name](*arguments) if name in _ARITHMETIC else single(call(name, *arguments))
