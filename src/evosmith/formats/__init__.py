"""Readers of the files that describe a study."""
