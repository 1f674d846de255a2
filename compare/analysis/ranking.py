"""A row of a ranking: the figures that sum up one solver's solves, and how rows are ordered."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import (
    Estimate,
    Values,
    arithmetic_mean,
    geometric_mean,
    median,
    quantile,
)
from compare.analysis.quality import GapTo
from compare.analysis.solves import TICK_S
from compare.analysis.trials import Trials
from compare.verify.status import Status

# An imaginary solver that does as well on each trial as the best real solver did.
VIRTUAL_BEST = "virtual best"

# The columns of summary.csv. New ones go at the end, since users' scripts may count them.
COLUMNS = [
    "set", "solver", "rank", "puzzles", "solves",
    "solved", "unsolvable", "stuck", "timeout", "memory", "error", "unsupported", "wrong",
    "answered",
    "median_s", "mean_s", "p95_s", "worst_s", "par2_s", "geomean_s", "borda",
    "answered_median_s", "at_limit",
    "median_low_s", "median_high_s", "mean_low_s", "mean_high_s", "p95_low_s", "p95_high_s",
    "par2_low_s", "par2_high_s", "geomean_low_s", "geomean_high_s",
    "kind", "build_s", "peak_mb", "feasible", "guesses", "formulation", "best_values", "xcsp3",
    "gap", "gap_low", "gap_high", "integral", "integral_low", "integral_high",
    "bound_gap", "given", "gap_to",
]  # fmt: skip
COLUMNS += [status.value for status in Status if status not in COLUMNS]


class TimeStatistic(StrEnum):
    """A way to sum up the times of many solves. Its value starts the names of its columns in
    summary.csv.
    """

    MEDIAN = "median"
    P95 = "p95"
    MEAN = "mean"
    WORST = "worst"
    GEOMEAN = "geomean"
    PAR2 = "par2"  # The mean, with each failure counted as twice the time limit.


class GivenForm(StrEnum):
    """The form in which a solver got the problems that have an original in another language."""

    NONE = ""  # None of the problems is an original.
    ORIGINAL = "original"
    TRANSLATED = "translated"
    BOTH = "both"


@dataclass(frozen=True)
class ObjectiveScores:
    """How good a solver's solutions are. `quality.py` defines each score for a single solve."""

    best_values: int  # The number of solves that ended at the best value.
    merit: float
    xcsp3: float
    gap: Estimate
    integral: Estimate
    bound_gap: float  # NaN if no problem has a bound.
    gap_to: GapTo


