"""Everything that a check can find. Each type holds its own facts, and puts them into words.

A finding's `kind` says what it means for the verdict. Most types always have the same kind. The
others leave it to the code that makes them, and their docstrings say how that chooses.
"""

from collections.abc import Iterable
from math import inf
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from compare.analysis.quality import cost
from compare.analysis.solves import puzzle_name
from compare.engine.machine import Machine
from compare.regression import ratios
from compare.regression.ratios import Speed
from compare.regression.verdicts import FAULTS, FindingKind
from compare.runs.manifest import Growth
from compare.text import duration, listing, plural
from compare.verify.status import Status
from solvers.problems.objective import Value

USE_GATE = "`compare gate` runs both versions side by side, and can tell"


class Finding(Struct, frozen=True, kw_only=True):
    """One thing that a check has found.

    These are Structs because every run imports them, and so many dataclasses are slow to define.
    """

    kind: FindingKind
    solver: str = ""  # empty if it is about the whole run
    puzzle: str = ""  # empty if it is about no puzzle in particular

    # These say whether this finding makes a gate go on with ordinary rounds, or with long rounds.
    needs_rounds: ClassVar[bool] = False
    needs_long_rounds: ClassVar[bool] = False
    # If this is true and the finding's kind is "cannot tell", the measured times are not trusted.
    puts_speed_in_doubt: ClassVar[bool] = False

    @property
    def is_fault(self) -> bool:
        return self.kind in FAULTS

    def reason(self) -> str:
        """What was found, in words that follow the names of the solver and the puzzle."""
        raise NotImplementedError


def of_kind(findings: Iterable[Finding], *kinds: FindingKind) -> list[Finding]:
    return [finding for finding in findings if finding.kind in kinds]


def name_of_puzzle(row: Any) -> str:
    """How a finding names the puzzle of a row."""
    if row.get("formulation"):
        return f"{puzzle_name(row)} as {row['formulation']}"
    return puzzle_name(row)


# One version's own answers.


