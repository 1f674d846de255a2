"""A run whose solvers are commits, oldest first: where speed stepped, and where answers broke."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.study import Study
from compare.regression.comparison import Comparison, checked_solves, compare_versions
from compare.regression.verdicts import FAULTS
from compare.runs.record import Record

TIMELINE_COLUMNS = [
    "commit", "subject", "state", "ratio", "low", "high", "total_ratio", "total_low", "total_high",
    "before", "step_ratio", "step_low", "step_high", "step_total_ratio", "failure",
]  # fmt: skip


class CommitStep(NamedTuple):
    """One commit against the one before it."""

    before: str
    commit: str
    state: str  # slower, faster, no change, cannot tell; broke, or still broken
    checker: Comparison

    @property
    def hangs(self) -> bool:
        """It times out where the one before did not, so measuring it would use up the budget."""
        lost = (finding for finding in self.checker.found if finding.kind == "lost")
        return any(finding.facts.get("failure") == "timeout" for finding in lost)


def steps(record: Record, threshold: float, solves: pd.DataFrame) -> list[CommitStep]:
    """Gaps are passed over, and so is a commit that hangs."""
    ran = set(solves["solver"])
    labels = [s.label for s in record.manifest.solvers if not s.failure and s.label in ran]
    found: list[CommitStep] = []
    before = labels[0] if labels else ""
    for label in labels[1:]:
        checker = compare_versions(record, threshold, solves, before, label)
        if not checker.faulty:
            state = _state_of_speed(checker, label)
        elif (found and found[-1].hangs) or _inherits_its_faults(checker, before):
            state = "still broken"
        else:
            state = "broke"
        step = CommitStep(before, label, state, checker)
        found.append(step)
        if not step.hangs:
            before = label
    return found


def _state_of_speed(checker: Comparison, label: str) -> str:
    if checker.speeds and checker.speeds[0]["puzzles"]:
        return str(checker.speeds[0]["verdict"])
    if checker.has("cannot tell", label) or not checker.speeds:
        return "cannot tell"
    return "no change"


def _inherits_its_faults(checker: Comparison, before: str) -> bool:
    earlier = Comparison(checker.record, checker.threshold, checker.solves)
    earlier.correctness([before])
    inherited = {finding.puzzle for finding in earlier.found if finding.kind in FAULTS}
    return all(finding.puzzle in inherited for finding in checker.found if finding.kind in FAULTS)


def overall(found: list[CommitStep]) -> Comparison:
    """The last commit that does not hang, against the first: small steps can add up."""
    last = found[-1].before if found[-1].hangs else found[-1].commit
    first = found[0]
    if last in (first.before, first.commit):
        return first.checker
    return _since_first(found, last)


def _since_first(found: list[CommitStep], commit: str) -> Comparison:
    first = found[0].checker
    return compare_versions(first.record, first.threshold, first.solves, found[0].before, commit)


def timeline(record: Record, found: list[CommitStep] | None = None) -> pd.DataFrame:
    """A row for each commit. `ratio` is the typical puzzle's time over that at the first commit
    measured, whose state is "first", and `step_ratio` over that at `before`. A commit that did
    not build or load is a "gap".
    """
    if found is None:
        found = steps(record, record.manifest.threshold or 0, checked_solves(record))
    by_commit, rows = {step.commit: step for step in found}, []
    for solver in record.manifest.solvers:
        row: dict[str, object] = {"commit": solver.label, "subject": solver.subject, "before": ""}
        row |= {"state": "gap", "failure": solver.failure}
        if found and solver.label == found[0].before:
            row |= {"state": "first", "ratio": 1.0, "total_ratio": 1.0}
        elif step := by_commit.get(solver.label):
            since_first = next(iter(_since_first(found, solver.label).speeds), {})
            own = next(iter(step.checker.speeds), {})
            row |= since_first | {"state": step.state, "before": step.before}
            row |= {
                f"step_{n}": own.get(n, np.nan) for n in ("ratio", "low", "high", "total_ratio")
            }
        rows.append(row)
    return pd.DataFrame(rows, columns=TIMELINE_COLUMNS)


def timeline_of(study: Study) -> pd.DataFrame | None:
    """If the study is of one history."""
    record = study.versions
    return timeline(record) if record and record.manifest.made_by == "history" else None
