"""Grids drawn for a terminal."""

from collections.abc import Callable, Collection, Sequence

from rich.text import Text

from solvers import Board, Grid, Puzzle
from solvers.puzzle import SYMBOLS


def draw_grid(puzzle: Puzzle, grid: Grid, marked: Collection[int] = ()) -> Text:
    """Givens are in brackets as well as bold, so that they stand apart without colour too."""

    def cell_text(cell: int) -> Text:
        symbol = SYMBOLS[grid[cell]] if grid[cell] < len(SYMBOLS) else "?"
        if cell in marked:
            return Text(f"!{symbol}!", "bold red")
        return Text(f"[{symbol}]", "bold") if puzzle.givens[cell] else Text(f" {symbol} ", "cyan")

    return _frame(puzzle.board, cell_text, 3)


def draw_candidates(board: Board, candidates: Sequence[Sequence[int]]) -> Text:
    words = ["".join(SYMBOLS[digit] for digit in digits) for digits in candidates]
    width = max(map(len, words)) + 1

    def cell_text(cell: int) -> Text:
        return Text(f" {words[cell]}".ljust(width), "bold" if len(words[cell]) == 1 else "cyan")

    return _frame(board, cell_text, width)


def _frame(board: Board, cell_text: Callable[[int], Text], width: int) -> Text:
    rule = "+" + ("-" * width * board.box_columns + "+") * board.box_rows
    drawn = Text(rule)
    for cell in range(board.cells):
        row, column = divmod(cell, board.size)
        drawn.append("" if column else "\n|").append(cell_text(cell))
        drawn.append("" if (column + 1) % board.box_columns else "|")
        if column + 1 == board.size and (row + 1) % board.box_rows == 0:
            drawn.append(f"\n{rule}")
    return drawn
