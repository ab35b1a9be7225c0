"""The kinds of operator, and the hooks that each kind fills. docs/operators.md shows how to write one."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from evosmith.engine.arithmetic import clip
from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.lanes import LANES, aligned, flat, repeat, store
from evosmith.engine.records import Floats, Ints, Matrix, Record, at_address, hook
from evosmith.engine.state import Batch, Encoding, Population, Run, capacity, resize, rows_at


class Operator(Record):
    """Anything that an expression can name."""

    kind: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()  # The hooks that an operator of this kind must fill
    encodings: ClassVar[frozenset[Encoding]]
    source: ClassVar[str]

    @staticmethod
    def least_size(arguments: Mapping[str, Any]) -> int:
        """The smallest population that the operator can work with."""
        return 1

    @staticmethod
    def brood_size(arguments: Mapping[str, Any]) -> int:
        """How many offspring it wants from each active member in one generation."""
        return 1


class Scale(Operator):
    """A number that follows the problem's dimension. It may stand wherever a number may, and has no kernel."""

    kind = "scale"

    def value(self, dim: int) -> float:
        raise NotImplementedError


class Part(Operator):
    """An operator that works inside a search, on its population and batch."""

    routes: ClassVar[bool] = False  # Whether its `learn` teaches its children itself
    learners: Ints  # The addresses of the parts, from this one down, that `teach` reaches

    @hook
    def start(self, run: Run, population: Population, batch: Batch) -> None:
        """Allocate and reset state. The population and the batch have their largest sizes, and no points yet."""

    @hook
    def learn(self, run: Run, population: Population, batch: Batch) -> None:
        """See the batch with its costs, before survival changes the population."""


class Variation(Part):
    """Batch in, batch out: it lets its children fill the batch, then changes the rows in place."""

    kind = "variation"
    needs = ("make",)

    @hook
    def make(self, run: Run, population: Population, batch: Batch) -> None: ...


class Number(Part):
    """A parameter's value for each row of a batch. Read it with `per_row` or `per_gene`."""

    kind = "number"
    needs = ("fill",)
    least: float  # What the parameter that it stands for allows
    most: float
    steady: bool  # Whether the values never change, so that they need no refilling
    values: Floats
    genes: Matrix

    @hook
    def fill(self, run: Run, population: Population, batch: Batch, values: Floats) -> None: ...


class Survival(Part):
    kind = "survival"
    needs = ("keep",)

    @hook
    def keep(self, run: Run, population: Population, batch: Batch) -> None:
        """Make the next population from the present one and the batch."""


class Repair(Part):
    kind = "repair"

    @hook
    def mend(self, run: Run, population: Population, batch: Batch) -> None:
        """Bring genes back into the box. The engine clamps whatever is still outside."""


class Schedule(Part):
    kind = "schedule"

    @hook
    def size(self, run: Run, population: Population) -> int:
        """The population's size for the next generation, or 0 to leave it. It can only shrink."""
        return 0


class Neighbourhood(Part):
    """A numbered set of small moves. Mutation draws from it, and local searches walk through it."""

    kind = "neighbourhood"
    needs = ("count", "move")

    @hook
    def count(self, run: Run) -> int:
        raise NotImplementedError

    @hook
    def move(self, run: Run, x: Floats, number: int) -> None: ...


class Search(Operator):
    """A resumable optimizer: the root of an expression, or a child of a combinator. Begin one with `launch`."""

    kind = "search"
    needs = ("ask",)
    parts: Ints  # The addresses of the parts below it, children before parents
    brood: int  # The largest `brood_size` among them
    least: int  # The largest `least_size`
    origin: Floats  # Points to begin around, row after row; empty for anywhere
    kept: int  # How many of them are to be evaluated as they are
    radius: float  # How far around the origin, as a share of the box
    growth: float  # A factor on the population's size
    budget: int
    spent: int
    finished: bool  # Set when it can go no further. The engine then starts it again.

    @hook
    def start(self, run: Run) -> None: ...

    @hook
    def ask(self, run: Run) -> Batch:
        """Return at least one point to evaluate."""
        raise NotImplementedError

    @hook
    def tell(self, run: Run, batch: Batch) -> None:
        """Take the batch from the last `ask`, with its costs."""


_part_at = at_address(Part)


@inlined
def launch(search: Search, run: Run, origin: Floats, kept: int, radius: float, growth: float, budget: int) -> None:
    search.origin, search.kept = origin, kept
    search.radius, search.growth, search.budget = radius, growth, max(budget, 1)
    search.spent, search.finished = 0, False
    search.start(run)


@inlined
def inform(search: Search, run: Run, batch: Batch) -> None:
    """Count the batch against the search's budget, and tell it. The search may then reuse the batch."""
    search.spent += batch.size
    search.tell(run, batch)


@inlined
def start_parts(search: Search, run: Run, population: Population, batch: Batch) -> None:
    for k in range(len(search.parts)):
        _part_at(search.parts[k]).start(run, population, batch)


@inlined
def teach(part: Part, run: Run, population: Population, batch: Batch) -> None:
    for k in range(len(part.learners)):
        _part_at(part.learners[k]).learn(run, population, batch)


@compiled
def activate(population: Population, batch: Batch) -> None:
    """Prepare a batch for `make`, once its size and `parent` are set."""
    batch.active = rows_at(population, batch.parent, batch.size, batch.active_rows)
    batch.draws = 0


@compiled
def make_beside(variation: Variation, run: Run, population: Population, batch: Batch, beside: Batch) -> Floats:
    """Let a second child fill `beside`, for the same active members as the batch. Returns its genes."""
    resize(beside, batch.size)
    beside.parent = batch.parent
    beside.active = batch.active
    beside.draws = 0
    variation.make(run, population, beside)
    return flat(beside.x)


@compiled
def _refill(number: Number, run: Run, population: Population, batch: Batch) -> None:
    if len(number.values) < capacity(batch):
        number.values = np.zeros(capacity(batch))
    values, least, most = number.values[: capacity(batch) if number.steady else batch.size], number.least, number.most
    number.fill(run, population, batch, values)
    for i in range(len(values)):
        values[i] = clip(values[i], least, most)


@inlined
def per_row(number: Number, run: Run, population: Population, batch: Batch) -> Floats:
    """The number for each row of the batch. The array may be longer."""
    if not number.steady or len(number.values) < batch.size:
        _refill(number, run, population, batch)
    return number.values


@compiled
def _spread(number: Number, run: Run, population: Population, batch: Batch) -> None:
    values, dim = per_row(number, run, population, batch), run.dim
    if len(number.genes) < len(values):
        number.genes = aligned(len(values), dim)
    genes = number.genes
    for i in range(len(values) if number.steady else batch.size):
        for j in range(0, dim, LANES):
            store(genes, i * dim + j, repeat(values[i]))


@inlined
def per_gene(number: Number, run: Run, population: Population, batch: Batch) -> Floats:
    """`per_row`, with each row's number repeated for its genes, to serve a flat loop."""
    if not number.steady or len(number.genes) < batch.size:
        _spread(number, run, population, batch)
    return flat(number.genes)
