"""The ranking and the head to head as booktabs tables, for a paper."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations

from compare.analysis.study import Study
from compare.report import tables
from compare.text import one_line

MAX_LINES = 44  # of one table, so that it fits a page
MAX_TEXT = 18  # characters; a column with a longer text wraps
HEADINGS = ("median", "geomean", "worst", "PAR-2", "build")

_SPELLED = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "-[]*'`"},  # or they make ligatures and arguments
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
    parts = [r"% These tables need \usepackage{booktabs}."]
    for ranking in tables.standings(study):
        parts += _ranking(study, ranking) + _head_to_head(ranking)
    return "\n\n".join(parts) + "\n"


def _ranking(study: Study, ranking: tables.Standings) -> list[str]:
    headings = [heading for heading in HEADINGS if heading in ranking.headings]
    rows = []
    for place in ranking.places:
        figures = [place.figures[heading] for heading in headings]
        rows.append([place.rank, place.label, place.answered, *(f.text for f in figures)])
        if any(spreads := [figure.spread.replace(" to ", "\N{EN DASH}") for figure in figures]):
            rows.append(["", "", "", *spreads])
    caption = [f"Ranking on {ranking.group.name}: {ranking.covers}.", *tables.what_ran(study)]
    caption += ["Small print: 95% intervals.", *tables.legend([ranking], headings), *ranking.notes]
    return _tables(["#", "solver", "answered", *headings], rows, [1], caption)


def _head_to_head(ranking: tables.Standings) -> list[str]:
    group, rows = ranking.group, []
    labels = {place.solver: place.label for place in ranking.places}
    for pair in combinations(group.solvers[: tables.MAX_RIVALS], 2):
        duel = group.duels.between(*pair)
        text, spread = tables.relative(duel)
        unclear = " (unclear)" * bool(duel["puzzles"] and not duel["clear"])
        rows.append([*(labels[s] for s in pair), text + unclear, spread, f"{duel['puzzles']:,}"])
    cut = f", for the first {tables.MAX_RIVALS}" * (len(group.solvers) > tables.MAX_RIVALS)
    caption = [
        f"Head to head on {group.name}{cut}: geometric means of the ratios on the puzzles that "
        "both answered. Where one timed out, the ratio is a bound.",
        *ranking.notes,
    ]
    headings = ["solver", "against", "speed", "95% interval", "puzzles"]
    return _tables(headings, rows, [0, 1, 2], caption)


def _tables(
    headings: list[str], rows: list[list[str]], texts: Sequence[int], caption: list[str]
) -> list[str]:
    """`texts` are the columns that hold words; the rest hold figures."""
    wrapped = [column for column in texts if any(len(row[column]) > MAX_TEXT for row in rows)]
    columns = "".join(
        "p{9em}" if i in wrapped else "l" if i in texts else "r" for i in range(len(headings))
    )

    def line(cells: list[str]) -> str:
        spelled = [escape(cell) for cell in cells]
        for column in wrapped:
            words = re.findall(r"[^:,/=_ ]{1,12}[:,/=_ ]*|.", cells[column])
            parts = (escape(w) + (" " if w.endswith(" ") else r"\allowbreak{}") for w in words)
            spelled[column] = r"\raggedright " + "".join(parts).removesuffix(r"\allowbreak{}")
        size = "" if cells[1] else r"\tiny "
        return " & ".join(text and size + text for text in spelled) + r" \\"

    pages: list[list[str]] = []
    used = MAX_LINES
    for row in rows:
        if used >= MAX_LINES and row[1]:  # a row of intervals stays under its figures
            pages.append([])
            used = 0
        pages[-1].append(line(row))
        used += max((1 + len(row[column]) // 14 for column in wrapped), default=1)
    return [
        "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
                rf"\caption{{{'Continued.' if number else escape(' '.join(caption))}}}",
                rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
                r"\toprule",
                line(headings),
                r"\midrule",
                *lines,
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{table}",
            ]
        )
        for number, lines in enumerate(pages)
    ]
