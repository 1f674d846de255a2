"""The adapter for search by minimum remaining values, which is in compiled/mrv.py."""

from solvers import Answer, Library, Puzzle, Solver


class Mrv(Solver):
    """Naked and hidden singles, then guesses where the fewest candidates remain."""

    library = Library("numba")
    passes = ()
    forms = ("classic", "units")

    def __init__(self) -> None:
        from solvers.compiled import boards, mrv

        self.search, self.tables = mrv.solve, boards.tables

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        units, _, peers = self.tables(puzzle.board)
        grids, guesses = self.search(puzzle.givens, units, peers, limit)
        return Answer([grid.tobytes() for grid in grids], len(grids) < limit, {"guesses": guesses})
