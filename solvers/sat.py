"""The adapter for PySAT, which gets a Sudoku as clauses with a variable for each placement."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, ClassVar

from solvers import Answer, Grid, Library, Modeller, Option, Puzzle
from solvers.contract import Pass
from solvers.passes.placements import Placements


class Sat(Modeller):
    """A SAT solver from PySAT, on the extended encoding."""

    library = Library("python-sat", extra="sat")
    engine = "pysat"
    passes = (Pass.PLACEMENTS,)
    forms = ("classic", "units")
    options: ClassVar[Mapping[str, Option]] = {
        "engine": Option(
            "minisat22", "which SAT solver", ("minisat22", "glucose4", "cadical153", "maplesat")
        ),
    }

    def __init__(self, engine: str = "minisat22") -> None:
        import pysat.solvers

        self.new_solver = pysat.solvers.Solver
        self.name = engine

    def build(self, problem: Puzzle) -> tuple[Placements, Any]:
        """Return the placements and a solver that holds them.

        The solver is None if no search is needed.
        """
        placements = Placements(problem)
        # Some of the SAT solvers cannot take an empty formula.
        if placements.impossible or not placements.options:
            return placements, None
        solver = self.new_solver(name=self.name)
        # The clauses say that at least one and at most one placement of each group is chosen. Half
        # of them are redundant, but they let unit propagation find both naked and hidden singles.
        # SAT variables are numbered from 1.
        for group in placements.groups:
            solver.add_clause([placement + 1 for placement in group])
            solver.append_formula(combinations([-placement - 1 for placement in group], 2))
        return placements, solver

    def search(self, built: tuple[Placements, Any], limit: int) -> Answer:
        placements, solver = built
        if solver is None:
            return Answer([] if placements.impossible else [placements.givens], True)
        grids: list[Grid] = []
        with solver:
            while len(grids) < limit and solver.solve():
                true = [literal for literal in solver.get_model() if literal > 0]
                grids.append(placements.grid(literal - 1 for literal in true))
                if len(grids) < limit:
                    solver.add_clause([-literal for literal in true])  # rules this solution out
            work = solver.accum_stats()
        counters = {"guesses": work["decisions"], "conflicts": work["conflicts"]}
        return Answer(grids, len(grids) < limit, counters)
