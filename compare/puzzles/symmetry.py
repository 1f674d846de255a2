"""Changes that leave a puzzle essentially the same."""

from itertools import permutations
from random import Random
from typing import NamedTuple

import numpy as np

from solvers import Board, Grid, Puzzle


class Symmetry(NamedTuple):
    cells: list[int]  # where each cell's content comes from
    digits: bytes  # a table for bytes.translate

    @staticmethod
    def random(board: Board, rng: Random) -> "Symmetry":
        """Digits relabelled; bands, stacks, rows and columns permuted; perhaps transposed."""

        def lines(per_box: int) -> list[int]:
            groups = board.size // per_box
            return [
                group * per_box + line
                for group in rng.sample(range(groups), groups)
                for line in rng.sample(range(per_box), per_box)
            ]

        rows, columns = lines(board.box_rows), lines(board.box_columns)
        if board.box_rows == board.box_columns and rng.random() < 0.5:
            cells = [row * board.size + column for column in columns for row in rows]
        else:
            cells = [row * board.size + column for row in rows for column in columns]
        digits = [0, *rng.sample(range(1, board.size + 1), board.size)]
        return Symmetry(cells, bytes(digits).ljust(256, b"\xff"))

    def apply(self, grid: Grid) -> Grid:
        return bytes([grid[cell] for cell in self.cells]).translate(self.digits)


def shuffled(puzzle: Puzzle, rng: Random) -> Puzzle:
    return Puzzle(puzzle.board, Symmetry.random(puzzle.board, rng).apply(puzzle.givens))


_ROW, _COLUMN = np.divmod(np.arange(81), 9)
_ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it scatters the bits


def fingerprint(givens: Grid) -> int:
    """A hash of a 9x9 puzzle that no symmetry changes: if two differ, they are not equivalent.

    Each clue gets a colour from how it stands to every other clue and from their colours, and
    this is repeated. The two orientations are added up, so transposing changes nothing either.
    """
    digits = np.frombuffer(givens, np.uint8)
    clues = np.flatnonzero(digits)
    total = 0
    for row, column in permutations((_ROW[clues], _COLUMN[clues])):
        relation = np.zeros((len(clues), len(clues)), np.uint64)
        for feature in (row, row // 3, column, column // 3, digits[clues]):
            relation = relation * np.uint64(2) + (feature[:, None] == feature)
        colours = np.ones(len(clues), np.uint64)
        for _ in range(4):
            mixed = (colours + relation * _ODD) * _ODD
            mixed = (mixed ^ mixed >> 31) * _ODD
            colours = (mixed ^ mixed >> 29).sum(axis=1)
        total += int(colours.sum())
    return total
