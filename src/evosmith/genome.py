"""Analytic programming's decoder: every vector of integers is a whole expression (Metelková 2006, 3.2 and 3.3)."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Symbol:
    """A function, or a terminal if it has no arguments. An argument takes a symbol of its kind."""

    name: Hashable
    kind: Hashable = None
    arguments: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class Tree:
    symbol: Symbol
    children: tuple["Tree", ...] = ()

    def __len__(self) -> int:
        return 1 + sum(map(len, self.children))

    def __str__(self) -> str:
        return f"{self.symbol.name}({', '.join(map(str, self.children))})" if self.children else str(self.symbol.name)


class Grammar:
    """A function set. Symbols that can never be completed are left out.

    >>> grammar = Grammar([Symbol("add", None, (None, None)), Symbol("sin", None, (None,)), Symbol("t")])
    >>> str(grammar.decode([0, 1, 2, 0]))
    'add(sin(t), t)'
    """

    def __init__(self, symbols: Iterable[Symbol], root: Hashable = None) -> None:
        symbols = list(symbols)
        self.root = root
        self._fewest: dict[Hashable, float] = {}  # The genes of the smallest tree of each kind
        for _ in symbols:
            for symbol in symbols:
                self._fewest[symbol.kind] = min(self._fewest.get(symbol.kind, inf), 1 + self._needs(symbol))
        self.options: dict[Hashable, list[Symbol]] = {kind: [] for kind in self._fewest}
        for symbol in symbols:
            if self._needs(symbol) < inf:
                self.options[symbol.kind].append(symbol)

    @property
    def shortest(self) -> float:
        """The fewest genes that make an expression; infinite if there is none."""
        return self._fewest.get(self.root, inf)

    def _needs(self, symbol: Symbol) -> float:
        return sum(self._fewest.get(kind, inf) for kind in symbol.arguments)

    def decode(self, genes: Sequence[int]) -> Tree:
        """Fill open arguments breadth first. Where a symbol would need too many genes, index those that still fit."""
        chosen: list[Symbol] = []
        kinds, spare = [self.root], len(genes) - self.shortest
        for kind, gene in zip(kinds, genes, strict=False):  # `kinds` grows as the loop goes
            room, options = spare + self._fewest[kind] - 1, self.options[kind]
            if self._needs(options[gene % len(options)]) > room:
                options = [symbol for symbol in options if self._needs(symbol) <= room]
            chosen.append(options[gene % len(options)])
            kinds += chosen[-1].arguments
            spare = room - self._needs(chosen[-1])
        trees: deque[Tree] = deque()
        for symbol in reversed(chosen):
            children = [trees.pop() for _ in symbol.arguments]
            trees.appendleft(Tree(symbol, tuple(reversed(children))))
        return trees[0]

    def encode(self, tree: Tree) -> list[int]:
        """Genes that decode to this tree, whatever follows them."""
        trees = [tree]
        for node in trees:
            trees += node.children
        return [self.options[node.symbol.kind].index(node.symbol) for node in trees]
