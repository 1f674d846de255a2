"""How good the solutions of problems with an objective are, and how soon they came.

`scored` gives each such solve these columns. "Best" always means the best in the table.

    best        the best value of its problem, or None
    is_best     it ended at that value, or proved that there is no solution
    merit       orders the solves of a problem: 0 with nothing, 2 with a proof, else by value
    gap         its primal gap at the end
    integral    the mean of its gap over the time limit
    xcsp3       its points by the rules of that competition
"""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values

KIND = "optimisation"
COLUMNS = ["sense", "objective", "bound", "best", "is_best", "gap", "integral", "xcsp3", "best_s"]
FOUND = ("solved", "feasible")  # the statuses that come with a verified solution


def gap(value: int | None, best: int | None) -> float:
    if value is None or best is None or value * best < 0:
        return 1.0
    return abs(best - value) / max(abs(best), abs(value), 1)


def cost(value: int, sense: str) -> int:
    """Less is better. Values stay Python's integers, since floats would merge large ones."""
    return -value if sense == "maximize" else value


def scored(
    solves: pd.DataFrame, improvements: pd.DataFrame, limit: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The solves with their scores, and each `fall` of a solve's gap, by its `row` and `time_s`."""
    own = solves[solves["sense"] != ""]
    found = own["status"].isin(FOUND) & own["objective"].notna()
    costs: dict[int, set[int]] = {puzzle: set() for puzzle in own["puzzle"]}
    for puzzle, value, sense in own[["puzzle", "objective", "sense"]][found].to_numpy().tolist():
        costs[puzzle].add(cost(value, sense))
    ladders = {puzzle: sorted(each) for puzzle, each in costs.items()}
    proved = set(own["puzzle"][own["answered"]])
    steps = curves(improvements, "objective")
    scores, falls = [], []
    solve: Any
    for solve, has_value in zip(own.itertuples(), found, strict=True):
        ladder, sense = ladders[solve.puzzle], solve.sense
        best = cost(ladder[0], sense) if ladder else None
        place, gaps = len(ladder), []
        if has_value:
            place = ladder.index(cost(solve.objective, sense))
            path = path_of(solve, steps.get(solve.Index, []))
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
        scores.append((best, is_best, merit, last, integral, points))
    names = ["best", "is_best", "merit", "gap", "integral", "xcsp3"]
    table = pd.DataFrame(scores, own.index, names, object).astype(dict.fromkeys(names[1:], float))
    solves = solves.assign(**table.reindex(solves.index))
    solves["merit"] = solves["merit"].fillna(solves["answered"].astype(float))
    solves.loc[own.index, "kind"] = KIND
    return solves, pd.DataFrame(falls, columns=["row", "time_s", "fall"])


def curves(improvements: pd.DataFrame, column: str) -> dict[int, list[tuple[float, int]]]:
    """For each solve, the times at which its `objective` or its `bound` moved, and where to."""
    found: dict[int, list[tuple[float, int]]] = {}
    for row, time_s, value in improvements[["row", "time_s", column]].itertuples(index=False):
        if value is not None:
            found.setdefault(row, []).append((time_s, value))
    return found


def path_of(solve: Any, steps: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """The steps of a solve that has a solution. They end at the value that was verified."""
    end = cost(solve.objective, solve.sense)
    reached = solve.best_s if solve.best_s == solve.best_s else solve.wall_s
    before = [step for step in steps if step[0] <= reached and cost(step[1], solve.sense) > end]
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
            value = np.inf if solve.objective is None else cost(solve.objective, solve.sense)
            mark = value, solve.Index
            witnesses[solve.puzzle] = min(mark, witnesses.get(solve.puzzle, mark))
        floor = solve.objective if solve.status == "solved" else solve.bound
        if solve.status == "unsolvable":
            floors.append((solve.Index, solve.puzzle, np.inf))
        elif floor is not None and solve.status != "wrong":
            floors.append((solve.Index, solve.puzzle, cost(floor, solve.sense)))
    pairs = [
        (claim, witnesses[puzzle][1])
        for claim, puzzle, floor in floors
        if puzzle in witnesses and (floor == np.inf or witnesses[puzzle][0] < floor)
    ]
    return pd.DataFrame(pairs, columns=["claim", "witness"], dtype=int)
