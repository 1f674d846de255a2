"""A document as text for a terminal. The verdict comes at the end, where it stays on the screen."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from compare.report.document import (
    Block,
    Cell,
    Document,
    Paragraph,
    Section,
    Table,
    Tone,
    Verbatim,
    without_plots,
)
from compare.report.forms.fitting import Widths, fit
from compare.text import LONGEST_TEXT, one_line, printable_lines

WIDTH = 80  # the width for output to a file or a pipe, which has no width of its own
GAP = 2  # the spaces between two columns
MAX_URGENT = 6  # Without --verbose, an urgent section is cut after this many blocks.

_STYLES = {Tone.MUTED: "dim", Tone.BEST: "bold", Tone.DOUBT: "yellow", Tone.BAD: "red"}
_BLANK = Text()


def render_terminal(document: Document, width: int = WIDTH, verbose: bool = False) -> Text:
    """The document with colours. Its attribute `plain` has the text alone."""
    parts = []
    if verbose:
        details = [section for section in document.sections if not section.is_urgent]
        parts += [_section(section, width) for section in details if section.printable]
    overview = without_plots(document.overview)
    if not verbose:
        overview = list(map(_without_small_print, overview))
    parts.append(_lines(overview, width))
    for section in document.sections:
        if section.is_urgent:
            parts.append(_lines(section.printable if verbose else _first_blocks(section), width))
    parts.append(_lines([*document.verdict, *without_plots(document.notes)], width))
    return Text("\n\n").join(Text("\n").join(lines) for lines in parts if lines)


def wrapped(text: str, width: int = WIDTH) -> list[str]:
    """The lines of a paragraph. A long word is kept whole, since it may be a path to copy."""
    return textwrap.wrap(
        one_line(text, LONGEST_TEXT),
        width,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _section(section: Section, width: int) -> list[Text]:
    return [Text(section.title, "bold underline"), *_lines(section.printable, width)]


def _first_blocks(section: Section) -> list[Block]:
    blocks = section.printable
    if len(blocks) <= MAX_URGENT + 1:
        return blocks
    rest = Paragraph(f"There are {len(blocks) - MAX_URGENT:,} more; --verbose shows all.")
    return [*blocks[:MAX_URGENT], rest]


def _without_small_print(block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    rows = [[cell._replace(small_print="") for cell in row] for row in block.rows]
    return replace(block, rows=rows)


def _lines(blocks: Sequence[Block], width: int) -> list[Text]:
    """The lines of some blocks. A blank line sets a table off from its neighbours."""
    lines: list[Text] = []
    follows_a_table = False
    for block in blocks:
        is_table = isinstance(block, Table)
        if lines and (is_table or follows_a_table):
            lines.append(_BLANK)
        follows_a_table = is_table
        if isinstance(block, Table):
            lines += _table(block, width)
        elif isinstance(block, Verbatim):
            lines += map(Text, printable_lines(block.text))
        elif isinstance(block, Paragraph):
            lines += _paragraph(block.text, width, _STYLES.get(block.tone, ""))
    return lines


def _paragraph(text: str, width: int, style: str) -> list[Text]:
    return [Text(line, style) for line in wrapped(text, width)]


def _table(table: Table, width: int) -> list[Text]:
    lines = _paragraph(table.title, width, "bold")
    for number, widths in enumerate(fit(table, width, GAP, _length)):
        if number:
            lines.append(_BLANK)
        headings = [heading._replace(tone=Tone.MUTED) for heading in table.headings]
        for row in [headings, *table.rows]:
            lines += _row(table, row, widths)
    for note in table.notes:
        lines += _paragraph(note, width, "dim")
    return lines


def _main_text(cell: Cell) -> str:
    """A cell's text. The best cell is put in brackets, so that it stands out in plain text too."""
    text = one_line(cell.text)
    return f"[{text}]" if cell.tone is Tone.BEST else text


def _length(cell: Cell) -> int:
    return max(cell_len(_main_text(cell)), cell_len(one_line(cell.small_print)))


def _row(table: Table, row: Sequence[Cell], widths: Widths) -> list[Text]:
    """The lines of one row. There are several if a cell wraps or has small print."""
    columns = [_cell(row[column], width) for column, width in widths.items()]
    lines = []
    for pieces in zip_longest(*columns):
        line = Text()
        for piece, (column, width) in zip(pieces, widths.items(), strict=True):
            padded = piece or Text()
            padded.align("left" if column in table.text_columns else "right", width)
            line.append(padded).append(" " * GAP)
        line.rstrip()
        lines.append(line)
    return lines


def _cell(cell: Cell, width: int) -> list[Text]:
    styled = [(_main_text(cell), _STYLES.get(cell.tone, "")), (one_line(cell.small_print), "dim")]
    lines = []
    for text, style in styled:
        for line in _wrapped_in_a_cell(text, width):
            # textwrap counts characters, but some take two places on the screen, so a line may have
            # to be cut again.
            lines += [Text(piece, style) for piece in chop_cells(line, width)]
    return lines


def _wrapped_in_a_cell(text: str, width: int) -> list[str]:
    """Wrap a cell's text. A long label may also break between its options or folders, so that it
    need not break inside one.
    """
    # textwrap breaks at any blank, so tabs mark those places and are then taken out again.
    marked = re.sub(r"(?<=[,:/])(?=[^\W\d])", "\t", text) if len(text) > width else text
    lines = textwrap.wrap(marked, width, expand_tabs=False, replace_whitespace=False)
    return [line.replace("\t", "") for line in lines]
