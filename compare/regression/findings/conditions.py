"""Findings on what was not measured, or not under the same conditions on both sides."""

from compare.engine.machine import Machine
from compare.regression import ratios
from compare.regression.findings.base import USE_GATE, Finding
from compare.regression.verdicts import FindingKind
from compare.text import plural


class PartialRun(Finding, frozen=True, kw_only=True):
    """The run is incomplete. The finding's kind is "cannot tell" if a puzzle was never tried, and
    "not compared" if only repeats are missing.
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
    """The two sides cannot be compared, in whole or in part. The finding's kind is "cannot tell" if
    the check cannot pass without that comparison, and otherwise "not compared".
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
