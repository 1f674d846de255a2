"""Tables that set the old version's solves beside the new one's, by puzzle or by trial.

A trial is one puzzle in one repeat. In both tables, the old version's columns end in `_old`.
"""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values
from compare.analysis.solves import TICK_S

# These columns say which puzzle a solve is of.
_NAMING = ["set", "index", "shuffle", "case", "puzzle", "kind", "id", "formulation"]


def by_puzzle(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A row for each puzzle that both versions have tried. Over the repeats of that puzzle, it has:

    solves                  how many there were
    cost, corrected, wall   the median times
    mean_cost               the mean cost, as it was measured
    mean_corrected          the same, corrected for the machine's speed
    slowest                 the longest wall time
    always_answered         every solve gave an answer
    ever_answered           some solve did
    finished                some solve ended by itself
    failure, detail         of the first solve that gave no answer
    """
    contents = pd.Index(sorted(set(old["content"].unique()) & set(new["content"].unique())))
    columns = _per_puzzle(new, contents)
    columns |= {name: new[name].to_numpy()[columns["first_row"]] for name in _NAMING}
    columns |= {f"{name}_old": values for name, values in _per_puzzle(old, contents).items()}
    return pd.DataFrame(columns, contents.rename("content"))


def _per_puzzle(solves: pd.DataFrame, contents: "pd.Index[str]") -> dict[str, Any]:
    """Sum up one version's solves of each of these puzzles, as columns for `by_puzzle`. This uses
    numpy, which is far quicker than pandas' `groupby`, because a gate calls it after every round.
    """
    puzzles = _Groups(contents.get_indexer(pd.Index(solves["content"])), len(contents))
    cost, corrected, wall, answered, objective = (
        solves[name].to_numpy() for name in ("cost", "corrected", "wall_s", "answered", "objective")
    )
    guesses = solves["guesses"].to_numpy(float, na_value=np.nan)
    return {
        "first_row": puzzles.rows[puzzles.starts],
        "solves": puzzles.sizes,
        "solutions": puzzles.reduce(np.maximum, solves["solutions"].to_numpy()),
        "objective": puzzles.first(objective, pd.notna(objective)),
        "guesses": puzzles.first(guesses, ~np.isnan(guesses)),
        "cost": puzzles.median(cost),
        "corrected": puzzles.median(corrected),
        "wall": puzzles.median(np.where(np.isnan(cost), np.nan, wall.clip(TICK_S))),
        "mean_cost": puzzles.mean(cost),
        "mean_corrected": puzzles.mean(corrected),
        "slowest": puzzles.reduce(np.fmax, wall),
        "always_answered": puzzles.reduce(np.logical_and, answered),
        "ever_answered": puzzles.reduce(np.logical_or, answered),
        "finished": puzzles.reduce(np.logical_or, solves["finished"].to_numpy()),
        "failure": puzzles.first(solves["status"].to_numpy(), ~answered),
        "detail": puzzles.first(solves["detail"].to_numpy(), ~answered),
    }


class _Groups:
    """Computes statistics on groups of rows, like pandas' `groupby`. Each method takes a value for
    every row, and returns one for every group.

    The groups are numbered from 0, and none may be empty. Rows with the number -1 are left out.
    """

    def __init__(self, groups: Values, count: int) -> None:
        order = np.argsort(groups, kind="stable")
        self.rows = order[groups[order] >= 0]
        self.groups = groups[self.rows]
        self.sizes = np.bincount(self.groups, minlength=count)
        self.starts = self.sizes.cumsum() - self.sizes

    def reduce(self, function: np.ufunc, values: Values) -> Values:
        return function.reduceat(values[self.rows], self.starts)

    def known(self, values: Values) -> Values:
        """How many values of each group are not NaN."""
        return self.reduce(np.add, (~np.isnan(values)).astype(int))

    def mean(self, values: Values) -> Values:
        known = self.known(values)
        return self.reduce(np.add, np.nan_to_num(values)) / np.where(known, known, np.nan)

    def median(self, values: Values) -> Values:
        own = values[self.rows]
        ordered = own[np.lexsort((own, self.groups))]  # NaN comes last in its group.
        known = self.known(values).clip(1)
        lower, upper = self.starts + (known - 1) // 2, self.starts + known // 2
        medians: Values = (ordered[lower] + ordered[upper]) / 2
        return medians

    def first(self, values: Values, among: Values) -> Values:
        """The first value for which `among` is true, or NaN if there is none."""
        is_chosen = among[self.rows]
        groups, places = np.unique(self.groups[is_chosen], return_index=True)
        firsts = np.full(len(self.sizes), np.nan, values.dtype)
        firsts[groups] = values[self.rows[is_chosen][places]]
        return firsts


def timed_puzzles(puzzles: pd.DataFrame) -> pd.DataFrame:
    """The rows of `by_puzzle` whose times can be compared. If the new version timed out, its time
    is only a lower bound, so the row is kept only if it shows a slowdown.
    """
    timed = puzzles[puzzles["finished_old"] & puzzles["cost"].notna()]
    return timed[timed["finished"] | (timed["corrected"] > timed["corrected_old"])]


def by_trial(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial that both versions have. Their solves must come from one run."""
    columns = ["cost", "answered", "finished", "status"]
    old_rows = pd.Index(old["trial"]).get_indexer(pd.Index(new["trial"]))
    new_rows = np.flatnonzero(old_rows >= 0)
    table = {name: new[name].array[new_rows] for name in ["trial", "case", "round", "detail"]}
    for name in columns:
        table[name] = new[name].array[new_rows]
        table[f"{name}_old"] = old[name].array[old_rows[new_rows]]
    return pd.DataFrame(table, new.index[new_rows])


def timed_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """The rows of `by_trial` whose times can be compared. A trial in which neither version finished
    is left out. So is a puzzle that the old version never finishes, which must not make up for a
    slowdown on the others.
    """
    old_can_finish = trials.groupby("case")["finished_old"].transform("any")
    one_finished = trials["finished"] | trials["finished_old"]
    are_timed = trials["cost"].notna() & trials["cost_old"].notna()
    return trials[old_can_finish & one_finished & are_timed]


def dicts_of(table: pd.DataFrame) -> list[Any]:
    """Each row, as its values by column name."""
    if table.empty:  # Converting a column takes time even if it has no rows.
        return []
    return table.to_dict("records")
