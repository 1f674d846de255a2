"""A puzzle with what its source says about it."""

from dataclasses import dataclass

from solvers import Problem, Solution

# How far the solver `tuples` must go: naked singles, pairs, larger tuples, or it is stuck.
LEVELS = ("easy", "medium", "hard", "evil")


@dataclass(slots=True)
class Entry:
    puzzle: Problem
    set: str = ""
    index: int = 0  # its position in its source, from 1
    shuffle: int = 0  # which equivalent of the original this is; 0 is the original
    level: str = ""
    id: str = ""
    rating: str = ""
    author: str = ""
    solution: Solution | None = None  # supplied with the puzzle
    file: str = ""
    line: int = 0
    formulation: str = ""  # which way of stating its problem this is
