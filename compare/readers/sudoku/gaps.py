"""Grids whose blanks are gaps: empty cells in a sheet, or spaces in fixed-width text.

In such a grid, only a digit's position says which cell it is in. So we try every way to lay a board
over the digits. Each way is a *reading*, and one is accepted only if it is better than the others.
"""

from collections.abc import Sequence
from itertools import groupby, product

from compare.readers.sudoku.cells import SIZES, Misread, parse_field, value_of
from compare.verify import rules
from solvers import Board

Rows = Sequence[Sequence[str]]  # the fields of a sheet, or lines of characters
Reading = list[tuple[int, list[str]]]  # each grid's first row, and its cells
Positions = list[int]  # the positions of one grid's rows, or of its columns
BARS = "|!:"
GAPS = {"", " ", *BARS}


def read_gaps(rows: Rows, box: Board | None, in_sheet: bool) -> Reading:
    """Find the grids in these rows. The list is empty if there are none."""
    for board in [box] if box else _likely_boards(rows, in_sheet):
        readings = _best_readings(rows, board, in_sheet)
        if len(readings) > 1:
            raise Misread("the grid has an empty edge, so its place is unclear; write 0 for blanks")
        if readings:
            return readings[0]
    return []


def _best_readings(rows: Rows, board: Board, in_sheet: bool) -> list[Reading]:
    """The likeliest ways to read the rows as grids on this board. Readings in which no givens clash
    are preferred, since givens in the wrong cells tend to clash.
    """
    size = board.size
    has_digit = [not GAPS.issuperset(row) for row in rows]
    used_columns = {place for row in rows for place, cell in enumerate(row) if cell not in GAPS}
    written = [number for number, row in enumerate(rows) if row]  # An empty line is seldom a row.
    if in_sheet:
        width = max(map(len, rows))
        all_columns = [list(range(left, left + size)) for left in _starts(used_columns, size)]
        columns = [places for places in all_columns if places[-1] < width]
    else:
        all_columns = columns = _spacings(rows, used_columns, board)

    within = _readings(rows, _groupings(written, has_digit, size), columns)
    without_clash = [reading for reading in within if _has_no_clash(reading, board)]
    if without_clash or (in_sheet and not within):
        return without_clash
    if in_sheet:  # A workbook ends at its last filled cell, but its grid may go on.
        longer = [*written, *range(len(rows), len(rows) + size)]
        beyond = _readings(rows, _groupings(longer, has_digit + [False] * size, size), all_columns)
    else:  # An editor may have trimmed a row of blanks to nothing.
        beyond = _readings(rows, _groupings(list(range(len(rows))), has_digit, size), columns)
    without_clash = [reading for reading in beyond if _has_no_clash(reading, board)]
    return without_clash if len(without_clash) == 1 else within


def _likely_boards(rows: Rows, in_sheet: bool) -> list[Board]:
    """The boards that have room for the highest digit, the likeliest first."""
    symbols = {cell for row in rows for cell in row} - GAPS
    highest = max(map(value_of, symbols))
    if all(map(str.isalpha, symbols)):  # In a grid that has only letters, A stands for 1.
        highest -= 9
    if in_sheet:
        sizes = [max(map(len, rows)), *SIZES]
    else:
        heights = [len(list(group)) for is_row, group in groupby(rows, bool) if is_row]
        sizes = [*heights, 9, 6, 4]
    if highest > 6:
        sizes.insert(0, 9)
    return [Board.of_size(size) for size in sizes if size >= highest and size in SIZES]


def _starts(used: set[int], size: int) -> range:
    """The positions at which a run of `size` places can start and still cover all of `used`."""
    return range(max(0, max(used) - size + 1), min(used) + 1)


def _groupings(rows: Positions, has_digit: list[bool], size: int) -> list[list[Positions]]:
    """The ways to divide rows among grids. A row with no digit may be a row of blanks, or only a
    gap between grids.
    """
    tops = _starts({n for n, row in enumerate(rows) if has_digit[row]}, size)
    as_one_grid = [[rows[top : top + size]] for top in tops if top + size <= len(rows)]
    if as_one_grid:
        return as_one_grid
    without_gap_after_each = [
        r for n, r in enumerate(rows) if n % (size + 1) != size or has_digit[r]
    ]
    for kept in (without_gap_after_each, rows, [row for row in rows if has_digit[row]]):
        grids = [kept[start : start + size] for start in range(0, len(kept), size)]
        are_unbroken = len(grids) == 1 or all(grid[-1] - grid[0] == size - 1 for grid in grids)
        have_digits = all(any(has_digit[row] for row in grid) for grid in grids)
        if len(kept) % size == 0 and are_unbroken and have_digits:
            return [grids]
    return []


def _spacings(lines: Rows, used: set[int], board: Board) -> list[Positions]:
    """The possible positions of a grid's columns in lines of text. Every digit must fall in a
    column, and no bar may fall inside a box.
    """
    size, box = board.size, board.box_columns
    bars = {place for line in lines for place, symbol in enumerate(line) if symbol in BARS}
    if sum(0 < sum(map(str.isalnum, line)) < size for line in lines) < 2:
        return []  # A full grid with one short row has a typing error. Its gap is not a blank.
    found = []
    for step, box_gap, left in product((1, 2, 3, 4), range(5), range(min(*used, 40) + 1)):
        columns = [left + column * step + column // box * box_gap for column in range(size)]
        boxes = [range(columns[i], columns[i + box - 1] + 1) for i in range(0, size, box)]
        # Cells that are four characters apart have room for a bar after each.
        without_bars = boxes if step < 4 else [columns]
        if used <= set(columns) and all(map(bars.isdisjoint, without_bars)):
            # If the columns fit with no space between them, that layout is taken as the one meant.
            if columns[-1] == size - 1:
                return [columns]
            found.append(columns)
    return found


def _readings(
    rows: Rows, groupings: list[list[Positions]], spacings: list[Positions]
) -> list[Reading]:
    """The distinct readings that result from combining each choice of rows with each of columns."""

    def cell(row: int, column: int) -> str:
        if row < len(rows) and column < len(rows[row]):
            return rows[row][column].strip()
        return ""

    found: list[Reading] = []
    for grids, columns in product(groupings, spacings):
        reading = [(grid[0], [cell(*at) for at in product(grid, columns)]) for grid in grids]
        if reading not in found:
            found.append(reading)
    return found


def _has_no_clash(reading: Reading, board: Board) -> bool:
    try:
        return not any(rules.clash(parse_field(cells, board)) for _, cells in reading)
    except Misread:
        return False
