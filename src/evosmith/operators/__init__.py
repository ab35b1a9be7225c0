"""The built-in operators. Importing a module registers its operators."""

from evosmith.operators import (
    crossover,
    differential,
    evolve,
    mutation,
    repair,
    schedule,
    selection,
    survival,
    swarm,
)

__all__ = ["crossover", "differential", "evolve", "mutation", "repair", "schedule", "selection", "survival", "swarm"]
