"""Findings on one version's own answers: those that are wrong, unconfirmed or missing."""

from typing import NamedTuple

from compare.regression.findings.base import Finding
from compare.regression.verdicts import FindingKind
from compare.text import listing, plural
from compare.verify.status import Status
from solvers.problems.objective import Value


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
    """The answers to one puzzle cannot all be right. Each solver that gave one of them gets this
    finding.
    """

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
