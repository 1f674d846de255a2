"""The outcome of a check or a gate as a headline, and in full as text, Markdown and JUnit XML."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

import pandas as pd

from compare.analysis.solves import rows_of
from compare.regression.comparison import Comparison
from compare.regression.findings import Finding, of_kind
from compare.regression.judgement import Judgement
from compare.regression.ratios import CONFIDENCE
from compare.regression.verdicts import FAULTS, FindingKind, Verdict
from compare.report.document import Block, Document, Paragraph, Table, cells
from compare.report.findings import NOT_TIMED, sides_table
from compare.report.forms.markdown import render_markdown
from compare.text import duration, listing, one_line, plural

SHOWN = 20  # the most findings of one kind that are listed for one solver
LONGEST_LINE = 2000  # characters
_SLOWDOWN = (FindingKind.SLOWER, FindingKind.SLOWER_ON, FindingKind.SLOWER_IN)
_LISTED_FIRST = (*FAULTS, *_SLOWDOWN, FindingKind.LARGER, FindingKind.CANNOT_TELL)
_SPEED_HEADINGS = ["solver", "verdict", "puzzles", "typical puzzle", "total", "raw ratio", "rounds"]


class FindingLine(NamedTuple):
    """One line of the list of findings."""

    kind: FindingKind
    text: str

    def __str__(self) -> str:
        return one_line(": ".join(filter(None, [self.kind, self.text])), LONGEST_LINE)


def _lines(findings: Sequence[Finding]) -> list[FindingLine]:
    """The lines that list these findings, with failures and doubts first. A fault that comes back
    in every repeat gets one line.
    """
    groups: dict[tuple[FindingKind, str], list[str]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.kind not in _LISTED_FIRST):
        subject = " on ".join(filter(None, [finding.solver, finding.puzzle]))
        text = ": ".join(filter(None, [subject, finding.reason()]))
        groups[finding.kind, finding.solver].append(text)
    lines = []
    for (kind, solver), texts in groups.items():
        distinct = list(dict.fromkeys(texts))
        lines += [FindingLine(kind, text) for text in distinct[:SHOWN]]
        if len(distinct) > SHOWN:
            lines.append(FindingLine(kind, f"{solver}: and {len(distinct) - SHOWN:,} more"))
    return lines


def headline(judgement: Judgement, strict: bool = False) -> str:
    """The verdict and its main reason, in one or two sentences."""
    limits = ""
    if judgement.failed:
        outcome = f"FAILED: {_why_it_failed(judgement)}"
    elif judgement.verdict is Verdict.CANNOT_TELL:
        outcome = f"CANNOT TELL: {_why_it_cannot_tell(judgement)}"
    elif judgement.exit_code(strict):
        return "FAILED: some things were not compared, and the check is strict."
    else:
        outcome = f"Passed: {_why_it_passed(judgement)}"
        limits = could_have_missed(judgement)
    unchanged = [finding.reason() for finding in judgement.of_kind(FindingKind.UNCHANGED)]
    return f"{'; '.join([outcome, *unchanged])}. {limits}".rstrip()


def doubt_in_headline(judgement: Judgement) -> Finding | None:
    """The finding that the headline quotes, if the verdict is "cannot tell"."""
    if judgement.verdict is Verdict.CANNOT_TELL:
        return judgement.of_kind(FindingKind.CANNOT_TELL)[0]
    return None


def could_have_missed(judgement: Judgement) -> str:
    """A sentence on the slowdowns that a passing verdict could have missed, given how many solves
    were measured.
    """
    if not judgement.speeds:
        return ""
    one_in = min(speed.coverage.one_in for speed in judgement.speeds)
    life = min(speed.coverage.longest_life for speed in judgement.speeds)
    rare = f"fewer than 1 solve in {one_in:,}" if one_in > 1 else "only some solves"
    late = "in a process that has been running for a while"
    if life:
        late = f"after {plural(life, 'solve')} in one process"
    return f"It could have missed a slowdown on {rare}, or one that only comes {late}."


def _why_it_failed(judgement: Judgement) -> str:
    # A disagreement is listed for each of its sides, and is counted once.
    conflicts = judgement.of_kind(FindingKind.DISAGREEMENT)
    lost = judgement.of_kind(FindingKind.LOST)
    counts = {
        "wrong answer": len(judgement.of_kind(FindingKind.WRONG)),
        "disagreement": len({(finding.puzzle, finding.reason()) for finding in conflicts}),
        "lost puzzle": sum(1 for finding in lost if finding.puzzle),
    }
    clauses = [plural(count, noun) for noun, count in counts.items() if count]
    clauses += [f"{finding.solver} fails more often" for finding in lost if not finding.puzzle]
    changes = {FindingKind.SLOWER: "got slower", FindingKind.LARGER: "takes more memory"}
    for kind, words in changes.items():
        solvers = [finding.solver for finding in judgement.of_kind(kind)]
        if solvers:
            clauses.append(f"{listing(solvers)} {words}")
    for finding in judgement.of_kind(FindingKind.CRASHED):
        clauses.append(f"{finding.solver} crashed {finding.reason()}")
    return listing(clauses)


def _why_it_cannot_tell(judgement: Judgement) -> str:
    first, *others = _lines(judgement.of_kind(FindingKind.CANNOT_TELL))
    text = one_line(first.text, LONGEST_LINE)
    if others:
        text += f" (and {plural(len(others), 'more reason')})"
    return text


def _why_it_passed(judgement: Judgement) -> str:
    text = f"no wrong answer or disagreement in {plural(len(judgement.run.solves), 'solve')}"
    if judgement.compared:
        text += ", no lost ground"
    if judgement.speeds:
        text += f" and no slowdown beyond {judgement.threshold:g}%"
    faster = [
        comparison.new
        for comparison in judgement.compared
        if comparison.speed and comparison.speed.verdict is Verdict.FASTER
    ]
    if faster:
        text += f"; {listing(faster)} got faster"
    if judgement.of_kind(FindingKind.UNCONFIRMED):
        text += "; some claims are unconfirmed, but both versions make them"
    if judgement.of_kind(FindingKind.NOT_COMPARED):
        text += "; some things were not compared"
    return text


def _lines_beside_headline(judgement: Judgement) -> list[str]:
    """The lines that the headline does not already say."""
    in_headline = (FindingKind.UNCHANGED, FindingKind.CRASHED)
    lines = _lines([finding for finding in judgement.findings if finding.kind not in in_headline])
    doubt = doubt_in_headline(judgement)
    if doubt:
        lines.remove(_lines([doubt])[0])
    return [str(line) for line in lines]


def _speed_cells(comparison: Comparison) -> list[str]:
    if comparison.speed is None:
        return [comparison.new, NOT_TIMED, "0", "", "", "", ""]
    estimate = comparison.speed.estimate
    return [
        comparison.new,
        comparison.speed.verdict.value,
        f"{estimate.puzzle_count:,}",
        str(estimate.speed.typical),
        str(estimate.speed.total),
        f"{estimate.raw_ratio:.2f}",
        str(estimate.speed.rounds or "-"),
    ]


def _speed_caption(judgement: Judgement) -> str:
    if all(each.speed and not each.speed.estimate.speed.is_coarse for each in judgement.compared):
        return f"New time over old, with {CONFIDENCE:.0%} intervals:"
    return "New time over old, with the margins of a coarse comparison:"


def side_cells(judgement: Judgement) -> list[list[str]]:
    """The headings and a row for each version of a gate. Any other run has none."""
    formats = {"peak_mb": "{:,.1f} MB".format, "startup_s": duration, "guesses": "{:,.0f}".format}
    rows = []
    for side in rows_of(sides_table(judgement)):
        cells = [formats[name](side[name]) if pd.notna(side[name]) else "-" for name in formats]
        rows.append([side["version"], *cells])
    if not rows:
        return []
    return [["version", "peak memory", "start-up", "guesses"], *rows]


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table as plain text."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def as_text(judgement: Judgement, strict: bool) -> str:
    parts = []
    if judgement.compared:
        table = aligned([_SPEED_HEADINGS, *map(_speed_cells, judgement.compared)])
        parts.append(f"{_speed_caption(judgement)}\n{table}")
    parts.append(aligned(side_cells(judgement)))
    parts.append("\n".join(_lines_beside_headline(judgement)))
    parts.append(one_line(headline(judgement, strict), LONGEST_LINE))
    return "\n\n".join(filter(None, parts))


def as_markdown(judgement: Judgement, strict: bool) -> str:
    overview: list[Block] = []
    if judgement.compared:
        rows = [cells(*_speed_cells(comparison)) for comparison in judgement.compared]
        overview.append(Paragraph(_speed_caption(judgement)))
        overview.append(Table(cells(*_SPEED_HEADINGS), rows, text_columns=(0, 1)))
    sides = [cells(*row) for row in side_cells(judgement)]
    if sides:
        overview.append(Table(sides[0], sides[1:]))
    overview += map(Paragraph, _lines_beside_headline(judgement))
    return render_markdown(
        Document("", [Paragraph(headline(judgement, strict))], overview=overview)
    )


class JunitCase(NamedTuple):
    """One JUnit test case. It passes if it has no findings, and otherwise ends in `outcome`."""

    solver: str
    name: str
    findings: list[Finding]
    outcome: str = "failure"  # or "skipped"


def _cases_of_solver(judgement: Judgement, solver: str) -> list[JunitCase]:
    """A solver's test cases: one for its answers and, if it was compared, others for puzzles that
    it no longer answers and for its speed.
    """
    own = [finding for finding in judgement.findings if finding.solver == solver]
    wrong = of_kind(own, FindingKind.WRONG, FindingKind.DISAGREEMENT)
    cases = [JunitCase(solver, "answers are right", wrong)]
    errors = of_kind(own, FindingKind.ERRORS)
    if errors:
        cases.append(JunitCase(solver, "crashed solves have no answer to check", errors, "skipped"))
    if not any(comparison.new == solver for comparison in judgement.compared):
        return cases

    lost = of_kind(own, FindingKind.LOST, FindingKind.CRASHED)
    cases.append(JunitCase(solver, "no lost ground", lost))
    larger = of_kind(own, FindingKind.LARGER)
    if larger:
        cases.append(JunitCase(solver, "no more memory", larger))
    slower = of_kind(own, *_SLOWDOWN)
    if slower or not judgement.of_kind(FindingKind.CANNOT_TELL):
        cases.append(JunitCase(solver, "no slowdown", slower))
    return cases


def _cases_of_doubt(judgement: Judgement, strict: bool) -> list[JunitCase]:
    names = {
        FindingKind.CANNOT_TELL: "the check can tell",
        FindingKind.NOT_COMPARED: "all is compared",
    }
    cases = []
    for kind, name in names.items():
        found = judgement.of_kind(kind)
        for solver in sorted({finding.solver for finding in found}):
            own = [finding for finding in found if finding.solver == solver]
            cases.append(JunitCase(solver, name, own, "failure" if strict else "skipped"))
    return cases


def as_junit(judgement: Judgement, strict: bool) -> str:
    cases = [case for solver in judgement.solvers for case in _cases_of_solver(judgement, solver)]
    cases += _cases_of_doubt(judgement, strict)
    outcomes = [case.outcome for case in cases if case.findings]
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name="compare check",
        tests=str(len(cases)),
        failures=str(outcomes.count("failure")),
        skipped=str(outcomes.count("skipped")),
        errors="0",
    )
    for case in cases:
        classname = one_line(case.solver) or "run"
        element = ElementTree.SubElement(suite, "testcase", classname=classname, name=case.name)
        lines = [str(line) for line in _lines(case.findings)]
        if lines:
            ElementTree.SubElement(element, case.outcome, message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
