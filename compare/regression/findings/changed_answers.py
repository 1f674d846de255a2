"""Findings on the new version's answers, compared with the old one's."""

from math import inf

from compare.analysis.quality import cost
from compare.regression.findings.base import Finding
from compare.regression.verdicts import FindingKind
from compare.text import duration, plural
from compare.verify.status import Status
from solvers.problems.objective import Value


class LostAnswer(Finding, frozen=True, kw_only=True):
    """The base of the findings in which the new version fails where the old one did not."""

    failure: Status | None  # the status of the first solve that gave no answer


class LostPuzzle(LostAnswer, frozen=True, kw_only=True):
    """A puzzle that the old version answers and the new one fails. The finding's kind is "lost", or
    "cannot tell" if a lower memory limit explains the failure.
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
    """The new version fails more often. The finding's kind is "lost" once chance is ruled out, and
    "cannot tell" until then.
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
    """Puzzles that took nearly the time limit now time out. The finding's kind is "noise" if at
    least as many other puzzles were gained, and otherwise "cannot tell".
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
    """All of one version's unconfirmed claims are also made by the other version. True or not, such
    claims are no regression, so this finding takes the place of UnconfirmedClaims.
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
    """On one problem, the new version's best value is worse than the old one's worst. The finding's
    kind is "lost" once chance is ruled out, and "cannot tell" until then.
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
    """The new version more often ends at a worse value than at a better one. The finding's kind is
    "lost" once chance is ruled out, and "cannot tell" until then.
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
