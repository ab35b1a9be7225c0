"""Problems: an objective with its variables."""

from evosmith.problems.catalogue import named_problem
from evosmith.problems.own import own_problem
from evosmith.problems.problem import Problem

__all__ = ["Problem", "named_problem", "own_problem"]
