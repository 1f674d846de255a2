"""The adapter for HiGHS, which gets a Sudoku as a 0/1 variable for each placement."""

from itertools import accumulate, chain
from typing import Any

from solvers import Answer, Grid, Library, Modeller, Puzzle
from solvers.contract import Pass
from solvers.passes.placements import Placements


class Mip(Modeller):
    """HiGHS, on a 0/1 program without an objective; "infeasible" is checked without presolve."""

    library = Library("highspy", extra="mip")
    engine = "highs"
    passes = (Pass.PLACEMENTS,)
    forms = ("classic", "units")

    def __init__(self) -> None:
        import highspy

        self.highspy = highspy

    def build(self, problem: Puzzle) -> tuple[Placements, Any]:
        """Return the placements and a solver that holds them.

        The solver is None if no search is needed.
        """
        placements = Placements(problem)
        # HiGHS is not called if no placement is left to choose, since it gives a model without
        # variables a special status.
        if placements.impossible or not placements.options:
            return placements, None
        highs = self.highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)

        columns = len(placements.options)
        groups = placements.groups
        highs.addVars(columns, [0] * columns, [1] * columns)
        highs.changeColsIntegrality(columns, list(range(columns)), [1] * columns)
        # Each group is a row of a sparse matrix, and says that its variables add up to 1.
        entries = list(chain.from_iterable(groups))
        starts = list(accumulate(map(len, groups[:-1]), initial=0))
        ones = [1] * len(groups)
        highs.addRows(len(groups), ones, ones, len(entries), starts, entries, [1] * len(entries))
        return placements, highs

    def search(self, built: tuple[Placements, Any], limit: int) -> Answer:
        placements, highs = built
        if highs is None:
            return Answer([] if placements.impossible else [placements.givens], True)
        grids: list[Grid] = []
        nodes = 0
        presolve = True
        while len(grids) < limit:
            highs.run()
            status = highs.getModelStatus()
            nodes += max(0, highs.getInfo().mip_node_count)
            if status == self.highspy.HighsModelStatus.kInfeasible:
                if not presolve:
                    break
                # Presolve now and then loses a solution, so "infeasible" is checked without it.
                presolve = False
                highs.setOptionValue("presolve", "off")
                continue
            if status != self.highspy.HighsModelStatus.kOptimal:
                raise RuntimeError(f"HiGHS ended with {highs.modelStatusToString(status)}")
            chosen = [i for i, value in enumerate(highs.getSolution().col_value) if value > 0.5]
            grids.append(placements.grid(chosen))
            # The next solution must drop at least one of these placements.
            highs.addRow(0, len(chosen) - 1, len(chosen), chosen, [1] * len(chosen))
        return Answer(grids, len(grids) < limit, {"nodes": nodes})
