"""The outcome of `compare check` as text, Markdown and JUnit XML."""

from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from compare.regression.ratios import CONFIDENCE, MIN_ROUNDS, Ratio
from compare.regression.verdicts import FAULTS, Verdict
from compare.report import markdown
from compare.report.findings import ratio_text
from compare.report.tables import rows_of
from compare.text import duration, listing, one_line, plural

SHOWN = 20  # findings of one kind for one solver
_NOUNS = {"wrong": "wrong answer", "disagreement": "disagreement", "lost": "lost puzzle"}
_FIRST = [*FAULTS, "slower", "larger", "slower on", "slower in", "cannot tell"]
_SPEED_HEADINGS = ["solver", "verdict", "puzzles", "typical puzzle", "total", "raw ratio", "rounds"]


def headline(findings: pd.DataFrame, speeds: pd.DataFrame, solves: int, threshold: float) -> str:
    verdict = Verdict.of(set(findings["kind"]), set(speeds["verdict"]))
    rest = ""
    if verdict.exit_code():
        outcome = f"FAILED: {_faults(findings)}"
    elif verdict is Verdict.CANNOT_TELL:
        outcome = f"CANNOT TELL: {_doubts(findings)}"
    else:
        outcome = f"Passed: {_grounds(findings, speeds, solves, threshold)}"
        rest = could_have_missed(rows_of(speeds))
    unchanged = findings["reason"][findings["kind"] == "unchanged"]
    return f"{'; '.join([outcome, *unchanged])}. {rest}".rstrip()


def could_have_missed(speeds: Sequence[Any]) -> str:
    """A sentence on how far a pass reaches, by the comparison that had the fewest solves."""
    timed = [row for row in speeds if row["puzzles"]]
    if not timed:
        return ""
    one_in = min(row["one_in"] for row in timed)
    life = min(row["longest_life"] for row in timed)
    rare = f"fewer than 1 solve in {one_in:,.0f}" if one_in > 1 else "only some solves"
    late = f"after {plural(int(life), 'solve')} in one process"
    if not life:
        late = "in a process that has been running for a while"
    return f"It could have missed a slowdown on {rare}, or one that only comes {late}."


def _faults(findings: pd.DataFrame) -> str:
    distinct = findings.drop_duplicates(["kind", "puzzle", "reason"])["kind"]
    counts = findings["kind"].value_counts().to_dict()
    counts["disagreement"] = (distinct == "disagreement").sum()  # each is listed for every side
    rates = (findings["kind"] == "lost") & (findings["puzzle"] == "")  # of no puzzle in particular
    counts["lost"] = counts.get("lost", 0) - rates.sum()
    faults = [plural(counts[kind], noun) for kind, noun in _NOUNS.items() if counts.get(kind)]
    faults += [f"{solver} fails more often" for solver in findings["solver"][rates]]
    for kind, words in (("slower", "got slower"), ("larger", "takes more memory")):
        if solvers := findings["solver"][findings["kind"] == kind].tolist():
            faults.append(f"{listing(solvers)} {words}")
    for row in rows_of(findings[findings["kind"] == "crashed"]):
        faults.append(f"{row['solver']} crashed {row['reason']}")
    return listing(faults)


def _doubts(findings: pd.DataFrame) -> str:
    first, *others = _lines(findings[findings["kind"] == "cannot tell"])
    more = f" (and {plural(len(others), 'more reason')})" if others else ""
    return first.removeprefix("cannot tell: ") + more


def _grounds(findings: pd.DataFrame, speeds: pd.DataFrame, solves: int, threshold: float) -> str:
    kinds = set(findings["kind"])
    text = f"no wrong answer or disagreement in {plural(solves, 'solve')}"
    if len(speeds):
        faster = speeds["solver"][speeds["verdict"] == "faster"].tolist()
        slowdown = f" and no slowdown beyond {threshold:g}%" * bool(speeds["puzzles"].any())
        text += f", no lost ground{slowdown}"
        text += f"; {listing(faster)} got faster" if faster else ""
    if "unconfirmed" in kinds:
        text += "; some claims are unconfirmed, but both versions make them"
    if "not compared" in kinds:
        text += "; some things were not compared"
    return text


