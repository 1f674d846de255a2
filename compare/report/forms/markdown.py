"""A document as Markdown, for a pull request. A user's text is never read as markup."""

import re
from collections.abc import Sequence

from compare.report.document import (
    Block,
    Cell,
    Document,
    Paragraph,
    Table,
    Tone,
    Verbatim,
    without_plots,
)
from compare.text import LONGEST_TEXT, one_line, printable_lines

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def render_markdown(document: Document) -> str:
    headline, *rest = document.verdict
    parts = [f"**{escape(headline.text)}**"]
    parts += map(_block, without_plots([*rest, *document.overview, *document.notes]))
    for section in document.sections:
        if section.printable:
            parts += [f"### {escape(section.title)}", *map(_block, section.printable)]
    return "\n\n".join(parts) + "\n"


def escape(text: str) -> str:
    """Escape a text, so that Markdown finds no markup, link or table cell in it."""
    marks = r"[\\`*\[\]|~$<>&]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|:(?=//)|(?<=www)\."
    return re.sub(marks, lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), one_line(text, LONGEST_TEXT))


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return _table(block)
    if isinstance(block, Verbatim):
        # The fence is longer than any run of backticks inside it, so nothing can close it early.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return "\n".join([fence, *printable_lines(block.text), fence])
    assert isinstance(block, Paragraph)
    return escape(block.text)


def _table(table: Table) -> str:
    columns = range(len(table.headings))
    rule = ["---" if column in table.text_columns else "---:" for column in columns]
    lines = [_row(table.headings), f"| {' | '.join(rule)} |", *map(_row, table.rows)]
    parts = [f"#### {escape(table.title)}"] if table.title else []
    return "\n\n".join([*parts, "\n".join(lines), *map(escape, table.notes)])


def _row(row: Sequence[Cell]) -> str:
    return f"| {' | '.join(map(_cell, row))} |"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if cell.tone is Tone.BEST:
        text = f"**{text}**"
    if cell.small_print:
        text += f" ({escape(cell.small_print)})"
    return text
