"""A run whose solvers are commits, oldest first: where speed stepped, and where answers broke."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from compare.analysis.checks import FAULTS, Checker, checked_solves
from compare.runs.record import Record

TIMELINE_COLUMNS = [
    "commit", "subject", "state", "ratio", "low", "high", "total_ratio", "total_low", "total_high",
    "before", "step_ratio", "step_low", "step_high", "step_total_ratio", "failure",
]  # fmt: skip


class Step(NamedTuple):
    """One commit against the one before it."""

    before: str
    commit: str
    state: str  # slower, faster, no change, cannot tell; broke, or still broken
    checker: Checker

    @property
    def hangs(self) -> bool:
        """It times out where the one before did not, so measuring it would use up the budget."""
        lost = (finding for finding in self.checker.found if finding.kind == "lost")
        return any(finding.facts.get("failure") == "timeout" for finding in lost)


def steps(record: Record, solves: pd.DataFrame | None = None) -> list[Step]:
    """Gaps are passed over, and so is a commit that hangs."""
    solves = checked_solves(record) if solves is None else solves
    ran = set(solves["solver"])
    labels = [s.label for s in record.manifest.solvers if not s.failure and s.label in ran]
    found: list[Step] = []
    before = labels[0] if labels else ""
    for label in labels[1:]:
        checker = _compared(record, solves, before, label)
        untimed = "cannot tell" if checker.has("cannot tell", label) else "no change"
        state = checker.speeds[0]["verdict"].replace("not timed", untimed)
        if checker.faulty:
            state = "still broken" if found and found[-1].hangs else "broke"
        found.append(step := Step(before, label, state, checker))
        before = before if step.hangs else label
    return found


def _compared(record: Record, solves: pd.DataFrame, old: str, new: str) -> Checker:
    checker = Checker(record, record.manifest.threshold or 0, solves)
    checker.correctness([old])
    inherited = {finding.puzzle for finding in checker.found if finding.kind in FAULTS}
    checker.found.clear()
    checker.correctness([new])
    checker.pair(old, new)
    checker.found = [f for f in checker.found if f.kind not in FAULTS or f.puzzle not in inherited]
    return checker


def overall(record: Record, found: list[Step]) -> Checker:
    """The last sound commit against the first: small steps can add up."""
    last = found[-1].before if found[-1].hangs else found[-1].commit
    first = found[0].before
    return found[0].checker if last == first else _compared(record, _solves(found), first, last)


def timeline(record: Record, found: list[Step] | None = None) -> pd.DataFrame:
    """A row for each commit. `ratio` is the typical puzzle's time over that at the first commit
    measured, whose state is "first", and `step_ratio` over that at `before`. A commit that did
    not build or load is a "gap".
    """
    found = steps(record) if found is None else found
    by_commit, rows = {step.commit: step for step in found}, []
    for solver in record.manifest.solvers:
        row: dict[str, object] = {"commit": solver.label, "subject": solver.subject, "before": ""}
        row |= {"state": "gap", "failure": solver.failure}
        if found and solver.label == found[0].before:
            row |= {"state": "first", "ratio": 1.0, "total_ratio": 1.0}
        elif step := by_commit.get(solver.label):
            since_first = Checker(record, step.checker.threshold, _solves(found))
            since_first.pair(found[0].before, solver.label)
            own = step.checker.speeds[0]
            row |= since_first.speeds[0] | {"state": step.state, "before": step.before}
            row |= {
                f"step_{n}": own.get(n, np.nan) for n in ("ratio", "low", "high", "total_ratio")
            }
        rows.append(row)
    return pd.DataFrame(rows, columns=TIMELINE_COLUMNS)


def _solves(found: list[Step]) -> pd.DataFrame:
    return found[0].checker.solves
