"""The ranking as text, the same for the terminal, Markdown and HTML."""

import re
from collections.abc import Callable, Collection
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


def solves_each(counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,} to " * (least < most) + f"{plural(most, 'solve')} a solver"


def has_bounds(tables: list[Table]) -> bool:
    cells = (cell for table in tables for line in table.lines for cell in line.cells.values())
    return any(cell.text.startswith("≥") for cell in cells)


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
        if (counts := [row["solves"] for row in rows]) != [best["puzzles"]] * len(rows):
            covers += f", {solves_each(counts)}"
        statuses = [status for status in STATUSES if any(row[status] for row in rows)]
        tables.append(Table(best["set"], covers, lines, statuses))
    return tables


def what_ran(study: Study) -> list[str]:
    """A sentence for each run, or one for those that are alike."""
    sentences = []
    for record in study.records.values():
        run = record.manifest
        parts = [str(source) for source in run.sources]
        parts += [f"{plural(run.shuffle, 'shuffle')} of each"] * (run.shuffle > 0)
        parts += [plural(run.settings.repeat, "repeat")] * (run.settings.repeat > 1)
        sentences.append(f"Ran {'; '.join(parts)}; time limit {run.settings.timeout:g} s.")
    return list(dict.fromkeys(sentences))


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