def _lines(findings: pd.DataFrame) -> list[str]:
    lines = []
    order = findings.sort_values("kind", key=lambda kinds: ~kinds.isin(_FIRST), kind="stable")
    order = order.drop_duplicates()  # a fault that comes back in every repeat
    for (kind, solver), group in order.groupby(["kind", "solver"], sort=False):
        for row in rows_of(group.head(SHOWN)):
            subject = " on ".join(filter(None, [row["solver"], row["puzzle"]]))
            lines.append(": ".join(filter(None, [row["kind"], subject, row["reason"]])))
        if len(group) > SHOWN:
            lines.append(f"{kind}: {solver}: and {len(group) - SHOWN:,} more")
    return [one_line(line, 2000) for line in lines]


def _beside(title: str, findings: pd.DataFrame) -> list[str]:
    """The lines that the headline does not repeat."""
    lines = _lines(findings[~findings["kind"].isin(["unchanged", "crashed"])])
    return [line for line in lines if line.removeprefix("cannot tell: ") not in title]


def _speed_cells(row: Any) -> list[str]:
    if not row["puzzles"]:
        return [row["solver"], row["verdict"], "0", "", "", "", ""]
    ratios = [
        ratio_text(Ratio(*(row[prefix + name] for name in ("ratio", "low", "high"))))
        for prefix in ("", "total_")
    ]
    last = [f"{row['raw_ratio']:.2f}", f"{row['rounds']:.0f}" if row["rounds"] else "-"]
    return [row["solver"], row["verdict"], f"{row['puzzles']:,}", *ratios, *last]


def _caption(speeds: pd.DataFrame) -> str:
    fine = (speeds["rounds"] >= MIN_ROUNDS).all()
    spread = f"{CONFIDENCE:.0%} intervals" if fine else "the margins of a coarse comparison"
    return f"New time over old, with {spread}:"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def side_cells(sides: pd.DataFrame) -> list[list[str]]:
    """The headings, and a row for each version."""
    spell = {"peak_mb": "{:,.1f} MB".format, "startup_s": duration, "guesses": "{:,.0f}".format}
    return [["version", "peak memory", "start-up", "guesses"]] + [
        [row["version"], *(spell[key](row[key]) if pd.notna(row[key]) else "-" for key in spell)]
        for row in rows_of(sides)
    ]


def as_text(title: str, findings: pd.DataFrame, speeds: pd.DataFrame, sides: pd.DataFrame) -> str:
    table = aligned([_SPEED_HEADINGS, *map(_speed_cells, rows_of(speeds))])
    parts = [f"{_caption(speeds)}\n{table}" if len(speeds) else ""]
    parts += [aligned(side_cells(sides)) if len(sides) else "", "\n".join(_beside(title, findings))]
    return "\n\n".join([*filter(None, parts), one_line(title, 2000)])


def as_markdown(
    title: str, findings: pd.DataFrame, speeds: pd.DataFrame, sides: pd.DataFrame
) -> str:
    parts = [f"**{markdown.escape(title)}**"]
    if len(speeds):
        table = markdown.table(_SPEED_HEADINGS, map(_speed_cells, rows_of(speeds)), 2)
        parts += [_caption(speeds), table]
    if len(sides):
        headings, *rows = side_cells(sides)
        parts.append(markdown.table(headings, rows, 1))
    parts.append("\n".join(f"- {markdown.escape(line)}" for line in _beside(title, findings)))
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
            add(solver, "no lost ground", own[own["kind"].isin(["lost", "crashed"])])
            if len(larger := own[own["kind"] == "larger"]):
                add(solver, "no more memory", larger)
            slower = own[own["kind"].isin(["slower", "slower on", "slower in"])]
            if len(slower) or not (findings["kind"] == "cannot tell").any():
                add(solver, "no slowdown", slower)
    for kind, name in (("cannot tell", "the check can tell"), ("not compared", "all is compared")):
        for label, gaps in findings[findings["kind"] == kind].groupby("solver"):
            add(str(label), name, gaps, "failure" if strict else "skipped")
    for count, tag in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(count, str(len(suite.findall(tag))))
    suite.set("errors", "0")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