class WrongAnswer(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.WRONG
    detail: str

    def reason(self) -> str:
        return self.detail


class SolverSays(NamedTuple):
    """One side of a disagreement."""

    solver: str
    status: Status
    solutions: int
    optimises: bool
    objective: Value | None
    bound: Value | None

    def __str__(self) -> str:
        if self.optimises and self.status is Status.SOLVED:
            return f"{self.solver} says the optimum is {self.objective}"
        if self.optimises and self.status is not Status.UNSOLVABLE:
            values = {"objective": self.objective, "bound": self.bound}
            known = [f"{name} {value}" for name, value in values.items() if value is not None]
            return f"{self.solver} has {listing(known)}"
        if self.solutions:
            return f"{self.solver} says {plural(self.solutions, 'solution')}"
        return f"{self.solver} says none"


class ConflictingAnswers(Finding, frozen=True, kw_only=True):
    """The answers to one puzzle cannot all be right. Each solver in it gets this finding."""

    kind: FindingKind = FindingKind.DISAGREEMENT
    answers: tuple[SolverSays, ...]

    def reason(self) -> str:
        return ", ".join(map(str, self.answers))


class UnconfirmedClaims(Finding, frozen=True, kw_only=True):
    """No other solver could confirm these claims, such as a count or an optimum."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    count: int

    def reason(self) -> str:
        return f"nothing confirms {plural(self.count, 'claim')}"


class AlwaysCrashes(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CRASHED
    first_error: str

    def reason(self) -> str:
        return f"on every solve, first with: {self.first_error}"


class SomeCrashes(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.ERRORS
    count: int
    first_error: str

    def reason(self) -> str:
        return f"it crashed on {plural(self.count, 'solve')}, first with: {self.first_error}"


class NothingVerified(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "it gave no answer, so nothing was verified"


# What was not measured, or not under the same conditions.


class PartialRun(Finding, frozen=True, kw_only=True):
    """The run is incomplete. That is "cannot tell" if a puzzle was never tried, and "not compared"
    if only repeats are missing.
    """

    done: int
    planned: int

    def reason(self) -> str:
        return f"the run is partial: {self.done:,} of {self.planned:,} solves"


class UntriedPuzzles(Finding, frozen=True, kw_only=True):
    """A gate or a history has not yet been through all its puzzles."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    count: int
    needs_rounds = True

    def reason(self) -> str:
        return (
            f"the run is partial: it stopped with {plural(self.count, 'puzzle')} untried; a gate "
            "that ran out of time needs more --budget or a smaller --sample"
        )


class NotComparable(Finding, frozen=True, kw_only=True):
    """Some or all of the two sides cannot be compared. Where a pass would rest on that
    comparison, it is "cannot tell", and otherwise "not compared".
    """

    why: str

    def reason(self) -> str:
        return self.why


class OtherLimit(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOT_COMPARED
    flag: str
    was: float
    now: float

    def reason(self) -> str:
        return f"other limits: {self.flag} was {self.was:g}, and is {self.now:g}"


class MissingPuzzles(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOT_COMPARED
    missing_from: str  # "run" or "baseline"
    count: int

    def reason(self) -> str:
        return f"other puzzles: the {self.missing_from} lacks {plural(self.count, 'puzzle')}"


class MissingSolver(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOT_COMPARED
    missing_from: str  # "run" or "baseline"

    def reason(self) -> str:
        return f"this solver is missing from the {self.missing_from}"


class AnotherMachine(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    was: Machine
    now: Machine
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"another machine ({self.was}; now {self.now}), so only a "
            f"{ratios.BETWEEN_MACHINES:g}-fold slowdown would show; {USE_GATE}"
        )


class TookNoTurns(Finding, frozen=True, kw_only=True):
    """One of the two solvers was added to the run later."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    other: str

    def reason(self) -> str:
        return f"it did not take turns with {self.other}; {USE_GATE}"


class NotItsOwnCode(Finding, frozen=True, kw_only=True):
    """A version may have used a file of another version."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    why: str
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return self.why


class SameCommit(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.UNCHANGED
    commit: str

    def reason(self) -> str:
        return f"both versions are commit {self.commit[:7]}, with nothing changed"


class TooFewCommits(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "fewer than two commits could be measured"


class GapAtAnEnd(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "it could not be measured, and it is an end of the range"


# The new version's answers against the old one's.


class LostAnswer(Finding, frozen=True, kw_only=True):
    """The base of the findings in which the new version fails where the old one did not."""

    failure: Status | None  # the status of the first solve that gave no answer


class LostPuzzle(LostAnswer, frozen=True, kw_only=True):
    """A puzzle that the old version answers and the new one fails. It is "lost", or "cannot tell"
    if a lower memory limit explains it.
    """

    old_s: float
    detail: str

    def reason(self) -> str:
        text = f"was answered in {duration(self.old_s)}, now {self.failure}"
        if self.detail:
            text += f" ({self.detail})"
        return text


class FailureCounts(LostAnswer, frozen=True, kw_only=True):
    """The base of the findings on failures that strike at random, on no puzzle in particular."""

    trials: int
    only_new: int  # the trials that only the new version failed
    only_old: int
    detail: str

    def reason(self) -> str:
        first = ": ".join(filter(None, [self.failure, self.detail]))
        return (
            f"of {plural(self.trials, 'solve')}, it failed {self.only_new:,} that the old version "
            f"answered (first with {first}), and the old one {self.only_old:,} that it answered"
        )


class FailsMoreOften(FailureCounts, frozen=True, kw_only=True):
    """The new version fails more often. It is "lost" once chance is ruled out, and "cannot tell"
    until then.
    """

    needs_rounds = True
    needs_long_rounds = True


class FailsByChance(FailureCounts, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOISE

    def reason(self) -> str:
        return f"{super().reason()}; that may be chance"


class NotTriedAgain(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    count: int

    def reason(self) -> str:
        return (
            f"it failed on {plural(self.count, 'puzzle')} that the old version answered, and there "
            "was no time to try again"
        )


class TimeoutsNearTheLimit(Finding, frozen=True, kw_only=True):
    """Puzzles that took nearly the time limit now time out. It is "noise" if as many other puzzles
    were gained, and otherwise "cannot tell".
    """

    count: int
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"it now times out on {plural(self.count, 'puzzle')} that took over a third of this "
            "time limit before; a higher --timeout would show by how much"
        )


class GainedPuzzles(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.IMPROVED
    count: int

    def reason(self) -> str:
        return f"now answers {plural(self.count, 'more puzzle')}"


class OtherCount(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.DISAGREEMENT
    was: int
    now: int

    def reason(self) -> str:
        return f"it finds {plural(self.now, 'solution')}, and found {self.was}"


class SharedClaims(Finding, frozen=True, kw_only=True):
    """Both versions make all of this one's unconfirmed claims. True or not, those are no
    regression, so this finding takes the place of UnconfirmedClaims.
    """

    kind: FindingKind = FindingKind.UNCONFIRMED
    count: int

    def reason(self) -> str:
        return (
            f"both versions give the same answer on {plural(self.count, 'puzzle')} where no other "
            "solver could confirm it"
        )


class RefutedByOldVersion(Finding, frozen=True, kw_only=True):
    """The new version claims an optimum, a bound or that there is no solution, and a solution of
    the old version refutes that claim.
    """

    kind: FindingKind = FindingKind.WRONG
    status: Status
    old_value: Value | None

    def reason(self) -> str:
        claims = {Status.SOLVED: "optimum", Status.UNSOLVABLE: "none"}
        claim = claims.get(self.status, "bound")
        return f"false {claim}: the old version has a solution of value {self.old_value}"


class WorseSolution(LostAnswer, frozen=True, kw_only=True):
    """On one problem, the new version's best value is worse than the old one's worst. It is
    "lost" once chance is ruled out, and "cannot tell" until then.
    """

    sense: str
    # These two are costs, so less is better. Infinity stands for no solution.
    old_worst: Value
    new_best: Value
    tries: int
    needs_rounds = True

    def reason(self) -> str:
        if self.new_best == inf:
            best = "it found no solution"
        else:
            best = f"its best value is {cost(self.new_best, self.sense)}"
        worst = cost(self.old_worst, self.sense)
        return f"{best} in {plural(self.tries, 'solve')}, and the old version's worst is {worst}"


class WorseMoreOften(Finding, frozen=True, kw_only=True):
    """The new version more often ends at a worse value than at a better one. It is "lost" once
    chance is ruled out, and "cannot tell" until then.
    """

    worse: int
    better: int
    needs_rounds = True

    def reason(self) -> str:
        return (
            f"its solution was worse than the old version's in {plural(self.worse, 'solve')}, and "
            f"better in {self.better:,}"
        )


class GuessesChanged(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.GUESSES
    count: int
    was: float
    now: float

    def reason(self) -> str:
        return (
            f"guess counts changed on {plural(self.count, 'puzzle')}: "
            f"in all, from {self.was:,.0f} to {self.now:,.0f}"
        )


# Time.


class NothingTimed(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "no puzzle was timed on both sides"


class RunsToTheLimit(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.NOISE

    def reason(self) -> str:
        return "it runs to the time limit, so only its solutions were compared"


class RemembersPuzzles(Finding, frozen=True, kw_only=True):
    """A version seems to cache its answers. It is "cannot tell", or "noise" if the new version is
    slower all the same.
    """

    versions: tuple[str, ...]  # "old", "new" or both
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"the {listing(list(self.versions))} version was far slower at its first sight of a "
            "puzzle than later, as with a cache on disk, so only those first solves were compared"
        )


class SpeedFinding(Finding, frozen=True, kw_only=True):
    """The base of the findings whose sentence quotes the measured ratios."""

    speed: Speed


class SpeedChange(SpeedFinding, frozen=True, kw_only=True):
    """The speed has changed by more than the threshold. It is "slower" or "improved"."""

    in_long_rounds: bool
    # This is the uncorrected ratio, or None if no correction for the machine's speed was made.
    raw_ratio: float | None

    def reason(self) -> str:
        if self.in_long_rounds:
            return f"in a process that has been running for a while, {self.speed}"
        if self.raw_ratio is None:
            return str(self.speed)
        return f"{self.speed}, corrected for the machine's speed (raw ratio {self.raw_ratio:.2f})"


class WideInterval(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    needs_rounds = True

    def reason(self) -> str:
        return (
            f"after {plural(self.speed.rounds, 'round')} {self.speed}; more --budget narrows the "
            "intervals, unless the change is close to the threshold"
        )


class RareSlowSolves(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    needs_long_rounds = True
    puts_speed_in_doubt = True

    def reason(self) -> str:
        return (
            f"in a process that has been running for a while, {self.speed}; more --budget may show "
            "whether its slow solves are chance"
        )


class WithinTheNoise(SpeedFinding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        problem = f"{self.speed}, which may be the noise of a coarse comparison"
        return _with_advice(problem, self.speed.rounds)


class RawRatioDisagrees(SpeedFinding, frozen=True, kw_only=True):
    """Only the correction for the machine's speed makes the change pass the threshold."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    raw_ratio: float

    def reason(self) -> str:
        problem = (
            f"corrected for the machine's speed, {self.speed}, but the raw ratio of wall times is "
            f"{self.raw_ratio:.2f}"
        )
        return _with_advice(problem, self.speed.rounds)


class RawRatioTooLarge(Finding, frozen=True, kw_only=True):
    """The correction for the machine's speed explains away more than a machine plausibly does."""

    kind: FindingKind = FindingKind.CANNOT_TELL
    raw_ratio: float
    rounds: int

    def reason(self) -> str:
        problem = (
            f"wall times are {self.raw_ratio:.2f} times as long, and no more than "
            f"{ratios.MACHINE_SWING:g} is put down to the machine"
        )
        return _with_advice(problem, self.rounds)


class ThresholdTooFine(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    rounds: int

    def reason(self) -> str:
        least = ratios.BETWEEN_RUNS - 1
        problem = f"a coarse comparison cannot honour a threshold under {least:.0%}"
        return _with_advice(problem, self.rounds)


def _with_advice(problem: str, rounds: int) -> str:
    """Add advice to the text `problem` on how to get a more precise comparison."""
    if not rounds:
        return f"{problem}; {USE_GATE}"
    done = f"only {rounds} of the {ratios.MIN_ROUNDS} rounds needed were done"
    return f"{done}, and {problem}; give a gate more --budget or a smaller --sample"


class SlowerOnPuzzle(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.SLOWER_ON
    old_s: float
    new_s: float
    share: float

    def reason(self) -> str:
        times = f"from {duration(self.old_s)} to {duration(self.new_s)}"
        return f"{times}, {self.share:.0%} of the added time"


class SlowerInFunction(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.SLOWER_IN
    growth: Growth

    def reason(self) -> str:
        growth = self.growth
        before = duration(growth.old_s) if growth.old_s else "nothing"
        return (
            f"{growth.function} ({growth.file}:{growth.line}) went from {before} to "
            f"{duration(growth.new_s)} under the profiler, {growth.share:.0%} of the added time"
        )


# Memory.


class MoreMemory(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.LARGER
    old_mb: float
    new_mb: float

    def reason(self) -> str:
        return (
            f"its memory went from {self.old_mb:,.1f} MB to {self.new_mb:,.1f} MB, "
            f"{self.new_mb / self.old_mb:.2f} times as much"
        )


class MemoryNotMeasured(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL

    def reason(self) -> str:
        return "memory was not measured on both sides"
