"""The breed job: analytic programming over the engine's operators."""

from evosmith.breeding.job import Breeder
from evosmith.breeding.result import BreedResult
from evosmith.breeding.task import Task

__all__ = ["BreedResult", "Breeder", "Task"]
