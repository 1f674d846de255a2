"""A group is what is ranked together: the solves of one set and one kind of problem."""

from functools import cached_property
from typing import Any

import pandas as pd

from compare.analysis import quality, ranking
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.pairs import HeadToHead
from compare.analysis.solves import MODELS, Trials

# Of the solves. The rest would only be copied from one large table to the next.
COLUMNS = [
    "set", "kind", "solver", "status", "level", "clues", "shuffle", "case", "puzzle", "trial",
    "run", "answered", "timed", "time_s", "wall_s", "cpu_s", "wait_s", "guesses", "build_s",
    "peak_mb", "fault", "caveats", "seed", "merit", "label", "formulation", "stated", "given",
]  # fmt: skip


class Group:
    def __init__(self, name: str, solves: pd.DataFrame, wrong: set[str]) -> None:
        """`wrong` holds the solvers that gave a wrong answer, here or in any other group."""
        self.name, self.wrong = name, wrong
        self.set, self.kind = solves["set"].iloc[0], solves["kind"].iloc[0]
        self.optimises = self.kind == quality.KIND
        self.noun = "problem" if self.kind in MODELS else "puzzle"
        self.verb = "proved" if self.optimises else "answered"
        self.seeded = bool(solves["seed"].max() > 1)
        self.formulated = bool(solves["formulation"].iloc[0])
        self.alone = solves["puzzle"].nunique() == 1
        self.few = solves["puzzle"].nunique() < MIN_UNITS  # so they stand only for themselves
        unit = solves["puzzle"]
        if self.few:
            unit = solves.groupby("puzzle")["trial"].rank(method="dense").astype(int)
        solves = solves[COLUMNS + quality.COLUMNS * self.optimises].assign(unit=unit)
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
    def has_open_problems(self) -> bool:
        """Whether it has a problem with an objective on which nobody has a proof."""
        return self.optimises and not self.solves.groupby("puzzle")["answered"].any().all()

    @cached_property
    def trials(self) -> Trials:
        return Trials(self.solves)

    @cached_property
    def duels(self) -> HeadToHead:
        return HeadToHead(self.trials)

    @cached_property
    def ranking(self) -> list[dict[str, Any]]:
        """Best first, and those with a wrong answer last."""
        scores = ranking.borda(self.trials)
        rows = [
            self.summary_row(solver, own)
            | {"borda": scores[solver], "formulation": own["formulation"].iloc[0]}
            | {"given": ranking.given(own)}
            for solver, own in self.by_solver.items()
        ]
        rows.sort(key=lambda row: (row["solver"] in self.wrong, ranking.order(row)))
        return [row | {"rank": rank} for rank, row in enumerate(rows, 1)]

    @property
    def solvers(self) -> list[str]:
        """Best first."""
        return [row["solver"] for row in self.ranking]

    @property
    def trusted(self) -> list[dict[str, Any]]:
        """The lines of the ranking that have something to show, and no wrong answer."""
        rows = [row for row in self.ranking if row["answered"] or row["feasible"]]
        return [row for row in rows if row["solver"] not in self.wrong]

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
