"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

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
