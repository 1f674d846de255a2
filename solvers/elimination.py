"""The adapter for the baseline: compiled/elimination.py for boards, and plain/ for models."""

from functools import cached_property
from typing import Any

from solvers import Answer, Library, Model, Puzzle, Solver
from solvers.contract import Pass
from solvers.plain import CAVEAT, backtracking


class Elimination(Solver):
    """Fills single candidates, then backtracks in reading order: the naive baseline.
    On models it is plain Python, not compiled.
    """

    library = Library("numba")
    passes = (Pass.LISTING,)
    forms = ("classic", "units", "model")

    def caveats(self, problem: Puzzle | Model) -> list[str]:
        return [CAVEAT] if isinstance(problem, Model) else []

    @cached_property
    def compiled(self) -> Any:
        """The compiled code. It is loaded on first use, so a run of models does not wait for it."""
        from solvers.compiled import boards, elimination

        return elimination.solve, boards.tables

    def solve(self, puzzle: Puzzle | Model, limit: int) -> Answer:
        if isinstance(puzzle, Model):
            return backtracking.solve(puzzle, limit)
        search, tables = self.compiled
        grids, filled, guesses = search(puzzle.givens, *tables(puzzle.board), limit)
        counters = {"guesses": guesses, "filled": filled}
        return Answer([grid.tobytes() for grid in grids], len(grids) < limit, counters)
