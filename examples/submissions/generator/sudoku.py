"""Rows of ints in. It yields every solution, so it can count them, and it counts its guesses."""


def solve(rows, counters, descending=False):
    counters["guesses"] = 0
    cells = [(r, c) for r in range(9) for c in range(9)]

    def marks(r, c, digit):
        return {("row", r, digit), ("column", c, digit), (r // 3, c // 3, digit)}

    def search(used):
        choices = {
            (r, c): [digit for digit in range(1, 10) if used.isdisjoint(marks(r, c, digit))]
            for r, c in cells
            if not rows[r][c]
        }
        if not choices:
            yield rows
            return
        r, c = min(choices, key=lambda cell: len(choices[cell]))
        for digit in sorted(choices[r, c], reverse=descending):
            rows[r][c] = digit
            counters["guesses"] += len(choices[r, c]) > 1
            yield from search(used | marks(r, c, digit))
        rows[r][c] = 0

    givens = [mark for r, c in cells if rows[r][c] for mark in marks(r, c, rows[r][c])]
    if len(set(givens)) == len(givens):
        yield from search(set(givens))
