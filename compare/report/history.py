"""The outcome of `compare history`, and the verdict of a gate or a history for its report."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from compare.analysis.findings import some
from compare.regression.answers import Finding
from compare.regression.comparison import SPEED_COLUMNS, sides
from compare.regression.judgement import Judgement, judge
from compare.regression.ratios import Ratio, Speed
from compare.regression.verdicts import FAULTS, Verdict
from compare.report import checks
from compare.report.findings import in_words, ratio_text, speed_text
from compare.report.tables import rows_of
from compare.runs.record import Record
from compare.text import one_line, plural

_TOLD = {"broke": "Answers broke at", "slower": "Slower at", "faster": "Faster at"}


def sentences(judgement: Judgement) -> list[str]:
    """Of a history. Only the commits at which something happened are named."""
    steps, findings = judgement.steps, judgement.findings
    subjects = {solver.label: solver.subject for solver in judgement.record.manifest.solvers}
    if not steps:
        return [f"Cannot tell: {_why(findings, ['cannot tell'])}."]
    said = []
    if steps[0].state == "still broken":
        first, why = steps[0].before, _why(steps[0].checker.found, FAULTS)
        said.append(
            f"Answers were already wrong at {first}, and still at {steps[0].commit}: {why}."
        )
    for step in steps:
        if step.state in _TOLD:
            kinds = FAULTS if step.state == "broke" else ("slower", "improved")
            why = _why(step.checker.found, kinds)
            said.append(f"{_TOLD[step.state]} {step.commit} ({subjects[step.commit]}): {why}.")
    if judgement.verdict is Verdict.WRONG and not any(step.checker.faulty for step in steps):
        said.append(f"Answers broke from first to last: {_why(findings, FAULTS)}.")
    is_slower_at_a_step = any(step.checker.has("slower", step.commit) for step in steps)
    if "slower" in judgement.kinds and not is_slower_at_a_step:
        why = _why(findings, ["slower"])
        said.append(f"No one commit stands out, but from first to last {why}.")
    broken = {step.commit for step in steps if step.checker.faulty}
    doubts = [f for f in findings if f.kind == "cannot tell" and f.solver not in broken]
    if doubts:
        where = some(list(dict.fromkeys(f.solver or "every commit" for f in doubts)), 8)
        said.append(f"Cannot tell at {where}; at the first, {_why(doubts, ['cannot tell'])}.")
    if judgement.verdict is Verdict.NO_CHANGE:
        measured = plural(len(steps) + 1, "commit")
        said.append(f"No step beyond {judgement.threshold:g}% and no broken answer in {measured}.")
    if judgement.verdict in (Verdict.NO_CHANGE, Verdict.FASTER):
        said.append(checks.could_have_missed(judgement.speeds))
    return list(filter(None, said))


def _why(findings: list[Finding], kinds: Collection[str]) -> str:
    """The first finding of those kinds, in words."""
    first = next(f for f in findings if f.kind in kinds and f.cause != "gained")
    why = ": ".join(filter(None, [first.puzzle, in_words([first])["reason"][0]]))
    return f"it crashed {why}" if first.kind == "crashed" else why


def as_text(timeline: pd.DataFrame, said: list[str]) -> str:
    lines = (one_line(sentence, 2000) for sentence in said)
    return "\n".join([checks.aligned(table(timeline)), "", *lines])


def table(timeline: pd.DataFrame) -> list[list[str]]:
    """The headings, and then a row for each commit."""
    headings = ["commit", "state", "time, over the first", "over the one before", "subject"]
    return [headings, *map(cells, rows_of(timeline))]


def cells(row: Any) -> list[str]:
    ratios = _ratio(row, ""), _ratio(row, "step_")
    figures = [ratio_text(ratio) if ratio.low == ratio.low else "" for ratio in ratios]
    why = f" [{row['failure']}]" if row["failure"] else ""
    return [row["commit"], row["state"], *figures, one_line(row["subject"], 50) + why]


def _ratio(row: Any, prefix: str) -> Ratio:
    return Ratio(*(row[prefix + name] for name in ("ratio", "low", "high")))


def verdict_of(record: Record) -> list[str]:
    """What a gate or a history concluded."""
    judgement = judge(record)
    if record.manifest.made_by == "history":
        return sentences(judgement)
    (checker,) = judgement.comparisons
    found = in_words(judgement.findings)
    speeds = pd.DataFrame(judgement.speeds, columns=SPEED_COLUMNS)
    said = [checks.headline(found, speeds, len(checker.solves), judgement.threshold)]
    if not judgement.speeds:  # it was interrupted before both versions had run
        return said
    (speed,) = judgement.speeds
    if speed["puzzles"]:
        measured = speed_text(Speed(_ratio(speed, ""), _ratio(speed, "total_"), speed["rounds"]))
        said += [f"In the new version {measured}."] * (measured not in said[0])
    if slowest := found["puzzle"][found["kind"] == "slower on"].tolist():
        said.append(f"The puzzles that add most time: {some(slowest)}.")
    for reason in found["reason"][found["kind"] == "slower in"]:
        said.append(f"Where the time went: {reason}.")
    costs = []
    for heading, old, new in list(zip(*checks.side_cells(sides(checker)), strict=True))[1:]:
        costs += [f"{heading} {old} and {new}"] * ({old, new} != {"-"})
    said.append(f"Old and new: {'; '.join(costs)}.")
    return said