@dataclass(frozen=True)
class RankingRow:
    """One solver's figures in a ranking. The statistics in `times` cover all its solves, and count
    each failure as taking the time limit.
    """

    solver: str
    puzzles: int
    solves: int
    answered: int
    statuses: Counter[Status]
    times: dict[TimeStatistic, Estimate]
    # These statistics are only lower bounds, because they include a failed solve.
    at_limit: list[TimeStatistic]
    answered_median_s: float
    build_s: float  # The median time spent on building the model, over the answered solves.
    peak_mb: float
    guesses: float  # The mean number of guesses in its answered solves.
    objective_scores: ObjectiveScores | None
    # The fields below are filled in when the row is ranked. The virtual best is never ranked.
    rank: int | None = None
    borda: float | None = None
    formulation: str = ""
    given: GivenForm = GivenForm.NONE

    @property
    def geomean(self) -> Estimate:
        return self.times[TimeStatistic.GEOMEAN]

    @property
    def scores(self) -> ObjectiveScores:
        """The `objective_scores`, for a caller who knows that the problems have an objective."""
        assert self.objective_scores is not None
        return self.objective_scores

    @property
    def answered_share(self) -> float:
        return self.answered / self.solves

    def result_key(self) -> tuple[float, ...]:
        """A key that orders rows by how good their answers are, ignoring time. Smaller
        is better.
        """
        if self.objective_scores is None:
            return (-self.answered_share,)
        scores = self.objective_scores
        # If the best value is 0, all other values have the same gap of 100%, and the merit decides.
        key = (-scores.xcsp3 / self.puzzles, scores.gap.value, -scores.merit)
        return tuple(round(score, 12) for score in key)

    def sort_key(self) -> tuple[float, ...]:
        """The key by which rows are ranked, smallest first. Time only breaks ties between solvers
        with equally good answers.
        """
        if self.objective_scores is None:
            return *self.result_key(), self.geomean.value
        times = (self.geomean.value, self.scores.integral.value)
        return *self.result_key(), *(round(time, 12) for time in times)

    def as_columns(self) -> dict[str, Any]:
        """The row as a dict, keyed by the names in COLUMNS. Inapplicable ones are left out."""
        columns: dict[str, Any] = {
            "solver": self.solver,
            "puzzles": self.puzzles,
            "solves": self.solves,
            "answered": self.answered,
            "answered_median_s": self.answered_median_s,
            "at_limit": " ".join(self.at_limit),
            "build_s": self.build_s,
            "peak_mb": self.peak_mb,
            "guesses": self.guesses,
        }
        for status in Status:
            columns[status.value] = self.statuses[status]
        for name, (value, low, high) in self.times.items():
            columns |= {f"{name}_s": value, f"{name}_low_s": low, f"{name}_high_s": high}
        if self.rank is not None:
            columns["rank"] = self.rank
            columns["borda"] = self.borda
            columns["formulation"] = self.formulation
            columns["given"] = self.given.value
        if self.objective_scores is not None:
            scores = self.objective_scores
            columns["best_values"] = scores.best_values
            columns["xcsp3"] = scores.xcsp3
            columns["bound_gap"] = scores.bound_gap
            columns["gap_to"] = scores.gap_to.value
            columns["gap"], columns["gap_low"], columns["gap_high"] = scores.gap
            columns["integral"], columns["integral_low"], columns["integral_high"] = scores.integral
        return columns


def summarise(solver: str, solves: pd.DataFrame) -> RankingRow:
    """Sum up some solves of a `Group` in a row that has no rank yet."""
    times = solves["time_s"].to_numpy()
    answered = solves["answered"].to_numpy()
    answer_count = int(answered.sum())
    statuses = solves["status"].value_counts().to_dict()
    builds = _known(solves["build_s"], answered)
    guesses = _known(solves["guesses"], answered)
    return RankingRow(
        solver=solver,
        puzzles=solves["puzzle"].nunique(),
        solves=len(times),
        answered=answer_count,
        statuses=Counter({Status(str(status)): count for status, count in statuses.items()}),
        times=_time_statistics(solves),
        at_limit=_statistics_at_limit(len(times), answer_count),
        answered_median_s=np.median(times[answered]) if answer_count else np.nan,
        build_s=float(np.median(builds)) if len(builds) else np.nan,
        peak_mb=float(solves["peak_mb"].max()),
        guesses=float(guesses.mean()) if len(guesses) else np.nan,
        objective_scores=_objective_scores(solves) if "gap" in solves else None,
    )


def _known(column: "pd.Series[Any]", chosen: Values) -> Values:
    """The chosen values of a column of numbers, without those that are missing."""
    values = column.to_numpy(float, na_value=np.nan)
    return np.asarray(values[chosen & ~np.isnan(values)])


def _time_statistics(solves: pd.DataFrame) -> dict[TimeStatistic, Estimate]:
    times = solves["time_s"].to_numpy()
    units = solves["unit"].to_numpy()
    seeds = solves["seed"].to_numpy()
    unit_count = solves["unit"].nunique()
    penalised = np.where(solves["answered"], times, 2 * times)
    return {
        TimeStatistic.MEDIAN: median(times, unit_count),
        TimeStatistic.P95: quantile(times, 0.95, unit_count),
        TimeStatistic.MEAN: arithmetic_mean(times, units, seeds),
        TimeStatistic.WORST: Estimate(times.max()),
        TimeStatistic.GEOMEAN: geometric_mean(times, units, seeds),
        TimeStatistic.PAR2: arithmetic_mean(penalised, units, seeds),
    }


