"""Slowdowns that show on few solves, or only in a process that has been running for a while.

An ordinary round cannot show such slowdowns: none of its processes solves a puzzle twice, and they
all draw the same random numbers. In a *long round*, one process of each version solves pass after
pass.
"""

import math
from typing import NamedTuple

import pandas as pd

from compare.regression import costs, pairing, ratios
from compare.regression.ratios import Speed
from compare.regression.verdicts import Verdict
from compare.verify.status import Status

# With this many solves, a slowdown on 1 solve in 100 is seen with a probability above 99%.
ENOUGH_SOLVES = 500
# A verdict of "slower" needs this many solves. With fewer, the spread of their times is too
# uncertain.
MIN_SOLVES_FOR_SLOWER = 100
_MAY_END_A_PROCESS = (Status.TIMEOUT, Status.MEMORY, Status.ERROR)


class Coverage(NamedTuple):
    """How many solves were measured, which says how rare a slowdown could have been seen."""

    # This counts the new version's solves, except those that only repeat another's work exactly.
    solves: int
    longest_life: int  # the most solves of one process in a long round; 0 if there was none

    @property
    def one_in(self) -> int:
        """The number N such that a slowdown on 1 solve in N would almost surely have been seen."""
        return int(self.solves / -math.log(1 - ratios.CONFIDENCE))

    @property
    def is_enough(self) -> bool:
        return min(self.solves, self.longest_life) >= ENOUGH_SOLVES


def coverage_of(new: pd.DataFrame, has_cache: bool = False) -> Coverage:
    # The passes of an ordinary round run in copies of one process and do the same work, so a puzzle
    # counts once in each round. In a long round every solve counts, unless the solver has a cache.
    counts = ~new.duplicated(["round", "case"])
    if not has_cache:
        counts |= new["long"]
    long = new.loc[new["long"], ["round", "status"]]
    restarts = long["status"].isin(_MAY_END_A_PROCESS).cumsum()
    lives = long.groupby([long["round"], restarts]).size()
    return Coverage(int((counts & new["finished"]).sum()), max(lives.tolist(), default=0))


class LongRounds:
    """Compares two versions in the long rounds. It must be given the solves of all rounds,
    including the ordinary ones.
    """

    def __init__(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        has_cache = _has_a_cache(old) or _has_a_cache(new)
        self.coverage = coverage_of(new, has_cache)
        if has_cache:
            old, new = _at_full_cost(old), _at_full_cost(new)
        self.old, self.new = old, new
        self.all_trials = pairing.timed_trials(pairing.by_trial(old, new))
        self.trials = self.all_trials[self.all_trials["trial"].isin(new["trial"][new["long"]])]

    def timed_puzzles(self) -> pd.DataFrame:
        old, new = self.old[self.old["long"]], self.new[self.new["long"]]
        return pairing.timed_puzzles(pairing.by_puzzle(old, new))

    def judge(self, usual: Speed, threshold: float) -> tuple[Verdict, Speed]:
        """Return the long rounds' verdict ("slower", "cannot tell" or "no change") and the ratios
        behind it. `usual` is what the ordinary rounds measured.

        Long rounds are few, so their intervals need not be as narrow as those of ordinary rounds.
        They can overturn a passing verdict, but can never turn another verdict into a passing one.
        """
        if self.trials.empty:
            return Verdict.NO_CHANGE, usual
        # Two estimates are tried. The one from single solves shows a large change soonest, and only
        # the one from the spread between rounds can show a small change.
        estimates = [ratios.by_solves(self.trials, usual.typical.value)]
        if self.trials["round"].nunique() >= ratios.MIN_ROUNDS:
            estimates.append(ratios.by_rounds(self.trials))
        for speed in estimates:
            is_slower = ratios.verdict(speed, threshold) is Verdict.SLOWER
            if is_slower and len(self.trials) >= MIN_SOLVES_FOR_SLOWER:
                return Verdict.SLOWER, speed
        speed = estimates[-1]
        highest_total = ratios.total_by_puzzle(self.all_trials, usual.typical.value).high
        if max(speed.typical.value, speed.total.value, highest_total) > 1 + threshold / 100:
            return Verdict.CANNOT_TELL, speed
        return Verdict.NO_CHANGE, speed


def _usual_cost(solves: pd.DataFrame) -> "pd.Series[float]":
    """For each solve, what its puzzle costs in the ordinary rounds."""
    return solves["cost"].where(~solves["long"]).groupby(solves["case"]).transform("median")


def _has_a_cache(solves: pd.DataFrame) -> bool:
    if not solves["long"].any():
        return False
    is_seen_again = solves["long"] & solves.duplicated(["round", "case"])
    speedups = (_usual_cost(solves) / solves["cost"])[is_seen_again].dropna()
    return bool(len(speedups) and speedups.median() > costs.CACHE_SPEEDUP)


def _at_full_cost(solves: pd.DataFrame) -> pd.DataFrame:
    """Raise the cost of each solve in a long round to at least what its puzzle costs in ordinary
    rounds. Cached answers then gain nothing, while unusually slow solves still stand out.
    """
    cost = solves["cost"].clip(lower=_usual_cost(solves).where(solves["long"]).fillna(0))
    return solves.assign(cost=cost, corrected=cost)
