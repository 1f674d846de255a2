"""Loads a run folder as a `Record`. Loading executes nothing in the folder, and `audit.py` checks
the stored answers.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compare.errors import BadInput
from compare.readers import languages
from compare.readers.entry import Entry
from compare.runs import files
from compare.runs.columns import (
    IMPROVEMENT_COLUMNS,
    PUZZLE_COLUMNS,
    RESULT_COLUMNS,
    SOLVE,
    in_format,
)
from compare.runs.manifest import Manifest, read_manifest
from compare.runs.migration import migrate_puzzles, migrate_results
from compare.runs.reader import read_table, require
from compare.verify.originals import FOLDER, VerifiableOriginal
from compare.verify.status import STATUSES
from solvers import Board, Problem, Puzzle, problem_of
from solvers.problems.board import SYMBOLS, parse_grid

CASE = ["set", "index", "shuffle"]  # Together these columns identify a row of puzzles.csv.
PROBLEM_COLUMNS = ["problem", "box", "puzzle"]  # These columns of puzzles.csv state the problem.


@dataclass
class Record:
    """A run folder's manifest and tables. A *case* is a row of `puzzles`."""

    folder: Path
    manifest: Manifest
    puzzles: pd.DataFrame
    results: pd.DataFrame
    cases: NDArray[np.intp]  # for each result, its row of `puzzles`
    # The problems by their keys. Classic puzzles have no key, and are not here.
    by_key: dict[str, Problem] = field(default_factory=dict)
    # The rows of improvements.csv, each with its `row` of `results`. They are sorted by that row,
    # and then by time.
    improvements: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=[*IMPROVEMENT_COLUMNS, "row"])
    )
    # The originals as they were stored, which may run a user's script. The copies in `by_key` never
    # run one.
    with_code: dict[str, VerifiableOriginal] = field(default_factory=dict)

    @property
    def partial(self) -> bool:
        return len(self.results) < self.manifest.solves

    def problem(self, case: int) -> Problem:
        """The problem in a row of `puzzles`."""
        return self.problems([case])[0]

    def problems(self, cases: Sequence[int] | NDArray[np.intp]) -> list[Problem]:
        return problems_in(self.puzzles[PROBLEM_COLUMNS].take(cases), self.by_key)

    def entries(self, with_code: bool = False) -> list[Entry]:
        """The run's problems as entries. An original may run its script only if
        `with_code` is set.
        """
        names = [*CASE, "level", "id", "rating", "author", "solution", "formulation"]
        problems = problems_in(self.puzzles, self.by_key | (self.with_code if with_code else {}))
        rows = zip(problems, *(self.puzzles[name].tolist() for name in names), strict=True)
        return [
            Entry(problem, *about, problem.read_answer(text) if text else None, formulation=label)  # type: ignore[call-arg, misc]
            for problem, *about, text, label in rows
        ]

    def done(self) -> NDArray[np.bool_]:
        """An array that says which solves have a row in the results. It is indexed by repeat, case
        and solver.
        """
        labels = self.manifest.labels
        done = np.zeros((self.manifest.settings.repeat, len(self.puzzles), len(labels)), bool)
        solvers = pd.Index(labels).get_indexer(pd.Index(self.results["solver"]))
        done[self.results["repeat"].to_numpy() - 1, self.cases, solvers] = True
        return done


def texts_of(column: "pd.Series[Any]") -> list[str]:
    # This is far quicker than pandas' own `Series.tolist`.
    texts: list[str] = np.asarray(column, object).tolist()
    return texts


def problems_in(puzzles: pd.DataFrame, by_key: Mapping[str, Problem]) -> list[Problem]:
    rows = zip(*(texts_of(puzzles[name]) for name in PROBLEM_COLUMNS), strict=True)
    return [by_key[key] if key else _puzzle_of(box, givens) for key, box, givens in rows]


def _puzzle_of(box: str, givens: str) -> Puzzle:
    return Puzzle(Board.of_box(box), parse_grid(givens))


def problem_of_row(row: Any) -> Problem:
    """The problem in a row of puzzles.csv. `row` may be anything indexed by column names."""
    key = row["problem"]
    if not key:
        return _puzzle_of(row["box"], row["puzzle"])
    return languages.load(Path(key)).as_data() if languages.is_stored(key) else problem_of(key)


