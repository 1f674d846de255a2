"""A history is a run whose solvers are commits, oldest first. Each is compared with the one before
it, to find where the speed changed and where the answers broke.
"""

from typing import NamedTuple

import pandas as pd

from compare.regression.comparison import Comparison, compare_versions
from compare.regression.correctness import check_answers
from compare.regression.costs import CostedRun
from compare.regression.findings import LostAnswer, SolutionsCompared, SolutionsNotCompared, of_kind
from compare.regression.verdicts import CommitState, FindingKind
from compare.verify.status import Status

TIMELINE_COLUMNS = [
    "commit", "subject", "state", "ratio", "low", "high", "total_ratio", "total_low", "total_high",
    "before", "step_ratio", "step_low", "step_high", "step_total_ratio", "failure",
]  # fmt: skip


class CommitStep(NamedTuple):
    """The comparison of one commit with the commit before it."""

    comparison: Comparison
    state: CommitState

    @property
    def before(self) -> str:
        return self.comparison.old

    @property
    def commit(self) -> str:
        return self.comparison.new

    @property
    def is_broken(self) -> bool:
        return self.state in (CommitState.BROKE, CommitState.STILL_BROKEN)

    @property
    def hangs(self) -> bool:
        """Whether the commit times out where the one before did not. Such a commit is measured no
        further, since it would use up the budget.
        """
        return any(
            isinstance(fault, LostAnswer) and fault.failure is Status.TIMEOUT
            for fault in self.comparison.faults
        )


def steps_of(run: CostedRun, threshold: float) -> list[CommitStep]:
    """Compare each commit with the one before it, passing over any that did not build or load, or
    that hang.
    """
    ran = {*run.solves["solver"], *run.models.same_as, *run.models.same_as.values()}
    labels = [each.label for each in run.manifest.solvers if each.label in ran and not each.failure]
    if not labels:
        return []
    steps: list[CommitStep] = []
    before = labels[0]
    for label in labels[1:]:
        comparison = compare_versions(run, before, label, threshold)
        if comparison.is_unchanged and steps and steps[-1].is_broken:
            state = CommitState.STILL_BROKEN
        elif not comparison.faults:
            state = _state_of_speed(comparison)
        elif (steps and steps[-1].hangs) or _inherits_its_faults(run, comparison):
            state = CommitState.STILL_BROKEN
        else:
            state = CommitState.BROKE
        steps.append(CommitStep(comparison, state))
        if not steps[-1].hangs:
            before = label
    return steps


def _state_of_speed(comparison: Comparison) -> CommitState:
    doubts = of_kind(comparison.findings, FindingKind.CANNOT_TELL)
    if comparison.speed and comparison.speed.is_slower:
        return CommitState.SLOWER
    if any(isinstance(doubt, SolutionsCompared | SolutionsNotCompared) for doubt in doubts):
        return CommitState.CANNOT_TELL
    if comparison.speed:
        return CommitState(comparison.speed.verdict)
    was_compared = comparison.shared_puzzles or comparison.is_unchanged
    if not was_compared or any(doubt.solver == comparison.new for doubt in doubts):
        return CommitState.CANNOT_TELL
    return CommitState.NO_CHANGE


def _inherits_its_faults(run: CostedRun, comparison: Comparison) -> bool:
    if of_kind(comparison.findings, FindingKind.DIFFERENT):
        return False
    earlier = check_answers(run, [run.models.measured_as(comparison.old)], must_run=True)
    inherited = {finding.puzzle for finding in earlier if finding.is_fault}
    return all(fault.puzzle in inherited for fault in comparison.faults)


def first_to_last(run: CostedRun, steps: list[CommitStep], threshold: float) -> Comparison:
    """Compare the last commit that does not hang with the first, since small steps can add up."""
    first = steps[0]
    last = steps[-1].before if steps[-1].hangs else steps[-1].commit
    if last in (first.before, first.commit):
        return first.comparison
    return compare_versions(run, first.before, last, threshold)


def timeline(run: CostedRun, steps: list[CommitStep], threshold: float) -> pd.DataFrame:
    """A table with a row for each commit. `ratio` is the typical puzzle's time divided by its time
    at the first commit, and `step_ratio` divides by its time at the commit `before` instead.
    """
    by_commit = {step.commit: step for step in steps}
    rows = []
    for solver in run.manifest.solvers:
        row: dict[str, object] = {
            "commit": solver.label,
            "subject": solver.subject,
            "state": CommitState.GAP.value,
            "before": "",
            "failure": solver.failure,
        }
        if steps and solver.label == steps[0].before:
            row.update(state=CommitState.FIRST.value, ratio=1.0, total_ratio=1.0)
        elif solver.label in by_commit:
            step = by_commit[solver.label]
            since_first = compare_versions(run, steps[0].before, step.commit, threshold)
            row.update(state=step.state.value, before=step.before)
            if since_first.is_unchanged:
                row.update(ratio=1.0, total_ratio=1.0)
            elif since_first.speed:
                row |= since_first.speed.estimate.speed.as_columns()
            if step.comparison.speed:
                row |= step.comparison.speed.estimate.speed.as_columns("step_")
        rows.append(row)
    return pd.DataFrame(rows, columns=TIMELINE_COLUMNS)
