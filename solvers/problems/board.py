"""A `Board` is the shape of a Sudoku, and a `Grid` is the digits on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from solvers.problems.units import (
    Cell,
    Unit,
    canonical,
    cell_name,
    kinds_of_units,
    named_units,
    parse_box,
    usual_box,
)

Grid = bytes  # one digit per cell in reading order, 0 for a blank

# Each cache of boards is limited to this size, or it would grow with every jigsaw puzzle.
BOARDS_KEPT = 64
MIN_SIZE, MAX_SIZE = 4, 25
SYMBOLS = ".123456789ABCDEFGHIJKLMNOP"
_TO_SYMBOL = SYMBOLS.encode().ljust(256, b"?")
_TO_DIGIT = bytes(SYMBOLS.find(chr(code).replace("0", ".")) % 256 for code in range(256))


@dataclass(frozen=True)
class Board:
    """The shape of a puzzle: boxes of `box_rows` by `box_columns` cells, and any other units.

    `rules` may hold "diagonal", "windoku" and "latin", which means that there are no boxes.
    `regions` gives each cell's region, and the regions replace the boxes. A board without boxes has
    `box_rows` 1, whatever it was given.
    """

    box_rows: int
    box_columns: int
    rules: tuple[str, ...] = ()
    regions: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.box_rows < 1 or not MIN_SIZE <= self.size <= MAX_SIZE:
            box = f"{self.box_rows}x{self.box_columns}"
            raise ValueError(f"boards are 4x4 to 25x25, and boxes of {box} give none")
        (rows, columns), rules, regions = canonical(
            (self.box_rows, self.box_columns), self.rules, self.regions
        )
        vars(self).update(box_rows=rows, box_columns=columns, rules=rules, regions=regions)

    def __hash__(self) -> int:
        return hash(self.key)

    @staticmethod
    @cache
    def of_size(size: int) -> Board:
        """The usual board of a size: boxes as square as can be, and no taller than wide."""
        return Board.of_box("{}x{}".format(*usual_box(size)))

    @staticmethod
    @cache
    def of_box(box: str) -> Board:
        """The board with boxes such as "2x3". It is shared, so its tables are built once."""
        return Board(*parse_box(box))

    @staticmethod
    @lru_cache(BOARDS_KEPT)
    def of_key(key: str) -> Board:
        """The board that has this `key`."""
        shape, _, regions = key.partition(":")
        box, *rules = shape.split("+")
        if box == key:
            return Board.of_box(box)
        return Board(*parse_box(box), tuple(rules), tuple(regions.encode()))

    @cached_property
    def key(self) -> str:
        """The board's identifier: "3x3", "3x3+diagonal", or "1x4:1112..." if it has regions."""
        key = "+".join((self.box, *self.rules))
        if self.regions:
            key += ":" + format_grid(bytes(region + 1 for region in self.regions))
        return key

    @cached_property
    def form(self) -> str:
        return "units" if self.rules or self.regions else "classic"

    @cached_property
    def kind(self) -> str:
        return "+".join(kinds_of_units(self.rules, self.regions)) or "classic"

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
    def named_units(self) -> dict[str, Unit]:
        return named_units((self.box_rows, self.box_columns), self.rules, self.regions)

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The groups of cells that must differ: rows, columns, boxes or regions, then others."""
        return tuple(self.named_units.values())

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
        return cell_name(cell, self.size)

    def unit_name(self, position: int) -> str:
        return list(self.named_units)[position]

    def plain_solution(self) -> Grid:
        """One valid full grid, made by shifting the first row."""
        if self.kind not in ("classic", "latin"):
            raise ValueError(f"shifting a row does not fill a {self.kind} board")
        return bytes(
            (row % self.box_rows * self.box_columns + row // self.box_rows + column) % self.size + 1
            for row in range(self.size)
            for column in range(self.size)
        )


def format_grid(grid: Grid) -> str:
    """A grid as one line: `.` for a blank, `1`-`9` then `A`-`P`, and `?` for any other value."""
    return grid.translate(_TO_SYMBOL).decode()


def parse_grid(line: str) -> Grid:
    """The reverse of `format_grid`. A `/` between rows is dropped; a strange symbol gives 255."""
    return line.encode("ascii", "replace").translate(_TO_DIGIT, b"/")
