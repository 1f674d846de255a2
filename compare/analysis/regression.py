"""One solver before and after, puzzle by puzzle: what each cost, and what is no longer answered."""

import numpy as np
import pandas as pd

from compare.analysis.solves import TICK_S

NEAR_THE_LIMIT = 1 / 3  # a busy machine can triple a wall time
YARDSTICKS = ["yardstick_s", "cold_yardstick_s", "warm_yardstick_s"]


def with_cost(solves: pd.DataFrame) -> pd.DataFrame:
    """Add `cost`: the wall time, less any of it spent waiting for a processor. Sleep counts, and
    work on two cores at once counts once. A timeout costs the time that it got.
    """
    wall = solves["wall_s"]
    cost = (solves["cpu_s"] + solves["wait_s"]).clip(upper=wall)
    # A virtual machine's CPU clock can stand still, and then the wall clock is all there is.
    cost = cost.where(cost > 0, wall).clip(lower=TICK_S)
    return solves.assign(cost=cost.where(solves["timed"]), corrected=cost.where(solves["timed"]))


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
        wall=solves["wall_s"].clip(lower=TICK_S).where(solves["timed"]),
        guesses=solves["guesses"].astype(float),
    ).groupby("content")
    result = table[["set", "index", "shuffle", "puzzle", "guesses"]].first()
    result["solutions"], result["solves"] = table["solutions"].max(), table.size()
    result[["cost", "corrected", "wall"]] = table[["cost", "corrected", "wall"]].median()
    result["slowest"], result["answered"] = table["wall_s"].max(), table["answered"].all()
    result["failure"], result["detail"] = failed["status"], failed["detail"]
    return result


def matched(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The puzzles that both have, with the old version's columns ending in `_old`."""
    return per_puzzle(new).join(per_puzzle(old).add_suffix("_old"), how="inner")


def lost(both: pd.DataFrame, limit: float, slower_machine: float) -> tuple[pd.DataFrame, int]:
    """The puzzles that are no longer answered, and how many others were near the time limit
    before and are past it now.
    """
    gone = both[both["answered_old"] & ~both["answered"] & (both["failure"] != "wrong")]
    near = gone["slowest_old"] * max(1.0, slower_machine) > NEAR_THE_LIMIT * limit
    flipped = near & (gone["failure"] == "timeout")
    return gone[~flipped], int(flipped.sum())


def comparable(both: pd.DataFrame) -> pd.DataFrame:
    """The puzzles whose times say something. A new timeout is a lower bound, so it can show a
    slowdown but never an improvement.
    """
    timed = both[both["answered_old"] & both["cost"].notna()]
    return timed[timed["answered"] | (timed["corrected"] > timed["corrected_old"])]


def slowest_growth(timed: pd.DataFrame, most: int = 5) -> pd.DataFrame:
    """The few puzzles that have gained the most time, each with its `share` of all that was
    gained. They end once nine tenths of that is accounted for.
    """
    added = (timed["corrected"] - timed["corrected_old"]).clip(lower=0)
    table = timed.assign(share=added / added.sum()).nlargest(most, "share")
    return table[(table["share"].cumsum() - table["share"] < 0.9) & (table["share"] > 0)]
