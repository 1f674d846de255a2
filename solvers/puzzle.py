"""Boards, grids and puzzles."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from math import isqrt
from typing import NamedTuple

Cell = int  # counted from 0 in reading order
Unit = tuple[Cell, ...]
Grid = bytes  # one digit per cell in reading order, 0 for a blank

MIN_SIZE, MAX_SIZE = 4, 25
SYMBOLS = ".123456789ABCDEFGHIJKLMNOP"
_TO_SYMBOL = SYMBOLS.encode().ljust(256, b"?")
_TO_DIGIT = bytes(SYMBOLS.find(chr(code).replace("0", ".")) % 256 for code in range(256))


@dataclass(frozen=True)
class Board:
    """The shape of a puzzle: boxes of `box_rows` by `box_columns` cells."""

    box_rows: int
    box_columns: int

    def __post_init__(self) -> None:
        if self.box_rows < 1 or not MIN_SIZE <= self.size <= MAX_SIZE:
            raise ValueError(f"boards are 4x4 to 25x25, and boxes of {self.box} give none")

    @staticmethod
    @cache
    def of_size(size: int) -> Board:
        """The usual board of a size: boxes as square as can be, and no taller than wide."""
        rows = max(r for r in range(1, isqrt(size) + 1) if size % r == 0)
        return Board.of_box(f"{rows}x{size // rows}")

    @staticmethod
    @cache
    def of_box(box: str) -> Board:
        """The board with boxes such as "2x3". It is shared, so its tables are built once."""
        rows, _, columns = box.lower().partition("x")
        if not (rows.isdecimal() and columns.isdecimal()):
            raise ValueError(f"a box is written ROWSxCOLUMNS, such as 2x3, not {box!r}")
        return Board(int(rows), int(columns))

    @cached_property
    def box(self) -> str:
        return f"{self.box_rows}x{self.box_columns}"

    @cached_property
    def size(self) -> int:
        return self.box_rows * self.box_columns

    @cached_property
    def cells(self) -> int:
        return self.size**2

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The groups of cells that must differ: the rows, then the columns, then the boxes."""
        size, height, width = self.size, self.box_rows, self.box_columns
        rows = [tuple(range(r * size, (r + 1) * size)) for r in range(size)]
        columns = [tuple(range(c, self.cells, size)) for c in range(size)]
        boxes = [
            tuple((top + r) * size + left + c for r in range(height) for c in range(width))
            for top in range(0, size, height)
            for left in range(0, size, width)
        ]
        return (*rows, *columns, *boxes)

    @cached_property
    def units_of(self) -> tuple[tuple[int, ...], ...]:
        """For each cell, the positions in `units` of the units that hold it."""
        holders: list[list[int]] = [[] for _ in range(self.cells)]
        for position, unit in enumerate(self.units):
            for cell in unit:
                holders[cell].append(position)
        return tuple(map(tuple, holders))

    @cached_property
    def peers(self) -> tuple[tuple[Cell, ...], ...]:
        """For each cell, the other cells that share a unit with it."""
        return tuple(
            tuple(sorted({peer for unit in units for peer in self.units[unit]} - {cell}))
            for cell, units in enumerate(self.units_of)
        )

    def cell_name(self, cell: Cell) -> str:
        return f"r{cell // self.size + 1}c{cell % self.size + 1}"

    def unit_name(self, position: int) -> str:
        return f"{('row', 'column', 'box')[position // self.size]} {position % self.size + 1}"

    def plain_solution(self) -> Grid:
        """One valid full grid, made by shifting the first row."""
        return bytes(
            (row % self.box_rows * self.box_columns + row // self.box_rows + column) % self.size + 1
            for row in range(self.size)
            for column in range(self.size)
        )


class Puzzle(NamedTuple):
    """A board and its givens."""

    board: Board
    givens: Grid

    @staticmethod
    def parse(line: str) -> Puzzle:
        """The puzzle that `str` wrote, on the usual board of its size."""
        givens = parse_grid(line)
        board = Board.of_size(isqrt(len(givens)) or 1)
        if len(givens) != board.cells or max(givens) > board.size:
            raise ValueError(f"not a puzzle: {line!r}")
        return Puzzle(board, givens)

    def __str__(self) -> str:
        return format_grid(self.givens)

    @property
    def clues(self) -> int:
        return len(self.givens) - self.givens.count(0)

    def with_given(self, cell: Cell, digit: int) -> Puzzle:
        """A copy with one cell changed; 0 takes a clue away."""
        return Puzzle(self.board, self.givens[:cell] + bytes([digit]) + self.givens[cell + 1 :])

    def candidates(self) -> list[list[int]]:
        """For each cell, its given, or else the digits that no given peer holds."""
        board, givens = self
        taken = [{givens[cell] for cell in unit} for unit in board.units]
        digits = set(range(1, board.size + 1))
        return [
            [given] if given else sorted(digits.difference(*[taken[unit] for unit in units]))
            for given, units in zip(givens, board.units_of, strict=True)
        ]


def format_grid(grid: Grid) -> str:
    """One line: `.` for a blank, `1`-`9` then `A`-`P`, and `?` for what is no digit at all."""
    return grid.translate(_TO_SYMBOL).decode()


def parse_grid(line: str) -> Grid:
    """The reverse of `format_grid`. A `/` between rows is dropped; a strange symbol gives 255."""
    return line.encode("ascii", "replace").translate(_TO_DIGIT, b"/")
