"""Head to head: speed ratios, paired by puzzle."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values, geometric
from compare.analysis.solves import by_solver

SMALLEST_CLEAR = 1.05  # two processes with the same code can differ by a few percent throughout
SMALLEST_CLEAR_ACROSS_RUNS = 1.6  # and two runs of it on a shared machine by this much
COLUMNS = [
    "set", "solver", "rival", "ratio", "low", "high", "clear", "bound", "puzzles", "wins", "losses",
]  # fmt: skip
_MIRRORED = {"": "", "at least": "at most", "at most": "at least", "roughly": "roughly"}


def head_to_head(solves: pd.DataFrame) -> pd.DataFrame:
    """For each set and ordered pair: how many times as fast the solver is as the rival.

    The ratio is a geometric mean over the trials that both answered, and those where one answered
    and the other timed out. A timeout counts as the limit, and `bound` says which way that errs.
    Wins and losses count every puzzle: more answers win, and then less time.
    """
    rows = []
    for name, in_set in solves.groupby("set", sort=True):
        solvers, table = by_solver(
            in_set,
            time=in_set["time_s"],
            answered=in_set["answered"],
            late=in_set["status"] == "timeout",
            puzzle=in_set["puzzle"],
        )
        runs = in_set.drop_duplicates("solver")["run"].tolist()
        for a, b in combinations(range(len(solvers)), 2):
            both = ~np.isnan(table["time"][:, [a, b]]).any(axis=1)
            least = SMALLEST_CLEAR if runs[a] == runs[b] else SMALLEST_CLEAR_ACROSS_RUNS
            row = _duel(least, **{key: matrix[both][:, [a, b]].T for key, matrix in table.items()})
            mirrored = {"ratio": 1 / row["ratio"], "low": 1 / row["high"], "high": 1 / row["low"]}
            mirrored |= {"wins": row["losses"], "losses": row["wins"]}
            mirrored["bound"] = _MIRRORED[row["bound"]]
            rows.append({"set": name, "solver": solvers[a], "rival": solvers[b]} | row)
            rows.append({"set": name, "solver": solvers[b], "rival": solvers[a]} | row | mirrored)
    return pd.DataFrame(rows, columns=COLUMNS)


def _duel(
    least: float, time: Values, answered: Values, late: Values, puzzle: Values
) -> dict[str, Any]:
    """Each matrix has two rows, the solver's and the rival's."""
    puzzles, ratios = puzzle[0].astype(int), time[1] / time[0]
    timed = (answered + late == 1).all(axis=0) & answered.any(axis=0)
    ratio, low, high = geometric(ratios[timed], puzzles[timed])
    own_late, rival_late = late[0, timed].any(), late[1, timed].any()
    bound = ("", "at least", "at most", "roughly")[2 * int(own_late) + int(rival_late)]

    more_answers = np.bincount(puzzles, answered[0] - answered[1])
    less_time = np.bincount(puzzles, np.log(ratios) * answered.all(axis=0))
    lead = np.where(more_answers != 0, more_answers, less_time)
    return {
        "ratio": ratio,
        "low": low,
        "high": high,
        "clear": (low > 1 and ratio >= least) or (high < 1 and ratio <= 1 / least),
        "bound": bound,
        "puzzles": len(np.unique(puzzles[timed])),
        "wins": int((lead > 0).sum()),
        "losses": int((lead < 0).sum()),
    }
