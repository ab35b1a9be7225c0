"""Evaluating formulas on rows, and setting their numbers."""
