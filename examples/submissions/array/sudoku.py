"""A numpy array in and out. It forgets the boxes, so many of its answers are wrong."""

import numpy as np


def solve(grid):
    blanks = np.argwhere(grid == 0)
    if not len(blanks):
        return grid
    options = [set(range(1, 10)).difference(grid[r, :], grid[:, c]) for r, c in blanks]
    place = np.argmin([len(digits) for digits in options])
    for digit in options[place]:
        guess = grid.copy()
        guess[tuple(blanks[place])] = digit
        if (solved := solve(guess)) is not None:
            return solved
    return None
