"""Tests and intervals on samples of costs."""

from evosmith.stats.bootstrap import significance, significance_matrix
from evosmith.stats.interval import Estimate, mean_interval
from evosmith.stats.overlap import dice

__all__ = ["Estimate", "dice", "mean_interval", "significance", "significance_matrix"]
