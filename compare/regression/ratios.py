"""The statistics of a comparison: new time over old, its interval, and the verdict on it.

Two processes with the same code differ in speed for as long as they live, so it takes more
processes, and not more puzzles, to make a comparison surer. Each round has fresh processes, so the
spread between rounds measures the noise. A comparison with too few rounds is *coarse*, and allows a
fixed margin for the noise instead. docs/regressions.md explains both methods.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.intervals import Values, quantile_interval
from compare.regression.verdicts import Verdict

MIN_ROUNDS = 3  # Fewer rounds than this cannot show how much rounds differ.
# Two models are compared on at least this many trials. A search is quick or slow by luck, and a few
# trials can all be unlucky for the same model. With this many, the chance of that is below 1 in
# 200.
MIN_ORDERS = 8
CONFIDENCE = 0.99  # This is above the usual 0.95, because a gate tests again after each round.

# The margins of a coarse comparison: the factors by which the same code's time may differ.
BETWEEN_RUNS = 1.12  # for two runs on one machine, after correcting for its speed
BETWEEN_PROCESSES = 1.25  # for two solvers of one run, whose times are not corrected
BETWEEN_MACHINES = 2.0
MACHINE_SWING = 1.5  # the largest slowdown that is ever put down to the machine
PAUSE_S = 0.005  # how long the machine may stand still at a time

# A difference counts as real if its p-value is at most BEYOND_CHANCE, and is worth more rounds if
# the p-value is below SUSPICIOUS. BEYOND_CHANCE is so small because a gate repeats each test many
# times, and stops at the first that succeeds.
BEYOND_CHANCE = 0.001
SUSPICIOUS = 0.1


class Ratio(NamedTuple):
    """The new version's time divided by the old version's, with the ends of its interval."""

    value: float
    low: float
    high: float
    may_be_chance: bool = False  # Its difference from 1 has a p-value above BEYOND_CHANCE.

    @property
    def digits(self) -> int:
        return 3 if self.high - self.low < 0.2 else 2

    @property
    def figure(self) -> str:
        return f"{self.value:.{self.digits}f}"

    @property
    def interval(self) -> str:
        return f"{self.low:.{self.digits}f} to {self.high:.{self.digits}f}"

    def __str__(self) -> str:
        return f"{self.figure} ({self.interval})"


class Speed(NamedTuple):
    """The ratios for the typical puzzle and for the total, and the rounds that they rest on."""

    typical: Ratio
    total: Ratio
    rounds: int

    @property
    def is_coarse(self) -> bool:
        return self.rounds < MIN_ROUNDS

    def as_columns(self, prefix: str = "") -> dict[str, float]:
        """The six figures, under the names that they have in the tables that users get."""
        columns = {}
        for start, ratio in ((prefix, self.typical), (prefix + "total_", self.total)):
            columns[start + "ratio"] = ratio.value
            columns[start + "low"] = ratio.low
            columns[start + "high"] = ratio.high
        return columns

    def __str__(self) -> str:
        typical = f"the typical puzzle takes {self.typical} times as long"
        return f"{typical}, and all together {self.total}"


def verdict(speed: Speed, threshold: float) -> Verdict:
    """Decide whether the ratios mean "slower", "faster", "no change" or "cannot tell". `threshold`
    is in percent.
    """
    most = 1 + threshold / 100
    both = (speed.typical, speed.total)
    if speed.is_coarse:
        beyond = 1.0
        may_be_slower = any(ratio.value > most for ratio in both)
        may_be_faster = False
    else:
        # To show a change, the whole interval must lie beyond about half the threshold, so that a
        # few unlucky rounds do not end a gate.
        beyond = most**0.5
        may_be_slower = any(ratio.high > most for ratio in both)
        may_be_faster = any(ratio.low < 1 / most for ratio in both)

    real = [ratio for ratio in both if not ratio.may_be_chance]
    if any(ratio.value > most and ratio.low > beyond for ratio in real):
        return Verdict.SLOWER
    if may_be_slower:
        return Verdict.CANNOT_TELL
    if any(ratio.value < 1 / most and ratio.high < 1 / beyond for ratio in real):
        return Verdict.FASTER
    if may_be_faster:
        return Verdict.CANNOT_TELL
    return Verdict.NO_CHANGE


def holds_across_problems(puzzles: pd.DataFrame, change: Verdict) -> bool:
    """Whether a change of speed is still clear when each problem counts as a single sample, however
    often it was solved.
    """
    logs = np.log(puzzles["mean_cost"] / puzzles["mean_cost_old"]).groupby(puzzles["puzzle"]).mean()
    if len(logs) < MIN_ORDERS:
        return False
    ratio = _trimmed_mean(logs.to_numpy())
    return ratio.low > 1 if change is Verdict.SLOWER else ratio.high < 1


def by_rounds(trials: pd.DataFrame) -> Speed:
    """Estimate the ratios from the `cost` and `cost_old` of each trial. The trials must cover at
    least MIN_ROUNDS rounds.

    If a round is only part of a pass, rounds have different puzzles, which adds to their spread.
    Whole passes all have the same puzzles. So once there are enough whole passes, the estimate is
    also made by pass, and the narrower interval is used.
    """
    typical, total = _by_groups(trials, trials["round"])
    passes = trials.groupby("case")["round"].rank(method="dense")
    is_whole = passes <= passes.groupby(trials["case"]).max().min()
    if passes[is_whole].max() >= MIN_ROUNDS:
        typical_by_pass, total_by_pass = _by_groups(trials[is_whole], passes[is_whole])
        typical = min(typical, typical_by_pass, key=_width)
        total = min(total, total_by_pass, key=_width)
    by_puzzle = total_by_puzzle(trials, typical.value)
    total = Ratio(
        total.value,
        min(total.low, by_puzzle.low),
        max(total.high, by_puzzle.high),
        total.may_be_chance or by_puzzle.may_be_chance,
    )
    return Speed(typical, total, trials["round"].nunique())


def by_solves(trials: pd.DataFrame, usual: float) -> Speed:
    """Estimate the ratios from many solves in only a few rounds. So few rounds cannot show how much
    processes differ, so the intervals are widened by a fixed margin. `usual` is the typical ratio
    that other rounds have shown.
    """
    logs = np.log(trials["cost"] / trials["cost_old"])
    typical = float(np.exp(_trimmed(logs, 0.25).mean()))
    chance = student(max(1, len(logs) - 1)) * logs.std(ddof=0) / len(logs) ** 0.5
    margin = BETWEEN_PROCESSES * float(np.exp(chance))
    total = total_by_puzzle(trials, usual)
    return Speed(
        Ratio(typical, typical / margin, typical * margin),
        Ratio(total.value, total.low / BETWEEN_PROCESSES, total.high * BETWEEN_PROCESSES),
        trials["round"].nunique(),
    )


def coarse(puzzles: pd.DataFrame, margin: float, rounds: int) -> Speed:
    """Estimate the ratios from one time for each puzzle and side, allowing `margin` for
    the noise.
    """
    ratios = (puzzles["corrected"] / puzzles["corrected_old"]).to_numpy()
    typical = float(np.median(ratios))
    low, high = quantile_interval(ratios, 0.5, puzzles["puzzle"].nunique())
    chance = np.log(high / low) / 2 if low > 0 else np.log(margin)

    old_total = puzzles["mean_corrected_old"].sum()
    total = puzzles["mean_corrected"].sum() / old_total
    pause = PAUSE_S / puzzles["solves"].mean() / old_total  # as a share of the old total
    # The solves are so few and so short that one pause of the machine could have covered them all,
    # so the interval is widened.
    if puzzles["solves"].sum() < 100 and pause > 1:
        chance = max(chance, np.log(BETWEEN_MACHINES))

    factor = np.exp(np.hypot(chance, np.log(margin)))
    return Speed(
        Ratio(typical, typical / factor, typical * factor),
        Ratio(total, max(0.0, total - pause) / margin, (total + pause) * margin),
        rounds,
    )


def total_by_puzzle(trials: pd.DataFrame, typical: float) -> Ratio:
    """The total ratio, with an interval from how each puzzle's trials differ among themselves.

    Rounds can agree by luck, as when a randomised solver has one very slow solve in each of three
    rounds. So a slow solve counts as chance unless the same puzzle is slow again in other trials.
    """
    new, old = trials["cost"], trials["cost_old"]
    expected = old * typical
    excess = (new - expected).groupby(trials["case"])
    error_s = (excess.var() * excess.size()).fillna(excess.first() ** 2).sum() ** 0.5
    noise_s = student(math.inf) * error_s

    def ratio_less_noise(one: float, other: float) -> float:
        """The ratio of two times, allowing for luck: `noise_s` is taken off the first or added to
        the second, whichever lowers the ratio less.
        """
        return float(max((one - noise_s) / other, one / (other + noise_s)))

    low = typical * ratio_less_noise(new.sum(), expected.sum())
    high = typical / ratio_less_noise(expected.sum(), new.sum())
    may_be_chance = abs(new.sum() - old.sum()) < student(math.inf, 1 - BEYOND_CHANCE) * error_s
    return Ratio(float(new.sum() / old.sum()), low, high, bool(may_be_chance))


def _width(ratio: Ratio) -> float:
    return ratio.high / ratio.low


def _by_groups(trials: pd.DataFrame, groups: "pd.Series[Any]") -> tuple[Ratio, Ratio]:
    """The typical and the total ratio, with intervals from the spread between the groups."""
    new, old = trials["cost"].to_numpy(), trials["cost_old"].to_numpy()
    logs = np.log(new / old)
    members = list(groups.groupby(groups).indices.values())
    typical = np.array([_trimmed(logs[rows], 0.25).mean() for rows in members])
    new_sums = np.array([new[rows].sum() for rows in members])
    old_sums = np.array([old[rows].sum() for rows in members])
    return _trimmed_mean(typical), _ratio_of_sums(new_sums, old_sums)


def _ratio_of_sums(new: Values, old: Values) -> Ratio:
    """The total new time divided by the total old time, with its interval. No outliers are left
    out, because a randomised solver often gets worse by having a few very slow solves.
    """
    spread = (new / new.mean() - old / old.mean()).std(ddof=1)
    return _with_interval(new.sum() / old.sum(), spread / len(new) ** 0.5, len(new) - 1)


def _trimmed_mean(logs: Values) -> Ratio:
    """The ratio given by the trimmed mean of these log ratios, with Tukey and McLaughlin's
    interval. The extremes are left out so that one unusual process does not decide the result.
    """
    kept = _trimmed(logs, 0.1)
    spread = np.clip(logs, kept[0], kept[-1]).std(ddof=1)
    error = spread * len(logs) ** 0.5 / len(kept)
    return _with_interval(np.exp(kept.mean()), error, len(kept) - 1)


def _with_interval(ratio: float, error: float, freedom: int) -> Ratio:
    """Add Student's interval to a ratio. `error` is the standard error of its logarithm."""
    margin = student(freedom) * error
    value, low, high = (ratio * np.exp([0, -margin, margin])).tolist()
    may_be_chance = abs(math.log(ratio)) < student(freedom, 1 - BEYOND_CHANCE) * error
    return Ratio(value, low, high, bool(may_be_chance))


def _trimmed(values: Any, share: float) -> Any:
    """The sorted values, with the lowest `share` and the highest `share` of them removed."""
    cut = int(share * len(values))
    return np.sort(values)[cut : len(values) - cut]


@cache
def student(freedom: float, confidence: float = CONFIDENCE) -> float:
    """Half the width of Student's t interval, in standard errors. With infinitely many degrees of
    freedom, that is the normal interval.
    """
    from scipy.special import stdtrit  # An ordinary run should not wait for SciPy to load.

    return float(stdtrit(freedom, (1 + confidence) / 2))


def sign_test(heads: int, tails: int) -> float:
    """The chance that a fair coin gives at least this many heads in `heads + tails` tosses."""
    from scipy.special import bdtr

    return float(bdtr(tails, heads + tails, 0.5))
