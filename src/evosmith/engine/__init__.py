"""The compiled loop. The names here are what operators are written with; docs/operators.md shows how."""

from evosmith.engine.compiler import compiled
from evosmith.engine.declaration import child, inherited, operator, parameter, probability
from evosmith.engine.kinds import Neighbourhood, Number, Repair, Schedule, Search, Survival, Variation, per_row
from evosmith.engine.randomness import integer, normal, uniform
from evosmith.engine.records import Floats, IntMatrix, Ints, Matrix
from evosmith.engine.state import Batch, Encoding, Population, Run, put, ranking

__all__ = [
    "Batch",
    "Encoding",
    "Floats",
    "IntMatrix",
    "Ints",
    "Matrix",
    "Neighbourhood",
    "Number",
    "Population",
    "Repair",
    "Run",
    "Schedule",
    "Search",
    "Survival",
    "Variation",
    "child",
    "compiled",
    "inherited",
    "integer",
    "normal",
    "operator",
    "parameter",
    "per_row",
    "probability",
    "put",
    "ranking",
    "uniform",
]
