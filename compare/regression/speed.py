"""Whether the new version is slower: which solves count, and whether their ratio can be trusted.

The estimates themselves are in ratios.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.intervals import MIN_UNITS
from compare.regression import costs, findings, pairing, ratios
from compare.regression.costs import VersionSolves
from compare.regression.findings import Finding, name_of_puzzle
from compare.regression.long_rounds import Coverage, LongRounds, coverage_of
from compare.regression.models import OwnModels
from compare.regression.ratios import Speed
from compare.regression.verdicts import FindingKind, Verdict
from compare.verify.status import Status

MOST_NAMED = 5  # the most puzzles that are named as the cause of a slowdown
PROFILE_S = 0.5  # This much solving time is profiled, as measured without the profiler.


class Conditions(NamedTuple):
    """How two versions were measured, which decides how finely they can be compared."""

    margin: float  # the noise that is allowed for, if there are too few rounds to measure it
    took_turns: bool = False  # The two versions alternated, trial by trial, on one machine.
    in_rounds: bool = False  # A gate or a history measured them, and can measure more.
    doubts: Sequence[Finding] = ()  # what may have made the measurement unfair
    models: OwnModels = OwnModels()  # how the versions' own models differ, if they have any
    has_fixed_order: bool = False  # Some model that has changed could not be reordered.


@dataclass(frozen=True)
class SpeedEstimate:
    """The ratios of new time over old, with the timed puzzles that they come from."""

    speed: Speed
    puzzles: pd.DataFrame  # rows of `pairing.by_puzzle`
    in_long_rounds: bool = False

    @property
    def puzzle_count(self) -> int:
        """The number of puzzles that were timed. All the shuffles of a puzzle count as one."""
        return self.puzzles["puzzle"].nunique()

    @property
    def raw_ratio(self) -> float:
        """The typical ratio of wall times, with no correction."""
        return float(np.exp(np.log(self.puzzles["wall"] / self.puzzles["wall_old"]).mean()))

    @property
    def raw_total_ratio(self) -> float:
        return float(self.puzzles["mean_cost"].sum() / self.puzzles["mean_cost_old"].sum())


@dataclass
class SpeedResult:
    """The verdict on the speed of a version that could be timed."""

    verdict: Verdict
    estimate: SpeedEstimate
    coverage: Coverage
    lacks_rounds: bool  # There are too few rounds to show the noise between processes.
    lacks_solves: bool = False  # There are too few solves for a rare slow one to have shown.
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_slower(self) -> bool:
        return self.verdict is Verdict.SLOWER

    def cases_to_profile(self) -> list[int]:
        """The puzzles that account for a slowdown, as many as can be profiled in a moment."""
        if not self.is_slower:
            return []
        puzzles = self.estimate.puzzles
        slow = _most_slowed(puzzles[puzzles["finished"]], len(puzzles))
        seconds_before = slow["mean_cost"].cumsum() - slow["mean_cost"]
        return slow["case"][seconds_before < PROFILE_S].tolist()


class CountedSolves:
    """The solves whose times are compared, which are those of the ordinary rounds. If a version
    remembers puzzles from one process to the next, only the first solve of each puzzle counts.
    """

    def __init__(
        self, old: pd.DataFrame, new: pd.DataFrame, all_puzzles: pd.DataFrame, models: OwnModels
    ) -> None:
        """`all_puzzles` is `pairing.by_puzzle(old, new)`. The caller passes it in, because it is
        too slow to make twice.
        """
        sides = {"old": old[~old["long"]], "new": new[~new["long"]]}
        self.remembering: tuple[str, ...] = ()
        # A model that has changed is shuffled anew for each solve, so there a slow first solve is
        # bad luck, and no sign of a cache.
        if not models.problems:
            self.remembering = tuple(name for name in sides if costs.remembers_puzzles(sides[name]))
        if self.remembering:
            sides = {name: solves[costs.is_first_solve(solves)] for name, solves in sides.items()}
        self.old, self.new = sides["old"], sides["new"]
        if len(self.old) < len(old) or len(self.new) < len(new):
            all_puzzles = pairing.by_puzzle(self.old, self.new)
        self.puzzles = pairing.timed_puzzles(all_puzzles)

    def estimate(self, conditions: Conditions) -> SpeedEstimate:
        rounds = 0
        if conditions.took_turns:
            trials = pairing.timed_trials(pairing.by_trial(self.old, self.new))
            rounds = trials["round"].nunique()
            if rounds >= ratios.MIN_ROUNDS:
                return SpeedEstimate(ratios.by_rounds(trials), self.puzzles)
        return SpeedEstimate(ratios.coarse(self.puzzles, conditions.margin, rounds), self.puzzles)

    def why_nothing_is_timed(self, label: str) -> Finding:
        if all((solves["status"] == Status.FEASIBLE).any() for solves in (self.old, self.new)):
            return findings.RunsToTheLimit(solver=label)
        return findings.NothingTimed(solver=label)


def judge_speed(
    old: VersionSolves,
    new: VersionSolves,
    counted: CountedSolves,
    conditions: Conditions,
    threshold: float,
    earlier: list[Finding],
) -> SpeedResult:
    """Judge the speed in the ordinary rounds. The long rounds, or a doubt about the measurement,
    can then overturn a passing verdict. `earlier` is what has been found so far about these
    versions.
    """
    estimate = counted.estimate(conditions)
    result = SpeedResult(
        ratios.verdict(estimate.speed, threshold),
        estimate,
        coverage_of(counted.new),
        lacks_rounds=estimate.speed.is_coarse and not counted.remembering,
    )
    # Long rounds look for a solver that gets slower the longer its process runs. A change of the
    # model alone cannot cause that.
    may_age = conditions.took_turns and not conditions.models.has_one_solver
    if may_age and not counted.remembering and not result.is_slower:
        _add_long_rounds(result, old, new, threshold)

    weakness = _weakness(result, new, conditions, threshold)
    if counted.remembering:
        kind = FindingKind.NOISE if result.is_slower and not weakness else FindingKind.CANNOT_TELL
        result.findings.append(
            findings.RemembersPuzzles(kind=kind, solver=new.label, versions=counted.remembering)
        )
    elif weakness:
        result.findings.append(weakness)

    doubts = findings.of_kind(earlier + result.findings, FindingKind.CANNOT_TELL)
    is_in_doubt = any(doubt.puts_speed_in_doubt for doubt in doubts)
    if weakness or (is_in_doubt and not result.is_slower):
        result.verdict = Verdict.CANNOT_TELL
    result.findings += _describe_change(result, new.label, conditions)
    return result


def _add_long_rounds(
    result: SpeedResult, old: VersionSolves, new: VersionSolves, threshold: float
) -> None:
    long_rounds = LongRounds(old.solves, new.solves)
    verdict, speed = long_rounds.judge(result.estimate.speed, threshold)
    result.coverage = long_rounds.coverage
    if verdict is Verdict.SLOWER:
        result.verdict = verdict
        result.estimate = SpeedEstimate(speed, long_rounds.timed_puzzles(), in_long_rounds=True)
        return
    result.lacks_solves = not long_rounds.coverage.is_enough
    if verdict is Verdict.CANNOT_TELL:
        result.findings.append(findings.RareSlowSolves(solver=new.label, speed=speed))


def _weakness(
    result: SpeedResult, new: VersionSolves, conditions: Conditions, threshold: float
) -> Finding | None:
    """A finding that explains why the measured ratios support no verdict, or None if they do."""
    estimate, verdict = result.estimate, result.verdict
    is_a_change = verdict in (Verdict.SLOWER, Verdict.FASTER)
    has_rounds = estimate.in_long_rounds or not estimate.speed.is_coarse
    # If a model cannot be reordered, further rounds only repeat the same searches. Then it takes
    # more problems to rule out luck.
    needs_problems = is_a_change and has_rounds and conditions.has_fixed_order
    if needs_problems and not ratios.holds_across_problems(estimate.puzzles, verdict):
        problems = estimate.puzzle_count
        return findings.MayBeLuck(solver=new.label, speed=estimate.speed, problems=problems)
    if estimate.in_long_rounds:
        return None
    trials = int(estimate.puzzles["solves"].sum())
    if conditions.models.problems and trials < ratios.MIN_ORDERS:
        return findings.TooFewOrders(solver=new.label, speed=estimate.speed, trials=trials)
    if conditions.models.problems and estimate.speed.is_coarse:
        # A coarse comparison cannot judge a changed model. Its margin allows for timing noise, but
        # not for a lucky or unlucky search.
        return findings.WithinTheNoise(solver=new.label, speed=estimate.speed)
    if not estimate.speed.is_coarse:
        if verdict is Verdict.CANNOT_TELL:
            return findings.WideInterval(solver=new.label, speed=estimate.speed)
        return None

    has_few_solves = trials < MIN_UNITS
    if is_a_change and conditions.took_turns and has_few_solves and not new.is_deterministic:
        # A few solves of a randomised solver prove no change, since its next solve may take a very
        # different time.
        return findings.WithinTheNoise(solver=new.label, speed=estimate.speed)
    if verdict is Verdict.SLOWER:
        return _weakness_of_coarse_slowdown(estimate, new.label, conditions, 1 + threshold / 100)
    return _weakness_of_coarse_pass(estimate, verdict, new.label, conditions, 1 + threshold / 100)


def _weakness_of_coarse_slowdown(
    estimate: SpeedEstimate, label: str, conditions: Conditions, most: float
) -> Finding | None:
    """Why a coarse verdict of "slower" cannot be trusted, or None. `most` is the largest ratio
    within the threshold.
    """
    speed = estimate.speed
    if not conditions.took_turns:
        if max(estimate.raw_ratio, estimate.raw_total_ratio) <= most:
            return findings.RawRatioDisagrees(
                solver=label, speed=speed, raw_ratio=estimate.raw_ratio
            )
    elif conditions.in_rounds and not (speed.typical.value > most and speed.typical.low > 1):
        # If only the total time is slower, one unlucky solve may be the cause. The gate's further
        # rounds can settle that.
        return findings.WithinTheNoise(solver=label, speed=speed)
    return None


def _weakness_of_coarse_pass(
    estimate: SpeedEstimate, verdict: Verdict, label: str, conditions: Conditions, most: float
) -> Finding | None:
    """Why a coarse verdict other than "slower" cannot be trusted, or None. `most` is the largest
    ratio within the threshold.
    """
    speed, raw_ratio = estimate.speed, estimate.raw_ratio
    if raw_ratio > max(ratios.MACHINE_SWING, most):
        return findings.RawRatioTooLarge(solver=label, raw_ratio=raw_ratio, rounds=speed.rounds)
    is_faster_raw = min(raw_ratio, estimate.raw_total_ratio) <= 1 / most
    if verdict is Verdict.FASTER and not conditions.took_turns and not is_faster_raw:
        return findings.RawRatioDisagrees(solver=label, speed=speed, raw_ratio=raw_ratio)
    if round(most, 6) < ratios.BETWEEN_RUNS:
        return findings.ThresholdTooFine(solver=label, rounds=speed.rounds)
    if verdict is Verdict.CANNOT_TELL:
        return findings.WithinTheNoise(solver=label, speed=speed)
    return None


def _describe_change(result: SpeedResult, label: str, conditions: Conditions) -> list[Finding]:
    """The finding that the version is slower or faster, and the puzzles that make it slower."""
    if result.verdict not in (Verdict.SLOWER, Verdict.FASTER):
        return []
    estimate = result.estimate
    change = findings.SpeedChange(
        kind=FindingKind.SLOWER if result.is_slower else FindingKind.IMPROVED,
        solver=label,
        speed=estimate.speed,
        in_long_rounds=estimate.in_long_rounds,
        raw_ratio=None if conditions.took_turns else estimate.raw_ratio,
    )
    found: list[Finding] = [change]
    if result.is_slower:
        found += [
            findings.SlowerOnPuzzle(
                solver=label,
                puzzle=name_of_puzzle(row),
                old_s=row["mean_cost_old"],
                new_s=row["mean_cost"],
                share=row["share"],
            )
            for row in pairing.dicts_of(_most_slowed(estimate.puzzles, MOST_NAMED))
        ]
    return found


def _most_slowed(puzzles: pd.DataFrame, most: int) -> pd.DataFrame:
    """Up to `most` of the puzzles whose time grew most, each with its `share` of all the added
    time. The list ends once it accounts for nine tenths of that time.
    """
    added = (puzzles["mean_corrected"] - puzzles["mean_corrected_old"]).clip(lower=0)
    table = puzzles.assign(share=added / added.sum()).nlargest(most, "share")
    share_before = table["share"].cumsum() - table["share"]
    return table[(share_before < 0.9) & (table["share"] > 0)]
