"""Ways in which real backtracking solvers go wrong, and two right ones, for the fuzzer."""

from math import isqrt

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


def variant_solver(bug):
    """Takes classic, diagonal, killer and futoshiki puzzles with square boxes, as JSON."""

    def solve(rows, problem):
        size, rules = len(rows), problem.get("rules", [])
        cells = [(r, c) for r in range(size) for c in range(size)]
        named = {f"r{r + 1}c{c + 1}": (r, c) for r, c in cells}
        cages = [([named[n] for n in c["cells"]], c["value"]) for c in problem.get("cages", [])]
        less = [(named[a], named[b]) for a, b in problem.get("less", [])]
        if bug == "sign_reversed":
            less = [(b, a) for a, b in less]
        keys = [lambda r, c: r, lambda r, c: c]
        if "latin" not in rules:
            keys.append(lambda r, c: r // isqrt(size) * size + c // isqrt(size))
        groups = [
            [cell for cell in cells if key(*cell) == n] for key in keys for n in range(size**2)
        ]
        if "diagonal" in rules and bug != "no_diagonal":
            groups += [[(i, i) for i in range(size)], [(i, size - 1 - i) for i in range(size)]]
        if bug != "cage_sum_only":
            groups += [cage for cage, _ in cages]
        grid = {}

        def fits(cell):
            peers = {peer for group in groups if cell in group for peer in group} - {cell}
            return (
                grid[cell] not in map(grid.get, peers)
                and all(grid[a] < grid[b] for a, b in less if a in grid and b in grid)
                and all(sum(map(grid.get, c)) == n for c, n in cages if set(c) <= grid.keys())
            )

        def search(left):
            if not left:
                return True
            r, c = cell = left[0]
            for grid[cell] in [rows[r][c]] if rows[r][c] else range(1, size + 1):
                if fits(cell) and search(left[1:]):
                    return True
            del grid[cell]
            return False

        found = search(sorted(cells, key=lambda cell: not rows[cell[0]][cell[1]]))
        return [[grid[r, c] for c in range(size)] for r in range(size)] if found else None

    return solve


BROKEN_ON = {"no_diagonal": "diagonal", "cage_sum_only": "killer", "sign_reversed": "futoshiki"}
correct_on_variants = variant_solver("")
globals().update({bug: variant_solver(bug) for bug in BROKEN_ON})
