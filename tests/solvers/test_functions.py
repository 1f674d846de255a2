"""The shapes in which a user's function takes a puzzle and gives an answer."""

import numpy as np
import pytest
from faulty import sound
from helpers import EASY
from hypothesis import given
from hypothesis import strategies as st

from solvers import Board, Model, Puzzle, Variant
from solvers.contract import SolverFault
from solvers.interop.foreign.function import Function
from solvers.interop.foreign.shapes import SHAPES, read_grid

PUZZLE, CLASH = Puzzle.parse(EASY), Puzzle.parse("33" + EASY[2:])
SOLUTION = bytes(sum(sound.solve(SHAPES["rows"](PUZZLE.givens, 9)), []))  # noqa: RUF017
CELLS = [row + column for row in "ABCDEFGHI" for column in "123456789"]


def ready(function, owner=None, **settings):
    solver, board = Function("solve", function, settings, owner), PUZZLE.board
    solver.rehearse(Puzzle(board, bytes(d * (d != 1) for d in board.plain_solution())))
    return solver


def ask(solver, problem, limit=1):
    return solver.after_solve(problem, solver.solve(solver.before_solve(problem), limit))


def digits(cells):
    """The solution of a flat list of ints, or None."""
    rows = sound.solve([list(cells[start : start + 9]) for start in range(0, 81, 9)])
    return rows and [digit for row in rows for digit in row]


def of_line(line, blank="."):
    solved = digits(["123456789".index(c) + 1 if c != blank else 0 for c in line])
    return solved and "".join(map(str, solved))


def fill(board, blank, write):
    solved = sound.solve([[0 if cell == blank else int(cell) for cell in row] for row in board])
    for r, c in np.ndindex(9, 9) if solved else ():
        if board[r][c] == blank:
            board[r][c] = write(solved[r][c])
    return bool(solved)


def strings_and_nothing_back(board):
    fill(board, ".", str)


def line_to_dict(line):
    solved = of_line(line)
    return dict(zip(reversed(CELLS), reversed(solved), strict=True)) if solved else False


def array_to_array(grid):
    solved = digits(grid.ravel().tolist())
    return solved and np.array(solved, float).reshape(9, 9)


def line_by_its_hint(line: str):
    assert isinstance(line, str), "a wrong shape was tried"
    return of_line(line) or "No solution"


def with_counters(rows):
    return sound.solve(rows), {"guesses": 7}


def flag_and_grid(rows):
    solved = sound.solve(rows)
    return bool(solved), solved or rows


def by_pair(rows):
    solved = sound.solve(rows)
    return solved and {(r, c): {solved[r][c]} for c in range(9) for r in range(9)}


@pytest.mark.parametrize(
    ("function", "takes", "answer"),
    [
        (sound.solve, "rows", "returned"),
        (lambda problem: sound.solve(problem), "rows", "returned"),
        (lambda board: fill(board, 0, int), "rows", "in place"),
        (strings_and_nothing_back, "strings", "in place"),
        (line_to_dict, "line", "returned"),
        (line_by_its_hint, "line", "returned"),
        (lambda line: of_line(line, "0"), "zeros", "returned"),
        (array_to_array, "array", "returned"),
        (lambda lines: of_line("".join(row.strip() for row in lines[:9])), "lines", "returned"),
        (lambda cells: digits(bytes(cells + [])), "flat", "returned"),  # noqa: RUF005
        (with_counters, "rows", "returned"),
        (flag_and_grid, "rows", "returned"),
        (by_pair, "rows", "returned"),
        (sound.all_solutions, "rows", "yielded"),
        (lambda rows: sound.all_solutions(rows), "rows", "yielded"),
    ],
)
def test_the_shape_is_found_on_the_warm_up(function, takes, answer):
    solver = ready(function)
    assert solver.found == {"takes": takes, "answer": answer}
    assert solver.counts == (answer == "yielded")
    assert solver.forms == ("classic", "units")
    assert [list(grid) for grid in ask(solver, PUZZLE).solutions] == [list(SOLUTION)]
    none = ask(solver, CLASH)
    assert (none.solutions, none.exhausted) == ([], True)


class Copies:
    def __init__(self, size=9, rows=None):
        self.given, self.grid = rows, [row[:] for row in rows]

    def solve(self):
        fill(self.grid, 0, int)

    def solved(self):
        return self if fill(self.grid, 0, int) else None


@pytest.mark.parametrize("method", [Copies.solve, Copies.solved])
def test_an_answer_may_be_left_in_an_attribute(method):
    solver = ready(method, Copies)
    assert solver.found["answer"] == "in .grid"
    assert ask(solver, PUZZLE).solutions == [SOLUTION]
    assert not ask(solver, CLASH).solutions


def test_takes_overrides_the_search_and_a_faulty_solver_keeps_its_fault():
    seen = []
    ready(lambda grid: seen.append(grid), takes="zeros")
    assert [type(grid) for grid in seen] == [str]
    assert ready(lambda rows: 1 / 0).found["takes"] == "rows"
    assert ready(lambda line: line.replace(".", "5")).found["takes"] == "line"
    with pytest.raises(SolverFault, match="returned 'solved!', not 9 rows of 9"):
        ask(ready(lambda rows: "solved!"), PUZZLE)


def test_a_function_counts_by_yielding_and_reports_counters():
    def solve(rows, counters):
        for counters["found"], solution in enumerate(sound.all_solutions(rows), 1):
            for row, solved in zip(rows, solution, strict=True):
                row[:] = solved
            yield rows  # the same list each time

    empty, solver = Puzzle.parse("." * 16), ready(solve)
    everything, some = ask(solver, empty, 1000), ask(solver, empty, 5)
    assert (len(set(everything.solutions)), everything.exhausted) == (288, True)
    assert (len(some.solutions), some.exhausted, some.counters) == (5, False, {"found": 5})
    assert ask(ready(with_counters), PUZZLE).counters == {"guesses": 7}


def test_only_a_function_that_names_problem_gets_jigsaws_and_models():
    jigsaw = Board(2, 2, regions=tuple(map(int, "0001011122232333")))
    assert ready(sound.solve, knows="diagonal").supports(Board(3, 3, ("diagonal",)))
    assert not ready(sound.solve).supports(jigsaw)

    seen = []

    def solve(rows, problem):
        seen[:] = rows, problem
        return sound.solve(rows) if rows else {"b": 2, "a": 1}

    solver = ready(solve)
    assert solver.supports(jigsaw)
    assert "model" in solver.forms
    cage = {"cells": ["r1c1", "r1c2"], "value": 3}
    assert ask(solver, Variant.from_json({"size": 4, "cages": [cage]}).problem()).solutions
    assert (seen[0], seen[1]["cages"]) == ([[0] * 4] * 4, [cage])
    assert ask(solver, Model({"a": "1..2", "b": "1..2"}, ["a < b"])).solutions == [[1, 2]]
    assert (seen[0], seen[1]["constraints"]) == (None, ["a < b"])
    assert "model" in ready(lambda problem: of_line(problem["puzzle"].replace("/", ""))).forms


@given(
    st.sampled_from([4, 6, 9, 16, 25]),
    st.sampled_from(list(SHAPES)),
    st.randoms(use_true_random=True),
)
def test_whatever_shape_goes_in_can_come_back(size, shape, rng):
    givens = bytes(rng.randint(0, size) for _ in range(size * size))
    assert bytes(read_grid(SHAPES[shape](givens, size), size)) == givens
