"""A group is what is ranked together: the solves of one set and one kind of problem."""

from functools import cached_property
from typing import Any

import pandas as pd

from compare.analysis import ranking
from compare.analysis.pairs import Duels
from compare.analysis.solves import Trials

# Of the solves. The rest would only be copied from one large table to the next.
COLUMNS = [
    "set", "kind", "solver", "status", "level", "clues", "shuffle", "case", "puzzle", "trial",
    "run", "answered", "timed", "time_s", "wall_s", "cpu_s", "wait_s", "guesses", "build_s",
    "peak_mb", "fault", "caveats",
]  # fmt: skip


class Group:
    def __init__(self, name: str, solves: pd.DataFrame, wrong: set[str]) -> None:
        """`wrong` holds the solvers that gave a wrong answer, here or in any other group."""
        self.name, self.wrong = name, wrong
        self.set, self.kind = solves["set"].iloc[0], solves["kind"].iloc[0]
        self.first_case = int(solves["case"].iloc[0])
        self.by_solver = {str(solver): own for solver, own in solves.groupby("solver")}
        # Every solver is expected to take classic Sudoku; the other kinds are optional.
        self.left_out = [
            solver
            for solver, own in self.by_solver.items()
            if self.kind != "classic" and (own["status"] == "unsupported").all()
        ]
        for solver in self.left_out:
            del self.by_solver[solver]
        self.solves = solves[~solves["solver"].isin(self.left_out)] if self.left_out else solves

    @cached_property
    def trials(self) -> Trials:
        return Trials(self.solves)

    @cached_property
    def duels(self) -> Duels:
        return Duels(self.trials)

    @cached_property
    def ranking(self) -> list[dict[str, Any]]:
        """Best first: no wrong answer, then most answered, then least geometric mean."""
        scores = ranking.borda(self.trials)
        rows = [
            self.summary_row(solver, own) | {"borda": scores[solver]}
            for solver, own in self.by_solver.items()
        ]
        rows.sort(
            key=lambda r: (r["solver"] in self.wrong, -r["answered"] / r["solves"], r["geomean_s"])
        )
        return [row | {"rank": rank} for rank, row in enumerate(rows, 1)]

    @property
    def solvers(self) -> list[str]:
        """Best first."""
        return [row["solver"] for row in self.ranking]

    @cached_property
    def best_solves(self) -> pd.DataFrame:
        return ranking.best_solves(self.solves)

    @cached_property
    def virtual_best(self) -> dict[str, Any]:
        """The figures of a solver that is as quick as the quickest on every trial."""
        return self.summary_row(ranking.VIRTUAL_BEST, self.best_solves)

    @cached_property
    def times(self) -> dict[str, dict[str, Any]]:
        """For each solver that has any, the figures of the times that really passed: those of its
        answers and its timeouts. The ranking charges the limit for its other failures as well.
        """
        solves = self.by_solver | {ranking.VIRTUAL_BEST: self.best_solves}
        return {
            row["solver"]: row if timed.all() else ranking.figures(own[timed])
            for row in [*self.ranking, self.virtual_best]
            if (timed := (own := solves[row["solver"]])["timed"]).any()
        }

    def summary_row(self, solver: str, solves: pd.DataFrame) -> dict[str, Any]:
        return {"set": self.set, "kind": self.kind, "solver": solver} | ranking.figures(solves)
