"""Findings on the solutions of the new version's model, compared with those of the old one's."""

from compare.diagnosis.diff.result import Allow, Change, Difference, forbidden_changes
from compare.regression.findings.base import Finding
from compare.regression.verdicts import FindingKind
from compare.text import listing

_CHANGES = {
    Change.ADMITS_MORE: "admits more solutions",
    Change.LOSES_SOME: "loses solutions",
    Change.OBJECTIVE: "has another objective",
    Change.FEASIBILITY: "has another answer to whether there is a solution",
    Change.OPTIMUM: "has another optimum",
}


class SolutionsCompared(Finding, frozen=True, kw_only=True):
    """The model of one problem has changed, and its solutions were compared. The finding's kind is
    "different" if a forbidden change was proved, "cannot tell" if a forbidden change was not ruled
    out, and otherwise "solutions".
    """

    old: str  # the label of the version that has the earlier model
    difference: Difference
    allow: Allow | None

    def reason(self) -> str:
        answer = self.difference.answer
        if self.kind is FindingKind.CANNOT_TELL:
            undecided = [each for each in forbidden_changes(self.allow) if answer(each) is None]
            return f"it is not known whether the model {_CHANGES[undecided[0]]}"
        if self.difference.feasibility_differs:
            if self.difference.other.has_solution:
                return "the model has a solution, and had none"
            return "the model no longer has any solution"
        changes = [words for change, words in _CHANGES.items() if answer(change)]
        if self.kind is FindingKind.DIFFERENT:
            return f"the model {listing(changes)}"
        if changes:
            return f"the model {listing(changes)}, which --allow {self.allow} permits"
        if all(answer(change) is False for change in Change):
            return "the model has the same solutions"
        return f"the model has no change beyond what --allow {self.allow} permits"


class SolutionsNotCompared(Finding, frozen=True, kw_only=True):
    kind: FindingKind = FindingKind.CANNOT_TELL
    why: str

    def reason(self) -> str:
        return self.why
