"""What a puzzle is, what a solver is, and one adapter per solver.

Importing this package needs the standard library only, so that a worker can run in an
environment that holds nothing but its own solver's library.
"""

from solvers.contract import Answer, Library, Modeller, Option, Solver
from solvers.puzzle import Board, Grid, Puzzle

__version__ = "0.1.0"
__all__ = ["Answer", "Board", "Grid", "Library", "Modeller", "Option", "Puzzle", "Solver"]
