"""The record of a run, loaded. Nothing in it is ever executed, and nothing taken on trust."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from compare.engine.curves import refuted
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
from compare.runs.migration import fill_from_puzzles, migrate_puzzles, migrate_results
from compare.runs.reader import read_table, require
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import FOLDER, VerifiableOriginal
from compare.verify.status import ANSWERED, STATUSES
from solvers import Board, Problem, Puzzle, Solution, problem_of
from solvers.problems.board import SYMBOLS, parse_grid
from solvers.problems.objective import beats, sign_of

CASE = ["set", "index", "shuffle"]  # names a row of puzzles.csv
SPELLED = ["problem", "box", "puzzle"]  # the columns that spell its problem
AUDIT_ROWS = 4096  # that are verified at once


@dataclass
class Record:
    folder: Path
    manifest: Manifest
    puzzles: pd.DataFrame
    results: pd.DataFrame
    cases: NDArray[np.intp]  # for each result, its row of `puzzles`
    by_key: dict[str, Problem] = field(default_factory=dict)  # all but the classic puzzles
    # The rows of improvements.csv, each with its `row` of `results`; in order of time for each.
    improvements: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=[*IMPROVEMENT_COLUMNS, "row"])
    )
    # The originals as they were stored. Those in `by_key` are only data.
    with_code: dict[str, VerifiableOriginal] = field(default_factory=dict)

    @property
    def partial(self) -> bool:
        return len(self.results) < self.manifest.solves

    def problem(self, case: int) -> Problem:
        """The problem in a row of `puzzles`."""
        return self.problems([case])[0]

    def problems(self, cases: Sequence[int] | NDArray[np.intp]) -> list[Problem]:
        return _problems(self.puzzles[SPELLED].take(cases), self.by_key)

    def entries(self, with_code: bool = False) -> list[Entry]:
        """Only `with_code` may an original run the script that it names."""
        names = [*CASE, "level", "id", "rating", "author", "solution", "formulation"]
        problems = _problems(self.puzzles, self.by_key | (self.with_code if with_code else {}))
        rows = zip(problems, *(self.puzzles[name].tolist() for name in names), strict=True)
        return [
            Entry(problem, *about, problem.read_answer(text) if text else None, formulation=label)  # type: ignore[call-arg, misc]
            for problem, *about, text, label in rows
        ]

    def done(self) -> NDArray[np.bool_]:
        """Which solves have a row, by repeat, puzzle and solver."""
        labels = self.manifest.labels
        done = np.zeros((self.manifest.settings.repeat, len(self.puzzles), len(labels)), bool)
        solvers = pd.Index(labels).get_indexer(pd.Index(self.results["solver"]))
        done[self.results["repeat"].to_numpy() - 1, self.cases, solvers] = True
        return done


def _texts(column: "pd.Series[Any]") -> list[str]:
    texts: list[str] = np.asarray(column, object).tolist()  # far quicker than its own `tolist`
    return texts


def _problems(puzzles: pd.DataFrame, by_key: Mapping[str, Problem]) -> list[Problem]:
    rows = zip(*(_texts(puzzles[name]) for name in SPELLED), strict=True)
    return [by_key[key] if key else _puzzle_of(box, givens) for key, box, givens in rows]


def _puzzle_of(box: str, givens: str) -> Puzzle:
    return Puzzle(Board.of_box(box), parse_grid(givens))


def problem_of_row(row: Any) -> Problem:
    """The problem in a row of puzzles.csv, given as anything that a column's name indexes."""
    key = row["problem"]
    if not key:
        return _puzzle_of(row["box"], row["puzzle"])
    return languages.load(Path(key)).as_data() if languages.is_stored(key) else problem_of(key)


def load_record(folder: Path) -> Record:
    manifest = read_manifest(folder)
    puzzles, by_key, with_code = _read_puzzles(folder / files.PUZZLES, manifest)
    path = folder / files.RESULTS
    results = read_table(path, in_format(RESULT_COLUMNS, manifest.format))
    results = migrate_results(results, manifest.format)
    require(path, results["status"].isin(STATUSES), "there is no such status")
    require(path, results["solver"].isin(manifest.labels), f"{files.MANIFEST} has no such solver")
    require(path, results["repeat"].between(1, manifest.settings.repeat), "no such repeat")
    known = pd.MultiIndex.from_frame(puzzles[CASE])
    cases = known.get_indexer(pd.MultiIndex.from_frame(results[CASE]))
    solves = results[["repeat", "solver"]].assign(case=cases)
    require(path, solves["case"] >= 0, f"{files.PUZZLES} has no such puzzle")
    require(path, ~solves.duplicated(), "this solve has a row already")
    results.index, puzzles.index = pd.RangeIndex(len(results)), pd.RangeIndex(len(puzzles))
    if manifest.format < 4:
        fill_from_puzzles(results, puzzles[["id", "problem"]].take(cases), manifest)
    record = Record(folder, manifest, puzzles, results, cases, by_key, with_code=with_code)
    if results["first_s"].notna().any() or (folder / files.IMPROVEMENTS).exists():
        record.improvements = read_improvements(folder, results)
    return record


