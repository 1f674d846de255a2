"""Slowdowns that show on few solves, or only in a process that has been running for a while.

An ordinary round cannot see these: none of its processes meets a puzzle twice, and they all draw
the same random numbers. In a *long round*, one process of each version solves pass after pass.
"""

import math
from typing import NamedTuple

import pandas as pd

from compare.regression import pairing as regression
from compare.regression import ratios as speed
from compare.regression.ratios import Speed
from compare.regression.verdicts import Verdict

ENOUGH_SOLVES = 500  # to meet one slow solve in 100, more than 99 times in 100
FEWEST_TO_BLAME = 100  # solves; the spread of fewer is itself a matter of luck
_MAY_END_A_PROCESS = ("timeout", "memory", "error")


class Coverage(NamedTuple):
    """How much chance a rare slow solve has had to show."""

    solves: int  # of the new version, without those that only replayed another
    longest_life: int  # the most solves of one process in a long round; 0 if there was none

    @property
    def one_in(self) -> int:
        """A slow solve that comes once in so many would almost surely have been met."""
        return int(self.solves / -math.log(1 - speed.CONFIDENCE))

    @property
    def is_enough(self) -> bool:
        return min(self.solves, self.longest_life) >= ENOUGH_SOLVES


class LongRounds:
    """What the long rounds add to a comparison. `old` and `new` are the solves of all rounds."""

    def __init__(self, old: pd.DataFrame, new: pd.DataFrame) -> None:
        is_cached = _has_a_cache(old) or _has_a_cache(new)
        self.coverage = coverage(new, is_cached)
        if is_cached:
            old, new = _at_full_cost(old), _at_full_cost(new)
        self.old, self.new = old[old["long"]], new[new["long"]]
        self.all_pairs = regression.timed_pairs(regression.paired(old, new))
        self.pairs = self.all_pairs[self.all_pairs["trial"].isin(self.new["trial"])]

    def judge(self, usual: Speed, threshold: float) -> tuple[Verdict, Speed]:
        """Slower, cannot tell, or no change. `usual` is what the ordinary rounds measured.

        Long rounds are few, so they are not asked for intervals as narrow as the others'. They
        can take a pass away, and never give one.
        """
        if self.pairs.empty:
            return Verdict.NO_CHANGE, usual
        if self.pairs["round"].nunique() >= speed.MIN_ROUNDS:
            measured = speed.by_rounds(self.pairs)
        else:
            measured = speed.by_solves(self.pairs, usual.typical.value)
        if (
            len(self.pairs) >= FEWEST_TO_BLAME
            and speed.verdict(measured, threshold) is Verdict.SLOWER
        ):
            return Verdict.SLOWER, measured
        _, with_bad_luck = speed.luck_of_the_solves(self.all_pairs, usual.typical.value)
        if max(measured.typical.value, measured.total.value, with_bad_luck) > 1 + threshold / 100:
            return Verdict.CANNOT_TELL, measured
        return Verdict.NO_CHANGE, measured


def _usual_cost(solves: pd.DataFrame) -> "pd.Series[float]":
    """For each solve, what its puzzle costs in the ordinary rounds."""
    return solves["cost"].where(~solves["long"]).groupby(solves["case"]).transform("median")


def _has_a_cache(solves: pd.DataFrame) -> bool:
    again = solves["long"] & solves.duplicated(["round", "case"])
    gains = (_usual_cost(solves) / solves["cost"])[again].dropna()
    return bool(len(gains) and gains.median() > regression.REMEMBERED)


def _at_full_cost(solves: pd.DataFrame) -> pd.DataFrame:
    """An answer from a cache is charged what the puzzle usually costs. A pause still shows."""
    cost = solves["cost"].clip(lower=_usual_cost(solves).where(solves["long"]).fillna(0))
    return solves.assign(cost=cost, corrected=cost)


def coverage(new: pd.DataFrame, is_cached: bool = False) -> Coverage:
    is_new = ~new.duplicated(["round", "case"])
    if not is_cached:
        is_new |= new["long"]
    long = new[new["long"]]
    restarts = long["status"].isin(_MAY_END_A_PROCESS).cumsum()
    lives = long.groupby([long["round"], restarts]).size()
    return Coverage(int((is_new & new["finished"]).sum()), max(lives.tolist(), default=0))
