"""Fills the cells that have one candidate. The compiled Sudoku solvers share this code.

A cell's candidates are the bits of an int, bit d for digit d. A filled cell has none.
"""

import numpy as np

from solvers.compiled.jit import Array, kernel, lowest


@kernel
def start(givens: bytes, peers: Array, size: int) -> tuple[Array, Array, bool]:
    """Fill in the givens. Return the grid, the candidates left, and whether two givens clash."""
    grid = np.zeros(len(givens), np.uint8)
    candidates = np.full(len(givens), (2 << size) - 2, np.int32)
    clash = False
    for cell in range(len(givens)):
        if givens[cell]:
            clash |= not candidates[cell] >> givens[cell] & 1
            fill(grid, candidates, peers, cell, givens[cell])
    return grid, candidates, clash


@kernel
def fill(grid: Array, candidates: Array, peers: Array, cell: int, digit: int) -> None:
    grid[cell] = digit
    candidates[cell] = 0
    for i in range(peers.shape[1]):
        candidates[peers[cell, i]] &= ~(1 << digit)


@kernel
def fill_singles(grid: Array, candidates: Array, peers: Array) -> tuple[int, int]:
    """Fill cells with one candidate until there is none.

    Returns the number of cells filled, and a cell that has lost all its candidates, or -1 if no
    cell has.
    """
    filled, before = 0, -1
    while filled > before:
        before = filled
        for cell in range(len(grid)):
            left = candidates[cell]
            if left & (left - 1) | grid[cell] == 0:
                if left == 0:
                    return filled, cell
                fill(grid, candidates, peers, cell, lowest(left))
                filled += 1
    return filled, -1
