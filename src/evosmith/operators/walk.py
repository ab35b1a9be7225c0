"""What the searches that hold one point have in common."""

from evosmith.engine.arithmetic import copy
from evosmith.engine.compiler import compiled, inlined
from evosmith.engine.kinds import Search, start_parts
from evosmith.engine.randomness import scatter
from evosmith.engine.records import Floats
from evosmith.engine.state import Batch, Population, Run, put, reserve_batch, reserve_population, resize

ROWS = 64  # The most points that a walk asks for at once


class Walk(Search):
    """`here` has one member. The first batch is the starting point alone."""

    here: Population
    batch: Batch


@compiled
def set_out(walk: Walk, run: Run, rows: int) -> None:
    reserve_population(walk.here, 1, run.dim)
    reserve_batch(walk.batch, rows, run.dim)
    start_parts(walk, run, walk.here, walk.batch)
    resize(walk.batch, 1)
    scatter(run, walk.batch.x[0], walk.origin, walk.radius)
    if walk.kept:
        copy(walk.origin[: run.dim], walk.batch.x[0])


@inlined
def arrive(walk: Walk, batch: Batch) -> bool:
    """Take the starting point, if this batch is that. Returns whether it was."""
    walk.here.generation += 1
    if walk.here.generation == 1:
        put(batch, 0, walk.here, 0)
    return walk.here.generation == 1


@inlined
def is_hopeless(run: Run, cost: float, gain: float, hope: float) -> bool:
    """Whether a search that gains this little is too far above the run's best point to overtake it."""
    return gain < hope * (cost - run.lowest)


@inlined
def trial(walk: Walk, row: int) -> Floats:
    """A row of the batch, set to the present point."""
    copy(walk.here.x[0], walk.batch.x_store[row])
    return walk.batch.x_store[row]
