"""Grids whose blanks are gaps: empty cells in a sheet, or spaces in fixed-width text.

Only its position says where such a digit belongs. So every way to lay a board over the digits is
tried, and a reading is given only if one stands out.
"""

from collections.abc import Sequence
from itertools import groupby, product

from compare.readers.sudoku.cells import SIZES, Misread, parse_field, value_of
from compare.verify import rules
from solvers import Board

Rows = Sequence[Sequence[str]]  # the fields of a sheet, or lines of characters
Reading = list[tuple[int, list[str]]]  # each grid's first row, and its cells
Places = list[list[int]]  # of each grid's rows, or the choices for the columns
BARS = "|!:"
GAPS = {"", " ", *BARS}


def read_gaps(rows: Rows, box: Board | None, in_sheet: bool) -> Reading:
    """The grids, or none. An empty line, unlike a row of gaps, is not usually a row."""
    used = [not GAPS.issuperset(row) for row in rows]
    filled = {place for row in rows for place, cell in enumerate(row) if cell not in GAPS}
    present = [i for i, row in enumerate(rows) if row]
    width = max(map(len, rows))
    for board in [box] if box else _likely_boards(rows, [width] if in_sheet else []):
        size = board.size
        if in_sheet:
            columns = [list(range(left, left + size)) for left in _starts(filled, size)]
            fitting = [places for places in columns if places[-1] < width]
        else:
            columns = fitting = _spacings(rows, filled, board)
        inside = _readings(rows, _groupings(present, used, size), fitting)
        if in_sheet and inside:  # a workbook ends at its last filled cell, but its grid may not
            below = [*present, *range(len(rows), len(rows) + size)]
            wider = _readings(rows, _groupings(below, used + [False] * size, size), columns)
        else:  # an editor may have trimmed a row of blanks to nothing
            wider = _readings(rows, _groupings(list(range(len(rows))), used, size), fitting)
        # Givens that are out of place tend to clash.
        clean = [reading for reading in wider if _is_clean(reading, board)]
        best = [reading for reading in inside if _is_clean(reading, board)]
        best = best or (clean if len(clean) == 1 and (inside or not in_sheet) else inside)
        if len(best) > 1:
            raise Misread("the grid has an empty edge, so its place is unclear; write 0 for blanks")
        if best:
            return best[0]
    return []


def _likely_boards(rows: Rows, widths: list[int]) -> list[Board]:
    symbols = {cell for row in rows for cell in row} - GAPS
    highest = max(map(value_of, symbols)) - 9 * all(map(str.isalpha, symbols))  # letters from A
    heights = [len(list(group)) for is_row, group in groupby(rows, bool) if is_row]
    sizes = [9] * (highest > 6) + (widths + SIZES if widths else [*heights, 9, 6, 4])
    return [Board.of_size(size) for size in sizes if size >= highest and size in SIZES]


def _starts(used: set[int], size: int) -> range:
    """Where `size` places in a row can start, and hold all the used ones."""
    return range(max(0, max(used) - size + 1), min(used) + 1)


def _groupings(rows: list[int], used: list[bool], size: int) -> list[Places]:
    """The ways to share rows out among grids, when an unused one may be blanks or just a gap."""
    tops = _starts({n for n, row in enumerate(rows) if used[row]}, size)
    if single := [[rows[top : top + size]] for top in tops if top + size <= len(rows)]:
        return single
    spaced = [row for n, row in enumerate(rows) if n % (size + 1) != size or used[row]]
    for kept in (spaced, rows, [row for row in rows if used[row]]):
        grids = [kept[start : start + size] for start in range(0, len(kept), size)]
        whole = len(grids) == 1 or all(grid[-1] - grid[0] == size - 1 for grid in grids)
        if len(kept) % size == 0 and whole and all(any(used[i] for i in g) for g in grids):
            return [grids]
    return []


def _spacings(lines: Rows, filled: set[int], board: Board) -> list[list[int]]:
    """The ways to space out the columns of a text that leave no digit out and no bar in a box."""
    size, box = board.size, board.box_columns
    bars = {place for line in lines for place, symbol in enumerate(line) if symbol in BARS}
    if sum(0 < sum(map(str.isalnum, line)) < size for line in lines) < 2:
        return []  # a full grid with one short row is a slip, not a puzzle
    found = []
    for step, gap, left in product((1, 2, 3, 4), range(5), range(min(*filled, 40) + 1)):
        columns = [left + column * step + column // box * gap for column in range(size)]
        boxes = [range(columns[i], columns[i + box - 1] + 1) for i in range(0, size, box)]
        if filled <= set(columns) and all(map(bars.isdisjoint, boxes if step < 4 else [columns])):
            if columns[-1] == size - 1:  # the plain layout, if it fits, is what was meant
                return [columns]
            found.append(columns)
    return found


def _readings(rows: Rows, groupings: list[Places], columns: Places) -> list[Reading]:
    def cell(row: int, place: int) -> str:
        return rows[row][place].strip() if row < len(rows) and place < len(rows[row]) else ""

    found: list[Reading] = []
    for grids, places in product(groupings, columns):
        reading = [(grid[0], [cell(*at) for at in product(grid, places)]) for grid in grids]
        found += [reading] * (reading not in found)
    return found


def _is_clean(reading: Reading, board: Board) -> bool:
    try:
        return not any(rules.clash(parse_field(cells, board)) for _, cells in reading)
    except Misread:
        return False
