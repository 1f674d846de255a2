"""All that it takes to open or resume a run folder of an older format.

A folder is never rewritten. Its tables get today's columns as they are loaded, and rows that are
added to it are written in its own format.
"""

import re
from collections.abc import Callable, Mapping
from itertools import product
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compare.engine.facts import SolverInfo
from compare.runs.columns import PUZZLE_COLUMNS, RESULT_COLUMNS, Column
from compare.runs.manifest import Manifest
from compare.text import listing
from solvers import sources

# Before format 3 a fault was kept only in words, in `detail`. These patterns recover it from that
# text.
_KIND = re.compile(
    r"(bad grid|changed given|clash ignored|false none|false count|unsound deduction)(?=:)"
    r"|unconfirmed(?= \()"
)
_CELL = re.compile(r"\br\d+c\d+\b")
_WITNESS = re.compile(r" has ([1-9A-P]{16,})(?:;|$)")

# A solver that was given as an object is stored as a pickle, which names our modules as they were.
_MOVED_MODULES = {
    "solvers.expression": "solvers.problems.expression",
    "solvers.model": "solvers.problems.model",
    "solvers.problem": "solvers.problems.keys",
    "solvers.puzzle": "solvers.problems.grids",
    "solvers.variant": "solvers.problems.grids",
}
# A `Model` in an old pickle lacks these attributes, so it is given these defaults.
_NEW_IN_MODEL: dict[str, Any] = {
    "level": "",
    "rating": "",
    "objective": None,
    "helpers": (),
    "notes": (),
    "globals": frozenset(),
    "lines": (),
    "magnitude": 0,
    "_words": (),
}


def migrate_puzzles(puzzles: pd.DataFrame, folder_format: int) -> pd.DataFrame:
    puzzles = _with_new_columns(puzzles, PUZZLE_COLUMNS, folder_format)
    return puzzles.assign(kind="classic") if folder_format < 3 else puzzles


def migrate_results(
    results: pd.DataFrame, puzzles: pd.DataFrame, cases: Any, manifest: Manifest
) -> pd.DataFrame:
    """Give an older folder's results today's columns. `cases` has each result's row of
    `puzzles`.
    """
    results = _with_new_columns(results, RESULT_COLUMNS, manifest.format)
    if manifest.format < 3:
        _read_faults_from_details(results)
    if manifest.format < 4:
        results["id"] = puzzles["id"].array.take(cases)
        _copy_caveats_from_manifest(results, puzzles["problem"].take(cases), manifest)
    return results


def pickle_repairs(folder_format: int) -> dict[str, Any]:
    """The renamed modules and the default attributes that a worker needs in order to load a pickle
    from a folder of this format.
    """
    if folder_format >= 5:
        return {}
    return {"modules": _MOVED_MODULES, "model_defaults": _NEW_IN_MODEL}


def change_since(
    recorded: SolverInfo, now: SolverInfo, label: str, folder: str, warn: Callable[[str], None]
) -> str:
    """Why a solver is not the one that a run folder has recorded, or "" if nothing says so.

    In formats 1 and 2 the digest may cover only the solver's first files. The user is then warned
    that its other files cannot be checked.
    """
    change = now.change_from(recorded, ignore_files=now.is_built_in())
    if change or recorded.whole_digest or now.is_built_in():
        return change
    files = [Path(folder, file) for file in now.files]
    for covered in range(1, len(files) + 1):
        if sources.digest(files[:covered]) == recorded.digest:
            unchecked = [file.name for file in files[covered:]]
            if unchecked:
                warn(
                    f"{label}: an older compare began this run and kept no digest of "
                    f"{listing(unchecked)}, so a change there could not be checked"
                )
            return ""
    return "its files have changed"


def _with_new_columns(
    table: pd.DataFrame, columns: Mapping[str, Column], folder_format: int
) -> pd.DataFrame:
    new = {name: column for name, column in columns.items() if column.since > folder_format}
    if not new:
        return table
    blanks: dict[str, Any] = {
        "float": np.nan,
        "int": pd.Series(index=table.index, dtype="Int64"),
        "exact": None,
    }
    return table.assign(**{name: blanks.get(column.kind, "") for name, column in new.items()})


def _read_faults_from_details(results: pd.DataFrame) -> None:
    is_judged = results["status"].isin(["wrong", "solved", "unsolvable", "stuck"])
    details = results["detail"][is_judged & (results["detail"] != "")]
    faults = {text: _fault_in(text) for text in details.unique()}
    details = details[details.isin([text for text in faults if faults[text]])]
    if len(details):
        for name in ("fault", "fault_at", "witness"):
            results.loc[details.index, name] = [faults[text][name] for text in details]


def _fault_in(detail: str) -> dict[str, str]:
    """The fault columns that match an old `detail` text, or {} if it describes no fault."""
    kind = _KIND.match(detail)
    if not kind:
        return {}
    fields = {"fault": kind[0], "fault_at": "", "witness": ""}
    if kind[0] == "unconfirmed":
        return fields
    if not kind[0].startswith("false"):
        # Cells are looked for only before the first comma or semicolon. The text after that is a
        # solver's label or its own note.
        fields["fault_at"] = " ".join(_CELL.findall(re.split("[,;]", detail)[0]))
    witness = _WITNESS.search(detail)
    if witness:
        size = isqrt(len(witness[1]))
        fields["witness"] = "/".join(witness[1][row * size :][:size] for row in range(size))
    return fields


def _copy_caveats_from_manifest(
    results: pd.DataFrame, keys: "pd.Series[str]", manifest: Manifest
) -> None:
    """Fill the column `caveats` from run.json. Before format 4, that file held each solver's
    caveats for each form of problem.
    """
    forms = np.select([keys == "", keys.str.startswith("{")], ["classic", "model"], "units")
    for solver, form in product(manifest.solvers, ("classic", "units", "model")):
        found = solver.loaded.found if solver.loaded else {}
        notes = [found[key] for key in ("note", f"note on {form}") if key in found]
        if notes:
            is_theirs = (results["solver"] == solver.label) & (forms == form)
            results.loc[is_theirs, "caveats"] = "; ".join(notes)
