"""This package defines problems and solvers, and has an adapter for each solver.

Importing this package needs the standard library only, so that a worker can run in an
environment that holds nothing but its own solver's library.
"""

from solvers.contract import Answer, Library, Modeller, Option, Solver
from solvers.problems.board import Board, Grid
from solvers.problems.grids import Cage, Puzzle, Variant
from solvers.problems.keys import problem_from_json, problem_of
from solvers.problems.model import Model
from solvers.problems.original import Original
from solvers.problems.problem import Problem, Solution

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Board",
    "Cage",
    "Grid",
    "Library",
    "Model",
    "Modeller",
    "Option",
    "Original",
    "Problem",
    "Puzzle",
    "Solution",
    "Solver",
    "Variant",
    "problem_from_json",
    "problem_of",
]
