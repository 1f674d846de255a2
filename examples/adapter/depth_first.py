"""A full adapter in a package of its own: options, counters and counting."""

from collections.abc import Mapping
from typing import ClassVar

from solvers import Answer, Grid, Option, Puzzle, Solver


class DepthFirst(Solver):
    """Plain Python search, where the fewest candidates remain."""

    options: ClassVar[Mapping[str, Option]] = {
        "descending": Option(False, "try the largest digit first"),
    }

    def __init__(self, descending: bool = False) -> None:
        self.descending = descending  # a library would be imported here

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        peers, grid = puzzle.board.peers, bytearray(puzzle.givens)
        digits = set(range(1, puzzle.board.size + 1))
        solutions: list[Grid] = []
        counters = {"guesses": 0}

        def candidates(cell: int) -> set[int]:
            return digits - {grid[peer] for peer in peers[cell]}

        def search() -> None:
            empty = [cell for cell, digit in enumerate(grid) if not digit]
            if not empty:
                solutions.append(bytes(grid))
                return
            cell = min(empty, key=lambda cell: len(candidates(cell)))
            choices = sorted(candidates(cell), reverse=self.descending)
            for digit in choices:
                if len(solutions) < limit:
                    counters["guesses"] += len(choices) > 1
                    grid[cell] = digit
                    search()
            grid[cell] = 0

        if all(digit in candidates(cell) for cell, digit in enumerate(grid) if digit):
            search()
        return Answer(solutions, exhausted=len(solutions) < limit, counters=counters)
