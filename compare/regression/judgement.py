"""The verdict on a whole run folder, put together from comparisons of two versions.

A gate is one comparison, and a history is a list of them. A check of any other run makes one for
each solver of its baseline, or for each pair of its own solvers that it is given.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from compare.analysis.solves import restated
from compare.errors import BadInput, unknown
from compare.regression import findings, history, ratios
from compare.regression.answers import merge_findings
from compare.regression.comparison import (
    Comparison,
    compare_pair,
    compare_solves,
    compare_versions,
)
from compare.regression.correctness import check_answers
from compare.regression.costs import CostedRun, VersionSolves, corrected_for_the_machine
from compare.regression.findings import Finding, of_kind
from compare.regression.speed import Conditions, SpeedResult
from compare.regression.verdicts import FAULTS, FindingKind, Verdict
from compare.runs.manifest import Manifest
from compare.runs.record import Record
from compare.text import plural

GATE_PAIR = ("old", "new")  # the labels of a gate's two versions


class WorkLeft(NamedTuple):
    """What a gate or a history has yet to measure, judging by its results so far."""

    needs_rounds: bool = True
    needs_long_rounds: bool = False
    failed: Sequence[str] = ()  # the versions that get no further turn
    to_retry: Sequence[int] = ()  # the cases whose failure may be chance
    to_profile: Sequence[int] = ()  # the cases that account for a slowdown

    @property
    def is_clear(self) -> bool:
        return not (self.needs_rounds or self.needs_long_rounds)


@dataclass
class Judgement:
    """All that has been found about a run, and the verdict that follows from it."""

    run: CostedRun
    threshold: float  # in percent
    solvers: list[str]  # the labels of the solvers whose answers were checked
    findings: list[Finding]
    comparisons: list[Comparison] = field(default_factory=list)
    steps: list[history.CommitStep] = field(default_factory=list)  # Only a history has steps.
    # While measuring goes on, the comparisons in `deciding` say whether more is needed, and the
    # versions in `dropped` are no longer run.
    deciding: list[Comparison] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    def of_kind(self, *kinds: FindingKind) -> list[Finding]:
        return of_kind(self.findings, *kinds)

    @property
    def compared(self) -> list[Comparison]:
        """The comparisons whose two sides had a puzzle in common."""
        return [comparison for comparison in self.comparisons if comparison.shared_puzzles]

    @property
    def speeds(self) -> list[SpeedResult]:
        """The results on speed, for the comparisons that could be timed."""
        return [comparison.speed for comparison in self.comparisons if comparison.speed]

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """For a history, a row for each commit."""
        return history.timeline(self.run, self.steps, self.threshold)

    @property
    def verdict(self) -> Verdict:
        apply = {finding.kind.verdict for finding in self.findings}
        apply |= {speed.verdict for speed in self.speeds}
        return next((verdict for verdict in Verdict if verdict in apply), Verdict.NO_CHANGE)

    def exit_code(self, strict: bool = False) -> int:
        all_compared = not self.of_kind(FindingKind.NOT_COMPARED)
        return self.verdict.exit_code(strict, all_compared)

    @property
    def failed(self) -> bool:
        return self.exit_code() != 0

    def work_left(self) -> WorkLeft:
        speeds = [comparison.speed for comparison in self.deciding if comparison.speed]
        return WorkLeft(
            needs_rounds=any(comparison.needs_rounds for comparison in self.deciding),
            needs_long_rounds=any(comparison.needs_long_rounds for comparison in self.deciding),
            failed=self.dropped,
            to_retry=sorted({case for each in self.deciding for case in each.to_retry}),
            to_profile=[case for speed in speeds for case in speed.cases_to_profile()],
        )


def judge(record: Record, threshold: float | None = None) -> Judgement:
    """Judge the folder of a gate or a history, by its own threshold unless another is given."""
    if threshold is None:
        threshold = record.manifest.threshold or 0
    if record.manifest.is_series_of_commits:
        return _judge_history(CostedRun(record), threshold)
    return _judge_gate(CostedRun(record), threshold)


def _judge_gate(run: CostedRun, threshold: float) -> Judgement:
    old, new = GATE_PAIR
    comparison = compare_versions(run, old, new, threshold)
    judgement = Judgement(run, threshold, [new], comparison.findings, [comparison])
    judgement.deciding = [comparison]
    if comparison.faults:
        judgement.dropped = [new]
    return judgement


def _judge_history(run: CostedRun, threshold: float) -> Judgement:
    steps = history.steps_of(run, threshold)
    if not steps:
        return Judgement(run, threshold, [], [findings.TooFewCommits()])
    commits = [step.commit for step in steps]
    comparisons = [step.comparison for step in steps]
    found = [finding for comparison in comparisons for finding in comparison.findings]

    # From the comparison of the first commit with the last, only faults, slowdowns and doubts are
    # added, and only of the kinds that no single step has shown.
    overall = history.first_to_last(run, steps, threshold)
    bad_news = {*FAULTS, FindingKind.SLOWER, FindingKind.CANNOT_TELL}
    found += of_kind(overall.findings, *(bad_news - {finding.kind for finding in found}))

    # If a commit in the middle could not be measured, its neighbours are compared instead. For the
    # first or the last commit, nothing can stand in.
    for label in (run.manifest.labels[0], run.manifest.labels[-1]):
        if label != steps[0].before and label not in commits:
            found.append(findings.GapAtAnEnd(solver=label))

    # A commit that hangs is dropped, since it would use up the budget. A commit with a wrong answer
    # is still timed.
    judgement = Judgement(run, threshold, commits, found, comparisons, steps)
    judgement.dropped = [step.commit for step in steps if step.hangs]
    judgement.deciding = [step.comparison for step in steps if not step.hangs]
    if judgement.deciding and not judgement.failed:
        judgement.deciding.append(overall)
    return judgement


def judge_answers(record: Record, threshold: float, new: Sequence[str] = ()) -> Judgement:
    """Begin the check of a run with its solvers' own answers. Where the solvers are versions of
    one another, and some are named as `new`, the faults of the others do not count.
    """
    run = CostedRun(record)
    only_new = bool(new) and run.manifest.compares_versions
    labels = list(dict.fromkeys(new)) if only_new else run.manifest.labels
    return Judgement(run, threshold, labels, check_answers(run, labels, must_run=only_new))


def add_pairs(judgement: Judgement, pairs: Sequence[tuple[str, str]]) -> None:
    """Compare solvers of the run with each other. Each pair has the old one first."""
    run, known = judgement.run, list(judgement.findings)
    for old, new in pairs:
        for label in (old, new):
            if label not in run.manifest.labels:
                raise unknown("solver of this run:", label, run.manifest.labels)
        if old == new:
            raise BadInput("--pair takes two different solvers")
        comparison = compare_pair(run, old, new, judgement.threshold, known)
        _add(judgement, comparison)
        if not comparison.shared_puzzles:
            raise BadInput(comparison.nothing_in_common)


def add_baseline(judgement: Judgement, record: Record) -> None:
    """Compare each solver of the run with the one of the same label in an earlier run."""
    run, baseline = judgement.run, CostedRun(record)
    old, new = baseline.manifest, run.manifest
    judgement.findings += _other_limits(old, new)
    conditions = Conditions(ratios.BETWEEN_RUNS)
    machines = [*old.resumed_on, new.machine, *new.resumed_on]
    others = [machine for machine in machines if not old.machine.is_like(machine)]
    if others:
        conditions = Conditions(ratios.BETWEEN_MACHINES)
        judgement.findings.append(findings.AnotherMachine(was=old.machine, now=others[0]))

    known = list(judgement.findings)
    reasons = restated(record, run.record)
    for label in dict.fromkeys(old.labels + new.labels):
        if label not in new.labels:
            judgement.findings.append(findings.MissingSolver(solver=label, missing_from="run"))
        elif label not in old.labels:
            judgement.findings.append(findings.MissingSolver(solver=label, missing_from="baseline"))
        else:
            before, after = corrected_for_the_machine(baseline.version(label), run.version(label))
            unlike = _given_differently(before, after)
            if unlike:
                reasons.append(
                    f"{label} had the original of {plural(len(unlike), 'problem')} in one run and "
                    "its translation in the other, which is other work. If one was made with "
                    "--like, name the script with --model instead"
                )
                before, after = before.without(unlike), after.without(unlike)
            _add(judgement, compare_solves(before, after, conditions, judgement.threshold, known))

    for why in reasons:
        judgement.findings.append(findings.NotComparable(kind=FindingKind.NOT_COMPARED, why=why))
    if not judgement.compared:
        what = "puzzle" if judgement.comparisons else "solver"
        lack = f"nothing in common: {record.folder} has no row for a {what} of this run"
        raise BadInput(". ".join([lack, *reasons]))


def _given_differently(old: VersionSolves, new: VersionSolves) -> set[str]:
    """The `content` of each problem that reached the solver in one form before, and another now."""
    solves = pd.concat([old.solves, new.solves])
    forms = solves[solves["given"] != ""].groupby("content")["given"].nunique()
    return set(forms.index[forms > 1])


def _add(judgement: Judgement, comparison: Comparison) -> None:
    judgement.comparisons.append(comparison)
    judgement.findings = merge_findings(judgement.findings, comparison.findings)


def _other_limits(old: Manifest, new: Manifest) -> list[Finding]:
    was, now = old.settings, new.settings
    if was.solutions != now.solutions:
        raise BadInput(
            f"nothing in common: the baseline has --solutions {was.solutions} and the "
            f"run {now.solutions}, which is other work"
        )
    found: list[Finding] = []
    if was.timeout != now.timeout:
        found.append(findings.OtherLimit(flag="--timeout", was=was.timeout, now=now.timeout))
    if was.memory != now.memory:
        found.append(findings.OtherLimit(flag="--memory", was=was.memory, now=now.memory))
    return found
