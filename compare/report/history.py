"""A history as a table and in sentences."""

import math
from collections.abc import Sequence
from typing import Any

from compare.analysis.solves import rows_of
from compare.regression.findings import AlwaysCrashes, Finding, SpeedChange
from compare.regression.judgement import Judgement
from compare.regression.ratios import CONFIDENCE, Ratio
from compare.regression.verdicts import FAULTS, CommitState, FindingKind
from compare.report import captions, model_changes
from compare.report.document import Cell, Table, Tone, cells
from compare.text import one_line, some

_TONES = {
    CommitState.BROKE: Tone.BAD,
    CommitState.STILL_BROKEN: Tone.BAD,
    CommitState.SLOWER: Tone.BAD,
    CommitState.CANNOT_TELL: Tone.DOUBT,
    CommitState.GAP: Tone.MUTED,
}


def sentences(judgement: Judgement) -> list[str]:
    """A sentence for each commit at which something happened."""
    if not judgement.steps:
        return []
    said = _changes_at_commits(judgement) + _changes_overall(judgement)
    if judgement.failed:  # Unless the history has failed, its headline gives the doubts.
        said += _doubts(judgement)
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
            faults = step.comparison.faults
            what = (
                "Solutions changed" if faults[0].kind is FindingKind.DIFFERENT else "Answers broke"
            )
            said.append(f"{what} {where}: {_first_reason(faults)}.")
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


def commits_table(judgement: Judgement) -> Table:
    run = judgement.run
    headings = cells("commit", "state", "over the first", "over the one before", "subject")
    rows = [cells_of(row) for row in rows_of(judgement.timeline)]
    method = (
        f"Timed in {captions.rounds(run.manifest)}. The threshold is {judgement.threshold:g}%, "
        f"with {CONFIDENCE:.0%} intervals."
    )
    notes = [method, *model_changes.how_luck_was_varied(judgement)] if judgement.speeds else []
    title = f"Time of the typical {run.noun}"
    return Table(headings, rows, title, notes, text_columns=(0, 1, 4), style="commits")


def cells_of(row: Any) -> list[Cell]:
    """The cells of one row of the timeline."""
    subject = one_line(row["subject"], 50)
    if row["failure"]:
        subject += f" [{row['failure']}]"
    return [
        Cell(row["commit"]),
        Cell(row["state"], tone=_TONES.get(row["state"], Tone.PLAIN)),
        _ratio_cell(Ratio(row["ratio"], row["low"], row["high"])),
        _ratio_cell(Ratio(row["step_ratio"], row["step_low"], row["step_high"])),
        Cell(subject),
    ]


def _ratio_cell(ratio: Ratio) -> Cell:
    if math.isnan(ratio.low):
        return Cell("")
    return Cell(ratio.figure, ratio.interval)
