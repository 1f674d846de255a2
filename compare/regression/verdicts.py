"""What a comparison of two versions can conclude, and the exit code of each conclusion."""

from enum import StrEnum


class Verdict(StrEnum):
    """The possible verdicts, worst first. Where several apply, the worst is given."""

    # There is a wrong answer, a disagreement, a lost puzzle, a crash on every solve, or a model
    # whose solutions have changed.
    WRONG = "wrong"
    # The new version takes more time, or more memory, by more than the threshold.
    SLOWER = "slower"
    LARGER = "larger"
    # There is too little evidence for the check to pass, but none that it should fail.
    CANNOT_TELL = "cannot tell"
    # With either of these two verdicts, the check passes.
    FASTER = "faster"
    NO_CHANGE = "no change"

    def exit_code(self, strict: bool = False, all_compared: bool = True) -> int:
        if self is Verdict.WRONG:
            return 1
        if self in (Verdict.SLOWER, Verdict.LARGER):
            return 3
        if strict and (self is Verdict.CANNOT_TELL or not all_compared):
            return 2
        return 0


class FindingKind(StrEnum):
    """What a finding means for the verdict. Users see it in the column `kind` of the findings."""

    # The next five kinds are faults, and make the verdict "wrong".
    WRONG = "wrong"
    DISAGREEMENT = "disagreement"
    LOST = "lost"
    CRASHED = "crashed"
    DIFFERENT = "different"  # The solutions of a model have changed.

    # Each of these three leads to the verdict of the same name.
    SLOWER = "slower"
    LARGER = "larger"
    CANNOT_TELL = "cannot tell"

    # A finding of this kind fails the check only if the check is strict.
    NOT_COMPARED = "not compared"

    # The remaining kinds only give information, and do not affect the verdict.
    SLOWER_ON = "slower on"  # a puzzle that accounts for a slowdown
    SLOWER_IN = "slower in"  # a function that accounts for a slowdown
    SOLUTIONS = "solutions"  # A model has changed, but its solutions have not, or only as allowed.
    ERRORS = "errors"
    IMPROVED = "improved"
    GUESSES = "guesses"
    NOISE = "noise"  # a difference that may well be chance
    UNCONFIRMED = "unconfirmed"
    UNCHANGED = "unchanged"

    @property
    def verdict(self) -> Verdict:
        """The best verdict that is still possible after a finding of this kind."""
        if self in FAULTS:
            return Verdict.WRONG
        return _VERDICTS.get(self, Verdict.NO_CHANGE)


FAULTS = (
    FindingKind.WRONG,
    FindingKind.DISAGREEMENT,
    FindingKind.LOST,
    FindingKind.CRASHED,
    FindingKind.DIFFERENT,
)
SLOWDOWN = (FindingKind.SLOWER, FindingKind.SLOWER_ON, FindingKind.SLOWER_IN)
_VERDICTS = {
    FindingKind.SLOWER: Verdict.SLOWER,
    FindingKind.LARGER: Verdict.LARGER,
    FindingKind.CANNOT_TELL: Verdict.CANNOT_TELL,
}


class CommitState(StrEnum):
    """What happened at one commit of a history."""

    FIRST = "first"  # This is the first commit that could be measured.
    GAP = "gap"  # The commit did not build or load.
    BROKE = "broke"  # The commit has a fault that the commit before did not have.
    STILL_BROKEN = "still broken"  # All of the commit's faults were there in the commit before.

    # If a commit has no fault, its state is the verdict on its speed.
    SLOWER = "slower"
    CANNOT_TELL = "cannot tell"
    FASTER = "faster"
    NO_CHANGE = "no change"
