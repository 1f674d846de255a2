"""Produces a Sudoku's *placements*: the puzzle as an exact cover problem.

A placement is a digit in an empty cell that no given rules out. Placements are put in groups: one
for each empty cell, and one for each digit that a unit lacks. A solution takes exactly one
placement from each group. The library adapters make a Boolean variable of each placement.
"""

from collections.abc import Iterable
from functools import lru_cache

from solvers.problems.board import BOARDS_KEPT, Board, Grid
from solvers.problems.grids import Puzzle


@lru_cache(BOARDS_KEPT)
def _rules(board: Board) -> list[list[tuple[int, ...]]]:
    """For each cell and digit, the numbers of the rules that placing the digit there satisfies.

    There is one rule, "this unit has this digit", for each unit and digit.
    """
    return [
        [tuple(unit * board.size + digit - 1 for unit in units) for digit in range(board.size + 1)]
        for units in board.units_of
    ]


class Placements:
    """The placements of one puzzle, and their groups.

    A placement is known by its position in `options`. `impossible` says that givens clash or a
    group is empty. Each adapter must test `impossible` itself, since libraries differ in how they
    treat such a problem.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        board, givens = puzzle
        rules = _rules(board)
        given = [rule for cell, digit in enumerate(givens) if digit for rule in rules[cell][digit]]
        met = set(given)
        options: list[tuple[int, int]] = []  # (cell, digit)
        by_cell: list[list[int]] = []
        by_rule: list[list[int]] = [[] for _ in range(len(board.units) * board.size)]
        digits = range(1, board.size + 1)
        for cell, rules_of in enumerate(rules):
            if givens[cell]:
                continue
            first = placement = len(options)
            for digit in digits:
                if met.isdisjoint(rules_of[digit]):
                    for rule in rules_of[digit]:
                        by_rule[rule].append(placement)
                    options.append((cell, digit))
                    placement += 1
            by_cell.append(list(range(first, placement)))
        self.givens = givens
        self.options = options
        self.groups = by_cell + [group for rule, group in enumerate(by_rule) if rule not in met]
        self.impossible = len(met) < len(given) or not all(self.groups)

    def grid(self, chosen: Iterable[int]) -> Grid:
        """The givens, with the chosen placements filled in."""
        grid = bytearray(self.givens)
        for placement in chosen:
            cell, digit = self.options[placement]
            grid[cell] = digit
        return bytes(grid)
