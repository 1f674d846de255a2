"""The one verdict on the folder of a gate or a history, for every command that reads it.

A gate is one comparison of two versions, and a history is a list of them.
"""

from dataclasses import dataclass, field
from typing import Any

from compare.regression import history
from compare.regression.answers import Finding
from compare.regression.comparison import Comparison, checked_solves, compare_versions
from compare.regression.verdicts import FAULTS, Verdict
from compare.runs.record import Record

_DECISIVE = (*FAULTS, Verdict.SLOWER, Verdict.CANNOT_TELL)


@dataclass
class Judgement:
    record: Record
    threshold: float
    comparisons: list[Comparison]  # of each version with the one before it
    findings: list[Finding]
    steps: list[history.CommitStep] = field(default_factory=list)  # of a history: its comparisons
    overall: Comparison | None = None  # of a history: its last commit against its first

    @property
    def speeds(self) -> list[dict[str, Any]]:
        return [row for comparison in self.comparisons for row in comparison.speeds]

    @property
    def kinds(self) -> set[str]:
        return {finding.kind for finding in self.findings}

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.kinds, [row["verdict"] for row in self.speeds])

    def exit_code(self, strict: bool = False) -> int:
        return self.verdict.exit_code(strict, "not compared" not in self.kinds)

    @property
    def failed(self) -> bool:
        return self.exit_code() != 0


def judge(record: Record, threshold: float | None = None) -> Judgement:
    """The threshold is the folder's own, unless another is given."""
    if threshold is None:
        threshold = record.manifest.threshold or 0
    solves = checked_solves(record)
    if record.manifest.made_by == "gate":
        comparison = compare_versions(record, threshold, solves, "old", "new")
        return Judgement(record, threshold, [comparison], comparison.found)

    steps = history.steps(record, threshold, solves)
    if not steps:
        return Judgement(record, threshold, [], [Finding("cannot tell", "", "", "one commit", {})])
    findings = [finding for step in steps for finding in step.checker.found]
    overall = history.overall(steps)
    known = {finding.kind for finding in findings}
    findings += [f for f in overall.found if f.kind in _DECISIVE and f.kind not in known]
    # A gap in the middle is bridged by its neighbours. Nothing shows what happened at an end.
    measured = {steps[0].before, *(step.commit for step in steps)}
    for label in (record.manifest.labels[0], record.manifest.labels[-1]):
        if label not in measured:
            findings.append(Finding("cannot tell", label, "", "gap at an end", {}))
    comparisons = [step.checker for step in steps]
    return Judgement(record, threshold, comparisons, findings, steps, overall)
