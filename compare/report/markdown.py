"""The verdict and the ranking, for a pull request."""

import re
from collections.abc import Iterable, Sequence

from compare.analysis.study import Study
from compare.report import tables
from compare.report.verdict import verdict
from compare.text import one_line

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def escape(text: str) -> str:
    """Text that makes no markup, link or table cell."""
    marks = r"[\\`*\[\]|~$<>&]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|:(?=//)|(?<=www)\."
    return re.sub(marks, lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), one_line(text, 5000))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int) -> str:
    """The first `left` columns are text, and the rest figures."""
    rule = ["---"] * left + ["---:"] * (len(headings) - left)
    lines = [headings, rule, *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def render_markdown(study: Study) -> str:
    parts, rankings = [escape(" ".join(verdict(study)))], tables.ranking_tables(study)
    for ranking in rankings:
        rows = [
            [
                line.rank,
                line.solver + (" (WRONG)" if line.wrong else ""),
                *(f"{line.row[status]:,}" for status in ranking.statuses),
                *(cell.text for cell in line.cells.values()),
                line.cells["geomean"].spread,
            ]
            for line in ranking.lines
        ]
        headings = [
            "#",
            "solver",
            *ranking.statuses,
            *ranking.lines[0].cells,
            "geomean, 95% interval",
        ]
        parts += [f"### {escape(ranking.name)}: {ranking.covers}", table(headings, rows, 2)]
    if tables.has_bounds(rankings):
        parts.append(tables.BOUND_NOTE)
    notes = tables.what_ran(study) + study.warnings
    return "\n\n".join([*parts, "\n".join(f"- {escape(note)}" for note in notes)]) + "\n"
