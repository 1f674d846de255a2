"""What every reader gives: a problem, together with what its source says about it."""

from collections.abc import Callable
from dataclasses import dataclass

from solvers import Problem, Solution

# The levels of classic puzzles. The solver `tuples` solves an easy one with naked singles, a medium
# one with pairs, and a hard one with larger tuples. On an evil one it gets stuck.
LEVELS = ("easy", "medium", "hard", "evil")


@dataclass(slots=True)
class Entry:
    """One problem of a source."""

    puzzle: Problem
    set: str = ""  # the name of its source
    index: int = 0  # its position in its source, from 1
    # its number among the copies that --shuffle makes; 0 is the puzzle as it was read
    shuffle: int = 0
    level: str = ""
    id: str = ""
    rating: str = ""
    author: str = ""
    solution: Solution | None = None  # the solution that the source supplies, if any
    file: str = ""
    line: int = 0
    position: int = 0  # its position in its file, from 1; it differs from `index` in a folder
    formulation: str = ""  # the label of this model, if its problem is modelled in several ways
    # A check that the reader has put off, to be run only if a sample keeps this entry.
    deferred_check: Callable[[], None] | None = None