def read_improvements(folder: Path, results: pd.DataFrame) -> pd.DataFrame:
    """A curve is written before its solve's row, so a kill can leave one that is to be ignored."""
    points = read_table(folder / files.IMPROVEMENTS, IMPROVEMENT_COLUMNS)
    solves = pd.MultiIndex.from_frame(results[SOLVE])
    points["row"] = solves.get_indexer(pd.MultiIndex.from_frame(points[SOLVE]))
    return points[points["row"] >= 0].sort_values(["row", "time_s"]).reset_index(drop=True)


def _read_puzzles(
    path: Path, manifest: Manifest
) -> tuple[pd.DataFrame, dict[str, Problem], dict[str, VerifiableOriginal]]:
    """An original's `problem` becomes a path that starts where the run folder's does."""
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


def audit(record: Record) -> None:
    """Verify the stored solutions again, and mark as wrong any that is none."""
    results, rows, faults = record.results, [], []
    spelled = record.puzzles[SPELLED].astype(object)
    is_solved = results["status"].isin(["solved", "feasible"]).to_numpy()
    for start in range(0, len(results), AUDIT_ROWS):
        solved = np.flatnonzero(is_solved[start : start + AUDIT_ROWS])
        puzzles = spelled.take(record.cases[start + solved])
        texts = _texts(results["answer"][start : start + AUDIT_ROWS].take(solved))
        if not texts or _are_classic_solutions(puzzles, texts):
            continue
        problems = _problems(puzzles, record.by_key)
        pairs = list(zip(problems, map(_answer, problems, texts), strict=True))
        for place in np.flatnonzero(~np.array(_still_solutions(pairs))):
            rows.append(start + solved[place])
            faults.append(_fault_fields(*pairs[place]))
    for column, name in enumerate(("status", "detail", "fault", "fault_at") if rows else ()):
        results.loc[rows, name] = [fields[column] for fields in faults]
    if (optimised := (record.puzzles["sense"] != "").to_numpy()[record.cases]).any():
        keys = record.puzzles["problem"].to_numpy()[record.cases[optimised]]
        for key, solves in results[optimised].groupby(keys):
            _audit_optima(results, solves, record.by_key[str(key)])


def _still_solutions(pairs: Sequence[tuple[Problem, Solution]]) -> list[bool]:
    """Opening a folder starts no program, so some originals' answers need only be whole."""
    plain = [pair for pair in pairs if not isinstance(pair[0], VerifiableOriginal)]
    verdicts = iter(rules.are_solutions(plain))
    return [
        not (problem.missing_value(answer) or rules.stored_faults(problem, answer))
        if isinstance(problem, VerifiableOriginal)
        else next(verdicts)
        for problem, answer in pairs
    ]


def _audit_optima(results: pd.DataFrame, solves: pd.DataFrame, model: Problem) -> None:
    """Hold the claims on one problem to the solutions of all its solves, earlier or later."""
    sign, answers = sign_of(model.sense), [_answer(model, text) for text in solves["answer"]]
    valid = _still_solutions([(model, answer) for answer in answers])
    for place in np.flatnonzero(solves["fault"] == FaultKind.BAD_SOLUTION):
        valid[place] = False  # it may have taken a program to find that out
    found = dict(compress(zip(solves.index, answers, strict=True), valid))
    if not found:
        return
    values = dict(zip(found, rules.objective_values(model, list(found.values())), strict=True))
    best = min(values, key=lambda row: sign * values[row])
    for row, status, bound in solves[["status", "bound"]].itertuples():
        results.at[row, "objective"] = values.get(row)
        cost = sign * values[row] if row in values else math.inf
        floor = cost if status in ANSWERED else -math.inf if bound is None else sign * bound
        if status != "wrong" and beats(sign * values[best], floor):
            fault = refuted(model, floor, cost, found[best], str(solves["solver"][best]))
            fields = ["wrong", str(fault), fault.kind, model.answer_text(found[best])]
            results.loc[row, ["status", "detail", "fault", "witness"]] = fields


def _are_classic_solutions(puzzles: pd.DataFrame, texts: list[str]) -> bool:
    """The usual case, without an object for each row: all are right, and on one classic board."""
    givens, boxes = _texts(puzzles["puzzle"]), set(_texts(puzzles["box"]))
    if (
        any(_texts(puzzles["problem"]))
        or len(boxes) > 1
        or set(map(len, texts)) != {len(givens[0])}
    ):
        return False
    grids, clues = parse_grid("".join(texts)), parse_grid("".join(givens))
    is_full = len(grids) == len(clues) and 0 not in grids
    return is_full and all(rules.obey(Board.of_box(boxes.pop()), [grids], [clues]))


def _answer(problem: Problem, text: str) -> Solution:
    try:
        return problem.read_answer(text)
    except ValueError:
        return b""


def _fault_fields(problem: Problem, answer: Solution) -> tuple[str, str, str, str]:
    fault = Fault((), "it is not a whole answer", FaultKind.BAD_GRID)
    fault = rules.faults(problem, answer)[0] if answer else fault
    detail = f"{fault.kind}: stored as solved, but {fault.reason}"
    return "wrong", detail, fault.kind, " ".join(rules.names(problem, fault.cells))
