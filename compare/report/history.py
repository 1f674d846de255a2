"""The outcome of `compare history`, and the verdict of a gate or a history for its report."""

from typing import Any

import pandas as pd

from compare.analysis import history
from compare.analysis.checks import FAULTS, Checker, check_gate, sides
from compare.analysis.findings import some
from compare.analysis.speed import Ratio, Speed
from compare.errors import BadInput
from compare.report import checks
from compare.report.findings import in_words, ratio_text, speed_text
from compare.report.tables import rows_of
from compare.runs.record import Record
from compare.text import one_line, plural

_TOLD = {"broke": "Answers broke at", "slower": "Slower at", "faster": "Faster at"}


def sentences(record: Record, steps: list[history.Step], overall: Checker | None) -> list[str]:
    """Only the commits at which something happened are named."""
    subjects, said = {solver.label: solver.subject for solver in record.manifest.solvers}, []
    for step in steps:
        if step.state in _TOLD:
            kinds = FAULTS if step.state == "broke" else ("slower", "improved")
            found = [f for f in step.checker.found if f.kind in kinds and f.cause != "gained"]
            first = rows_of(in_words(found))[0]
            why = ": ".join(filter(None, [first["puzzle"], first["reason"]]))
            why = f"it crashed {why}" if first["kind"] == "crashed" else why
            said.append(f"{_TOLD[step.state]} {step.commit} ({subjects[step.commit]}): {why}.")
    if overall is None:
        return ["Cannot tell: fewer than two commits could be measured."]
    if not any(step.state == "slower" for step in steps):
        for row in rows_of(in_words(f for f in overall.found if f.kind == "slower")):
            said.append(f"No one commit stands out, but from first to last {row['reason']}.")
    sound = (step for step in steps if not step.checker.faulty)
    if unsure := [s for s in sound if any(f.kind == "cannot tell" for f in s.checker.found)]:
        found = [f for f in unsure[0].checker.found if f.kind == "cannot tell"]
        why = in_words(found)["reason"][0]
        said.append(f"Cannot tell at {some([s.commit for s in unsure], 8)}; at the first, {why}.")
    measured = plural(len(steps) + 1, "commit")
    return said or [f"No step beyond {overall.threshold:g}% and no broken answer in {measured}."]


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
    if record.manifest.made_by == "history":
        steps = history.steps(record)
        return sentences(record, steps, history.overall(record, steps) if steps else None)
    try:
        checker = check_gate(record)
    except BadInput as error:  # it was interrupted before both sides had run
        return [f"CANNOT TELL: {error}."]
    found, speeds = in_words(checker.found), pd.DataFrame(checker.speeds)
    said = [checks.headline(found, speeds, len(checker.solves), checker.threshold)]
    (speed,) = checker.speeds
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
