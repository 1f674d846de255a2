"""The adapter for pure deduction: compiled/tuples.py for boards, and plain/ for models."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from solvers import Answer, Library, Model, Option, Puzzle, Solver
from solvers.contract import Pass
from solvers.plain import CAVEAT, deducing
from solvers.problems.board import MAX_SIZE
from solvers.problems.declarations import MAX_VARIABLES


class Tuples(Solver):
    """Deduces with singles, pairs and larger tuples, and never guesses.
    On models it is plain Python, not compiled.
    """

    library = Library("numba")
    passes = (Pass.LISTING,)
    forms = ("classic", "units", "model")
    engine = "elimination"  # It shares its propagation code with `elimination`.
    options: ClassVar[Mapping[str, Option]] = {
        "max_size": Option(MAX_SIZE, "largest tuple: 1 stops at singles, 2 at pairs", minimum=1),
    }
    complete = False

    def __init__(self, max_size: int = MAX_SIZE) -> None:
        self.max_size = min(max_size, MAX_VARIABLES)

    def caveats(self, problem: Puzzle | Model) -> list[str]:
        return [CAVEAT] if isinstance(problem, Model) else []

    @cached_property
    def compiled(self) -> Any:
        """The compiled code. It is loaded on first use, so a run of models does not wait for it."""
        from solvers.compiled import boards, tuples

        return tuples.deduce, boards.tables

    def solve(self, puzzle: Puzzle | Model, limit: int) -> Answer:
        if isinstance(puzzle, Model):
            return deducing.solve(puzzle, self.max_size)
        deduce, tables = self.compiled
        units, _, peers = tables(puzzle.board)
        digits, contradiction, singles, pairs, larger = deduce(
            puzzle.givens, units, peers, self.max_size
        )
        grid = digits.tobytes()
        counters = {"guesses": 0, "singles": singles, "pairs": pairs, "tuples": larger}
        if contradiction:
            return Answer([], True, counters)
        if 0 in grid:
            return Answer([], False, counters, partial=grid)
        # Every step was forced, so there is no other solution.
        return Answer([grid], True, counters)
