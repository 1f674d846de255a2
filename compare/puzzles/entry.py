"""A puzzle with what its source says about it."""

from dataclasses import dataclass

from solvers import Grid, Puzzle

# What each level needs: singles, pairs, larger tuples, guessing.
LEVELS = ("easy", "medium", "hard", "evil")


@dataclass(slots=True)
class Entry:
    puzzle: Puzzle
    set: str = ""
    index: int = 0  # its position in its source, from 1
    shuffle: int = 0  # which equivalent of the original this is; 0 is the original
    level: str = ""
    id: str = ""
    rating: str = ""
    author: str = ""
    solution: Grid | None = None  # supplied with the puzzle
    file: str = ""
    line: int = 0