def _statistics_at_limit(solves: int, answers: int) -> list[TimeStatistic]:
    """The statistics that depend on a failure's time, which is only known to exceed the limit."""
    # Each statistic is computed from this share of the sorted times, starting from the quickest.
    # Failures come last in that order.
    shares = {
        TimeStatistic.MEDIAN: 0.5,
        TimeStatistic.P95: 0.95,
        TimeStatistic.MEAN: 1,
        TimeStatistic.WORST: 1,
        TimeStatistic.GEOMEAN: 1,
    }
    return [name for name, share in shares.items() if share * (solves - 1) > answers - 1]


def _objective_scores(solves: pd.DataFrame) -> ObjectiveScores:
    units = solves["unit"].to_numpy()
    seeds = solves["seed"].to_numpy()
    return ObjectiveScores(
        best_values=int(solves["is_best"].sum()),
        merit=solves["merit"].mean(),
        xcsp3=solves["xcsp3"].groupby(solves["puzzle"]).mean().sum(),
        gap=arithmetic_mean(solves["gap"].to_numpy(), units, seeds),
        integral=arithmetic_mean(solves["integral"].to_numpy(), units, seeds),
        bound_gap=_mean_bound_gap(solves),
        gap_to=GapTo.of_all(set(solves["gap_to"])),
    )


def _mean_bound_gap(solves: pd.DataFrame) -> float:
    """The mean gap to the dual bound, or NaN if no problem has a bound. A problem without a bound
    counts as 100%, since its optimum could be anywhere.
    """
    gaps = solves["bound_gap"]
    if gaps.isna().all():
        return np.nan
    return float(gaps.fillna(1).mean())


def given_form(solves: pd.DataFrame) -> GivenForm:
    """The form in which one solver got the problems that it supports."""
    forms = set(solves["given"][solves["status"] != Status.UNSUPPORTED].unique()) - {""}
    if not forms:
        return GivenForm.NONE
    if forms == {GivenForm.ORIGINAL}:
        return GivenForm.ORIGINAL
    if forms == {GivenForm.TRANSLATED}:
        return GivenForm.TRANSLATED
    return GivenForm.BOTH


def best_solves(solves: pd.DataFrame) -> pd.DataFrame:
    """The solves of the virtual best: for each trial the best answer, and of those the quickest."""
    keys = [solves["trial"], -solves["merit"]]
    if "gap" in solves:
        keys.append(solves["gap"])  # Two formulations may have proved different optima.
    keys.append(solves["time_s"])
    order = np.lexsort(keys[::-1])  # `lexsort` sorts by its last key first.
    _, first_of_each_trial = np.unique(solves["trial"].to_numpy()[order], return_index=True)
    return solves.iloc[order[first_of_each_trial]]


def borda(trials: Trials) -> dict[str, float]:
    """Each solver's Borda score: up to one point for each puzzle and rival.

    The better answer gets the point, and equally good answers share it according to their times.
    The points of a puzzle's trials are averaged. The MiniZinc Challenge scores likewise, but rounds
    times down to whole seconds, which would turn most of our results into ties.
    """
    time = trials.of("wall_s").clip(min=TICK_S)
    merit = trials.merit
    scores = dict.fromkeys(trials.solvers, 0.0)
    for own, solver in enumerate(trials.solvers):
        shared = trials.present & trials.present[own]
        points = np.where(merit == merit[own], time / (time + time[own]), merit < merit[own])
        points = np.where(shared & (merit[own] > 0), points, 0)
        for rival in range(len(trials.solvers)):
            if rival != own:
                trial_counts = np.bincount(trials.puzzle, shared[rival]).clip(min=1)
                by_puzzle = np.bincount(trials.puzzle, points[rival]) / trial_counts
                scores[solver] += float(by_puzzle.sum())
    return scores
