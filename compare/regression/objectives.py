"""One solver before and after, on problems with an objective: are its solutions as good?"""

from math import comb, inf
from typing import Any

import pandas as pd

from compare.analysis import quality
from solvers.problems.objective import beats


def values(solves: pd.DataFrame) -> dict[str, list[float]]:
    """By `content`, how each try ended. Less is better, and no solution is worst."""
    found: dict[str, list[float]] = {}
    own = solves[(solves["sense"] != "") & ~solves["status"].isin(["wrong", "unsupported"])]
    solve: Any
    for solve in own.sort_values("repeat").itertuples():
        has_value = solve.status in quality.FOUND and solve.objective is not None
        value = quality.cost(solve.objective, solve.sense) if has_value else inf
        found.setdefault(solve.content, []).append(value)
    return found


def refuted(old: pd.DataFrame, new: pd.DataFrame) -> list[tuple[Any, Any]]:
    """The new version's claims that a solution of the old one refutes, each with that solve."""
    both = pd.concat([side[side["sense"] != ""] for side in (new, old)], ignore_index=True)
    count, rows = int((new["sense"] != "").sum()), both.to_dict("records")
    pairs = quality.refutations(both.assign(puzzle=both["content"])).to_numpy().tolist()
    return [(rows[claim], rows[witness]) for claim, witness in pairs if claim < count <= witness]


def signs(old: dict[str, list[float]], new: dict[str, list[float]]) -> tuple[int, int]:
    """In how many tries the new version ended worse, and in how many better."""
    tries = [pair for key in old.keys() & new for pair in zip(old[key], new[key], strict=False)]
    return sum(beats(was, now) for was, now in tries), sum(beats(now, was) for was, now in tries)


def always_worse(old: dict[str, list[float]], new: dict[str, list[float]]) -> dict[str, float]:
    """The problems on which the new version's best is worse than the old one's worst, each with
    the chance that the same code would give that on one of so many problems.
    """
    shared = [key for key in new if key in old]
    return {
        key: len(shared) / comb(len(old[key]) + len(new[key]), len(new[key]))
        for key in shared
        if beats(max(old[key]), min(new[key]))
    }
