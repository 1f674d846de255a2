"""One solver before and after, puzzle by puzzle: what each cost, and what is no longer answered."""

import numpy as np
import pandas as pd

from compare.analysis.intervals import MIN_UNITS
from compare.analysis.solves import TICK_S

NEAR_THE_LIMIT = 1 / 3  # a busy machine can triple a wall time
REMEMBERED = 3  # a puzzle that is so many times quicker the next time was not solved afresh
NOTICEABLE_S, HANDOVER_S = 1e-4, 0.02  # the latter is a few ticks of the kernel
COMMON = 0.1  # of the solves
UNEVEN = 0.005  # the chance below which one version's many short waits are its own
AT_THE_LIMIT = ("timeout", "feasible")
YARDSTICKS = ["yardstick_s", "cold_yardstick_s", "warm_yardstick_s"]


def without_handovers(solves: pd.DataFrame, piped: list[str], side_by_side: bool) -> pd.DataFrame:
    """The answer of a `pipe:` program passes through a thread of the kernel, and when that has to
    queue, the program seems to sleep. So its short waits count only if they are common, or if
    versions that ran `side_by_side`, and so met the same kernel, have very different numbers.
    """
    is_short = solves["wait_s"].between(NOTICEABLE_S, HANDOVER_S)
    if side_by_side and piped:
        shared = solves.groupby("trial")["solver"].transform("size") > 1
        counts = is_short[shared].groupby(solves["solver"]).sum().reindex(piped).dropna()
        if len(counts) > 1 and chance_of(int(counts.max()), int(counts.min())) < UNEVEN:
            return solves
    for label in piped:
        own = solves["solver"] == label
        if (solves["wait_s"][own] > NOTICEABLE_S).mean() < COMMON:
            solves.loc[own & is_short, "wait_s"] = 0.0
    return solves


def with_cost(solves: pd.DataFrame) -> pd.DataFrame:
    """Add `cost`: the wall time, less any of it spent waiting for a processor. Sleep counts, and
    work on two cores at once counts once. A timeout costs the time that it got.

    Also add `finished`: it ended by itself, with an answer or with a heuristic's solution.
    """
    finished = solves["answered"] | ((solves["status"] == "feasible") & ~solves["timed"])
    wall = solves["wall_s"]
    cost = (solves["cpu_s"] + solves["wait_s"]).clip(upper=wall)
    # A virtual machine's CPU clock can stand still, and then the wall clock is all there is.
    cost = cost.where(cost > 0, wall).clip(lower=TICK_S)
    cost = cost.where(finished | solves["timed"])
    return solves.assign(cost=cost, corrected=cost, finished=finished)


