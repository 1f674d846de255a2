"""A history as a table and in sentences, and the verdict of a gate or a history for its report."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from compare.analysis.solves import rows_of
from compare.regression.findings import AlwaysCrashes, Finding, SpeedChange, SpeedFinding
from compare.regression.judgement import Judgement, judge
from compare.regression.ratios import Ratio
from compare.regression.verdicts import FAULTS, CommitState, FindingKind, Verdict
from compare.report import checks
from compare.report.document import Cell, Table
from compare.runs.manifest import MadeBy
from compare.runs.record import Record
from compare.text import one_line, plural, some


def verdict_of(record: Record) -> list[str]:
    """What a gate or a history concluded, in sentences."""
    if record.manifest.made_by == MadeBy.HISTORY:
        return sentences(judge(record))
    return _sentences_of_gate(judge(record))


def _sentences_of_gate(judgement: Judgement) -> list[str]:
    said = [checks.headline(judgement)]
    if not judgement.compared:  # The gate was interrupted before both versions had run.
        return said
    doubt = checks.doubt_in_headline(judgement)
    for result in judgement.speeds:
        speed = result.estimate.speed
        if not (isinstance(doubt, SpeedFinding) and doubt.speed == speed):
            said.append(f"In the new version {speed}.")
    puzzles = [finding.puzzle for finding in judgement.of_kind(FindingKind.SLOWER_ON)]
    if puzzles:
        said.append(f"The puzzles that add most time: {some(puzzles)}.")
    for finding in judgement.of_kind(FindingKind.SLOWER_IN):
        said.append(f"Where the time went: {finding.reason()}.")
    _, *columns = zip(*checks.side_cells(judgement), strict=True)
    costs = [f"{heading} {old} and {new}" for heading, old, new in columns if {old, new} != {"-"}]
    said.append(f"Old and new: {'; '.join(costs)}.")
    return said


def sentences(judgement: Judgement) -> list[str]:
    """What a history concluded. Only the commits at which something happened are named."""
    if not judgement.steps:
        return [f"Cannot tell: {_first_reason(judgement.findings)}."]
    said = _changes_at_commits(judgement) + _changes_overall(judgement) + _doubts(judgement)
    if judgement.verdict is Verdict.NO_CHANGE:
        measured = plural(len(judgement.steps) + 1, "commit")
        said.append(f"No step beyond {judgement.threshold:g}% and no broken answer in {measured}.")
    if judgement.verdict in (Verdict.NO_CHANGE, Verdict.FASTER) and judgement.speeds:
        said.append(checks.could_have_missed(judgement))
    return said


def _changes_at_commits(judgement: Judgement) -> list[str]:
    said = []
    first = judgement.steps[0]
    if first.state is CommitState.STILL_BROKEN:
        where = f"at {first.before}, and still at {first.commit}"
        why = _first_reason(first.comparison.faults)
        said.append(f"Answers were already wrong {where}: {why}.")
    for step in judgement.steps:
        where = f"at {step.commit} ({judgement.run.manifest.solver(step.commit).subject})"
        if step.state is CommitState.BROKE:
            said.append(f"Answers broke {where}: {_first_reason(step.comparison.faults)}.")
        elif step.state in (CommitState.SLOWER, CommitState.FASTER):
            changes = [each for each in step.comparison.findings if isinstance(each, SpeedChange)]
            said.append(f"{step.state.capitalize()} {where}: {_first_reason(changes)}.")
    return said


def _changes_overall(judgement: Judgement) -> list[str]:
    """Sentences on changes from the first commit to the last that no single step accounts for."""
    said = []
    faults = judgement.of_kind(*FAULTS)
    if faults and not any(comparison.faults for comparison in judgement.comparisons):
        said.append(f"Answers broke from first to last: {_first_reason(faults)}.")
    slower = judgement.of_kind(FindingKind.SLOWER)
    if slower and not any(speed.is_slower for speed in judgement.speeds):
        said.append(f"No one commit stands out, but from first to last {_first_reason(slower)}.")
    return said


def _doubts(judgement: Judgement) -> list[str]:
    broken = {comparison.new for comparison in judgement.comparisons if comparison.faults}
    doubts = [
        doubt for doubt in judgement.of_kind(FindingKind.CANNOT_TELL) if doubt.solver not in broken
    ]
    if not doubts:
        return []
    commits = dict.fromkeys(doubt.solver or "every commit" for doubt in doubts)
    return [f"Cannot tell at {some(list(commits), 8)}; at the first, {_first_reason(doubts)}."]


def _first_reason(findings: Sequence[Finding]) -> str:
    first = findings[0]
    if isinstance(first, AlwaysCrashes):
        return f"it crashed {first.reason()}"
    return ": ".join(filter(None, [first.puzzle, first.reason()]))


def as_text(timeline: pd.DataFrame, said: list[str]) -> str:
    lines = [one_line(sentence, checks.LONGEST_LINE) for sentence in said]
    return "\n".join([checks.aligned(table(timeline)), "", *lines])


def table(timeline: pd.DataFrame) -> list[list[str]]:
    """The headings, and then a row for each commit."""
    headings = ["commit", "state", "time, over the first", "over the one before", "subject"]
    return [headings, *map(cells, rows_of(timeline))]


def commits_table(timeline: pd.DataFrame) -> Table:
    headings, *rows = ([Cell(text) for text in row] for row in table(timeline))
    return Table(headings, rows, text_columns=range(len(headings)), style="commits")


def cells(row: Any) -> list[str]:
    """The cells of one row of the timeline."""
    since_first = Ratio(row["ratio"], row["low"], row["high"])
    step = Ratio(row["step_ratio"], row["step_low"], row["step_high"])
    subject = one_line(row["subject"], 50)
    if row["failure"]:
        subject += f" [{row['failure']}]"
    return [row["commit"], row["state"], _if_measured(since_first), _if_measured(step), subject]


def _if_measured(ratio: Ratio) -> str:
    return "" if math.isnan(ratio.low) else str(ratio)
