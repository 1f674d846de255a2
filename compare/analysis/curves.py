"""The points of each plot, for the solves of one set. Long curves are thinned, and say so."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import geometric
from compare.analysis.ranking import VIRTUAL_BEST, best_solves

MAX_STEPS = 300  # of a curve
MAX_POINTS = 1500  # trials in a cloud of points
MAX_GROUPS = 40  # levels or clue counts


def _steps(solver: str, values: "pd.Series[float]") -> pd.DataFrame:
    """Sorted values with their ranks. Thinning keeps both ends, where curves bend most."""
    ordered, count = np.sort(values.to_numpy()), len(values)
    kept = np.arange(count)
    if count > MAX_STEPS:
        end = np.geomspace(1, count, MAX_STEPS // 6).astype(int)
        even = np.linspace(0, count - 1, MAX_STEPS * 2 // 3).astype(int)
        kept = np.unique(np.concatenate([even, end - 1, count - end]))
    return pd.DataFrame({"solver": solver, "rank": kept + 1, "value": ordered[kept]})


def cactus(solves: pd.DataFrame) -> pd.DataFrame:
    """For each solver, the time within which it gave its first so many answers."""
    groups = [(str(solver), own) for solver, own in solves.groupby("solver")]
    if len(groups) > 1:
        groups.append((VIRTUAL_BEST, best_solves(solves)))
    return pd.concat([_steps(solver, own["time_s"][own["answered"]]) for solver, own in groups])


def profile(solves: pd.DataFrame) -> pd.DataFrame:
    """For each solver, the share of trials that it answered within a factor of the quickest."""
    times = solves["time_s"].where(solves["answered"])
    factors = times / times.groupby(solves["trial"]).transform("min")
    curves = []
    for solver, own in factors.groupby(solves["solver"]):
        steps = _steps(str(solver), own.dropna())
        curves.append(steps.assign(share=steps["rank"] / len(own)))
    return pd.concat(curves)


def distribution(solves: pd.DataFrame) -> pd.DataFrame:
    """For each solver: least, quartiles and most of its answers' times, and how many there are."""
    return _box(solves[solves["answered"]].groupby("solver")["time_s"])


def orientation(solves: pd.DataFrame) -> pd.DataFrame:
    """The same for the ratio of a puzzle's slowest shuffle to its fastest.

    A timeout counts, unless no shuffle was answered: the limit over the limit says nothing.
    """
    some = solves.groupby(["solver", "puzzle"])["answered"].transform("any")
    timed = solves[solves["answered"] | (some & (solves["status"] == "timeout"))]
    cases = timed.groupby(["solver", "puzzle", "case"])["time_s"].median()
    shuffles = cases.groupby(["solver", "puzzle"])
    return _box((shuffles.max() / shuffles.min())[shuffles.size() > 1].groupby("solver"))


def _box(groups: Any) -> pd.DataFrame:
    shares = {"least": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "most": 1}
    columns = {name: groups.quantile(share) for name, share in shares.items()}
    return pd.DataFrame(columns | {"count": groups.size()})


def breakdown(solves: pd.DataFrame, column: str) -> pd.DataFrame:
    """Geometric mean and share answered by level or clue count; empty if they do not vary."""
    groups, rows = solves[column], []
    if column == "clues" and groups.nunique() > MAX_GROUPS:
        width = -(-int(groups.max() - groups.min()) // MAX_GROUPS)
        groups = groups // width * width
    if 1 < groups.nunique() <= MAX_GROUPS + 1:
        for (solver, group), own in solves.groupby(["solver", groups]):
            if (own["status"] == "unsupported").all():
                continue
            estimate = geometric(own["time_s"].to_numpy(), own["puzzle"].to_numpy())
            rows.append((solver, group, *estimate, own["answered"].mean(), own["puzzle"].nunique()))
    columns = ["solver", "group", "geomean_s", "low_s", "high_s", "answered", "puzzles"]
    return pd.DataFrame(rows, columns=columns)


def points(solves: pd.DataFrame, most: int = MAX_POINTS) -> pd.DataFrame:
    """The solves of at most so many trials: a seeded sample."""
    trials = np.unique(solves["trial"])
    if len(trials) > most:
        trials = np.random.default_rng(0).choice(trials, most, replace=False)
    return solves[solves["trial"].isin(trials)]
