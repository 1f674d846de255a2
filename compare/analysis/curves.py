"""The points of each plot, for the solves of one group. Large plots are thinned to stay quick."""

from itertools import combinations
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.groups import Group
from compare.analysis.intervals import Values, geometric_mean
from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.solves import MODEL_KINDS
from compare.analysis.study import Study
from compare.analysis.trials import Trials

MAX_STEPS = 300  # A longer curve is thinned to about this many points.
MAX_BINS = 40  # A plot by level or by clue count has at most about this many marks for a solver.
# When a scatter plot is thinned, outliers are kept for every pair among this many solvers.
MAX_PAIRED = 10
# Time is plotted against size only for a family of models with at least this many sizes.
FEWEST_SIZES = 3

# The five numbers of a box plot, as quantiles.
_BOX = {"least": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "most": 1}


def cactus(trials: Trials) -> dict[str, tuple[Values, Values]]:
    """Each solver's cactus curve: the numbers n, and the time of its nth quickest answer."""
    times = dict(zip(trials.solvers, _answer_times(trials), strict=True))
    if len(times) > 1:
        times[VIRTUAL_BEST] = _answer_times(trials).min(axis=0)
    return {solver: _ranked(own[np.isfinite(own)]) for solver, own in times.items()}


def profile(trials: Trials) -> dict[str, tuple[Values, Values]]:
    """Each solver's performance profile, as factors and shares.

    Each point gives a factor, and the share of the trials that the solver answered within that
    factor of the quickest solver's time.
    """
    quickest = _answer_times(trials).min(axis=0)
    curves = {}
    for row, solver in enumerate(trials.solvers):
        ranks, factors = _ranked((trials.time[row] / quickest)[trials.answered[row]])
        curves[solver] = factors, ranks / trials.present[row].sum()
    return curves


def _answer_times(trials: Trials) -> Values:
    return np.where(trials.answered, trials.time, np.inf)


