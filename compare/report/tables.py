"""The ranking as text, the same for the terminal, Markdown and HTML."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from compare.analysis.study import Study
from compare.engine.rows import ANSWERED, STATUSES
from compare.text import duration, plural, significant

TIMES = {
    "median": "median",
    "mean": "mean",
    "p95": "p95",
    "worst": "worst",
    "par2": "PAR-2",
    "geomean": "geomean",
}
BOUND_NOTE = "≥ marks a lower bound: a solve without a right answer counts as the time limit."


class Cell(NamedTuple):
    text: str
    spread: str = ""  # its 95% interval


class Line(NamedTuple):
    rank: str
    solver: str
    wrong: bool  # in any set
    row: Any
    cells: dict[str, Cell]  # by heading


class Table(NamedTuple):
    name: str
    covers: str
    lines: list[Line]
    statuses: list[str]  # those that occur


def rows_of(table: pd.DataFrame) -> list[Any]:
    return table.to_dict("records")


def times(ratio: float) -> str:
    return f"{significant(ratio)}\N{MULTIPLICATION SIGN}"


def interval(low: float, high: float, spell: Callable[[float], str]) -> str:
    return f"{spell(low)} to {spell(high)}" if low == low else ""


def failures(row: Any) -> str:
    return ", ".join(f"{row[s]:,} {s}" for s in STATUSES if row[s] and s not in ANSWERED)


def ranking_tables(study: Study) -> list[Table]:
    wrong = set(study.summary["solver"][study.summary["wrong"] > 0])
    tables = []
    for best in rows_of(study.virtual_best):
        rows = rows_of(study.summary[study.summary["set"] == best["set"]])
        lines = [
            Line(str(r["rank"]), r["solver"], r["solver"] in wrong, r, _cells(r)) for r in rows
        ]
        if len(rows) > 1:
            lines.append(Line("", best["solver"], False, best, _cells(best)))
        covers = plural(best["puzzles"], "puzzle")
        if best["solves"] != best["puzzles"]:
            covers += f", {plural(best['solves'], 'solve')} a solver"
        statuses = [status for status in STATUSES if any(row[status] for row in rows)]
        tables.append(Table(best["set"], covers, lines, statuses))
    return tables


def _cells(row: Any) -> dict[str, Cell]:
    cells = {}
    for name, heading in TIMES.items():
        bound = "≥ " if name in row["at_limit"].split() else ""
        low, high = (row.get(f"{name}_{end}_s", float("nan")) for end in ("low", "high"))
        spread = interval(low, high, duration) if low != high else ""
        spread = re.sub(r" (\S+)( to \S+ \1)$", r"\2", spread)  # a shared unit is said once
        cells[heading] = Cell(bound + duration(row[f"{name}_s"]), spread)
        if row["unsupported"] == row["solves"]:
            cells[heading] = Cell("-")
    cells["Borda"] = Cell(f"{row['borda']:,.1f}" if row["borda"] == row["borda"] else "")
    return cells
