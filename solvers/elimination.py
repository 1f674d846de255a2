from solvers import Answer, Library, Model, Problem, Solver
from solvers.plain import NOTES, backtracking


class Elimination(Solver):
    """Fills single candidates, then backtracks in reading order: the naive baseline."""

    library = Library("numba")
    forms = ("classic", "units", "model")
    found = NOTES

    def __init__(self) -> None:
        from solvers.compiled import boards, elimination

        self.search, self.tables = elimination.solve, boards.tables

    def solve(self, puzzle: Problem, limit: int) -> Answer:
        if isinstance(puzzle, Model):
            return backtracking.solve(puzzle, limit)
        grids, filled, guesses = self.search(puzzle.givens, *self.tables(puzzle.board), limit)
        counters = {"guesses": guesses, "filled": filled}
        return Answer([grid.tobytes() for grid in grids], len(grids) < limit, counters)
