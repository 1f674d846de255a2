"""What a problem is, what a solver is, and one adapter per solver.

Importing this package needs the standard library only, so that a worker can run in an
environment that holds nothing but its own solver's library.
"""

from solvers.contract import Answer, Library, Modeller, Option, Solver
from solvers.model import Model
from solvers.problem import Problem, Solution, problem_from_json, problem_of
from solvers.puzzle import Board, Grid, Puzzle
from solvers.variant import Cage, Variant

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
    "Problem",
    "Puzzle",
    "Solution",
    "Solver",
    "Variant",
    "problem_from_json",
    "problem_of",
]
