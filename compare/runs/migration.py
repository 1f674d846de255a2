"""Giving the tables of an older run folder the columns of today's format."""

import re
from collections.abc import Mapping
from itertools import product
from math import isqrt

import numpy as np
import pandas as pd

from compare.runs.columns import PUZZLE_COLUMNS, RESULT_COLUMNS, Column
from compare.runs.manifest import Manifest

# Before format 3 a fault was kept only in words, in `detail`. Nothing else reads those words.
_KIND = re.compile(
    r"(bad grid|changed given|clash ignored|false none|false count|unsound deduction)(?=:)"
    r"|unconfirmed(?= \()"
)
_CELL = re.compile(r"\br\d+c\d+\b")
_WITNESS = re.compile(r" has ([1-9A-P]{16,})(?:;|$)")


def migrate_puzzles(puzzles: pd.DataFrame, folder_format: int) -> pd.DataFrame:
    puzzles = _with_new_columns(puzzles, PUZZLE_COLUMNS, folder_format)
    return puzzles.assign(kind="classic") if folder_format < 3 else puzzles


def migrate_results(results: pd.DataFrame, folder_format: int) -> pd.DataFrame:
    results = _with_new_columns(results, RESULT_COLUMNS, folder_format)
    if folder_format < 3:
        judged = results["status"].isin(["wrong", "solved", "unsolvable", "stuck"])
        details = results["detail"][judged & (results["detail"] != "")]
        faults = {text: fault for text in details.unique() if (fault := _fault_in(text))}
        details = details[details.isin(list(faults))]
        for place, name in enumerate(("fault", "fault_at", "witness") if faults else ()):
            results.loc[details.index, name] = [faults[text][place] for text in details]
    return results


def fill_from_puzzles(results: pd.DataFrame, puzzles: pd.DataFrame, manifest: Manifest) -> None:
    """What rows have held since format 4. `puzzles` has the puzzle of each."""
    results["id"], keys = puzzles["id"].array, puzzles["problem"]
    forms = np.select([keys == "", keys.str.startswith("{")], ["classic", "model"], "units")
    for solver, form in product(manifest.solvers, ("classic", "units", "model")):
        found = solver.loaded.found if solver.loaded else {}
        if notes := [found[key] for key in ("note", f"note on {form}") if key in found]:
            theirs = (results["solver"] == solver.label) & (forms == form)
            results.loc[theirs, "caveats"] = "; ".join(notes)


def _with_new_columns(
    table: pd.DataFrame, columns: Mapping[str, Column], folder_format: int
) -> pd.DataFrame:
    new = {name: column for name, column in columns.items() if column.since > folder_format}
    blanks = {"float": np.nan, "int": pd.Series(index=table.index, dtype="Int64"), "exact": None}
    return table.assign(**{name: blanks.get(new[name].kind, "") for name in new})  # type: ignore[arg-type]


def _fault_in(detail: str) -> tuple[str, str, str] | None:
    """Its kind, its cells and its witness."""
    if not (kind := _KIND.match(detail)):
        return None
    if kind[0] == "unconfirmed":
        return kind[0], "", ""
    witness = found[1] if (found := _WITNESS.search(detail)) else ""
    # What follows a comma or a semicolon is a solver's label or its own note.
    cells = _CELL.findall(re.split("[,;]", detail)[0]) if "false" not in kind[0] else []
    size = isqrt(len(witness))
    rows = [witness[row * size : (row + 1) * size] for row in range(size)]
    return kind[0], " ".join(cells), "/".join(rows)
