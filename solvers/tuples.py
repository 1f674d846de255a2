from collections.abc import Mapping
from typing import ClassVar

from solvers import Answer, Library, Model, Option, Problem, Solver
from solvers.plain import NOTES, deducing
from solvers.problems.board import MAX_SIZE
from solvers.problems.model import MAX_VARIABLES


class Tuples(Solver):
    """Deduces with singles, pairs and larger tuples, and never guesses."""

    library = Library("numba")
    forms = ("classic", "units", "model")
    found = NOTES
    options: ClassVar[Mapping[str, Option]] = {
        "max_size": Option(MAX_SIZE, "largest tuple: 1 stops at singles, 2 at pairs", minimum=1),
    }
    complete = False

    def __init__(self, max_size: int = MAX_SIZE) -> None:
        from solvers.compiled import boards, tuples

        self.deduce, self.tables = tuples.deduce, boards.tables
        self.max_size = min(max_size, MAX_VARIABLES)

    def solve(self, puzzle: Problem, limit: int) -> Answer:
        if isinstance(puzzle, Model):
            return deducing.solve(puzzle, self.max_size)
        units, _, peers = self.tables(puzzle.board)
        digits, contradiction, singles, pairs, larger = self.deduce(
            puzzle.givens, units, peers, self.max_size
        )
        grid = digits.tobytes()
        counters = {"guesses": 0, "singles": singles, "pairs": pairs, "tuples": larger}
        if contradiction:
            return Answer([], True, counters)
        if 0 in grid:
            return Answer([], False, counters, partial=grid)
        return Answer([grid], True, counters)  # every step was forced, so there is no other
