"""The baseline solver, which fills naked singles and then backtracks without any heuristics."""

import numpy as np

from solvers.compiled.jit import GRID, INT, TABLE, Array, entry, kernel, lowest
from solvers.compiled.singles import fill_singles, start

ONE = np.uint64(1)  # With an unsigned index, numba need not test whether the index is negative.


@kernel
def previous_in_unit(empty: Array, units_of: Array, units: int, layers: int) -> Array:
    """For each empty cell and each of its units, find the previous empty cell in that unit.

    Empty cells are given by their depth in the search, counted from 1. A 0 means that there is
    none.
    """
    previous = np.zeros((len(empty) + 2, layers + 1), np.uint32)
    latest = np.zeros(units, np.uint32)
    for depth in range(1, len(empty) + 1):
        for layer in range(layers):
            unit = units_of[empty[depth - 1], layer]
            if unit < units:
                previous[depth, layer], latest[unit] = latest[unit], depth
    return previous


@kernel
def backtrack(
    grid: Array, candidates: Array, units_of: Array, units: int, layers: int, solutions: Array
) -> tuple[int, int]:
    """Try the empty cells in reading order, and their candidates in ascending order.

    The n-th empty cell is guessed at depth n. Each depth has its own record of the digits guessed
    so far in its row, column, box and any other units. So backtracking has nothing to undo, and
    jumps straight to the last cell that has a digit left to try.
    """
    empty = np.flatnonzero(grid == 0)
    previous = previous_in_unit(empty, units_of, units, layers)
    options = np.zeros(len(empty) + 2, np.int32)
    for i in range(len(empty)):
        options[i + 1] = candidates[empty[i]]
    rows, columns, boxes = np.zeros_like(options), np.zeros_like(options), np.zeros_like(options)
    others = np.zeros((len(options), layers), np.int32)
    chosen = np.zeros_like(options)
    # A stack of the depths that have digits left to try.
    later_depth, later_digits = np.zeros(len(options), np.uint64), np.zeros_like(options)
    found = guesses = 0
    later, depth = np.uint64(0), ONE
    digits = options[depth]
    row = column = box = np.int32(0)
    while True:
        while digits:
            digit = digits & -digits
            guesses += 1
            chosen[depth] = digit
            rows[depth], columns[depth], boxes[depth] = row | digit, column | digit, box | digit
            for layer in range(3, layers):
                others[depth, layer] = others[previous[depth, layer], layer] | digit
            later_depth[later], later_digits[later] = depth, digits ^ digit
            # The entry stays on the stack only if the cell has other digits left to try.
            later += np.uint64(digits != digit)
            depth += ONE
            row = rows[previous[depth, 0]]
            column = columns[previous[depth, 1]]
            box = boxes[previous[depth, 2]]
            digits = options[depth] & ~(row | column | box)
            for layer in range(3, layers):
                digits &= ~others[previous[depth, layer], layer]
        if depth > len(empty):
            for i in range(len(empty)):
                grid[empty[i]] = lowest(chosen[i + 1])
            for cell in range(len(grid)):
                solutions[found, cell] = grid[cell]
            found += 1
        if later == 0 or found == len(solutions):
            return found, guesses
        later -= ONE
        depth, digits = later_depth[later], later_digits[later]
        old = chosen[depth]
        row, column, box = rows[depth] ^ old, columns[depth] ^ old, boxes[depth] ^ old


@entry(GRID, TABLE, TABLE, TABLE, INT)
def solve(
    givens: bytes, units: Array, units_of: Array, peers: Array, limit: int
) -> tuple[Array, int, int]:
    """Solve a puzzle. Return its solutions, and the counts of naked singles and of guesses."""
    solutions = np.empty((limit, len(givens)), np.uint8)
    grid, candidates, clash = start(givens, peers, units.shape[1])
    if clash:
        return solutions[:0], 0, 0
    filled, dead_end = fill_singles(grid, candidates, peers)
    if dead_end >= 0:
        return solutions[:0], filled, 0
    layers = units_of.shape[1]
    if layers == 3:  # Passing the constant 3 lets the compiler drop the loops over further layers.
        found, guesses = backtrack(grid, candidates, units_of, len(units), 3, solutions)
    else:
        found, guesses = backtrack(grid, candidates, units_of, len(units), layers, solutions)
    return solutions[:found], filled, guesses
