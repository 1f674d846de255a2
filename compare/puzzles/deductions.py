"""The tuple solver's deductions in words, read from the log of the very code that is timed."""

from itertools import groupby
from typing import NamedTuple

from compare.puzzles import rules
from compare.text import listing
from solvers import Board, Puzzle
from solvers.compiled.boards import tables
from solvers.compiled.tuples import deduce
from solvers.puzzle import MAX_SIZE, SYMBOLS


class Deductions(NamedTuple):
    steps: list[str]
    contradiction: str  # the last step, if that is one
    candidates: list[list[int]]  # of each cell at the end

    @property
    def stuck(self) -> bool:
        return not self.contradiction and any(len(digits) > 1 for digits in self.candidates)


def deductions(puzzle: Puzzle, max_size: int = MAX_SIZE) -> Deductions:
    board = puzzle.board
    if clash := rules.clash(puzzle):
        return Deductions([f"the givens clash: {clash}"], f"the givens clash: {clash}", [])
    units, _, peers = tables(board)
    grid, masks, log, failed, *_ = deduce(puzzle.givens, units, peers, min(max_size, MAX_SIZE))
    steps = []
    for (unit, places, digits), lines in groupby(log.tolist(), lambda line: line[:3]):
        if unit >= 0:
            cells = [board.units[unit][place] for place in _bits(places)]
            steps.append(_tuple_step(board, unit, cells, digits, [line[3:] for line in lines]))
        else:
            what = f"can only be {_either(digits)}" if digits else "has no candidate left"
            steps += [f"{board.cell_name(line[3])} {what}" for line in lines]
    left = zip(grid.tolist(), masks.tolist(), strict=True)
    candidates = [[digit] if digit else _bits(mask) for digit, mask in left]
    return Deductions(steps, steps[-1] if failed else "", candidates)


def _tuple_step(
    board: Board, unit: int, cells: list[int], digits: int, strikes: list[list[int]]
) -> str:
    names = listing([board.cell_name(cell) for cell in cells])
    premise = f"in {board.unit_name(unit)}, {names} can only be {_either(digits)}"
    if len(cells) > digits.bit_count():
        return f"{premise}, which is too few digits for {len(cells)} cells"
    results = []
    for digit in _bits(digits):
        if losers := [board.cell_name(cell) for cell, struck in strikes if struck >> digit & 1]:
            results.append(f"{SYMBOLS[digit]} goes from {listing(losers)}")
    return f"{premise}, so {'; '.join(results)}"


def _either(digits: int) -> str:
    return listing([SYMBOLS[digit] for digit in _bits(digits)], "or")


def _bits(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
