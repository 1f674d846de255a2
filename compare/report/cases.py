"""The notable puzzles, with what each solver made of them, as data for the page."""

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

from compare.analysis import findings
from compare.analysis.solves import puzzle_name
from compare.analysis.study import Study
from compare.engine.settings import Settings
from compare.puzzles import rules
from compare.report.tables import rows_of
from compare.runs.record import puzzle_of
from compare.text import duration, one_line
from solvers import Puzzle
from solvers.puzzle import format_grid, parse_grid

MAX_CASES = 400
MAX_BYTES = 1_500_000
_WORST_FIRST = ("wrong", "error", "memory", "timeout", "stuck", "unsupported")


def notable_cases(study: Study) -> list[dict[str, Any]]:
    solvers = list(study.solvers)
    each = 400 + 2 * len(study.puzzles["puzzle"].iloc[0])
    kinds = findings.notable(
        study.solves, max(16, min(MAX_CASES, MAX_BYTES // each // len(solvers)))
    )
    solves = study.solves[study.solves["case"].isin(kinds.index)]
    # Of a solver's repeats, the one that went worst stands for all.
    badness = solves["status"].map({status: i for i, status in enumerate(_WORST_FIRST)})
    solves = solves.assign(badness=badness).sort_values(
        ["badness", "wall_s"], ascending=[True, False]
    )
    worst = {
        (r["case"], r["solver"]): r for r in rows_of(solves.drop_duplicates(["case", "solver"]))
    }
    cases = []
    for case, kind, row in zip(
        kinds.index, kinds, rows_of(study.puzzles.loc[kinds.index]), strict=True
    ):
        puzzle = puzzle_of(row["box"], row["puzzle"])
        answers = [_answer(study, puzzle, worst.get((case, solver))) for solver in solvers]
        cases.append(
            {
                "name": puzzle_name(row),
                "kind": kind,
                "level": row["level"],
                "clues": row["clues"],
                "about": ", ".join(f"{k} {row[k]}" for k in ("id", "rating", "author") if row[k]),
                "box": [puzzle.board.box_rows, puzzle.board.box_columns],
                "givens": str(puzzle),
                "answers": answers,
            }
        )
    return cases


def _answer(study: Study, puzzle: Puzzle, row: Any) -> dict[str, Any] | None:
    if row is None:
        return None
    solver, record = study.solvers[row["solver"]]
    grid = parse_grid(row["answer"])
    grid = grid if len(grid) == len(puzzle.givens) else b""
    return {
        "status": row["status"],
        "order": row["time_s"],
        "time": ("≥ " if row["status"] == "timeout" else "") + duration(row["wall_s"]),
        "grid": format_grid(grid),
        "marked": offending_cells(puzzle, grid, row["detail"]) if row["status"] == "wrong" else [],
        "detail": one_line(row["detail"], 800),
        "command": reproduce(puzzle, [solver.spec], record.manifest.settings),
    }


def offending_cells(puzzle: Puzzle, grid: bytes, detail: str) -> list[int]:
    size = puzzle.board.size
    if unsound := re.match(r"unsound deduction: r(\d+)c(\d+)", detail):
        return [(int(unsound[1]) - 1) * size + int(unsound[2]) - 1]
    blanks_allowed = "blank" not in detail
    faults = rules.faults(puzzle, grid, blanks_allowed) if grid else []
    return sorted({cell for fault in faults for cell in fault.cells})


def reproduce(puzzle: Puzzle, specs: Iterable[str], settings: Settings) -> str:
    """A command that holds the puzzle itself, so it needs neither the file nor the shuffle."""
    usual = puzzle.board == puzzle.board.of_size(puzzle.board.size) and puzzle.board.box_rows > 1
    words = run_words("-", specs, settings, [] if usual else ["--box", puzzle.board.box])
    return f"echo {puzzle} | {shlex.join(words)}"


def run_words(
    file: str, specs: Iterable[str], settings: Settings, more: Sequence[str]
) -> list[str]:
    words = ["compare", "run", "--file", file, *(w for spec in specs for w in ("--solver", spec))]
    for name in ("solutions", "timeout", "memory"):
        if (value := getattr(settings, name)) != getattr(Settings, name):
            words += [f"--{name}", str(value).removesuffix(".0")]
    return [*words, *more]
