"""Formulas from data."""

from evosmith.regression.model import Model, RegressResult

__all__ = ["Model", "RegressResult"]
