"""bitboard beside tdoku: python benchmarks/against_tdoku.py PATH/libtdoku.so

The library is tdoku's SIMD solver, built as a shared object with -O3 -march=native.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numba
import numpy as np
from common import puzzles_of, scratch

from compare.text import duration
from compare.verify import rules
from solvers import Puzzle
from solvers.bitboard import Bitboard
from solvers.compiled.bitboard import search
from solvers.compiled.jit import Array
from solvers.problems.board import parse_grid

ROUNDS = 7
STRIDE = 128  # bytes for each grid, in and out


def ours(puzzles: int, grids: int, count: int) -> None:
    for i in range(count):
        search(puzzles + STRIDE * i, 1, grids + STRIDE * i)


def theirs(solve: Any, puzzles: int, grids: int, count: int, guesses: int) -> None:
    for i in range(count):
        solve(puzzles + STRIDE * i, 1, 0, grids + STRIDE * i, guesses)


def packed(lines: list[bytes]) -> Array:
    return np.frombuffer(b"".join(line.ljust(STRIDE, b"\0") for line in lines), np.uint8)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(name: str, puzzles: list[Puzzle], tdoku: Any) -> None:
    """Both are called from a compiled loop, by turns. The adapter adds a call from Python."""
    count, adapter, guesses = len(puzzles), Bitboard(), np.zeros(1, np.uint64)
    digits, text = packed([p.givens for p in puzzles]), packed([str(p).encode() for p in puzzles])
    out = np.zeros((2, count, STRIDE), np.uint8)

    def through_the_adapter() -> None:
        for puzzle in puzzles:
            adapter.solve(puzzle, 1)

    works = [
        lambda: run_theirs(tdoku, text.ctypes.data, out[1].ctypes.data, count, guesses.ctypes.data),
        lambda: run_ours(digits.ctypes.data, out[0].ctypes.data, count),
        through_the_adapter,
    ]
    table = [[timed(work) / count for work in works] for _ in range(ROUNDS + 1)][1:]
    grids = [row[:81].tobytes() for row in out[0]]
    assert all(rules.are_solutions(list(zip(puzzles, grids, strict=True))))
    assert grids == [parse_grid(row[:81].tobytes().decode()) for row in out[1]]
    cells = [
        f"{who} {duration(median(row[i] for row in table))} "
        f"({median(row[i] / row[0] for row in table):.2f})"
        for i, who in enumerate(["tdoku", "bitboard", "bitboard from Python"])
    ]
    print(f"{name}: {', '.join(cells)}")


run_ours, run_theirs = numba.njit(ours), numba.njit(theirs)

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    function = ctypes.CDLL(str(Path(sys.argv[1]).absolute())).TdokuSolverDpllTriadSimd
    word = ctypes.c_size_t
    function.argtypes, function.restype = [word, word, ctypes.c_uint32, word, word], word
    with scratch():
        for name in ("17hint-all", "top1465", "forum-hardest"):
            measure(name, puzzles_of(name), function)
