"""What a comparison of two versions can conclude, and the exit code of each conclusion."""

from collections.abc import Collection
from enum import StrEnum

FAULTS = ("wrong", "disagreement", "lost", "crashed")  # the kinds of finding that make it WRONG


class Verdict(StrEnum):
    """From the worst to the least remarkable. Where several apply, the first is given."""

    WRONG = "wrong"  # a wrong answer, a disagreement, a crash on every solve, or lost ground
    SLOWER = "slower"
    LARGER = "larger"  # in memory
    CANNOT_TELL = "cannot tell"
    FASTER = "faster"
    NO_CHANGE = "no change"

    @staticmethod
    def of(kinds: Collection[str], speeds: Collection[str]) -> "Verdict":
        """From the kinds of all the findings, and the verdicts on speed."""
        if any(kind in FAULTS for kind in kinds):
            return Verdict.WRONG
        for verdict in Verdict:
            if verdict in kinds or verdict in speeds:
                return verdict
        return Verdict.NO_CHANGE

    def exit_code(self, strict: bool = False, all_compared: bool = True) -> int:
        if self is Verdict.WRONG:
            return 1
        if self in (Verdict.SLOWER, Verdict.LARGER):
            return 3
        if strict and (self is Verdict.CANNOT_TELL or not all_compared):
            return 2
        return 0
