"""Tests and intervals on samples of costs."""

from evosmith.stats.bootstrap import bootstrap_means, observed_significance, significance, significance_matrix
from evosmith.stats.criteria import topsis
from evosmith.stats.interval import Estimate, mean_interval
from evosmith.stats.overlap import dice, repeatability
from evosmith.stats.robust_design import mean_squared_deviation, orthogonal_array, signal_to_noise
from evosmith.stats.student import paired_t_test

__all__ = [
    "Estimate",
    "bootstrap_means",
    "dice",
    "mean_interval",
    "mean_squared_deviation",
    "observed_significance",
    "orthogonal_array",
    "paired_t_test",
    "repeatability",
    "signal_to_noise",
    "significance",
    "significance_matrix",
    "topsis",
]
