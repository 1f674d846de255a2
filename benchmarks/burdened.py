"""Solvers as they are, and made to compute for 30% longer. For noise.py."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from time import perf_counter, process_time
from typing import Any

from solvers import Board, Puzzle, Solver

BOARD = Board.of_size(9)


@cache
def load(name: str) -> Solver:
    (point,) = entry_points(group="compare.solvers", name=name)
    solver: Solver = point.load()()
    return solver


def burdened(name: str, more: float) -> Callable[[list[list[int]]], Any]:
    # Reading the CPU clock would itself be a good part of a microsecond solve.
    clock = perf_counter if name in ("bitboard", "dlx") else process_time

    def solve(rows: list[list[int]]) -> Any:
        start = clock()
        (grid,) = load(name).solve(Puzzle(BOARD, b"".join(map(bytes, rows))), 1).solutions
        answer = [grid[at : at + 9] for at in range(0, 81, 9)]
        until = start + (clock() - start) * (1 + more)
        while clock() < until:
            pass
        return answer

    return solve


bitboard, bitboard_slower = burdened("bitboard", 0), burdened("bitboard", 0.3)
cpsat, cpsat_slower = burdened("cpsat", 0), burdened("cpsat", 0.3)
dlx, dlx_slower = burdened("dlx", 0), burdened("dlx", 0.3)
sat, sat_slower = burdened("sat", 0), burdened("sat", 0.3)