def at_the_speed_of(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set `corrected`: the cost on a machine that runs the yardsticks as the baseline's did."""
    shared = [name for name in YARDSTICKS if (old[name] > 0).any() and (new[name] > 0).any()]
    old_pace, new_pace = (solves[shared].map(np.log).mean(axis=1) for solves in (old, new))
    usual = old_pace.median()

    def corrected(solves: pd.DataFrame, pace: "pd.Series[float]") -> pd.DataFrame:
        factor = np.exp((usual - pace.fillna(pace.median())).fillna(0))
        asleep = solves["wait_s"].clip(upper=solves["cost"])  # which no machine shortens
        return solves.assign(corrected=asleep + (solves["cost"] - asleep) * factor)

    return corrected(old, old_pace), corrected(new, new_pace)


def per_puzzle(solves: pd.DataFrame) -> pd.DataFrame:
    """A row for each `content`, over its repeats."""
    failed = solves[~solves["answered"]].drop_duplicates("content").set_index("content")
    table = solves.assign(
        wall=solves["wall_s"].clip(lower=TICK_S).where(solves["cost"].notna()),
        guesses=solves["guesses"].astype(float),
    ).groupby("content")
    result = table[["set", "index", "shuffle", "case", "puzzle", "kind", "id", "guesses"]].first()
    result["solutions"], result["solves"] = table["solutions"].max(), table.size()
    result[["cost", "corrected", "wall"]] = table[["cost", "corrected", "wall"]].median()
    result[["mean", "measured"]] = table[["corrected", "cost"]].mean()
    result[["ever", "finished"]] = table[["answered", "finished"]].any()
    result["objective"] = table["objective"].first()
    result["slowest"], result["answered"] = table["wall_s"].max(), table["answered"].all()
    result["failure"], result["detail"] = failed["status"], failed["detail"]
    return result


def matched(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The puzzles that both have, with the old version's columns ending in `_old`."""
    return per_puzzle(new).join(per_puzzle(old).add_suffix("_old"), how="inner")


def paired(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The trials that both have, likewise."""
    columns = ["cost", "answered", "finished", "status"]
    before = old.set_index("trial")[columns].add_suffix("_old")
    return new[["trial", "case", "round", "detail", *columns]].join(before, on="trial", how="inner")


def timed_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """Either side's timeout costs the time that it got. Two of them say nothing, and a puzzle that
    only the new version answers must not pay for a slowdown on the others.
    """
    known = pairs.groupby("case")["finished_old"].transform("any")
    told = known & (pairs["finished"] | pairs["finished_old"])
    return pairs[told].dropna(subset=["cost", "cost_old"])


def first_sight(solves: pd.DataFrame) -> "pd.Series[bool]":
    return solves["repeat"] == solves.groupby("case")["repeat"].transform("min")


def remembers(solves: pd.DataFrame) -> bool:
    """Was the typical puzzle far slower the first time than nearly ever again?"""
    solves = solves[solves["finished"]]
    first = first_sight(solves)
    later = solves[~first].groupby("case")["cost"].quantile(0.9)
    gains = (solves[first].set_index("case")["cost"] / later).dropna()
    return bool(len(gains) >= min(MIN_UNITS, max(1, first.sum())) and gains.median() > REMEMBERED)


def near_the_limit(gone: pd.DataFrame, limit: float, slower_machine: float) -> "pd.Series[bool]":
    """Which of these puzzles were close to the time limit before, and are past it now."""
    near = gone["slowest_old"] * max(1.0, slower_machine) > NEAR_THE_LIMIT * limit
    return near & gone["failure"].isin(AT_THE_LIMIT)


def lone_failures(pairs: pd.DataFrame, limit: float) -> tuple[pd.DataFrame, int]:
    """The trials that only the new version failed, and how many only the old one did."""

    def failed(side: str, other: str) -> "pd.Series[bool]":
        status = pairs[f"status{side}"]
        near = status.isin(AT_THE_LIMIT) & (pairs[f"cost{other}"] > NEAR_THE_LIMIT * limit)
        return pairs[f"answered{other}"] & ~pairs[f"answered{side}"] & (status != "wrong") & ~near

    # What the old version never answers is a gain, and exemptions no failure elsewhere.
    known = pairs.groupby("case")["answered_old"].transform("any")
    return pairs[failed("", "_old")], int((failed("_old", "") & known).sum())


def chance_of(heads: int, tails: int) -> float:
    """That a fair coin gives so many heads or more: the sign test."""
    tosses = heads + tails
    ways = total = 1
    for count in range(tails):
        ways = ways * (tosses - count) // (count + 1)
        total += ways
    return total / (1 << tosses)


def comparable(both: pd.DataFrame) -> pd.DataFrame:
    """The puzzles whose times say something. A new timeout is a lower bound, so it can show a
    slowdown but never an improvement.
    """
    timed = both[both["finished_old"] & both["cost"].notna()]
    return timed[timed["finished"] | (timed["corrected"] > timed["corrected_old"])]


def slowest_growth(timed: pd.DataFrame, most: int = 5) -> pd.DataFrame:
    """The few puzzles that have gained the most time, each with its `share` of all that was
    gained. They end once nine tenths of that is accounted for.
    """
    added = (timed["mean"] - timed["mean_old"]).clip(lower=0)
    table = timed.assign(share=added / added.sum()).nlargest(most, "share")
    return table[(table["share"].cumsum() - table["share"] < 0.9) & (table["share"] > 0)]
