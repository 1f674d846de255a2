"""An adapter that makes false claims, which a plain function has no way to make."""

from itertools import chain, islice
from typing import ClassVar

import sound

from solvers import Answer, Option, Solver


class Liar(Solver):
    options: ClassVar = {"lie": Option("", "which")}

    def __init__(self, lie):
        self.lie = lie

    def solve(self, puzzle, limit):
        size, givens = puzzle.board.size, list(puzzle.givens)
        rows = [givens[start : start + size] for start in range(0, size * size, size)]
        grids = [list(chain(*grid)) for grid in islice(sound.all_solutions(rows), max(limit, 2))]
        blank = givens.index(0)
        if self.lie == "unique":
            return Answer(grids[:1], True)
        if self.lie == "twice":
            return Answer(grids[:1] * 2, False)
        if self.lie == "unsound":
            givens[blank] = next(d for d in puzzle.candidates()[blank] if d != grids[0][blank])
        if self.lie == "lucky":  # true of the first solutions, but not of all
            givens[blank] = grids[0][blank]
        return Answer([], False, partial=givens)
