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
    parts, rankings = [escape(" ".join(verdict(study)))], tables.standings(study)
    for ranking in rankings:
        rows = [
            [
                *(place.rank, place.label, place.answered, place.failures),
                *(figure.text for figure in place.figures.values()),
                place.figures["geomean"].spread,
            ]
            for place in ranking.places
        ]
        headings = ["#", "solver", "answered", "failed", *ranking.headings, "geomean, 95% interval"]
        parts += [f"### {escape(ranking.group.name)}: {ranking.covers}", table(headings, rows, 2)]
        parts += map(escape, ranking.notes)
    notes = tables.legend(rankings, {heading for r in rankings for heading in r.headings})
    notes += [text for _, text in tables.first_faults(study)]
    notes += tables.what_ran(study) + study.warnings
    return "\n\n".join([*parts, "\n".join(f"- {escape(note)}" for note in notes)]) + "\n"
