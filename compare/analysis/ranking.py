"""The ranking: one row per set and solver."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import geometric, mean_interval, quantile_interval
from compare.analysis.solves import by_solver
from compare.engine.rows import STATUSES

VIRTUAL_BEST = "virtual best"
ESTIMATES = ("median", "mean", "p95", "par2", "geomean")
COLUMNS = [
    "set", "solver", "rank", "puzzles", "solves", *STATUSES, "answered",
    "median_s", "mean_s", "p95_s", "worst_s", "par2_s", "geomean_s", "borda",
    "answered_median_s", "at_limit",
    *(f"{name}_{end}_s" for name in ESTIMATES for end in ("low", "high")),
]  # fmt: skip


def ranking(solves: pd.DataFrame) -> pd.DataFrame:
    """Best first: no wrong answer in any set, then most answered, then least geometric mean."""
    wrong = set(solves["solver"][solves["status"] == "wrong"])
    rows = []
    for name, in_set in solves.groupby("set", sort=True):
        scores = borda(in_set)
        lines = [
            {"set": name, "solver": solver, "borda": scores[str(solver)], **figures(own)}
            for solver, own in in_set.groupby("solver")
        ]
        lines.sort(
            key=lambda r: (r["solver"] in wrong, -r["answered"] / r["solves"], r["geomean_s"])
        )
        rows += [line | {"rank": rank} for rank, line in enumerate(lines, 1)]
    return pd.DataFrame(rows, columns=COLUMNS)


def virtual_best(solves: pd.DataFrame) -> pd.DataFrame:
    """For each set, the figures of a solver that is as quick as the quickest on every trial."""
    rows = [
        {"set": name, "solver": VIRTUAL_BEST, **figures(best)}
        for name, best in best_solves(solves).groupby("set")
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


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
    return row | {
        "puzzles": count,
        "solves": len(times),
        "answered": int(answered.sum()),
        "worst_s": times.max(),
        "answered_median_s": np.median(times[answered]) if answered.any() else np.nan,
        "at_limit": " ".join(bounds),
    }


def borda(solves: pd.DataFrame) -> dict[str, float]:
    """The MiniZinc Challenge score: up to 1 per puzzle and rival, as a mean of shared trials."""
    solvers, table = by_solver(
        solves, time=solves["time_s"], answered=solves["answered"], puzzle=solves["puzzle"]
    )
    time, answered, puzzles = table["time"], table["answered"], np.nanmax(table["puzzle"], axis=1)
    scores = {}
    for own, solver in enumerate(solvers):
        points = np.where(answered == 1, time / (time + time[:, [own]]), 1 - answered)
        points[:, own] = 0
        means = pd.DataFrame(points * answered[:, [own]]).groupby(puzzles).mean()
        scores[solver] = float(np.nansum(means))
    return scores
