"""The inner loop of the search for 17-clue puzzles, which tries all changes of one clue."""

import numpy as np

from solvers.compiled.bitboard import search
from solvers.compiled.jit import GRID, TABLE, Array, entry
from solvers.compiled.singles import start
from solvers.compiled.vectors import address_of


@entry(GRID, TABLE)
def neighbours(givens: bytes, peers: Array) -> tuple[Array, Array]:
    """Find the 9x9 puzzles that have one solution and differ from `givens` by one clue.

    Returns two arrays: the puzzles made by moving or changing a clue, and the puzzles made by
    removing one.
    """
    moved = np.empty((81 * 81 * 9, 81), np.uint8)
    smaller = np.empty((81, 81), np.uint8)
    solutions = np.empty((2, 81), np.uint8)
    hopeless = np.empty((81, 10), np.bool_)
    puzzle = np.frombuffer(givens, np.uint8).copy()
    moves = removals = 0
    for old in np.flatnonzero(puzzle):
        puzzle[old] = 0
        if search(address_of(puzzle), 2, address_of(solutions))[0] == 1:
            smaller[removals] = puzzle
            removals += 1
        else:
            _, candidates, _ = start(puzzle, peers, 9)  # type: ignore[arg-type]
            hopeless[:] = False
            for cell in range(81):
                for digit in range(1, 10):
                    if not candidates[cell] >> digit & 1 or hopeless[cell, digit]:
                        continue
                    puzzle[cell] = digit
                    found = search(address_of(puzzle), 2, address_of(solutions))[0]
                    if found == 1 and (cell != old or digit != givens[old]):
                        moved[moves] = puzzle
                        moves += 1
                    # The puzzle still has two solutions. Any other clue on which they agree would
                    # leave both of them valid too, so it need not be tried.
                    if found == 2:
                        for other in range(81):
                            if solutions[0, other] == solutions[1, other]:
                                hopeless[other, solutions[0, other]] = True
                    puzzle[cell] = 0
        puzzle[old] = givens[old]
    return moved[:moves], smaller[:removals]
