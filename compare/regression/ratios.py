"""New time over old, for the typical puzzle and for the total, and the verdict on the two.

Two processes with the same code differ in speed for as long as they live, so more puzzles do not
make a comparison surer: more processes do. docs/regressions.md explains both methods.
"""

from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.intervals import quantile_interval
from compare.regression.verdicts import Verdict

MIN_ROUNDS = 3  # fewer show no spread, and are judged coarsely
CONFIDENCE = 0.99  # and not 0.95, since a gate looks again after every round

# What a coarse comparison allows for, having no rounds to measure its noise by.
BETWEEN_RUNS = 1.12  # also the least threshold that it can honour
BETWEEN_PROCESSES = 1.25  # one pair of them, which no yardstick corrects
BETWEEN_MACHINES = 2.0
HICCUP_S = 0.005  # one pause of the machine


class Ratio(NamedTuple):
    value: float
    low: float
    high: float


class Speed(NamedTuple):
    typical: Ratio
    total: Ratio
    rounds: int


def by_rounds(pairs: pd.DataFrame) -> Speed:
    """From the `cost` and `cost_old` of each trial.

    Where a round is only part of a pass, rounds also differ by their puzzles. Whole passes do not,
    so once there are enough of those, they may give the narrower interval.
    """
    estimates = [_by(pairs, pairs["round"])]
    passes = pairs.groupby("case")["round"].rank(method="dense")
    whole = passes <= passes.groupby(pairs["case"]).max().min()
    if passes[whole].max() >= MIN_ROUNDS:
        estimates.append(_by(pairs[whole], passes[whole]))
    typical, total = (
        min(ratios, key=lambda r: r.high / r.low) for ratios in zip(*estimates, strict=True)
    )
    low, high = luck_of_the_solves(pairs, typical.value)
    total = Ratio(total.value, min(total.low, low), max(total.high, high))
    return Speed(typical, total, pairs["round"].nunique())


def by_solves(pairs: pd.DataFrame, usual: float) -> Speed:
    """From many solves in too few rounds to show how processes differ, so that is allowed for.
    `usual` is the typical ratio that other rounds have shown.
    """
    logs = np.log(pairs["cost"] / pairs["cost_old"])
    typical = float(np.exp(_middle(logs, 0.25).mean()))
    chance = student(max(1, len(logs) - 1)) * logs.std(ddof=0) / len(logs) ** 0.5
    margin = BETWEEN_PROCESSES * float(np.exp(chance))
    low, high = luck_of_the_solves(pairs, usual)
    total = float(pairs["cost"].sum() / pairs["cost_old"].sum())
    return Speed(
        Ratio(typical, typical / margin, typical * margin),
        Ratio(total, low / BETWEEN_PROCESSES, high * BETWEEN_PROCESSES),
        pairs["round"].nunique(),
    )


def luck_of_the_solves(pairs: pd.DataFrame, typical: float) -> tuple[float, float]:
    """An interval for the total, from how each puzzle's trials differ.

    Rounds can agree by luck, as when a randomised solver has one very slow solve in each of three.
    So a slow solve is chance until its puzzle has shown it again.
    """
    new, old = pairs["cost"], pairs["cost_old"] * typical
    excess = (new - old).groupby(pairs["case"])
    variance = (excess.var() * excess.size()).fillna(excess.first() ** 2).sum()
    luck = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * variance**0.5

    def least(one: float, other: float) -> float:
        """Their ratio, if so many seconds had been spared the one, or added to the other."""
        return float(max((one - luck) / other, one / (other + luck)))

    return typical * least(new.sum(), old.sum()), typical / least(old.sum(), new.sum())


def _by(pairs: pd.DataFrame, units: "pd.Series[Any]") -> tuple[Ratio, Ratio]:
    logs = np.log(pairs["cost"] / pairs["cost_old"])
    sums = pairs[["cost", "cost_old"]].groupby(units).sum()
    typical = logs.groupby(units).agg(lambda each: _middle(each, 0.25).mean())
    return _trimmed_mean(typical), _ratio_of_sums(sums["cost"], sums["cost_old"])


def _ratio_of_sums(new: "pd.Series[float]", old: "pd.Series[float]") -> Ratio:
    """Nothing is trimmed: rare slow solves are how a randomised solver gets worse."""
    margin = student(len(new) - 1) * (new / new.mean() - old / old.mean()).std() / len(new) ** 0.5
    return Ratio(*(new.sum() / old.sum() * np.exp([0, -margin, margin])).tolist())


def _middle(values: Any, trim: float) -> Any:
    """In order, without that share at each end."""
    cut = int(trim * len(values))
    return np.sort(values)[cut : len(values) - cut]


def _trimmed_mean(logs: "pd.Series[float]") -> Ratio:
    """With the interval of Tukey and McLaughlin, so that an odd process does not decide it."""
    kept = _middle(logs, 0.1)
    spread = np.clip(logs, kept[0], kept[-1]).std(ddof=1)
    margin = student(len(kept) - 1) * spread * len(logs) ** 0.5 / len(kept)
    return Ratio(*np.exp(kept.mean() + np.array([0, -margin, margin])).tolist())


@cache
def student(freedom: int) -> float:
    """Half the width of Student's t interval. As t = sqrt(freedom) tan(angle), the angle has the
    density cos(angle) ** (freedom - 1), which is easy to add up.
    """
    edges = np.linspace(0, np.pi / 2, 20_001)
    area = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(freedom**0.5 * np.tan(np.interp(CONFIDENCE * area[-1], area, edges[1:])))


def coarse(timed: pd.DataFrame, margin: float, rounds: int) -> Speed:
    """From one time for each puzzle and side."""
    new, old = timed["corrected"], timed["corrected_old"]
    hiccup = (
        HICCUP_S / timed["solves"].mean() / timed["mean_old"].sum()
    )  # as a share of the old total
    ratios = (new / old).to_numpy()
    typical = float(np.median(ratios))
    low, high = quantile_interval(ratios, 0.5, timed["puzzle"].nunique())
    chance = np.log(high / low) / 2 if low > 0 else np.log(margin)
    if timed["solves"].sum() < 100 and hiccup > 1:  # one hiccup could have covered them all
        chance = max(chance, np.log(BETWEEN_MACHINES))
    around = np.exp(np.hypot(chance, np.log(margin)))
    total = timed["mean"].sum() / timed["mean_old"].sum()
    return Speed(
        Ratio(typical, typical / around, typical * around),
        Ratio(total, max(0.0, total - hiccup) / margin, (total + hiccup) * margin),
        rounds,
    )


def verdict(speed: Speed, threshold: float) -> Verdict:
    """Slower, faster, no change, or cannot tell. `threshold` is in percent."""
    most, ratios, fine = 1 + threshold / 100, speed[:2], speed.rounds >= MIN_ROUNDS
    # Rounds go on until they clear half the threshold, so that a chance streak does not end them.
    least = most**0.5 if fine else 1
    if any(ratio.value > most and ratio.low > least for ratio in ratios):
        return Verdict.SLOWER
    if any((ratio.high if fine else ratio.value) > most for ratio in ratios):
        return Verdict.CANNOT_TELL
    if any(ratio.value < 1 / most and ratio.high < 1 / least for ratio in ratios):
        return Verdict.FASTER
    if fine and any(ratio.low < 1 / most for ratio in ratios):
        return Verdict.CANNOT_TELL
    return Verdict.NO_CHANGE
