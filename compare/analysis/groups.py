"""A group is what is ranked together: the solves of one kind of problem, from one set or more."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from compare.analysis import quality, ranking
from compare.analysis.intervals import MIN_UNITS, Estimate, geometric_mean
from compare.analysis.pairs import HeadToHead
from compare.analysis.ranking import VIRTUAL_BEST, RankingRow
from compare.analysis.solves import MODEL_KINDS, TICK_S
from compare.analysis.trials import Trials
from compare.verify.status import Status

# The columns of the solves that a group needs. Copying the others would slow down a large report.
COLUMNS = [
    "set", "kind", "solver", "status", "level", "clues", "shuffle", "case", "puzzle", "trial",
    "run", "answered", "timed", "time_s", "wall_s", "cpu_s", "wait_s", "guesses", "build_s",
    "peak_mb", "fault", "caveats", "seed", "merit", "label", "formulation", "stated", "given",
    "lacks_a_formulation",
]  # fmt: skip


class Group:
    """The solves of one kind of problem, with the solvers' ranking and their pairwise comparisons.

    Its `solves` gain the column `unit`, which is the sampling unit of the confidence intervals.
    That is the puzzle, unless there are too few puzzles. Then the first trials of all puzzles form
    one unit, the second trials another, and so on, and the intervals hold for these puzzles alone.
    """

    def __init__(self, name: str, solves: pd.DataFrame, wrong: set[str]) -> None:
        """`wrong` holds the solvers that gave a wrong answer, here or in any other group."""
        self.name = name
        self.wrong = wrong
        self.set = solves["set"].iloc[0]
        self.kind = solves["kind"].iloc[0]
        self.first_case = int(solves["case"].iloc[0])
        self.optimises = self.kind == quality.KIND
        self.noun = "problem" if self.kind in MODEL_KINDS else "puzzle"
        self.verb = "proved" if self.optimises else "answered"
        self.has_seeds = bool(solves["seed"].max() > 1)
        self.has_formulations = bool(solves["formulation"].iloc[0])
        self.lacks_a_formulation = bool(solves["lacks_a_formulation"].iloc[0])
        puzzle_count = solves["puzzle"].nunique()
        self.has_one_puzzle = puzzle_count == 1
        self.has_few_puzzles = puzzle_count < MIN_UNITS

        units = solves["puzzle"]
        if self.has_few_puzzles:
            units = solves.groupby("puzzle")["trial"].rank(method="dense").astype(int)
        columns = COLUMNS + quality.COLUMNS if self.optimises else COLUMNS
        solves = solves[columns].assign(unit=units)

        self.by_solver = {str(solver): own for solver, own in solves.groupby("solver")}
        # Every solver is expected to take classic Sudoku. One that supports no problem of another
        # kind is left out of that ranking, instead of coming last.
        self.left_out = [
            solver
            for solver, own in self.by_solver.items()
            if self.kind != "classic" and (own["status"] == Status.UNSUPPORTED).all()
        ]
        for solver in self.left_out:
            del self.by_solver[solver]
        if self.left_out:
            solves = solves[~solves["solver"].isin(self.left_out)]
        self.solves = solves

    @cached_property
    def has_open_problems(self) -> bool:
        """Whether the group has an optimisation problem whose optimum is neither proved by some
        solver nor published.
        """
        if not self.optimises:
            return False
        settled = self.solves["answered"] | (self.solves["gap_to"] == quality.GapTo.OPTIMUM)
        return not settled.groupby(self.solves["puzzle"]).any().all()

    @cached_property
    def gap_to(self) -> quality.GapTo:
        """What the gaps of a group with an objective are measured to."""
        return quality.GapTo.of_all(set(self.solves["gap_to"]))

    @cached_property
    def trials(self) -> Trials:
        return Trials(self.solves)

    @cached_property
    def head_to_head(self) -> HeadToHead:
        return HeadToHead(self.trials)

    @cached_property
    def ranking(self) -> list[RankingRow]:
        """A row for each solver, best first. Solvers that gave a wrong answer come last."""
        borda = ranking.borda(self.trials)
        rows = [ranking.summarise(solver, own) for solver, own in self.by_solver.items()]
        rows.sort(key=lambda row: (row.solver in self.wrong, row.sort_key()))
        return [
            replace(
                row,
                rank=rank,
                borda=borda[row.solver],
                formulation=self.by_solver[row.solver]["formulation"].iloc[0],
                given=ranking.given_form(self.by_solver[row.solver]),
            )
            for rank, row in enumerate(rows, 1)
        ]

    @property
    def solvers(self) -> list[str]:
        """The ranked solvers, best first."""
        return [row.solver for row in self.ranking]

    def row_of(self, solver: str) -> RankingRow:
        return self.ranking[self.solvers.index(solver)]

    def is_flattered(self, solver: str, rival: str = "") -> bool:
        """Whether a solver's time makes it look better than it is, when compared with `rival`. By
        default, the rival is the solver that is ranked first.

        A solver that answers only the easy puzzles is often the quickest on them. So if a solver's
        results are worse than its rival's, its time is fair only on two conditions. All its
        failures must be timeouts, which its time includes, and its time must be longer than the
        rival's.
        """
        row = self.row_of(solver)
        other = self.row_of(rival) if rival else self.ranking[0]
        if solver in self.wrong:
            return True
        if row.result_key() <= other.result_key():
            return False
        is_timed_throughout = solver in self.timed and self.timed[solver].solves == row.solves
        is_slower = row.geomean.value > other.geomean.value
        return not (row.answered and is_timed_throughout and is_slower)

    def time_to_best_value(self, solver: str) -> Estimate | None:
        """The geometric mean of the times at which a solver reached its final values. It is None
        unless every solve ended with a solution.
        """
        own = self.by_solver[solver]
        times = own["best_s"].to_numpy(float, na_value=np.nan).clip(min=TICK_S)
        if np.isnan(times).any() or not own["merit"].all():
            return None
        return geometric_mean(times, own["unit"].to_numpy(), own["seed"].to_numpy())

    @property
    def trusted(self) -> list[RankingRow]:
        """The rows of the solvers that have an answer or a solution, and no wrong answer."""
        rows = [row for row in self.ranking if row.answered or row.statuses[Status.FEASIBLE]]
        return [row for row in rows if row.solver not in self.wrong]

    @cached_property
    def best_solves(self) -> pd.DataFrame:
        return ranking.best_solves(self.solves)

    @cached_property
    def virtual_best(self) -> RankingRow:
        return ranking.summarise(VIRTUAL_BEST, self.best_solves)

    @cached_property
    def timed(self) -> dict[str, RankingRow]:
        """The figures of each solver's answers and timeouts alone, if it has any.

        These are the times that are shown, because they were measured. The ranking also counts the
        time limit for every other failure, such as an error.
        """
        rows = [_timed_part(row, self.by_solver[row.solver]) for row in self.ranking]
        return {row.solver: row for row in rows if row is not None}

    @cached_property
    def timed_virtual_best(self) -> RankingRow | None:
        return _timed_part(self.virtual_best, self.best_solves)


def _timed_part(row: RankingRow, solves: pd.DataFrame) -> RankingRow | None:
    timed = solves["timed"].to_numpy()
    if timed.all():
        return row
    return ranking.summarise(row.solver, solves[timed]) if timed.any() else None