def _ranked(values: Values) -> tuple[Values, Values]:
    """Sort the values, and return their ranks, counted from 1, and the values. A long curve is
    thinned, with extra points kept near its two ends, where it bends most.
    """
    count = len(values)
    kept = np.arange(count)
    if count > MAX_STEPS:
        from_an_end = np.geomspace(1, count, MAX_STEPS // 6).astype(int)
        evenly_spaced = np.linspace(0, count - 1, MAX_STEPS * 2 // 3).astype(int)
        kept = np.unique(np.concatenate([evenly_spaced, from_an_end - 1, count - from_an_end]))
    return kept + 1, np.sort(values)[kept]


def distribution(solves: pd.DataFrame) -> pd.DataFrame:
    """The box plot of the times of each solver's answers."""
    answers = solves[["solver", "time_s"]][solves["answered"]]
    return _boxes(answers.groupby("solver")["time_s"])


def swings(solves: pd.DataFrame, by: str) -> "pd.Series[float]":
    """For each solver and puzzle, its slowest time divided by its fastest.

    The times are those of the shuffles if `by` is "case", and of the seeds if it is "seed". A
    timeout counts as the limit. A puzzle that the solver never answered is left out, since its
    ratio of 1 would mean nothing.
    """
    solves = solves[["solver", "puzzle", by, "answered", "timed", "time_s"]]
    ever_answered = solves.groupby(["solver", "puzzle"])["answered"].transform("any")
    timed = solves[ever_answered & solves["timed"]]
    medians = timed.groupby(["solver", "puzzle", by])["time_s"].median()
    by_puzzle = medians.groupby(["solver", "puzzle"])
    return (by_puzzle.max() / by_puzzle.min())[by_puzzle.size() > 1]


def orientation(solves: pd.DataFrame) -> pd.DataFrame:
    """For each solver, a box plot of how much its time varies between the shuffles of a puzzle."""
    return _boxes(swings(solves, "case").groupby("solver"))


def _boxes(by_solver: Any) -> pd.DataFrame:
    """A row for each solver, with the five numbers of its box and the `count` of its values."""
    columns = {name: by_solver.quantile(share) for name, share in _BOX.items()}
    return pd.DataFrame(columns | {"count": by_solver.size()})


def bins(solves: pd.DataFrame, column: str) -> "pd.Series[Any] | None":
    """The bin in which each solve is plotted: its level, or its clue count. The result is None if
    there is only one bin, or if there are too many to draw.
    """
    values = solves[column]
    if column == "clues" and values.nunique() > MAX_BINS:
        width = ceil((values.max() - values.min()) / MAX_BINS)
        values = values // width * width
    return values if 1 < values.nunique() <= MAX_BINS + 1 else None


def breakdown(solves: pd.DataFrame, by: "pd.Series[Any]") -> pd.DataFrame:
    """Sum up the solves in a table, with a row for each solver and each value of `by`. That value
    is in the column `bin`.

    The geometric mean covers answers and timeouts, and `bound` says whether it includes a timeout.
    `guesses` is a mean, and is known only if every solve was answered.
    """
    times = solves["time_s"].to_numpy()
    puzzles = solves["puzzle"].to_numpy()
    seeds = solves["seed"].to_numpy()
    timed = solves["timed"].to_numpy()
    answered = solves["answered"].to_numpy()
    guesses = solves["guesses"].to_numpy(float, na_value=np.nan)
    positions: Any = solves.groupby(["solver", by]).indices
    rows = []
    for (solver, value), own in positions.items():
        counted = own[timed[own]]
        if not len(counted):
            continue
        geomean = geometric_mean(times[counted], puzzles[counted], seeds[counted])
        is_bound = not answered[counted].all()
        mean_guesses = guesses[own].mean() if answered[own].all() else np.nan
        answers = answered[own].sum()
        rows.append((solver, value, *geomean, answers, len(own), is_bound, mean_guesses))
    columns = ["solver", "bin", "geomean_s", "low_s", "high_s", "answered", "solves", "bound"]
    return pd.DataFrame(rows, columns=[*columns, "guesses"])


def families(group: Group, study: Study) -> dict[str, pd.DataFrame]:
    """For each family of models, a table of the solvers' times at each size. A family is the models
    that share a `level`, and a model's size is its `rating`.

    The sizes that only some formulations have are in a group of their own. They are drawn with the
    main group, so that each formulation has one curve.
    """
    if group.kind not in MODEL_KINDS or group.lacks_a_formulation:
        return {}
    solves = group.solves
    if group.has_formulations:
        solves = study.solves[study.solves["solver"].isin(group.solvers)]
        solves = solves[solves["kind"] == group.kind]
    ratings = pd.to_numeric(study.puzzles["rating"], errors="coerce").to_numpy(float)
    solves = solves.assign(size=ratings[solves["case"]])
    return {
        str(level): breakdown(own, own["size"])
        for level, own in solves[np.isfinite(solves["size"])].groupby("level")
        if own["size"].nunique() >= FEWEST_SIZES
    }


def thinned(trials: Trials, most: int) -> Values:
    """Choose about `most` of the trials for a scatter plot, and return their indexes.

    The choice includes each solver's slowest and quickest answers, some of its failures, and the
    trials on which two solvers differ most.
    """
    logs = np.where(trials.answered, np.log(trials.time), np.nan)
    differences = [one - other for one, other in combinations(logs[:MAX_PAIRED], 2)]
    failures = (trials.present & ~trials.answered).astype(float)
    return sample([*logs, *differences, *failures], most)


def sample(measures: list[Values], most: int) -> Values:
    """Choose about `most` indexes into the arrays in `measures`, which have equal lengths.

    Up to half of the indexes point to the least and the greatest values of each array. The rest are
    drawn at random.
    """
    count = len(measures[0])
    if count <= most:
        return np.arange(count)
    from_each_end = max(1, most // 4 // len(measures))
    # NaN sorts last whatever its sign, so a missing value is not taken for an outlier.
    extremes = [
        np.argpartition(sign * measure, from_each_end)[:from_each_end]
        for measure in measures
        for sign in (1, -1)
    ]
    outliers = pd.unique(np.concatenate(extremes))
    drawn = pd.unique(np.concatenate([outliers, np.random.default_rng(0).permutation(count)]))
    return np.sort(drawn[: max(most, len(outliers))])
