"""The `auto` method: all runs pooled in one model, which chooses the next runs, the winner and its ranges."""

from evosmith.tuning.auto.method import Auto

__all__ = ["Auto"]
