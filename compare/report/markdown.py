"""Markdown tables and escaping, so that a user's text is never read as markup."""

import re
from collections.abc import Iterable, Sequence

from compare.report.figures import Figure
from compare.report.sheets import Sheet
from compare.text import one_line

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def escape(text: str) -> str:
    """Escape a text, so that Markdown finds no markup, link or table cell in it."""
    marks = r"[\\`*\[\]|~$<>&]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|:(?=//)|(?<=www)\."
    return re.sub(marks, lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), one_line(text, 5000))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int) -> str:
    """A Markdown table. Its first `left` columns are aligned left, and the rest right."""
    return _table(headings, ([escape(cell) for cell in row] for row in rows), left)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int) -> str:
    rule = ["---"] * left + ["---:"] * (len(headings) - left)
    return "\n".join(f"| {' | '.join(line)} |" for line in [headings, rule, *rows])


def sheet_text(sheet: Sheet) -> str:
    def text(cell: Figure) -> str:
        main = f"**{escape(cell.text)}**" if cell.best else escape(cell.text)
        return f"{main} ({escape(cell.spread)})" if cell.spread else main

    rows = ([text(cell) for cell in row] for row in sheet.rows)
    lines = _table([escape(heading) for heading in sheet.headings], rows, len(sheet.headings))
    return f"#### {sheet.title}\n\n{lines}\n\n{escape(sheet.note)}"
