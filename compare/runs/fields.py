"""The functions that `columns.py` uses for the columns whose values are not plain attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from compare.runs.files import grid_field
from solvers import Problem, Puzzle, Solution
from solvers.problems.objective import Value
from solvers.problems.showing import name_word

if TYPE_CHECKING:
    from compare.engine.rows import Improvement, Row
    from compare.readers.entry import Entry


class CurvePoint(NamedTuple):
    """One line of improvements.csv: an improvement, and the solve in which it was made."""

    row: Row
    improvement: Improvement


def _text_of(problem: Problem, solution: Solution | None) -> str:
    if not solution:
        return ""
    return grid_field(solution) if type(solution) is bytes else problem.answer_text(solution)


def box(entry: Entry) -> str:
    problem = entry.puzzle
    if isinstance(problem, Puzzle):
        return problem.board.box
    return "{}x{}".format(*problem.variant.box) if problem.variant else ""


def givens(entry: Entry) -> str:
    problem = entry.puzzle
    return _text_of(problem, problem.known) if problem.is_grid else ""


def supplied_solution(entry: Entry) -> str:
    return _text_of(entry.puzzle, entry.solution)


def key(entry: Entry) -> str:
    """The text that identifies a problem. It is "" for a classic puzzle, which is identified by its
    box and its givens.
    """
    return "" if entry.puzzle.form == "classic" else entry.puzzle.key


def guesses(row: Row) -> int | None:
    counters = row.reply.counters
    count = counters.get("guesses", -1) if counters else -1
    return count if 0 <= count < 2**53 else None  # A float cannot hold a larger count exactly.


def other_counters(row: Row) -> str:
    counters = row.reply.counters
    if not counters or (len(counters) == 1 and "guesses" in counters):
        return ""
    return " ".join([f"{name}={count}" for name, count in counters.items() if name != "guesses"])


def answer(row: Row) -> str:
    return _text_of(row.entry.puzzle, row.answer)


def fault_kind(row: Row) -> str:
    return row.fault.kind if row.fault else ""


def fault_places(row: Row) -> str:
    if not (row.fault and row.fault.cells):
        return ""
    names = row.entry.puzzle.names
    return " ".join([name_word(names[cell]) for cell in row.fault.cells])


def witness(row: Row) -> str:
    return _text_of(row.entry.puzzle, row.fault.witness) if row.fault else ""


def _solutions(row: Row) -> list[Improvement]:
    return [point for point in row.curve if point.objective is not None]


def objective(row: Row) -> Value | None:
    found = row.curve and _solutions(row)
    return found[-1].objective if found else None


def first_s(row: Row) -> float | None:
    found = row.curve and _solutions(row)
    return found[0].time_s if found else None


def best_s(row: Row) -> float | None:
    found = row.curve and _solutions(row)
    return found[-1].time_s if found else None


def bound(row: Row) -> Value | None:
    for point in reversed(row.curve):
        if point.bound is not None:
            return point.bound
    return None
