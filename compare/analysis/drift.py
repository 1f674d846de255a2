"""Taking the machine's drift out of the times of two runs, by their yardsticks.

docs/performance.md has the rates of false alarms and catches that these numbers give.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

SHORT_S = 50e-6  # no solve this short was interrupted, and the wall clock is the finer one
COLD_S = 500e-6  # longer solves are taken to outgrow the processor's nearest caches
COLD_SHARE = 0.75  # of their yardstick; the rest is the warm one
CLEAR_SWING = 0.3  # in a yardstick's logarithm; less may be its own noise
EVEN_ODDS = 40  # the evidence at which a measured sensitivity counts as much as the usual 1


class Doubt(NamedTuple):
    """What the correction may have missed."""

    less: float = 0  # the solver may be this much less sensitive to drift than was assumed,
    more: float = 0  # or this much more,
    crowding: float = 0  # and this much slower when all its solves are interrupted than when none

    def widening(self, slowing: float, crowding: float) -> tuple[float, float]:
        """Of the interval's logarithm, down and up, if the new run's machine was so much slower
        and had so much larger a share of its solves interrupted.
        """
        missed = np.array([-self.less, self.more]) * slowing + self.crowding * crowding
        return max(0, missed.max()), max(0, -missed.min())


UNCORRECTED = Doubt(crowding=0.12)
PLAIN = UNCORRECTED._replace(more=0.35)  # that yardstick feels a neighbour less than most solvers
MATCHED = Doubt(less=0.15, more=0.05)  # the cold yardstick feels crowding too


def with_work(solves: pd.DataFrame) -> pd.DataFrame:
    """Add `work`, the time spent computing, and `calm`: the solve kept its processor."""
    wall, cpu = solves["wall_s"], solves["cpu_s"]
    return solves.assign(
        work=wall.where(wall < SHORT_S, cpu.clip(lower=SHORT_S / 10)),
        calm=wall - cpu - solves["wait_s"] < 0.1 * wall,
        speed=1.0,
    )


def corrected(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, Doubt]:
    """Set `speed`, the factor that takes a solve's work to the baseline's usual machine."""
    if all((solves["warm_yardstick_s"] > 0).any() for solves in (old, new)):
        share = COLD_SHARE if old["work"].median() > COLD_S else 0
        old, new = (
            _with_drift(s, cold_yardstick_s=share, warm_yardstick_s=1 - share) for s in (old, new)
        )
        power, trust = sensitivity(old, new)
        doubt = Doubt(*(share * (1 - trust) for share in MATCHED))
    else:  # format 1 has only the plain yardstick
        old, new = (_with_drift(s, yardstick_s=1) for s in (old, new))
        power, doubt = 1.0, PLAIN
    usual = old["drift"].median()
    old, new = (s.assign(speed=np.exp(power * (usual - s["drift"]).fillna(0))) for s in (old, new))
    return old, new, doubt


def sensitivity(old: pd.DataFrame, new: pd.DataFrame) -> tuple[float, float]:
    """The power of the yardstick by which this solver's time moves, and how far, from 0 to 1, that
    rests on measurement. It takes a machine that changed speed during one of the runs.
    """
    change = (_logs_by_solve(new) - _logs_by_solve(old)).dropna()
    # Splitting by the yardstick that is being fitted would take its own noise for a swing.
    slow = change["plain"] > change["plain"].quantile([0.1, 0.9]).mean()
    swing = change[slow].median() - change[~slow].median()
    if not swing["drift"] > CLEAR_SWING:
        return 1.0, 0.0
    evidence = min(slow.sum(), (~slow).sum()) * swing["drift"] ** 2
    trust = evidence / (evidence + EVEN_ODDS)
    return 1 + trust * (np.clip(swing["work"] / swing["drift"], 0.5, 1.4) - 1), trust


def _with_drift(solves: pd.DataFrame, **shares: float) -> pd.DataFrame:
    return solves.assign(drift=sum(share * _log(solves[name]) for name, share in shares.items()))


def _logs_by_solve(solves: pd.DataFrame) -> pd.DataFrame:
    solves = solves[solves["answered"] & solves["calm"]].drop_duplicates(["content", "repeat"])
    logs = solves.assign(work=_log(solves["work"]), plain=_log(solves["yardstick_s"]))
    return logs.set_index(["content", "repeat"])[["work", "drift", "plain"]]


def _log(seconds: "pd.Series[Any]") -> "pd.Series[Any]":
    """A solve that was killed brought back no yardstick, and gets the run's median."""
    known = seconds.where(seconds > 0)
    return known.fillna(known.median()).transform(np.log)
