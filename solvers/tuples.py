from collections.abc import Mapping
from typing import ClassVar

from solvers import Answer, Library, Option, Puzzle, Solver
from solvers.puzzle import MAX_SIZE


class Tuples(Solver):
    """Deduces with singles, pairs and larger tuples, and never guesses."""

    library = Library("numba")
    options: ClassVar[Mapping[str, Option]] = {
        "max_size": Option(MAX_SIZE, "largest tuple: 1 stops at singles, 2 at pairs", minimum=1),
    }
    complete = False

    def __init__(self, max_size: int = MAX_SIZE) -> None:
        from solvers.compiled import boards, tuples

        self.deduce, self.tables = tuples.deduce, boards.tables
        self.max_size = min(max_size, MAX_SIZE)

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        units, _, peers = self.tables(puzzle.board)
        digits, _, _, contradiction, singles, pairs, larger = self.deduce(
            puzzle.givens, units, peers, self.max_size
        )
        grid = digits.tobytes()
        counters = {"guesses": 0, "singles": singles, "pairs": pairs, "tuples": larger}
        if contradiction:
            return Answer([], True, counters)
        if 0 in grid:
            return Answer([], False, counters, partial=grid)
        return Answer([grid], True, counters)  # every step was forced, so there is no other
