"""The figures by which solvers are ranked."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import geometric, mean_interval, quantile_interval
from compare.analysis.solves import Trials
from compare.engine.rows import STATUSES

VIRTUAL_BEST = "virtual best"
ESTIMATES = ("median", "mean", "p95", "par2", "geomean")
COLUMNS = [
    "set", "solver", "rank", "puzzles", "solves", *(s for s in STATUSES if s != "feasible"),
    "answered",
    "median_s", "mean_s", "p95_s", "worst_s", "par2_s", "geomean_s", "borda",
    "answered_median_s", "at_limit",
    *(f"{name}_{end}_s" for name in ESTIMATES for end in ("low", "high")),
    "kind", "build_s", "peak_mb", "feasible",
]  # fmt: skip


def best_solves(solves: pd.DataFrame) -> pd.DataFrame:
    order = np.lexsort((solves["time_s"], ~solves["answered"], solves["trial"]))
    _, firsts = np.unique(solves["trial"].to_numpy()[order], return_index=True)
    return solves.iloc[order[firsts]]


def figures(solves: pd.DataFrame) -> dict[str, Any]:
    """Every figure covers every solve, with a failure counted at the limit.

    `at_limit` names the figures that such a failure has made a lower bound.
    """
    times, answered = solves["time_s"].to_numpy(), solves["answered"].to_numpy()
    puzzles, count = solves["puzzle"].to_numpy(), solves["puzzle"].nunique()
    penalised = np.where(answered, times, 2 * times)
    estimates = {
        "median": (np.median(times), *quantile_interval(times, 0.5, count)),
        "mean": (times.mean(), *mean_interval(times, puzzles)),
        "p95": (np.quantile(times, 0.95), *quantile_interval(times, 0.95, count)),
        "par2": (penalised.mean(), *mean_interval(penalised, puzzles)),
        "geomean": geometric(times, puzzles),
    }
    row: dict[Any, Any] = dict.fromkeys(STATUSES, 0) | solves["status"].value_counts().to_dict()
    for name, (value, low, high) in estimates.items():
        row |= {f"{name}_s": value, f"{name}_low_s": low, f"{name}_high_s": high}
    shares = {"median": 0.5, "p95": 0.95, "mean": 1, "worst": 1, "geomean": 1}
    bounds = [
        name for name, share in shares.items() if share * (len(times) - 1) > answered.sum() - 1
    ]
    builds = solves["build_s"][answered].dropna()
    return row | {
        "puzzles": count,
        "solves": len(times),
        "answered": int(answered.sum()),
        "worst_s": times.max(),
        "answered_median_s": np.median(times[answered]) if answered.any() else np.nan,
        "at_limit": " ".join(bounds),
        "build_s": np.median(builds) if len(builds) else np.nan,
        "peak_mb": solves["peak_mb"].max(),
    }


def borda(trials: Trials) -> dict[str, float]:
    """The MiniZinc Challenge score: up to 1 per puzzle and rival, as a mean of shared trials."""
    time, answered, puzzles = trials.time, trials.answered, trials.puzzle
    scores = {}
    for own, solver in enumerate(trials.solvers):
        scores[solver] = 0.0
        shared = trials.present & trials.present[own]
        points = np.where(answered, time / (time + time[own]), 1) * (answered[own] & shared)
        for rival in range(len(trials.solvers)):
            if rival != own:
                met = np.bincount(puzzles, shared[rival]).clip(min=1)
                scores[solver] += float((np.bincount(puzzles, points[rival]) / met).sum())
    return scores
