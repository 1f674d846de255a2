"""The outcome of `compare check` as text, Markdown and JUnit XML."""

from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from compare.analysis.checks import FAILURES
from compare.report import markdown
from compare.report.tables import interval, rows_of
from compare.text import listing, one_line, plural

SHOWN = 20  # findings of one kind for one solver
_NOUNS = {"wrong": "wrong answer", "disagreement": "disagreement", "lost": "lost puzzle"}
_SPEED_HEADINGS = [
    "solver",
    "verdict",
    "puzzles used",
    "raw ratio",
    "corrected ratio",
    "95% interval",
]


def headline(findings: pd.DataFrame, solves: int, compared: bool) -> str:
    kinds = findings.drop_duplicates(["kind", "puzzle", "reason"])["kind"].value_counts()
    kinds = kinds.reindex(list(FAILURES), fill_value=0)
    counts = findings["kind"].value_counts().to_dict() | {"disagreement": kinds["disagreement"]}
    faults = [plural(counts[kind], noun) for kind, noun in _NOUNS.items() if counts.get(kind)]
    slower = findings["solver"][findings["kind"] == "slower"].tolist()
    if slower:
        faults.append(f"{listing(slower)} got slower")
    if faults:
        return f"FAILED: {listing(faults)}."
    text = f"Passed: no wrong answer or disagreement in {plural(solves, 'solve')}"
    text += ", no lost ground and no slowdown" if compared else ""
    return text + ("; some things were not compared." if "not compared" in counts else ".")


def _lines(findings: pd.DataFrame) -> list[str]:
    lines = []
    order = findings.sort_values("kind", key=lambda kinds: ~kinds.isin(FAILURES), kind="stable")
    order = order.drop_duplicates()  # a fault that comes back in every repeat
    for (kind, solver), group in order.groupby(["kind", "solver"], sort=False):
        for row in rows_of(group.head(SHOWN)):
            subject = " on ".join(filter(None, [row["solver"], row["puzzle"]]))
            lines.append(": ".join(filter(None, [row["kind"], subject, row["reason"]])))
        if len(group) > SHOWN:
            lines.append(f"{kind}: {solver}: and {len(group) - SHOWN:,} more")
    return [one_line(line, 2000) for line in lines]


def _speed_cells(row: Any) -> list[str]:
    if not row["puzzles"]:
        return [row["solver"], row["verdict"], "0", "", "", ""]
    spread = interval(row["low"], row["high"], "{:.2f}".format)
    ratios = [f"{row['raw_ratio']:.2f}", f"{row['ratio']:.2f}", spread]
    return [row["solver"], row["verdict"], f"{row['puzzles']:,}", *ratios]


def as_text(title: str, findings: pd.DataFrame, speeds: pd.DataFrame) -> str:
    rows = [_SPEED_HEADINGS, *([one_line(c) for c in _speed_cells(r)] for r in rows_of(speeds))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    parts = [["New time over old:", *table] if len(speeds) else [], _lines(findings)]
    return "\n\n".join([*("\n".join(part) for part in parts if part), one_line(title, 2000)])


def as_markdown(title: str, findings: pd.DataFrame, speeds: pd.DataFrame) -> str:
    parts = [f"**{markdown.escape(title)}**"]
    if len(speeds):
        table = markdown.table(_SPEED_HEADINGS, map(_speed_cells, rows_of(speeds)), 2)
        parts += ["New time over old:", table]
    parts.append("\n".join(f"- {markdown.escape(line)}" for line in _lines(findings)))
    return "\n\n".join(filter(None, parts)) + "\n"


def as_junit(
    findings: pd.DataFrame, speeds: pd.DataFrame, solvers: Sequence[str], strict: bool
) -> str:
    """For each solver a test of its answers, and if it was compared, of its ground and speed."""
    suite = ElementTree.Element("testsuite", name="compare check")

    def add(solver: str, name: str, found: pd.DataFrame, tag: str = "failure") -> None:
        label = one_line(solver) or "run"
        case = ElementTree.SubElement(suite, "testcase", classname=label, name=name)
        if lines := _lines(found):
            ElementTree.SubElement(case, tag, message=lines[0]).text = "\n".join(lines)

    for solver in solvers:
        own = findings[findings["solver"] == solver]
        add(solver, "answers are right", own[own["kind"].isin(["wrong", "disagreement"])])
        if len(crashes := own[own["kind"] == "errors"]):
            add(solver, "crashed solves have no answer to check", crashes, "skipped")
        if solver in set(speeds["solver"]):
            add(solver, "no lost ground", own[own["kind"] == "lost"])
            add(solver, "no slowdown", own[own["kind"] == "slower"])
    for name, gaps in findings[findings["kind"] == "not compared"].groupby("solver"):
        add(str(name), "all is compared", gaps, "failure" if strict else "skipped")
    for count, tag in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(count, str(len(suite.findall(tag))))
    suite.set("errors", "0")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
