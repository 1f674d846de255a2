"""Ten ways in which real backtracking solvers go wrong, and `correct`, for the fuzzer."""

BROKEN = (
    "no_box_check",
    "wrong_box_index",
    "missed_undo",
    "givens_not_validated",
    "gives_up",
    "state_kept",
    "never_tries_nine",
    "last_cell_skipped",
    "crashes_when_full",
    "cache_by_pattern",
)


def backtracker(bug):
    kept, cache = set(), {}

    def solve(board):
        used, steps = kept if bug == "state_kept" else set(), 0
        cells = [(r, c) for r in range(9) for c in range(9)]
        digits = range(1, 9 if bug == "never_tries_nine" else 10)

        def marks(r, c, digit):
            box = r // 3 + c // 3 if bug == "wrong_box_index" else r // 3 * 3 + c // 3
            lines = {("row", r, digit), ("column", c, digit)}
            return lines if bug == "no_box_check" else lines | {("box", box, digit)}

        def choices(cell):
            return [digit for digit in digits if used.isdisjoint(marks(*cell, digit))]

        def search(empty):
            nonlocal steps
            steps += 1
            if not empty or (bug == "gives_up" and steps > 300):
                return not empty
            r, c = cell = min(empty, key=lambda cell: len(choices(cell)))
            for digit in choices(cell):
                board[r][c] = digit
                used.update(marks(r, c, digit))
                if search([other for other in empty if other != cell]):
                    return True
                if bug != "missed_undo":
                    used.difference_update(marks(r, c, digit))
            board[r][c] = 0
            return False

        for r, c in cells:
            if board[r][c]:
                if used & marks(r, c, board[r][c]) and bug != "givens_not_validated":
                    return False
                used |= marks(r, c, board[r][c])
        empty = [(r, c) for r, c in cells[: 80 if bug == "last_cell_skipped" else 81]]
        empty = [(r, c) for r, c in empty if not board[r][c]]
        if bug == "crashes_when_full":
            print("starting at", empty[0])
        if bug == "cache_by_pattern":
            key = tuple(empty)
            cache[key] = cache.get(key) or (board if search(empty) else None)
            return cache[key]
        return search(empty)

    return solve


correct = backtracker("")
globals().update({bug: backtracker(bug) for bug in BROKEN})
