from collections.abc import Mapping
from itertools import combinations
from typing import ClassVar

from solvers import Answer, Grid, Library, Option, Puzzle, Solver
from solvers.placements import Placements


class Sat(Solver):
    """A SAT solver from PySAT, on the extended encoding."""

    library = Library("python-sat", extra="sat")
    options: ClassVar[Mapping[str, Option]] = {
        "engine": Option(
            "minisat22", "which SAT solver", ("minisat22", "glucose4", "cadical153", "maplesat")
        ),
    }

    def __init__(self, engine: str = "minisat22") -> None:
        import pysat.solvers

        self.new_solver, self.engine = pysat.solvers.Solver, engine

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        placements = Placements(puzzle)
        if placements.impossible:
            return Answer([], True)
        if not placements.options:  # some engines cannot take an empty formula
            return Answer([puzzle.givens], True)
        grids: list[Grid] = []
        with self.new_solver(name=self.engine) as solver:
            # At least one and at most one of every group. Half of that is redundant, and is what
            # lets unit propagation see both naked and hidden singles. Variables count from 1.
            for group in placements.groups:
                solver.add_clause([placement + 1 for placement in group])
                solver.append_formula(combinations([-placement - 1 for placement in group], 2))
            while len(grids) < limit and solver.solve():
                true = [literal for literal in solver.get_model() if literal > 0]
                grids.append(placements.grid(literal - 1 for literal in true))
                if len(grids) < limit:
                    solver.add_clause([-literal for literal in true])  # never this one again
            work = solver.accum_stats()
        counters = {"guesses": work["decisions"], "conflicts": work["conflicts"]}
        return Answer(grids, len(grids) < limit, counters)
