"""Checking grids against the rules.

This shares no code with any solver, not even `Board.units`: a fault there would otherwise make
the solvers and their judge wrong in the same way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solvers import Board, Grid, Puzzle

CHUNK = 1024  # grids that numpy gets at once


class Fault(NamedTuple):
    """What is wrong with an answer."""

    cells: tuple[int, ...]  # for a model, the positions of its variables
    reason: str
    kind: str = "bad grid"
    witness: Grid | None = None  # a solution that refutes the answer's claim


def names(puzzle: Puzzle, cells: Sequence[int]) -> list[str]:
    return [puzzle.board.cell_name(cell) for cell in cells]


def _stack(grids: Sequence[Grid], board: Board) -> NDArray[np.uint8]:
    """By row, column and grid: with the grids last, numpy works along long runs."""
    flat = np.frombuffer(b"".join(grids), np.uint8).reshape(len(grids), board.cells)
    return np.ascontiguousarray(flat.T).reshape(board.size, board.size, len(grids))


def obey(board: Board, grids: Sequence[Grid], givens: Sequence[Grid]) -> list[bool]:
    """For many grids at once: is each free of repeats and strange digits, and true to its givens?

    Blanks are allowed, so a solution is a grid that obeys and has none.
    """
    digits, clues = _stack(grids, board), _stack(givens, board)
    good = ((digits <= board.size) & ((clues == 0) | (clues == digits))).all(axis=(0, 1))
    bits = np.left_shift(1, np.minimum(digits, board.size), dtype=np.int32) >> 1
    boxes = bits.reshape(board.box_columns, board.box_rows, board.box_rows, board.box_columns, -1)
    for units, axis in ((bits, (0,)), (bits, (1,)), (boxes, (1, 3))):
        # Adding bits differs from joining them exactly when one comes twice.
        distinct = units.sum(axis, np.int32) == np.bitwise_or.reduce(units, axis)
        good &= distinct.reshape(board.size, len(grids)).all(axis=0)
    result: list[bool] = good.tolist()
    return result


def are_solutions(pairs: Sequence[tuple[Puzzle, Grid]], blanks_allowed: bool = False) -> list[bool]:
    """For many grids at once, on any boards: has each no `faults`?"""
    verdicts = [False] * len(pairs)
    by_box: dict[str, list[int]] = {}
    for i, (puzzle, grid) in enumerate(pairs):
        if len(grid) == len(puzzle.givens) and (blanks_allowed or 0 not in grid):
            by_box.setdefault(puzzle.board.box, []).append(i)
    for box, places in by_box.items():
        for start in range(0, len(places), CHUNK):
            some = places[start : start + CHUNK]
            grids, givens = [pairs[i][1] for i in some], [pairs[i][0].givens for i in some]
            for i, verdict in zip(some, obey(Board.of_box(box), grids, givens), strict=True):
                verdicts[i] = verdict
    return verdicts


def faults(puzzle: Puzzle, grid: Grid, blanks_allowed: bool = False) -> list[Fault]:
    """All that is wrong with one grid, in words."""
    board, size = puzzle.board, puzzle.board.size
    found = []
    seen: dict[tuple[str, int], int] = {}
    for cell, (given, digit) in enumerate(zip(puzzle.givens, grid, strict=True)):
        name = board.cell_name(cell)
        if given and digit != given:
            found.append(
                Fault((cell,), f"the given {given} at {name} was changed", "changed given")
            )
        if digit > size:
            found.append(Fault((cell,), f"{name} holds no digit from 1 to {size}"))
        elif digit:
            row, column = divmod(cell, size)
            box = row // board.box_rows * board.box_rows + column // board.box_columns
            for unit in (f"row {row + 1}", f"column {column + 1}", f"box {box + 1}"):
                first = seen.setdefault((unit, digit), cell)
                if first != cell:
                    reason = f"{board.cell_name(first)} and {name} are both {digit} in {unit}"
                    found.append(Fault((first, cell), reason))
        elif not (given or blanks_allowed):
            found.append(Fault((cell,), f"{name} is left blank"))
    return found


def clash(puzzle: Puzzle) -> str:
    """Two givens that break a rule, in words, or ""."""
    found = faults(puzzle, puzzle.givens, blanks_allowed=True)
    return found[0].reason if found else ""


def is_solution(puzzle: Puzzle, grid: Grid) -> bool:
    return len(grid) == len(puzzle.givens) and not faults(puzzle, grid)
