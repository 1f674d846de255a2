"""Solvers that do a chosen amount of extra work, for gate.py and noise.py.

The work is adding up so many bytes: a fixed computation, and not a wait for the clock.
"""

import itertools
import random
import time
from pathlib import Path

from solvers import Answer, Puzzle
from solvers.bitboard import Bitboard
from solvers.cpsat import CpSat

EXTRA = 0
BYTES = bytes(EXTRA)
CALLS = itertools.count(1)
UNITS = [(cell // 9, 9 + cell % 9, 18 + cell // 27 * 3 + cell % 9 // 3) for cell in range(81)]


class Microseconds(Bitboard):
    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        sum(BYTES)
        return Bitboard.solve(self, puzzle, limit)


class Library(CpSat):
    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        sum(BYTES)
        return CpSat.solve(self, puzzle, limit)


def function(rows: list[list[int]]) -> bool:
    return fill(rows, BYTES)


def fill(rows: list[list[int]], burden: bytes) -> bool:
    """Guesses where the fewest candidates remain. Its extra work comes with every guess."""
    used = [0] * 27

    def toggle(cell: int, digit: int) -> None:
        for unit in UNITS[cell]:
            used[unit] ^= 1 << digit

    def taken(cell: int) -> int:
        row, column, box = UNITS[cell]
        return used[row] | used[column] | used[box]

    def search(empty: list[int]) -> bool:
        if not empty:
            return True
        sum(burden)
        cell = max(empty, key=lambda cell: taken(cell).bit_count())
        for digit in range(1, 10):
            if not taken(cell) >> digit & 1:
                rows[cell // 9][cell % 9] = digit
                toggle(cell, digit)
                if search([other for other in empty if other != cell]):
                    return True
                toggle(cell, digit)
        return False

    givens = [digit for row in rows for digit in row]
    for cell, digit in enumerate(givens):
        if digit:
            toggle(cell, digit)
    return search([cell for cell in range(81) if not givens[cell]])


def rarely_slow(rows: list[list[int]]) -> bool:
    """One solve in 100, drawn at random, does 200 times the work."""
    if random.random() < 1 / 100:
        for _ in range(199):
            function([row[:] for row in rows])
    return function(rows)


def pauses(rows: list[list[int]]) -> bool:
    """Every 60th call of a process waits, as for a log to be flushed."""
    if next(CALLS) % 60 == 0:
        time.sleep(0.05)
    return function(rows)


def randomised(rows: list[list[int]]) -> bool:
    """Every solve takes a random number of tries, as a search that restarts does."""
    while random.random() < 1 / 2:
        function([row[:] for row in rows])
    return function(rows)


def slow(rows: list[list[int]]) -> bool:
    """About 0.3 s of Python that fills and sorts tables, of which each unit of EXTRA is 0.1%."""
    for _ in range(1000 + EXTRA):
        sorted({number * 7919 % 2503: str(number) for number in range(900)}.items())
    return fill(rows, b"")


def write(folder: Path, extra: int) -> None:
    """This file as mine.py, and examples/fewest.c as mine.c, each with so much extra work."""
    here = Path(__file__)
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(here.read_text().replace("EXTRA = 0", f"EXTRA = {extra}", 1))
    search = "static int search(void) {"
    work = f"static volatile int extra = {extra}, bytes[64], total;\n{search}\n"
    work += "int sum = 0; for (int i = extra; i; i--) sum += bytes[i % 64]; total = sum;"
    program = (here.parents[1] / "examples" / "fewest.c").read_text()
    (folder / "mine.c").write_text(program.replace(search, work))
