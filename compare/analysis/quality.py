"""How good the solutions of problems with an objective are, and how soon they came.

`scored` gives each such solve these columns. "Best" always means the best in the table.

    best        the best value of its problem, or None
    is_best     it ended at that value, or proved that there is no solution
    merit       orders the solves of a problem: 0 with nothing, 2 with a proof, else by value
    gap         its primal gap at the end
    best_bound  the tightest bound of its problem that no solution refutes, or None
    bound_gap   its gap to that, which its gap to the optimum cannot pass; NaN if there is none
    integral    the mean of its gap over the time limit
    xcsp3       its points by the rules of that competition
"""

from bisect import bisect_right
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values
from solvers.problems.objective import Value, beats, sign_of

KIND = "optimisation"
COLUMNS = [
    "sense", "objective", "bound", "best", "is_best", "gap", "integral", "xcsp3", "best_s",
    "best_bound", "bound_gap",
]  # fmt: skip
FOUND = ("solved", "feasible")  # the statuses that come with a verified solution


def ties(value: Value, other: Value) -> bool:
    return not (beats(value, other) or beats(other, value))


def gap(value: Value | None, best: Value | None) -> float:
    if value is None or best is None:
        return 1.0
    if ties(value, best):
        return 0.0
    if value * best < 0:
        return 1.0
    return abs(best - value) / max(abs(best), abs(value))


def cost(value: Value, sense: str) -> Value:
    """Less is better. Whole values stay Python's integers, since floats would merge large ones."""
    return sign_of(sense) * value


def _distinct(costs: set[Value]) -> list[Value]:
    """From the least, with one for all that tie with it."""
    kept: list[Value] = []
    for each in sorted(costs):
        if not kept or beats(kept[-1], each):
            kept.append(each)
    return kept


def _best_bounds(solves: pd.DataFrame, ladders: dict[int, list[Value]]) -> dict[int, Value]:
    """By puzzle, as costs. `ladders` has the costs of each puzzle's solutions, from the least."""
    bounds: dict[int, Value] = {}
    solve: Any
    for solve in solves.itertuples():
        claim = solve.objective if solve.status == "solved" else solve.bound
        if claim is None or solve.status == "wrong":
            continue
        bound, ladder = cost(claim, solve.sense), ladders[solve.puzzle]
        if not (ladder and beats(ladder[0], bound)):
            bounds[solve.puzzle] = max(bound, bounds.get(solve.puzzle, bound))
    return bounds


