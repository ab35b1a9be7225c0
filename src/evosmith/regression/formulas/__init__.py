"""Formulas as data: their algebra, their functions, and their writing."""
