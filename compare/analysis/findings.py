"""The solves that deserve a closer look: disagreements, failures, and the slowest answers."""

from enum import IntEnum

import numpy as np
import pandas as pd

from compare.analysis import quality
from compare.analysis.intervals import Values
from compare.verify.fault import FaultKind
from compare.verify.status import Status

MAX_HARD = 20  # At most this many solves of each solver are notable for their time.


class Notability(IntEnum):
    """Why a solve deserves a look. The most serious reason has the lowest number."""

    WRONG = 0
    DISAGREEMENT = 1
    ERROR = 2
    MEMORY = 3
    TIMEOUT = 4  # The solve met the time limit, with or without a solution.
    UNCONFIRMED = 5
    HARD = 6  # The solve is among its solver's slowest, though other solvers may be slower.
    PAUSED = 7  # For most of the solve's time, the machine ran something else.
    STUCK = 8
    NONE = 9

    @property
    def word(self) -> str:
        """The name of this reason on the report's page."""
        return "" if self is Notability.NONE else self.name.lower()


_NOTABLE_STATUSES = {
    Status.WRONG: Notability.WRONG,
    Status.ERROR: Notability.ERROR,
    Status.MEMORY: Notability.MEMORY,
    Status.STUCK: Notability.STUCK,
}


def disagreements(solves: pd.DataFrame) -> pd.DataFrame:
    """The solves that give different numbers of solutions for a puzzle, or refute each other."""
    disagrees = solves.index.isin(quality.refutations(solves).to_numpy().ravel())
    has_count = solves["answered"] & (solves["sense"] == "")
    counts = _solution_counts(solves).where(has_count)
    if counts.min() < counts.max():
        # Runs may have asked for different numbers of solutions, and a formulation that breaks a
        # symmetry rightly has fewer. So counts are compared only where both of those are equal.
        alike = counts.groupby([solves["puzzle"], solves["wanted"], solves["formulation"]])
        disagrees |= (has_count & (alike.transform("min") != alike.transform("max"))).to_numpy()
    return solves[disagrees]


def _solution_counts(solves: pd.DataFrame) -> "pd.Series[int]":
    return solves["solutions"].where(solves["status"] == Status.SOLVED, 0)


def unconfirmed(solves: pd.DataFrame) -> "pd.Series[bool]":
    """Which solves make a claim that no second solver has confirmed."""
    return solves["fault"] == FaultKind.UNCONFIRMED


def counts(solves: pd.DataFrame) -> pd.DataFrame:
    """For each answered puzzle, the solve that counted most solutions, a confirmed one if possible.

    The added column `whole` is false if the count reached the number asked for, so there may be
    more.
    """
    answers = solves[solves["answered"] & (solves["sense"] == "")]
    found = _solution_counts(answers)
    answers = answers.assign(
        solutions=found, whole=found < answers["wanted"], unconfirmed=unconfirmed(answers)
    )
    answers = answers.sort_values(["solutions", "unconfirmed"], ascending=[False, True])
    return answers.drop_duplicates(["puzzle", "formulation"]).sort_values("case")


def pauses(solves: pd.DataFrame) -> "pd.Series[float]":
    """For how long each solver was ready to run while the operating system ran something else."""
    return (solves["wall_s"] - solves["cpu_s"] - solves["wait_s"]).clip(lower=0)


def paused(solves: pd.DataFrame) -> "pd.Series[bool]":
    """Which answers spent most of their time waiting for a processor. Such a time says little about
    the puzzle.
    """
    return solves["answered"] & (pauses(solves) > solves["wall_s"] / 2)


def met_the_limit(solves: pd.DataFrame) -> "pd.Series[bool]":
    """Which solves ran to the time limit. One that had a solution by then is `feasible`."""
    return solves["timed"] & ~solves["answered"]


def reasons(solves: pd.DataFrame) -> "pd.Series[int]":
    """The most serious `Notability` of each solve, as its number."""
    codes, statuses = pd.factorize(solves["status"])
    by_status = [_NOTABLE_STATUSES.get(status, Notability.NONE) for status in statuses]
    found = np.array(by_status, int)[codes]

    running_s = (solves["wall_s"] - pauses(solves)).to_numpy()
    applies = {
        Notability.TIMEOUT: met_the_limit(solves).to_numpy(),
        Notability.HARD: _slowest(solves, running_s),
        Notability.PAUSED: paused(solves).to_numpy(),
        Notability.UNCONFIRMED: unconfirmed(solves).to_numpy(),
        Notability.DISAGREEMENT: solves.index.isin(disagreements(solves).index),
    }
    for reason, rows in applies.items():
        found[rows] = found[rows].clip(max=reason.value)
    return pd.Series(found, solves.index)


def _slowest(solves: pd.DataFrame, times: Values) -> Values:
    """Which solves are among their solver's slowest, by these times.

    For each solver, up to about a tenth as many solves as there are cases are marked, and at most
    MAX_HARD. Only answers and timeouts that took longer than the solver's median count.
    """
    count = min(MAX_HARD, 1 + solves["case"].nunique() // 10)
    wall_s = solves["wall_s"].to_numpy()
    timed = solves["timed"].to_numpy()
    solvers = pd.factorize(solves["solver"])[0]
    slowest = np.zeros(len(solves), bool)
    for solver in np.unique(solvers[timed]):
        rows = np.flatnonzero(timed & (solvers == solver))
        rows = rows[wall_s[rows] > np.median(wall_s[rows])]
        slowest[rows[np.argsort(-times[rows], kind="stable")[:count]]] = True
    return slowest


def notable(solves: pd.DataFrame, most: int) -> list[int]:
    """Up to `most` cases, the most serious first. `solves` must have a column `reason`, made by
    `reasons`.
    """
    cases = solves.groupby("case").agg({"reason": "min", "wall_s": "max"})
    cases = cases.sort_values(["reason", "wall_s"], ascending=[True, False])
    # Each reason first gets an equal quota, so that many timeouts cannot crowd out the slowest
    # answers. Any places that remain go to the most serious cases.
    over_quota = cases.groupby("reason").cumcount() >= most // len(Notability)
    kept = cases.index.isin(over_quota.sort_values(kind="stable").index[:most])
    return cases.index[kept].tolist()
