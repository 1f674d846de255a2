"""The record of a run, loaded. Nothing in it is ever executed, and nothing taken on trust."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compare.engine.rows import STATUSES
from compare.errors import BadInput
from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.runs import files
from compare.runs.columns import PUZZLE_COLUMNS, RESULT_COLUMNS, in_format
from compare.runs.manifest import Manifest, read_manifest
from compare.runs.migration import migrate_puzzles, migrate_results
from compare.runs.reader import read_table, require
from solvers import Board, Puzzle
from solvers.puzzle import SYMBOLS, parse_grid

CASE = ["set", "index", "shuffle"]  # names a row of puzzles.csv


@dataclass
class Record:
    folder: Path
    manifest: Manifest
    puzzles: pd.DataFrame
    results: pd.DataFrame
    cases: NDArray[np.intp]  # for each result, its row of `puzzles`

    @property
    def partial(self) -> bool:
        return len(self.results) < self.manifest.solves

    def problem(self, case: int) -> Puzzle:
        return problem_of_row(self.puzzles.iloc[case])

    def entries(self) -> list[Entry]:
        rows = zip(
            *(self.puzzles[name].tolist() for name in in_format(PUZZLE_COLUMNS, 2)), strict=True
        )
        return [
            Entry(puzzle_of(box, givens), name, index, shuffle, level, id_, rating, author, grid)
            for name, index, shuffle, level, _, box, givens, solution, id_, rating, author in rows
            for grid in [parse_grid(solution) or None]
        ]

    def done(self) -> NDArray[np.bool_]:
        """Which solves have a row, by repeat, puzzle and solver."""
        labels = self.manifest.labels
        done = np.zeros((self.manifest.settings.repeat, len(self.puzzles), len(labels)), bool)
        solvers = pd.Index(labels).get_indexer(pd.Index(self.results["solver"]))
        done[self.results["repeat"].to_numpy() - 1, self.cases, solvers] = True
        return done


def puzzle_of(box: str, givens: str) -> Puzzle:
    return Puzzle(Board.of_box(box), parse_grid(givens))


def problem_of_row(row: Any) -> Puzzle:
    """The problem in a row of puzzles.csv, given as anything that a column's name indexes."""
    return puzzle_of(row["box"], row["puzzle"])


def load_record(folder: Path) -> Record:
    manifest = read_manifest(folder)
    puzzles = _read_puzzles(folder / files.PUZZLES, manifest)
    path = folder / files.RESULTS
    results = read_table(path, in_format(RESULT_COLUMNS, manifest.format))
    results = migrate_results(results, manifest.format)
    require(path, results["status"].isin(STATUSES), "there is no such status")
    require(path, results["solver"].isin(manifest.labels), f"{files.MANIFEST} has no such solver")
    require(path, results["repeat"].between(1, manifest.settings.repeat), "no such repeat")
    known = pd.MultiIndex.from_frame(puzzles[CASE])
    cases = known.get_indexer(pd.MultiIndex.from_frame(results[CASE]))
    require(path, pd.Series(cases >= 0, results.index), f"{files.PUZZLES} has no such puzzle")
    require(path, ~results.duplicated([*CASE, "repeat", "solver"]), "this solve has a row already")
    return Record(folder, manifest, puzzles, results.reset_index(drop=True), cases)


def _read_puzzles(path: Path, manifest: Manifest) -> pd.DataFrame:
    puzzles = read_table(path, in_format(PUZZLE_COLUMNS, manifest.format))
    puzzles = migrate_puzzles(puzzles, manifest.format)
    if len(puzzles) != manifest.puzzles or not len(puzzles):
        raise BadInput(f"{path}: damaged: it has {len(puzzles):,} puzzles of {manifest.puzzles:,}")
    require(path, ~puzzles.duplicated(CASE), "this puzzle has a row already")
    for box in puzzles["box"].unique():
        others = puzzles["box"] != box
        try:
            size = Board.of_box(box).size
        except ValueError as error:
            require(path, others, str(error))
        row = f"[{SYMBOLS[: size + 1]}]{{{size}}}"
        grid = f"{row}(?:/{row}){{{size - 1}}}"
        require(path, others | puzzles["puzzle"].str.fullmatch(grid), "the puzzle is not a grid")
        solutions: Any = puzzles["solution"][~others & (puzzles["solution"] != "")]
        good = solutions.str.fullmatch(grid).reindex(puzzles.index, fill_value=True)
        require(path, good, "the solution is not a grid")
    return puzzles.reset_index(drop=True)


def audit(record: Record) -> None:
    """Verify the stored solutions again, and mark as wrong any that is none."""
    results = record.results
    boxes, givens = record.puzzles["box"].to_numpy(), record.puzzles["puzzle"].to_numpy()
    answers, solved = results["answer"].to_numpy(), np.flatnonzero(results["status"] == "solved")
    for start in range(0, len(solved), rules.CHUNK):
        rows = solved[start : start + rules.CHUNK]
        cases = record.cases[rows]
        puzzles = map(puzzle_of, boxes[cases], givens[cases])
        pairs = list(zip(puzzles, map(parse_grid, answers[rows]), strict=True))
        for place in np.flatnonzero(~np.array(rules.are_solutions(pairs))):
            puzzle, grid = pairs[place]
            whole = len(grid) == len(puzzle.givens)
            reason = rules.faults(puzzle, grid)[0].reason if whole else "it is not a whole grid"
            detail = f"bad grid: stored as solved, but {reason}"
            results.loc[rows[place], ["status", "detail", "fault"]] = ["wrong", detail, "bad grid"]