def load_record(folder: Path) -> Record:
    manifest = read_manifest(folder)
    puzzles, by_key, with_code = _read_puzzles(folder / files.PUZZLES, manifest)
    path = folder / files.RESULTS
    results = read_table(path, in_format(RESULT_COLUMNS, manifest.format))
    require(path, results["status"].isin(STATUSES), "there is no such status")
    require(path, results["solver"].isin(manifest.labels), f"{files.MANIFEST} has no such solver")
    require(path, results["repeat"].between(1, manifest.settings.repeat), "no such repeat")
    known = pd.MultiIndex.from_frame(puzzles[CASE])
    cases = known.get_indexer(pd.MultiIndex.from_frame(results[CASE]))
    solves = results[["repeat", "solver"]].assign(case=cases)
    require(path, solves["case"] >= 0, f"{files.PUZZLES} has no such puzzle")
    require(path, ~solves.duplicated(), "this solve has a row already")
    results.index, puzzles.index = pd.RangeIndex(len(results)), pd.RangeIndex(len(puzzles))
    results = migrate_results(results, puzzles, cases, manifest)
    record = Record(folder, manifest, puzzles, results, cases, by_key, with_code=with_code)
    if results["first_s"].notna().any() or (folder / files.IMPROVEMENTS).exists():
        record.improvements = read_improvements(folder, results)
    return record


def read_improvements(folder: Path, results: pd.DataFrame) -> pd.DataFrame:
    """Read improvements.csv, and match each point to its row of `results`. A curve is written
    before its solve's row, so a run that was killed can leave points without a row. Those are
    dropped.
    """
    points = read_table(folder / files.IMPROVEMENTS, IMPROVEMENT_COLUMNS)
    solves = pd.MultiIndex.from_frame(results[SOLVE])
    points["row"] = solves.get_indexer(pd.MultiIndex.from_frame(points[SOLVE]))
    return points[points["row"] >= 0].sort_values(["row", "time_s"]).reset_index(drop=True)


def _read_puzzles(
    path: Path, manifest: Manifest
) -> tuple[pd.DataFrame, dict[str, Problem], dict[str, VerifiableOriginal]]:
    """Read and check puzzles.csv. For an original, the column `problem` is changed to include the
    path of the run folder.
    """
    puzzles = read_table(path, in_format(PUZZLE_COLUMNS, manifest.format))
    puzzles = migrate_puzzles(puzzles, manifest.format)
    if len(puzzles) != manifest.puzzles or not len(puzzles):
        raise BadInput(f"{path}: damaged: it has {len(puzzles):,} puzzles of {manifest.puzzles:,}")
    require(path, ~puzzles.duplicated(CASE), "this puzzle has a row already")
    keyed = puzzles["problem"] != ""
    for box in puzzles["box"].unique():
        others = keyed | (puzzles["box"] != box)
        if others.all():
            continue
        try:
            size = Board.of_box(box).size
        except ValueError as error:
            require(path, others, str(error))
        row = f"[{SYMBOLS[: size + 1]}]{{{size}}}"
        grid = f"{row}(?:/{row}){{{size - 1}}}"
        require(path, others | puzzles["puzzle"].str.fullmatch(grid), "the puzzle is not a grid")
        good = others | puzzles["solution"].str.fullmatch(f"(?:{grid})?")
        require(path, good, "the solution is not a grid")
    by_key: dict[str, Problem] = {}
    originals: dict[str, VerifiableOriginal] = {}
    for line, key, solution in puzzles[["problem", "solution"]][keyed].itertuples():
        try:
            if re.fullmatch(rf"{FOLDER}/\w+", key):
                puzzles.loc[line, "problem"] = key = str(path.parent / key)
                originals[key] = originals.get(key) or languages.load(Path(key))
                by_key[key] = originals[key].as_data()
            by_key[key] = by_key.get(key) or problem_of(key)
            if solution:
                by_key[key].read_answer(solution)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path}, line {line}: damaged: {error}") from None
    return puzzles, by_key, originals
