"""A right solver for any usual board, for the faulty ones to spoil."""

from math import isqrt


def all_solutions(rows):
    size = len(rows)
    box = isqrt(size)
    grid, used = [row[:] for row in rows], set()

    def marks(r, c, digit):
        return {("row", r, digit), ("column", c, digit), (r // box, c // box, digit)}

    def choices(cell):
        return [d for d in range(1, size + 1) if used.isdisjoint(marks(*cell, d))]

    def search(empty):
        if not empty:
            yield [row[:] for row in grid]
            return
        r, c = cell = min(empty, key=lambda cell: len(choices(cell)))
        for digit in choices(cell):
            grid[r][c] = digit
            used.update(marks(r, c, digit))
            yield from search([other for other in empty if other != cell])
            used.difference_update(marks(r, c, digit))

    cells = [(r, c) for r in range(size) for c in range(size)]
    for r, c in cells:
        if rows[r][c]:
            if used & marks(r, c, rows[r][c]):
                return
            used |= marks(r, c, rows[r][c])
    yield from search([(r, c) for r, c in cells if not rows[r][c]])


def solve(rows):
    return next(all_solutions(rows), None)
