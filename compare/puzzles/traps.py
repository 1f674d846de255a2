"""Endless seeded puzzles of the kinds on which solvers go wrong."""

from collections import deque
from collections.abc import Callable
from functools import cache, partial
from random import Random

from compare.puzzles import generator, sets
from compare.puzzles.symmetry import shuffled
from solvers import Board, Puzzle

Maker = Callable[[Random], Puzzle]


class Traps:
    """`makers` has one function for each kind. Some start from a puzzle in `earlier`."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.earlier: deque[Puzzle] = deque(maxlen=50)
        # Dense puzzles come first: even the slowest solver gets through them.
        self.makers: dict[str, Maker] = {
            "dense": self.dense,
            "full": partial(generator.full_grid, board),
            "dense, no solution": lambda rng: self.spoiled(self.dense(rng), rng),
            "full, clash": lambda rng: self.clashing(generator.full_grid(board, rng), rng),
            "dense, clash": lambda rng: self.clashing(self.dense(rng), rng),
            "one solution": self.proper,
            "several solutions": lambda rng: generator.with_several(self.proper(rng), rng),
            "symmetry of an earlier one": lambda rng: shuffled(self.recall(rng), rng),
            "an earlier one, changed": self.changed,
            "no solution": lambda rng: self.spoiled(self.proper(rng), rng),
            "empty or nearly": lambda rng: self.thin(rng, rng.choice([0, 0, 0.03, 0.1, 0.2])),
            "clash": lambda rng: self.clashing(self.proper(rng), rng),
        }
        if board.box == "3x3":
            self.makers["17 clues"] = lambda rng: shuffled(rng.choice(_seventeens()), rng)

    def thin(self, rng: Random, share: float) -> Puzzle:
        grid = generator.full_grid(self.board, rng).givens
        return Puzzle(self.board, bytes(digit * (rng.random() < share) for digit in grid))

    def dense(self, rng: Random) -> Puzzle:
        return self.thin(rng, rng.uniform(0.55, 0.97))

    def proper(self, rng: Random) -> Puzzle:
        if self.board.size > 9:  # a minimal one would take too long to make
            return generator.graded(self.board, "easy", rng)
        return generator.proper(self.board, rng)

    def spoiled(self, puzzle: Puzzle, rng: Random) -> Puzzle:
        return generator.with_none(puzzle, rng) or puzzle

    def clashing(self, puzzle: Puzzle, rng: Random) -> Puzzle:
        return generator.with_clash(puzzle, rng, rng.randrange(3)) if puzzle.clues else puzzle

    def recall(self, rng: Random) -> Puzzle:
        return rng.choice(self.earlier) if self.earlier else self.dense(rng)

    def changed(self, rng: Random) -> Puzzle:
        """Nearly the same puzzle again, which a solver that remembers mistakes for it."""
        puzzle, cell = self.recall(rng), rng.randrange(self.board.cells)
        digits = [0] if puzzle.givens[cell] else puzzle.candidates()[cell]
        return puzzle.with_given(cell, rng.choice(digits or [0]))


@cache
def _seventeens() -> list[Puzzle]:
    return [Puzzle.parse(line) for line in sets.named("17hint").path.read_text().split()]
