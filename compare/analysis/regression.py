"""One solver before and after: what it no longer answers, and how its speed has changed."""

from typing import Any

import numpy as np
import pandas as pd

from compare.analysis import drift
from compare.analysis.drift import Doubt
from compare.analysis.intervals import Z, geometric, quantile_interval
from compare.analysis.solves import TICK_S

# The puzzles of one run share its machine's mood, so however many there are, the interval is at
# least this wide each way. docs/performance.md has the measurements behind the first.
NOISE_BETWEEN_RUNS = 1.12
NOISE_WITHIN_A_RUN = 1.03
NOISE_BETWEEN_MACHINES = 2.0
NOISE_OF_A_MOMENT = 2.0  # under 100 solves that take under 10 ms in all fit inside one hiccup
NOISE_OF_A_SOLVE = 1.25  # what few puzzles are taken to vary by, having no spread to show
UNEVEN = 1.12  # a geometric mean this far from the median is more than noise
NEAR_THE_LIMIT = 1 / 3  # a busy machine can triple a wall time


def per_puzzle(solves: pd.DataFrame) -> pd.DataFrame:
    """A row for each `content`, over its repeats.

    Its cost is its work, corrected for the machine's speed, plus the time spent asleep, which a
    slow machine does not stretch.
    """
    timed = solves["answered"] | (solves["status"] == "timeout")
    cost = solves["work"] * solves["speed"] + solves["wait_s"]
    failed = solves[~solves["answered"]].drop_duplicates("content").set_index("content")
    table = solves.assign(
        cost=cost.clip(lower=TICK_S).where(timed),
        raw=solves["wall_s"].clip(lower=TICK_S).where(timed),
        guesses=solves["guesses"].astype(float),
    ).groupby("content")
    result = table[["set", "index", "shuffle", "puzzle", "guesses"]].first()
    result["solutions"], result["solves"] = table["solutions"].max(), table.size()
    result[["cost", "raw", "speed"]] = table[["cost", "raw", "speed"]].median()
    result["slowest"], result["answered"] = table["wall_s"].max(), table["answered"].all()
    result["calm"] = table["calm"].mean() >= 0.5
    result["failure"], result["detail"] = failed["status"], failed["detail"]
    return result


def matched(old: pd.DataFrame, new: pd.DataFrame, corrected: bool) -> tuple[pd.DataFrame, Doubt]:
    """The puzzles that both have, with the baseline's columns ending in `_old`."""
    old, new, doubt = drift.with_work(old), drift.with_work(new), drift.UNCORRECTED
    if corrected:
        old, new, doubt = drift.corrected(old, new)
    return per_puzzle(new).join(per_puzzle(old).add_suffix("_old"), how="inner"), doubt


def lost(both: pd.DataFrame, limit: float, slower_machine: float) -> tuple[pd.DataFrame, int]:
    """The puzzles that are no longer answered, and how many others flipped near the limit."""
    gone = both[both["answered_old"] & ~both["answered"] & (both["failure"] != "wrong")]
    near = gone["slowest_old"] * max(1.0, slower_machine) > NEAR_THE_LIMIT * limit
    flipped = near & (gone["failure"] == "timeout")
    return gone[~flipped], int(flipped.sum())


def speed(both: pd.DataFrame, noise: float, doubt: Doubt, threshold: float) -> dict[str, Any]:
    """New time over old. A new timeout counts as the time that it got."""
    timed = both[both["answered_old"] & both["cost"].notna()]
    crowding = timed["calm_old"].mean() - timed["calm"].mean()
    # A solve that was pushed off its processor came back to cold caches, and cost more for it.
    if (calm := timed["calm"] & timed["calm_old"]).sum() >= max(20, len(timed) / 4):
        timed = timed[calm]
    count = timed["puzzle"].nunique()
    if not count:
        return {"puzzles": 0, "verdict": "not timed"}
    if timed["solves"].sum() < 100 and (timed["cost_old"] * timed["solves"]).sum() < 0.01:
        noise = max(noise, NOISE_OF_A_MOMENT)
    puzzles = timed["puzzle"].to_numpy()
    ratios = (timed["cost"] / timed["cost_old"]).to_numpy()
    ratio, low, high = geometric(ratios, puzzles)
    # The median is the steadier figure, but is blind to a change in only some of the puzzles.
    if 1 / UNEVEN < ratio / np.median(ratios) < UNEVEN:
        ratio, (low, high) = float(np.median(ratios)), quantile_interval(ratios, 0.5, count)
    chance = np.log(high / low) / 2 if low > 0 else Z * np.log(NOISE_OF_A_SOLVE) / count**0.5
    margin = np.hypot(chance, np.log(noise))
    slowing = np.log(timed["speed_old"] / timed["speed"]).mean()
    down, up = doubt.widening(slowing, crowding)
    low, high = ratio / np.exp(margin + down), ratio * np.exp(margin + up)
    slower = low > 1 and ratio > 1 + threshold / 100
    faster = high < 1 and 1 / ratio > 1 + threshold / 100
    return {
        "puzzles": count,
        "raw_ratio": geometric((timed["raw"] / timed["raw_old"]).to_numpy(), puzzles)[0],
        "ratio": ratio,
        "low": low,
        "high": high,
        "verdict": "slower" if slower else "faster" if faster else "no change",
    }
