"""Tables that set the old version's solves beside the new one's, by puzzle or by trial.

A trial is one puzzle in one repeat. In both tables, the old version's columns end in `_old`.
"""

from typing import Any

import pandas as pd

from compare.analysis.solves import TICK_S


def by_puzzle(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A row for each puzzle that both have tried. Over the repeats of that puzzle, it has:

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
    return _per_puzzle(new).join(_per_puzzle(old).add_suffix("_old"), how="inner")


def _per_puzzle(solves: pd.DataFrame) -> pd.DataFrame:
    groups = solves.assign(
        wall=solves["wall_s"].clip(lower=TICK_S).where(solves["cost"].notna()),
        guesses=solves["guesses"].astype(float),
    ).groupby("content")
    table = groups[["set", "index", "shuffle", "case", "puzzle", "kind", "id", "guesses"]].first()
    table["formulation"] = groups["formulation"].first()
    table["solves"] = groups.size()
    table["solutions"] = groups["solutions"].max()
    table["objective"] = groups["objective"].first()
    table[["cost", "corrected", "wall"]] = groups[["cost", "corrected", "wall"]].median()
    table[["mean_cost", "mean_corrected"]] = groups[["cost", "corrected"]].mean()
    table["slowest"] = groups["wall_s"].max()
    table["always_answered"] = groups["answered"].all()
    table[["ever_answered", "finished"]] = groups[["answered", "finished"]].any()
    failed = solves[~solves["answered"]].drop_duplicates("content").set_index("content")
    table["failure"] = failed["status"]
    table["detail"] = failed["detail"]
    return table


def timed_puzzles(puzzles: pd.DataFrame) -> pd.DataFrame:
    """The rows of `by_puzzle` whose times can be compared. If the new version timed out, its time
    is only a lower bound, so the row is kept only if it shows a slowdown.
    """
    timed = puzzles[puzzles["finished_old"] & puzzles["cost"].notna()]
    return timed[timed["finished"] | (timed["corrected"] > timed["corrected_old"])]


def by_trial(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial that both have. They must come from one run."""
    columns = ["cost", "answered", "finished", "status"]
    before = old.set_index("trial")[columns].add_suffix("_old")
    return new[["trial", "case", "round", "detail", *columns]].join(before, on="trial", how="inner")


def timed_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """The rows of `by_trial` whose times can be compared. A trial in which neither version finished
    is left out. So is a puzzle that the old version never finishes, which must not make up for a
    slowdown on the others.
    """
    old_can_finish = trials.groupby("case")["finished_old"].transform("any")
    one_finished = trials["finished"] | trials["finished_old"]
    return trials[old_can_finish & one_finished].dropna(subset=["cost", "cost_old"])


def dicts_of(table: pd.DataFrame) -> list[Any]:
    """Each row, as its values by column name."""
    return table.to_dict("records")
