"""A puzzle with what its source says about it."""

from dataclasses import dataclass

from solvers import Grid, Puzzle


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
