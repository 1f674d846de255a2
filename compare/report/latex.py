"""The verdict, and the report's tables as booktabs tables, for a paper."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations

from compare.analysis.study import Study
from compare.report import captions, tables
from compare.report.figures import Figure, relative_or_unclear
from compare.report.sheets import Sheet, sheets
from compare.report.verdict import verdict
from compare.text import one_line

MAX_LINES = 44  # A longer table is split, so that each part fits a page.
MAX_TEXT = 18  # A column with a text of more characters wraps.
MAX_FLOATS = 30  # LaTeX gives up if about fifty tables wait for a page, so we flush them sooner.
MAX_FIGURES = 6  # This many columns of figures fit in a ranking.
MAX_COLUMNS = 3  # This many columns of solvers fit beside a column of names.
# A ranking by time leaves out these columns, so that it fits the page.
LEFT_OUT = ("against #1", "mean", "p95", "Borda", "memory")

_SPELLED = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # Without braces, these would form ligatures or be read as a command's arguments.
    **{mark: f"{{{mark}}}" for mark in "-[]*'`"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "≥": r"$\geq$", "\N{MULTIPLICATION SIGN}": r"$\times$", "µ": r"$\mu$",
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
    """Text that plain pdflatex prints as it is. A letter that it lacks becomes its code point."""
    return "".join(map(_spell, unicodedata.normalize("NFC", one_line(text, 5000))))


def _spell(letter: str) -> str:
    if letter in _SPELLED or letter.isascii():
        return _SPELLED.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"


def render_latex(study: Study) -> str:
    floats = []
    for ranking in tables.standings(study):
        floats += _ranking(study, ranking) + _head_to_head(ranking)
        floats += [part for each in sheets(study, ranking.group) for part in _sheet(ranking, each)]
    for place in range(MAX_FLOATS, len(floats), MAX_FLOATS):
        floats[place] = f"\\clearpage\n{floats[place]}"
    words = rf"{{\raggedright {escape(' '.join(verdict(study)))}\par}}"
    return "\n\n".join([r"% These tables need \usepackage{booktabs}.", words, *floats]) + "\n"


def _ranking(study: Study, ranking: tables.Standings) -> list[str]:
    left_out = ["memory"] if ranking.group.optimises else LEFT_OUT
    headings = [heading for heading in ranking.headings if heading not in left_out][:MAX_FIGURES]
    rows = []
    for place in ranking.places:
        figures = [place.figures[heading] for heading in headings]
        figures = [Figure(f.text, f.spread.replace(" to ", "\N{EN DASH}")) for f in figures]
        rows.append([*map(Figure, (place.rank, place.label, place.answered)), *figures])
    caption = [f"Ranking on {ranking.group.name}: {ranking.covers}.", *captions.what_ran(study)]
    caption += ["Small print: 95% intervals.", *tables.legend([ranking], headings), *ranking.notes]
    return _tables(["#", "solver", ranking.group.verb, *headings], rows, [1], caption)


def _head_to_head(ranking: tables.Standings) -> list[str]:
    group = ranking.group
    rows = []
    labels = {place.solver: place.label for place in ranking.places}
    for solver, rival in combinations(group.solvers[: tables.MAX_RIVALS], 2):
        matchup = group.head_to_head.between(solver, rival)
        if matchup.puzzles:
            speed = relative_or_unclear(matchup)
            texts = [
                labels[solver],
                labels[rival],
                speed.text,
                speed.spread,
                f"{matchup.puzzles:,}",
            ]
            rows.append([Figure(text) for text in texts])
    cut = f", for the first {tables.MAX_RIVALS}" if len(group.solvers) > tables.MAX_RIVALS else ""
    caption = [
        f"Head to head on {group.name}{cut}: geometric means of the ratios on the {group.noun}s "
        f"that both {group.verb}. Where one timed out, the ratio is a bound.",
        *ranking.notes,
    ]
    headings = ["solver", "against", "speed", "95% interval", f"{group.noun}s"]
    return _tables(headings, rows, [0, 1, 2], caption)


def _sheet(ranking: tables.Standings, sheet: Sheet) -> list[str]:
    """A sheet as LaTeX. A wide sheet is cut into several tables, each with the column of names."""
    parts = []
    caption = [f"{sheet.title}, on {ranking.group.name}.", sheet.note]
    for start in range(1, len(sheet.headings), MAX_COLUMNS):
        end = start + MAX_COLUMNS
        headings = [sheet.headings[0], *sheet.headings[start:end]]
        rows = [[row[0], *row[start:end]] for row in sheet.rows]
        parts += _tables(headings, rows, range(len(headings)), caption)
    return parts


def _tables(
    headings: list[str], rows: list[list[Figure]], texts: Sequence[int], caption: list[str]
) -> list[str]:
    """The rows as LaTeX tables, split so that each fits a page. `texts` lists the columns that hold
    words, and the other columns hold figures.
    """
    head = [Figure(heading) for heading in headings]

    def length(cell: Figure) -> int:
        return max(len(cell.text), len(cell.spread) * 3 // 4)

    wrapped = [i for i in texts if any(length(row[i]) > MAX_TEXT for row in [head, *rows])]
    width = "p{9em}" if len(headings) < 3 + MAX_FIGURES else "p{7em}"
    columns = "".join(
        width if i in wrapped else "l" if i in texts else "r" for i in range(len(headings))
    )

    def spell(text: str, column: int, style: str) -> str:
        if text and column in wrapped:
            words = re.findall(r"[^:,/=_ -]{1,12}[:,/=_ -]*|.", text)
            parts = (escape(w) + (" " if w.endswith(" ") else r"\allowbreak{}") for w in words)
            return r"\raggedright " + style + "".join(parts).removesuffix(r"\allowbreak{}")
        return text and style + escape(text)

    def line(cells: list[Figure]) -> str:
        """One row of the table, with its intervals in a second line of small print."""
        lines = [[spell(c.text, i, r"\bfseries " if c.best else "") for i, c in enumerate(cells)]]
        if any(cell.spread for cell in cells):
            lines.append([spell(c.spread, i, r"\tiny ") for i, c in enumerate(cells)])
        return "\n".join(" & ".join(each) + r" \tabularnewline" for each in lines)

    pages: list[list[str]] = []
    used = MAX_LINES
    for row in rows:
        if used >= MAX_LINES:
            pages.append([])
            used = 0
        pages[-1].append(line(row))
        used += max((1 + len(row[i].text) // 14 for i in wrapped), default=1)
        used += max(-(-len(cell.spread) // 20) for cell in row)
    return [
        "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\scriptsize\setlength{\tabcolsep}{2pt}",
                rf"\caption{{{'Continued.' if number else escape(' '.join(caption))}}}",
                rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
                r"\toprule",
                line(head),
                r"\midrule",
                *lines,
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{table}",
            ]
        )
        for number, lines in enumerate(pages)
    ]
