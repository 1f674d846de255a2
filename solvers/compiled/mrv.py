"""A solver that fills naked and hidden singles, then guesses in the cell with fewest candidates."""

import numpy as np

from solvers.compiled.jit import GRID, INT, TABLE, Array, count, entry, kernel, lowest
from solvers.compiled.singles import fill, fill_singles, start


@kernel
def propagate(grid: Array, candidates: Array, units: Array, peers: Array) -> bool:
    """Fill naked and hidden singles until none is left. Return False on a contradiction."""
    size = units.shape[1]
    progress = True
    while progress:
        if fill_singles(grid, candidates, peers)[1] >= 0:
            return False
        progress = False
        for unit in range(len(units)):
            placed = once = twice = 0
            for place in range(size):
                cell = units[unit, place]
                placed |= 1 << grid[cell]
                twice |= once & candidates[cell]
                once |= candidates[cell]
            if count((placed | once) >> 1) < size:  # a digit has nowhere to go
                return False
            if once != twice:
                progress = True
                for place in range(size):
                    cell = units[unit, place]
                    hidden = candidates[cell] & ~twice
                    if hidden:
                        fill(grid, candidates, peers, cell, lowest(hidden))
    return True


@kernel
def fewest_candidates(candidates: Array) -> int:
    """The empty cell with the fewest candidates, or -1 on a full grid."""
    best, fewest = -1, 99
    for cell in range(len(candidates)):
        if 0 < count(candidates[cell]) < fewest:
            best, fewest = cell, count(candidates[cell])
    return best


@entry(GRID, TABLE, TABLE, INT)
def solve(givens: bytes, units: Array, peers: Array, limit: int) -> tuple[Array, int]:
    """Solve a puzzle. Return up to `limit` solutions, and the number of guesses."""
    cells = len(givens)
    solutions = np.empty((limit, cells), np.uint8)
    # For each guess in force, these hold the position to go back to, with the guessed digit removed
    # from the cell's candidates.
    other_grids = np.empty((cells, cells), np.uint8)
    other_candidates = np.empty((cells, cells), np.int32)
    grid, candidates, clash = start(givens, peers, units.shape[1])
    found = guesses = depth = 0
    while not clash:
        if propagate(grid, candidates, units, peers):
            guess = fewest_candidates(candidates)
            if guess >= 0:
                digit = lowest(candidates[guess])
                for cell in range(cells):
                    other_grids[depth, cell] = grid[cell]
                    other_candidates[depth, cell] = candidates[cell]
                other_candidates[depth, guess] ^= 1 << digit
                fill(grid, candidates, peers, guess, digit)
                guesses += 1
                depth += 1
                continue
            for cell in range(cells):
                solutions[found, cell] = grid[cell]
            found += 1
        if depth == 0 or found == limit:
            break
        depth -= 1
        for cell in range(cells):
            grid[cell] = other_grids[depth, cell]
            candidates[cell] = other_candidates[depth, cell]
    return solutions[:found], guesses
