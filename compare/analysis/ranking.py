"""The figures by which solvers are ranked."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import arithmetic, geometric, quantile_interval
from compare.analysis.solves import TICK_S, Trials
from compare.verify.status import STATUSES

VIRTUAL_BEST = "virtual best"
ESTIMATES = ("median", "mean", "p95", "par2", "geomean")
QUALITIES = ("gap", "integral")
COLUMNS = [
    "set", "solver", "rank", "puzzles", "solves", *(s for s in STATUSES if s != "feasible"),
    "answered",
    "median_s", "mean_s", "p95_s", "worst_s", "par2_s", "geomean_s", "borda",
    "answered_median_s", "at_limit",
    *(f"{name}_{end}_s" for name in ESTIMATES for end in ("low", "high")),
    "kind", "build_s", "peak_mb", "feasible", "guesses", "formulation", "best_values", "xcsp3",
    *(f"{name}{end}" for name in QUALITIES for end in ("", "_low", "_high")),
    "bound_gap", "given",
]  # fmt: skip


def best_solves(solves: pd.DataFrame) -> pd.DataFrame:
    gaps = [solves["gap"]] if "gap" in solves else []  # formulations may prove different optima
    order = np.lexsort((solves["time_s"], *gaps, -solves["merit"], solves["trial"]))
    _, firsts = np.unique(solves["trial"].to_numpy()[order], return_index=True)
    return solves.iloc[order[firsts]]


def figures(solves: pd.DataFrame) -> dict[str, Any]:
    """Every figure covers every solve, with a failure counted at the limit.

    `at_limit` names the figures that such a failure has made a lower bound.
    """
    times, answered = solves["time_s"].to_numpy(), solves["answered"].to_numpy()
    chance, count = (solves["unit"].to_numpy(), solves["seed"].to_numpy()), solves["unit"].nunique()
    penalised = np.where(answered, times, 2 * times)
    estimates = {
        "median": (np.median(times), *quantile_interval(times, 0.5, count)),
        "mean": arithmetic(times, *chance),
        "p95": (np.quantile(times, 0.95), *quantile_interval(times, 0.95, count)),
        "par2": arithmetic(penalised, *chance),
        "geomean": geometric(times, *chance),
    }
    row: dict[Any, Any] = dict.fromkeys(STATUSES, 0) | solves["status"].value_counts().to_dict()
    for name, (value, low, high) in estimates.items():
        row |= {f"{name}_s": value, f"{name}_low_s": low, f"{name}_high_s": high}
    shares = {"median": 0.5, "p95": 0.95, "mean": 1, "worst": 1, "geomean": 1}
    bounds = [
        name for name, share in shares.items() if share * (len(times) - 1) > answered.sum() - 1
    ]
    builds = solves["build_s"][answered].dropna()
    guesses = solves["guesses"][answered].dropna()
    if "gap" in solves:
        row["best_values"] = int(solves["is_best"].sum())
        row["merit"] = solves["merit"].mean()
        row["xcsp3"] = solves["xcsp3"].groupby(solves["puzzle"]).mean().sum()
        row["bound_gap"] = _mean_bound_gap(solves)
        for name in QUALITIES:
            estimate = arithmetic(solves[name].to_numpy(), *chance)
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
    return row | {
        "puzzles": solves["puzzle"].nunique(),
        "solves": len(times),
        "answered": int(answered.sum()),
        "worst_s": times.max(),
        "answered_median_s": np.median(times[answered]) if answered.any() else np.nan,
        "at_limit": " ".join(bounds),
        "build_s": float(np.median(builds)) if len(builds) else np.nan,
        "peak_mb": float(solves["peak_mb"].max()),
        "guesses": float(guesses.mean()) if len(guesses) else np.nan,
    }


def _mean_bound_gap(solves: pd.DataFrame) -> float:
    """A problem without a bound counts as 100%, since its optimum could be anywhere."""
    gaps = solves["bound_gap"]
    return float(gaps.fillna(1).mean()) if gaps.notna().any() else np.nan


def given(solves: pd.DataFrame) -> str:
    """What one solver got: "original", "translated" or "both"; "" if no problem has an original."""
    forms = set(solves["given"][solves["status"] != "unsupported"].unique()) - {""}
    if len(forms) > 1:
        return "both"
    return next(iter(forms), "")


def order(row: dict[str, Any]) -> tuple[float, ...]:
    """Less is better. Time only parts solvers whose answers are equally good."""
    if "gap" in row:  # against a best of 0 all gaps are 100%, and only the merit tells values apart
        scores = -row["xcsp3"] / row["puzzles"], row["gap"], -row["merit"]
        return tuple(round(score, 12) for score in (*scores, row["geomean_s"], row["integral"]))
    return -row["answered"] / row["solves"], row["geomean_s"]


def borda(trials: Trials) -> dict[str, float]:
    """Up to 1 per puzzle and rival, as a mean of shared trials. The MiniZinc Challenge scores
    likewise, but rounds times down to whole seconds, which would make most of ours ties.
    """
    time, merit, puzzles = trials.of("wall_s").clip(min=TICK_S), trials.merit, trials.puzzle
    scores = {}
    for own, solver in enumerate(trials.solvers):
        scores[solver] = 0.0
        shared = trials.present & trials.present[own]
        points = np.where(merit == merit[own], time / (time + time[own]), merit < merit[own])
        points = np.where(shared & (merit[own] > 0), points, 0)
        for rival in range(len(trials.solvers)):
            if rival != own:
                met = np.bincount(puzzles, shared[rival]).clip(min=1)
                scores[solver] += float((np.bincount(puzzles, points[rival]) / met).sum())
    return scores
