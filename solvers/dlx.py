"""The adapter for Knuth's dancing links, whose search is in compiled/dlx.py."""

from solvers import Answer, Library, Puzzle, Solver


class Dlx(Solver):
    """Exact cover by dancing links."""

    library = Library("numba")
    passes = ()
    forms = ("classic", "units")

    def __init__(self) -> None:
        from solvers.compiled import boards, dlx

        self.search, self.tables = dlx.solve, boards.tables

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        grids, guesses = self.search(puzzle.givens, *self.tables(puzzle.board), limit)
        return Answer([grid.tobytes() for grid in grids], len(grids) < limit, {"guesses": guesses})
