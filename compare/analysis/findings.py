"""What deserves a closer look: disagreements, notable puzzles, and signs of a poor measurement."""

import numpy as np
import pandas as pd

FEW_PUZZLES = 30
BUSY_SHARE = 0.10  # of the solving time, spent waiting for a processor
DRIFT = 1.5  # of the yardstick, between its 10th and 90th percentile
UNSTABLE = 1.5  # between the slowest and the fastest repeat of the median puzzle

KINDS = ("wrong", "disagreement", "error", "memory", "timeout", "unconfirmed", "slow", "other")


def disagreements(solves: pd.DataFrame) -> pd.DataFrame:
    """The answered solves of the puzzles whose answers give different numbers of solutions."""
    answered = solves[solves["answered"]]
    counts = answered["solutions"].where(answered["status"] == "solved", 0)
    # Runs set side by side may have asked for different numbers.
    groups = counts.groupby([answered["puzzle"], answered["wanted"]])
    return answered[groups.transform("min") != groups.transform("max")]


def notable(solves: pd.DataFrame, most: int) -> "pd.Series[str]":
    """Up to `most` cases, worst first, each with what is notable about it."""
    slowest = solves[solves["answered"]].groupby("solver")["time_s"].nlargest(20)
    rank = solves["status"].map({kind: KINDS.index(kind) for kind in KINDS}).fillna(7).astype(int)
    for kind, rows in (
        ("slow", slowest.index.get_level_values(-1)),
        ("unconfirmed", solves.index[unconfirmed(solves)]),
        ("disagreement", disagreements(solves).index),
    ):
        rank[rows] = rank[rows].clip(upper=KINDS.index(kind))
    cases = pd.DataFrame({"rank": rank, "time": solves["wall_s"]}).groupby(solves["case"])
    table = cases.agg({"rank": "min", "time": "max"})
    table = table.sort_values(["rank", "time"], ascending=[True, False])
    # A share for each kind first, so that a thousand timeouts leave room for the slowest.
    share = table.groupby("rank").cumcount() >= np.where(table["rank"] < 7, most // 8, 0)
    kept = table.index.isin(share.sort_values(kind="stable").index[:most])
    return table["rank"][kept].map(dict(enumerate(KINDS))).astype(str)


def unconfirmed(solves: pd.DataFrame) -> "pd.Series[bool]":
    details = [text for text in solves["detail"].unique() if text.startswith("unconfirmed")]
    return solves["detail"].isin(details)


def doubts(solves: pd.DataFrame) -> list[str]:
    """Reasons to trust the times less, in words."""
    found = []
    sizes = solves.groupby("set")["puzzle"].nunique()
    for name, size in sizes[sizes < FEW_PUZZLES].items():
        found.append(f"Too few puzzles: {name} has {size}, so its figures are rough.")
    timed = solves[solves["answered"]]
    crowded = (timed["wall_s"] - timed["cpu_s"] - timed["wait_s"]).clip(lower=0).sum()
    if crowded > max(BUSY_SHARE * timed["wall_s"].sum(), 0.02):
        share = crowded / timed["wall_s"].sum()
        found.append(f"A busy machine: the solvers waited for a processor {share:.0%} of the time.")
    yardsticks = timed.groupby(["solver", "host"])["yardstick_s"]
    if (drift := (yardsticks.quantile(0.9) / yardsticks.quantile(0.1)).median()) > DRIFT:
        found.append(f"The machine's speed varied {drift:.1f}-fold during the run.")
    if len(timed) and timed["repeat"].max() > 1:
        repeats = timed.groupby(["solver", "case"])["time_s"]
        spreads = (repeats.max() / repeats.min()).groupby("solver").median()
        for solver, spread in spreads[spreads > UNSTABLE].items():
            found.append(
                f"Unstable repeats: {solver} typically varies {spread:.1f}-fold on a puzzle."
            )
    if doubted := int(unconfirmed(solves).sum()):
        found.append(
            f"Unconfirmed claims: {doubted:,}, which the reference solver could not settle."
        )
    return found
