"""Symmetries: ways to move a puzzle's cells and rename its digits that keep its rules.

Two puzzles are equivalent if a symmetry turns one into the other.
"""

from dataclasses import replace
from itertools import permutations
from random import Random
from typing import NamedTuple

import numpy as np

from compare.errors import BadInput
from solvers import Board, Grid, Problem, Puzzle, Solution, Variant
from solvers.problems.units import Box


class Symmetry(NamedTuple):
    """A permutation of the cells, and one of the digits."""

    cells: list[int]  # where each cell's content comes from
    digits: bytes  # a table for bytes.translate

    @staticmethod
    def random(board: Board, rng: Random) -> "Symmetry":
        """A random symmetry of a classic board. It relabels the digits, permutes the bands, stacks,
        rows and columns, and may transpose the grid.
        """
        cells = _permuted((board.box_rows, board.box_columns), rng)
        return Symmetry(cells, _relabelled(board.size, rng))

    @staticmethod
    def keeping(variant: Variant, rng: Random) -> "Symmetry":
        """A random symmetry that keeps a variant's rules. Its regions, cages and signs move too."""
        size = variant.size
        if variant.cages or variant.less or variant.adjacent is not None:
            # These rules depend on the digits' values, so the digits are not relabelled.
            digits = bytes(range(256))
        else:
            digits = _relabelled(size, rng)
        if variant.kind in ("classic", "latin"):
            return Symmetry(_permuted(variant.box, rng), digits)
        # The rows and the columns either keep their order or are reversed. Another order could tear
        # apart a diagonal, window, region, cage or sign.
        rows = list(range(size))[:: rng.choice((1, -1))]
        columns = list(range(size))[:: rng.choice((1, -1))]
        return Symmetry(_cells(rows, columns, variant.box, rng), digits)

    def apply(self, grid: Grid) -> Grid:
        return bytes([grid[cell] for cell in self.cells]).translate(self.digits)

    def move(self, variant: Variant) -> Variant:
        to = {old: new for new, old in enumerate(self.cells)}
        return replace(
            variant,
            givens=self.apply(variant.givens),
            regions=variant.regions and tuple(variant.regions[cell] for cell in self.cells),
            cages=tuple(
                cage._replace(cells=tuple(to[cell] for cell in cage.cells))
                for cage in variant.cages
            ),
            less=tuple((to[a], to[b]) for a, b in variant.less),
            adjacent=variant.adjacent and tuple((to[a], to[b]) for a, b in variant.adjacent),
        )


def _permuted(box: Box, rng: Random) -> list[int]:
    """A random order of the cells. It permutes the bands and the stacks of boxes, and the rows and
    columns within them.
    """
    size = box[0] * box[1]

    def lines(per_box: int) -> list[int]:
        groups = size // per_box
        return [
            group * per_box + line
            for group in rng.sample(range(groups), groups)
            for line in rng.sample(range(per_box), per_box)
        ]

    return _cells(lines(box[0]), lines(box[1]), box, rng)


def _cells(rows: list[int], columns: list[int], box: Box, rng: Random) -> list[int]:
    """The cells of a grid whose rows and columns are put in these orders. Half of the time the grid
    is also transposed, if that leaves the shape of its boxes valid.
    """
    size = len(rows)
    if box[0] in (1, box[1]) and rng.random() < 0.5:
        return [row * size + column for column in columns for row in rows]
    return [row * size + column for row in rows for column in columns]


def _relabelled(size: int, rng: Random) -> bytes:
    return bytes([0, *rng.sample(range(1, size + 1), size)]).ljust(256, b"\xff")


def shuffled(puzzle: Puzzle, rng: Random) -> Puzzle:
    """A random equivalent of a puzzle on any board."""
    other, _ = equivalent(puzzle, None, rng)
    assert isinstance(other, Puzzle)
    return other


def equivalent(
    problem: Problem, solution: Solution | None, rng: Random
) -> tuple[Problem, Solution | None]:
    """A random equivalent of a grid of any kind, and the solution under the same symmetry."""
    if isinstance(problem, Puzzle) and problem.form == "classic":
        # A classic puzzle is shuffled without making a Variant, which is quicker.
        symmetry = Symmetry.random(problem.board, rng)
        other: Problem = Puzzle(problem.board, symmetry.apply(problem.givens))
    elif problem.variant:
        symmetry = Symmetry.keeping(problem.variant, rng)
        moved = symmetry.move(problem.variant)
        if isinstance(problem, Puzzle):
            other = moved.problem()
        else:
            other = moved.model(problem.as_model().id)
    else:
        raise BadInput(
            "--shuffle cannot be used on a model that is not a grid, since its symmetries are not "
            "known; --repeat runs the same problem again"
        )
    if solution is None:
        return other, None
    digits = symmetry.apply(bytes(digit or 0 for digit in solution))
    return other, digits if isinstance(other, Puzzle) else tuple(digits)


_ROW, _COLUMN = np.divmod(np.arange(81), 9)
_ODD = np.uint64(0x9E3779B97F4A7C15)  # Multiplying by this number scatters the bits of a hash.


def fingerprint(givens: Grid) -> int:
    """A hash of a 9x9 puzzle that no symmetry changes. Two puzzles with different hashes are
    therefore not equivalent.

    The method is colour refinement. Two clues are related by what they share: a row, band, column,
    stack or digit. In each of four rounds, a clue's colour becomes a hash of its relations to all
    clues and of their colours. The sum is taken over the puzzle and its transpose, so that
    transposing changes nothing either.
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
