"""The points of each plot, for the solves of one group. Long curves are thinned, and say so."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.groups import Group
from compare.analysis.intervals import Values, geometric
from compare.analysis.ranking import VIRTUAL_BEST
from compare.analysis.solves import MODELS, ONLY_IN, Trials
from compare.analysis.study import Study

MAX_STEPS = 300  # of a curve
MAX_BINS = 40  # levels or clue counts
MAX_PAIRED = 10  # solvers whose every pair keeps its outliers
FEWEST_SIZES = 3  # that make a curve of time against size


def _steps(values: Values) -> tuple[Values, Values]:
    """Ranks and sorted values. Thinning keeps both ends, where curves bend most."""
    count = len(values)
    kept = np.arange(count)
    if count > MAX_STEPS:
        end = np.geomspace(1, count, MAX_STEPS // 6).astype(int)
        even = np.linspace(0, count - 1, MAX_STEPS * 2 // 3).astype(int)
        kept = np.unique(np.concatenate([even, end - 1, count - end]))
    return kept + 1, np.sort(values)[kept]


def cactus(trials: Trials) -> dict[str, tuple[Values, Values]]:
    """For each solver, a number of answers and the time within which it gave each of so many."""
    times = dict(zip(trials.solvers, _answer_times(trials), strict=True))
    if len(times) > 1:
        times[VIRTUAL_BEST] = _answer_times(trials).min(axis=0)
    return {solver: _steps(own[np.isfinite(own)]) for solver, own in times.items()}


def profile(trials: Trials) -> dict[str, tuple[Values, Values]]:
    """For each solver, a factor and the share of trials answered within it of the quickest."""
    quickest, curves = _answer_times(trials).min(axis=0), {}
    for row, solver in enumerate(trials.solvers):
        ranks, factors = _steps((trials.time[row] / quickest)[trials.answered[row]])
        curves[solver] = factors, ranks / trials.present[row].sum()
    return curves


def _answer_times(trials: Trials) -> Values:
    return np.where(trials.answered, trials.time, np.inf)


def distribution(solves: pd.DataFrame) -> pd.DataFrame:
    """For each solver: least, quartiles and most of its answers' times, and how many there are."""
    answers = solves[["solver", "time_s"]][solves["answered"]]
    return _box(answers.groupby("solver")["time_s"])


def swings(solves: pd.DataFrame, by: str) -> "pd.Series[float]":
    """For each solver and puzzle: its slowest shuffle (`by` is "case") or seed over its fastest.

    A timeout counts, unless nothing was answered: the limit over the limit says nothing.
    """
    solves = solves[["solver", "puzzle", by, "answered", "timed", "time_s"]]
    some = solves.groupby(["solver", "puzzle"])["answered"].transform("any")
    timed = solves[some & solves["timed"]]
    each = timed.groupby(["solver", "puzzle", by])["time_s"].median().groupby(["solver", "puzzle"])
    return (each.max() / each.min())[each.size() > 1]


def orientation(solves: pd.DataFrame, by: str = "case") -> pd.DataFrame:
    """The `distribution` of the `swings`."""
    return _box(swings(solves, by).groupby("solver"))


def _box(groups: Any) -> pd.DataFrame:
    shares = {"least": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "most": 1}
    columns = {name: groups.quantile(share) for name, share in shares.items()}
    return pd.DataFrame(columns | {"count": groups.size()})


def bins(solves: pd.DataFrame, column: str) -> "pd.Series[Any] | None":
    """Each solve's level or clue count, or None unless they differ and are few enough to draw."""
    values = solves[column]
    if column == "clues" and values.nunique() > MAX_BINS:
        width = -(-int(values.max() - values.min()) // MAX_BINS)
        values = values // width * width
    return values if 1 < values.nunique() <= MAX_BINS + 1 else None


def breakdown(solves: pd.DataFrame, by: "pd.Series[Any]") -> pd.DataFrame:
    """For each solver and value of `by`: the geometric mean of its answers and timeouts, and
    its mean guesses if it always answered.
    """
    times, puzzles, seeds, timed, answered = (
        solves[name].to_numpy() for name in ("time_s", "puzzle", "seed", "timed", "answered")
    )
    guesses = solves["guesses"].to_numpy(float, na_value=np.nan)
    rows = []
    parts: Any = solves.groupby(["solver", by]).indices
    for (solver, value), every in parts.items():
        if len(own := every[timed[every]]):
            counts = answered[every].sum(), len(every), not answered[own].all()
            means = geometric(times[own], puzzles[own], seeds[own])
            work = guesses[every].mean() if answered[every].all() else np.nan
            rows.append((solver, value, *means, *counts, work))
    columns = ["solver", "bin", "geomean_s", "low_s", "high_s", "answered", "solves", "bound"]
    return pd.DataFrame(rows, columns=[*columns, "guesses"])


def families(group: Group, study: Study) -> dict[str, pd.DataFrame]:
    """The `breakdown` by size of each family of models: a level whose ratings are its sizes.

    A formulation's curve goes on through the sizes that the others lack.
    """
    if group.kind not in MODELS or (group.formulated and ONLY_IN in group.set):
        return {}
    solves = group.solves
    if group.formulated:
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
    """A `sample` of the trials. Its outliers are each solver's slowest and quickest answers and
    some of its failures, and the trials on which two solvers differ most.
    """
    logs = np.where(trials.answered, np.log(trials.time), np.nan)
    differences = [a - b for a, b in combinations(logs[:MAX_PAIRED], 2)]
    return sample([*logs, *differences, *(trials.present & ~trials.answered) * 1.0], most)


def sample(measures: list[Values], most: int) -> Values:
    """About so many places: up to half from both ends of each measure, and the rest at random."""
    count = len(measures[0])
    if count <= most:
        return np.arange(count)
    depth = max(1, most // 4 // len(measures))
    ends = [np.argpartition(way * m, depth)[:depth] for m in measures for way in (1, -1)]
    outliers = pd.unique(np.concatenate(ends))  # NaN sorts last, so it is no outlier
    drawn = pd.unique(np.concatenate([outliers, np.random.default_rng(0).permutation(count)]))
    return np.sort(drawn[: max(most, len(outliers))])
