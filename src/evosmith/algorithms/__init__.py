"""The expression language, and the presets written in it."""

from evosmith.algorithms.algorithm import Algorithm, algorithm_for, is_auto, named_algorithm
from evosmith.algorithms.language import parse
from evosmith.algorithms.presets import PRESETS

__all__ = ["PRESETS", "Algorithm", "algorithm_for", "is_auto", "named_algorithm", "parse"]
