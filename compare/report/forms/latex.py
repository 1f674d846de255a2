"""A document as LaTeX, to be put into a paper with \\input. Its tables use the package booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from compare.report.document import Cell, Document, Paragraph, Table, Tone, Verbatim
from compare.report.forms.fitting import Widths, fit
from compare.text import LONGEST_TEXT, one_line, printable_lines

# In the tables' font size, this many characters fit across a page of the class `article`.
WIDTH = 74
CHARACTER_EM = 0.5  # the average width of a character in that font, in em
MAX_LINES = 40  # A longer table is split, so that each part fits a page.
MAX_FLOATS = 30  # LaTeX gives up if about fifty tables wait for a page, so we flush them sooner.

_SPELLED = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # Without braces, these would form ligatures or be read as a command's arguments.
    **{mark: f"{{{mark}}}" for mark in "-[]*'`"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "≥": r"$\geq$", "\N{MULTIPLICATION SIGN}": r"$\times$", "µ": r"$\mu$", "≤": r"$\leq$",
    "\N{EN DASH}": "{--}", "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "œ": r"\oe{}", "Œ": r"\OE{}",
}  # fmt: skip
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """Escape a text so that plain pdflatex prints it unchanged. A letter that pdflatex lacks is
    printed as its code point.
    """
    return "".join(map(_spell, unicodedata.normalize("NFC", one_line(text, LONGEST_TEXT))))


def _spell(letter: str) -> str:
    if letter in _SPELLED or letter.isascii():
        return _SPELLED.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"


def render_latex(document: Document) -> str:
    parts = [r"% These tables need \usepackage{booktabs}."]
    floats = 0
    for block in document.blocks():
        if isinstance(block, Paragraph):
            parts.append(rf"{{\raggedright {_breakable(block.text)}\par}}")
        elif isinstance(block, Verbatim):
            parts.append(_verbatim(block))
        elif isinstance(block, Table):
            for part in _floats(block, block.title or document.title):
                floats += 1
                if floats % MAX_FLOATS == 0:
                    parts.append(r"\clearpage")
                parts.append(part)
    return "\n\n".join(parts) + "\n"


def _breakable(text: str) -> str:
    """Escape a text, and let its long words, such as labels and paths, break across lines. They
    break after a separator where they have one.
    """
    words = []
    for word in one_line(text, LONGEST_TEXT).split():
        pieces = re.findall(r"[^:,/=_-]{1,14}[:,/=_-]*|.", word) if len(word) > 14 else [word]
        words.append(r"\allowbreak{}".join(map(escape, pieces)))
    return " ".join(words)


def _verbatim(block: Verbatim) -> str:
    lines = [
        r"\mbox{}" + "~".join(map(escape, line.split(" "))) for line in printable_lines(block.text)
    ]
    return r"{\raggedright\scriptsize\ttfamily " + "\\\\\n".join(lines) + r"\par}"


def _length(cell: Cell) -> int:
    """A cell's width in characters. Small print is narrower, and bold type wider."""
    main = len(cell.text) + 1 if cell.tone is Tone.BEST else len(cell.text)
    return max(main, len(cell.small_print) * 7 // 8)


def _floats(table: Table, title: str) -> list[str]:
    """The table as floats that each fit a page. The first has the notes in its caption."""
    floats: list[str] = []
    for widths in fit(table, WIDTH, 1, _length):
        for rows in _pages(table.rows, widths):
            caption = f"{title}, continued." if floats else " ".join([f"{title}.", *table.notes])
            floats.append(_float(table, rows, widths, caption))
    return floats


def _pages(rows: Sequence[Sequence[Cell]], widths: Widths) -> list[list[Sequence[Cell]]]:
    pages: list[list[Sequence[Cell]]] = [[]]
    used = 0
    for row in rows:
        if used >= MAX_LINES and row[0].text:  # A row with no name belongs with the one above.
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += max(_height(row[column], width) for column, width in widths.items())
    return pages


def _height(cell: Cell, width: int) -> int:
    return sum(len(textwrap.wrap(text, width)) for text in (cell.text, cell.small_print))


def _float(table: Table, rows: list[Sequence[Cell]], widths: Widths, caption: str) -> str:
    formats = {column: _format(table, column, width) for column, width in widths.items()}
    # A table with room to spare gets up to LaTeX's usual 6 points on each side of a column.
    spare = WIDTH - sum(widths.values()) - len(widths)
    padding = 2 + min(4, max(0, spare) * 3 // (2 * len(widths)))
    lines = [
        r"\begin{table}[htbp]",
        rf"\centering\scriptsize\setlength{{\tabcolsep}}{{{padding}pt}}",
        rf"\caption{{{_breakable(caption)}}}\smallskip",
        rf"\begin{{tabular}}{{@{{}}{''.join(formats.values())}@{{}}}}",
        r"\toprule",
        _row(table, table.headings, formats),
        r"\midrule",
        *(_row(table, row, formats) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _format(table: Table, column: int, width: int) -> str:
    """A column's letter in `tabular`: l or r, or a paragraph if some cell of it must wrap."""
    if any(_length(row[column]) > width for row in [table.headings, *table.rows]):
        return f"p{{{CHARACTER_EM * (width + 2):g}em}}"
    return "l" if column in table.text_columns else "r"


def _row(table: Table, row: Sequence[Cell], formats: dict[int, str]) -> str:
    """One row of a table. Its small print, if it has any, is a second line."""

    def spelled(text: str, style: str, column: int) -> str:
        if not text:
            return ""
        if formats[column] in ("l", "r"):
            return style + escape(text)
        side = r"\raggedright " if column in table.text_columns else r"\raggedleft "
        return side + style + _breakable(text)

    main = []
    small_print = []
    for column in formats:
        cell = row[column]
        main.append(spelled(cell.text, r"\bfseries " if cell.tone is Tone.BEST else "", column))
        small_print.append(spelled(cell.small_print, r"\tiny ", column))
    lines = [main, small_print] if any(small_print) else [main]
    return "\n".join(" & ".join(line) + r" \tabularnewline" for line in lines)
