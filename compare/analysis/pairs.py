"""Head to head: how two solvers compare on the trials that both have."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any, Self

import numpy as np

from compare.analysis.intervals import Estimate, Values, arithmetic_mean, geometric_mean
from compare.analysis.quality import ties
from compare.analysis.solves import TICK_S
from compare.analysis.trials import Trials
from compare.verify.status import Status

# Two processes that run the same code can differ in speed by a few percent for as long as they
# live, so a smaller ratio than this is never called a difference.
SMALLEST_CLEAR = 1.05
# Two separate runs of the same code on a shared machine can differ by this much.
SMALLEST_CLEAR_ACROSS_RUNS = 1.6

# The columns of `Run.head_to_head`.
COLUMNS = [
    "set", "solver", "rival", "ratio", "low", "high", "clear", "bound", "puzzles", "wins", "losses",
    "kind",
]  # fmt: skip


class RatioBound(StrEnum):
    """How the true ratio relates to the measured one, in which a timeout counts as the limit."""

    EXACT = ""  # Neither timed out.
    AT_LEAST = "at least"  # Only the rival timed out.
    AT_MOST = "at most"  # Only the solver timed out.
    ROUGHLY = "roughly"  # Both timed out, on different trials.

    @staticmethod
    def of(solver_timed_out: bool, rival_timed_out: bool) -> "RatioBound":
        if solver_timed_out and rival_timed_out:
            return RatioBound.ROUGHLY
        if solver_timed_out:
            return RatioBound.AT_MOST
        if rival_timed_out:
            return RatioBound.AT_LEAST
        return RatioBound.EXACT

    def inverted(self) -> "RatioBound":
        """The bound of the reciprocal ratio."""
        if self is RatioBound.AT_LEAST:
            return RatioBound.AT_MOST
        if self is RatioBound.AT_MOST:
            return RatioBound.AT_LEAST
        return self


class Certainty(Enum):
    """How far a measured ratio can be trusted."""

    TOO_FEW = auto()  # There was too little to compute an interval.
    WITHIN_NOISE = auto()  # The interval includes 1, or the ratio is too close to 1.
    OPEN = auto()  # The quicker solver timed out, which hides how slow it really was.
    CLEAR = auto()


@dataclass(frozen=True)
class Speedup:
    """How many times as fast a solver is as a rival: a geometric mean, with its 95% interval."""

    solver: str
    rival: str
    ratio: float
    low: float
    high: float
    puzzles: int  # The number of puzzles compared. If it is 0, the ratio is NaN.
    certainty: Certainty
    bound: RatioBound

    @property
    def is_clearly_faster(self) -> bool:
        return self.certainty is Certainty.CLEAR and self.ratio > 1

    def from_the_rivals_side(self) -> Self:
        return replace(
            self,
            solver=self.rival,
            rival=self.solver,
            ratio=1 / self.ratio,
            low=1 / self.high,
            high=1 / self.low,
            bound=self.bound.inverted(),
        )


@dataclass(frozen=True)
class Matchup(Speedup):
    """The comparison of one solver with a rival, in speed and in puzzles won.

    The ratio covers the trials that both answered, and those that one answered while the other
    timed out. Wins and losses cover every puzzle: the better answer wins, and then the quicker.
    """

    wins: int
    losses: int

    def from_the_rivals_side(self) -> Self:
        return replace(super().from_the_rivals_side(), wins=self.losses, losses=self.wins)

    def as_columns(self) -> dict[str, Any]:
        return vars(self) | {"bound": self.bound.value, "clear": self.certainty is Certainty.CLEAR}


class HeadToHead:
    """The comparisons between the solvers of one group.

    A hundred solvers make 4,950 pairs, so each pair is compared only when it is asked for.
    """

    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self._matchups: dict[tuple[str, str], Matchup] = {}

    def between(self, solver: str, rival: str) -> Matchup:
        if (solver, rival) not in self._matchups:
            matchup = self._compare(solver, rival)
            self._matchups[solver, rival] = matchup
            self._matchups[rival, solver] = matchup.from_the_rivals_side()
        return self._matchups[solver, rival]

    def _compare(self, solver: str, rival: str) -> Matchup:
        trials = self.trials
        own, other = pair = trials.rows(solver, rival)
        ratios = trials.time[other] / trials.time[own]
        shared = trials.present[pair].all(axis=0)
        answered = trials.answered[pair] & shared
        counted = trials.timed[pair].all(axis=0) & answered.any(axis=0)
        speedup = self._speedup(pair, ratios, counted)
        solver_timed_out, rival_timed_out = (~answered[:, counted]).any(axis=1)
        speedup = replace(speedup, bound=RatioBound.of(solver_timed_out, rival_timed_out))
        quicker_timed_out = solver_timed_out if speedup.ratio > 1 else rival_timed_out
        if quicker_timed_out and speedup.certainty is Certainty.CLEAR:
            speedup = replace(speedup, certainty=Certainty.OPEN)

        # For each puzzle, these are positive if the solver leads and negative if the rival does.
        better_answers = np.sign(trials.merit[own] - trials.merit[other]) * shared
        lead_in_answers = np.bincount(trials.puzzle, better_answers)
        lead_in_time = np.bincount(trials.puzzle, np.log(ratios) * answered.all(axis=0))
        lead = np.where(lead_in_answers != 0, lead_in_answers, lead_in_time)
        return Matchup(**vars(speedup), wins=int((lead > 0).sum()), losses=int((lead < 0).sum()))

    def to_the_same_value(self, solver: str, rival: str) -> Speedup:
        """How many times sooner the solver reached its final objective value than the rival did,
        over the trials in which both ended at the same value.
        """
        trials = self.trials
        own, other = pair = trials.rows(solver, rival)
        times = trials.of("best_s").clip(min=TICK_S)
        values = trials.solves["objective"].to_numpy()[trials.solve]
        both_found = ((trials.merit[pair] > 0) & np.isfinite(times[pair])).all(axis=0)
        same = np.zeros_like(both_found)
        same[both_found] = list(map(ties, values[own][both_found], values[other][both_found]))
        return self._speedup(pair, times[other] / times[own], same)

    def difference(self, solver: str, rival: str, column: str) -> Estimate:
        """The mean difference in a column, as the solver's value minus the rival's. It covers the
        trials in which both have a value.
        """
        pair = self.trials.rows(solver, rival)
        own, other = self.trials.of(column)[pair]
        differences = own - other
        known = np.isfinite(differences)
        return arithmetic_mean(differences[known], *self._units_and_seeds(pair, known))

    def furthest_ahead(self, solver: str, rival: str) -> int | None:
        """The puzzle on which the solver leads by most, or None if it leads on none.

        With an objective, the lead in the gap counts first, and the lead in time breaks ties.
        """
        trials = self.trials
        own, other = pair = trials.rows(solver, rival)
        shared = self._attempted[pair].all(axis=0)
        trial_counts = np.bincount(trials.puzzle, shared).clip(min=1)

        def mean_by_puzzle(leads: Values) -> Values:
            return np.asarray(np.bincount(trials.puzzle, np.where(shared, leads, 0)) / trial_counts)

        log_ratios = np.log(trials.time[other] / trials.time[own])
        time_lead = mean_by_puzzle(log_ratios * trials.answered[pair].any(axis=0))
        if "gap" in trials.solves:
            gaps = trials.of("gap")
            gap_lead = mean_by_puzzle(gaps[other] - gaps[own])
            puzzle = int(np.lexsort([time_lead, gap_lead])[-1])
            leads = (gap_lead[puzzle], time_lead[puzzle]) > (0, 0)
        else:
            puzzle = int(time_lead.argmax())
            leads = time_lead[puzzle] > 0
        return puzzle if leads else None

    def share_a_trial(self, solver: str, rival: str) -> bool:
        return bool(self.trials.present[self.trials.rows(solver, rival)].all(axis=0).any())

    @cached_property
    def _attempted(self) -> Values:
        """A matrix with a row for each solver, which is true for the trials that the solver ran and
        did not refuse as unsupported.
        """
        supported = (self.trials.solves["status"] != Status.UNSUPPORTED).to_numpy()
        return np.asarray(self.trials.present & supported[self.trials.solve])

    def _units_and_seeds(self, pair: list[int], counted: Values) -> tuple[Values, Values]:
        """The units and seeds that the bootstrap resamples. If only one of the two solvers takes a
        seed, its seeds are used.
        """
        return self.trials.unit[counted], self.trials.seed[pair].max(axis=0)[counted]

    def _speedup(self, pair: list[int], ratios: Values, counted: Values) -> Speedup:
        trials = self.trials
        own, other = pair
        ratio, low, high = geometric_mean(ratios[counted], *self._units_and_seeds(pair, counted))
        took_turns = trials.runs[own] == trials.runs[other]
        smallest = SMALLEST_CLEAR if took_turns else SMALLEST_CLEAR_ACROSS_RUNS
        is_faster = low > 1 and ratio >= smallest
        is_slower = high < 1 and ratio <= 1 / smallest
        if np.isnan(low):
            certainty = Certainty.TOO_FEW
        elif is_faster or is_slower:
            certainty = Certainty.CLEAR
        else:
            certainty = Certainty.WITHIN_NOISE
        return Speedup(
            solver=trials.solvers[own],
            rival=trials.solvers[other],
            ratio=ratio,
            low=low,
            high=high,
            puzzles=int(np.count_nonzero(np.bincount(trials.puzzle[counted]))),
            certainty=certainty,
            bound=RatioBound.EXACT,
        )
