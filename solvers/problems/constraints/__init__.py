"""The global constraints, by family. `GLOBALS` has each one's class under its name."""

from solvers.problems.constraints import automata, counting, graphs, lookups, ordering, scheduling
from solvers.problems.constraints.base import GLOBALS, Global

__all__ = [
    "GLOBALS",
    "Global",
    "automata",
    "counting",
    "graphs",
    "lookups",
    "ordering",
    "scheduling",
]