def scored(
    solves: pd.DataFrame, improvements: pd.DataFrame, limit: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The solves with their scores, and each `fall` of a solve's gap, by its `row` and `time_s`."""
    own = solves[solves["sense"] != ""]
    found = own["status"].isin(FOUND) & own["objective"].notna()
    costs: dict[int, set[Value]] = {puzzle: set() for puzzle in own["puzzle"]}
    for puzzle, value, sense in own[["puzzle", "objective", "sense"]][found].to_numpy().tolist():
        costs[puzzle].add(cost(value, sense))
    ladders = {puzzle: _distinct(each) for puzzle, each in costs.items()}
    bounds = _best_bounds(own, ladders)
    proved = set(own["puzzle"][own["answered"]])
    steps = curves(improvements, "objective")
    scores, falls = [], []
    solve: Any
    for solve, has_value in zip(own.itertuples(), found, strict=True):
        ladder, sense = ladders[solve.puzzle], solve.sense
        best = cost(ladder[0], sense) if ladder else None
        place, gaps = len(ladder), []
        if has_value:
            place = bisect_right(ladder, cost(solve.objective, sense)) - 1
            # Values that tie get the very same gap.
            tied = solve._replace(objective=cost(ladder[place], sense))
            path = path_of(tied, steps.get(solve.Index, []))
            gaps = [(time_s, gap(value, best)) for time_s, value in path]
        elif solve.answered and not ladder:  # there is no solution, so nothing is left to find
            gaps = [(solve.wall_s, 0.0)]
        last = integral = 1.0
        for time_s, now in gaps:
            falls.append((solve.Index, min(time_s, limit), last - now))
            integral -= (last - now) * max(0, 1 - time_s / limit)
            last = now
        is_best = bool(gaps) and place == 0
        merit = 2 if solve.answered else 1 / (1 + place) if has_value else 0
        points = 1 if solve.answered else is_best * (0.5 if solve.puzzle in proved else 1)
        bound = cost(bounds[solve.puzzle], sense) if solve.puzzle in bounds else None
        if solve.puzzle in proved:
            bound_gap = last
        elif bound is None:
            bound_gap = np.nan
        else:
            bound_gap = gap(solve.objective if has_value else None, bound)
        scores.append((best, bound, is_best, merit, last, bound_gap, integral, points))
    names = ["best", "best_bound", "is_best", "merit", "gap", "bound_gap", "integral", "xcsp3"]
    table = pd.DataFrame(scores, own.index, names, object).astype(dict.fromkeys(names[2:], float))
    solves = solves.assign(**table.reindex(solves.index))
    solves["merit"] = solves["merit"].fillna(solves["answered"].astype(float))
    solves.loc[own.index, "kind"] = KIND
    return solves, pd.DataFrame(falls, columns=["row", "time_s", "fall"])


def curves(improvements: pd.DataFrame, column: str) -> dict[int, list[tuple[float, Value]]]:
    """For each solve, the times at which its `objective` or its `bound` moved, and where to."""
    found: dict[int, list[tuple[float, Value]]] = {}
    for row, time_s, value in improvements[["row", "time_s", column]].itertuples(index=False):
        if value is not None:
            found.setdefault(row, []).append((time_s, value))
    return found


def path_of(solve: Any, steps: list[tuple[float, Value]]) -> list[tuple[float, Value]]:
    """The steps of a solve that has a solution. They end at the value that was verified."""
    end = cost(solve.objective, solve.sense)
    reached = solve.best_s if solve.best_s == solve.best_s else solve.wall_s
    before = [
        step for step in steps if step[0] <= reached and beats(end, cost(step[1], solve.sense))
    ]
    return [*before, (reached, solve.objective)]


def mean_gap(falls: pd.DataFrame, rows: "pd.Index[int]", times: Values) -> Values:
    """Of these solves, at each of the times."""
    own = falls[falls["row"].isin(rows)].sort_values("time_s")
    fallen = np.concatenate([[0], own["fall"].to_numpy(float).cumsum()])
    passed = np.searchsorted(own["time_s"].to_numpy(float), times, side="right")
    gaps: Values = (1 - fallen[passed] / len(rows)).round(12).clip(min=0)
    return gaps


def refutations(solves: pd.DataFrame) -> pd.DataFrame:
    """Each `claim` that nothing is better, or that there is no solution, beside the solve whose
    solution is a `witness` against it. The judge sees one statement of a problem in one run, so
    these are between formulations, or between runs.
    """
    own = solves[(solves["sense"] != "") | (solves["formulation"] != "")]
    witnesses: dict[int, tuple[float, int]] = {}
    floors: list[tuple[int, int, float]] = []
    solve: Any
    for solve in own.itertuples():
        if solve.status in FOUND:
            value = inf if solve.objective is None else cost(solve.objective, solve.sense)
            mark = value, solve.Index
            witnesses[solve.puzzle] = min(mark, witnesses.get(solve.puzzle, mark))
        floor = solve.objective if solve.status == "solved" else solve.bound
        if solve.status == "unsolvable":
            floors.append((solve.Index, solve.puzzle, inf))
        elif floor is not None and solve.status != "wrong":
            floors.append((solve.Index, solve.puzzle, cost(floor, solve.sense)))
    pairs = [
        (claim, witnesses[puzzle][1])
        for claim, puzzle, floor in floors
        if puzzle in witnesses and (floor == inf or beats(witnesses[puzzle][0], floor))
    ]
    return pd.DataFrame(pairs, columns=["claim", "witness"], dtype=int)
