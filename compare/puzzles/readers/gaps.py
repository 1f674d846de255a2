"""Grids whose blanks are gaps: empty cells in a sheet, or spaces in fixed-width text.

Only position says where such a digit belongs, so each function gives a reading only if there is
exactly one. A reading is a list of grids, each as (the position of its first row, its cells).
"""

from itertools import groupby, product

from compare.puzzles import rules
from compare.puzzles.readers.cells import SIZES, Misread, to_puzzle, value_of
from solvers import Board

Reading = list[tuple[int, list[str]]]
BARS = "|!:"


def in_sheet(rows: list[list[str]], box: Board | None) -> Reading | None:
    """Rows of fields. An empty line, unlike a row of empty fields, is no row at all."""
    present = [i for i, row in enumerate(rows) if row]
    widths = {len(row) for row in rows if any(row)}
    if len(widths) != 1:
        return None
    width = widths.pop()
    highest = max(value_of(cell) for row in rows for cell in row)
    highest -= 9 * (not any(cell.isdigit() for row in rows for cell in row))  # letters from A
    columns = [any(row[c] for row in rows if len(row) == width) for c in range(width)]
    likely = [9] * (highest > 6) + [width] * (width in SIZES) + SIZES
    for size in [box.size] if box else [size for size in likely if size >= highest]:
        if single := _single_grid(rows, present, columns, box or Board.of_size(size)):
            return single
        left = _window(columns, size)
        grids = _grids(present, [any(row) for row in rows], size)
        if left is not None and grids:
            return [
                (grid[0], [c for i in grid for c in (rows[i] + [""] * width)[left : left + size]])
                for grid in grids
            ]
    return None


def _single_grid(
    rows: list[list[str]], present: list[int], columns: list[bool], board: Board
) -> Reading | None:
    """One grid among empty margins. If its own edge is empty too, only the boxes can tell where it
    lies: givens that are out of place tend to clash.
    """
    size, used = board.size, [any(rows[i]) for i in present]
    sheet = [rows[i] + [""] * (len(columns) + size) for i in present] + [
        [""] * 2 * len(columns)
    ] * size
    places = {
        (top, left): [cell for row in sheet[top : top + size] for cell in row[left : left + size]]
        for top, left in product(_starts(used, size), _starts(columns, size))
    }
    inside = [
        (t, left) for t, left in places if t + size <= len(used) and left + size <= len(columns)
    ]
    if not inside:
        return None
    clean = [place for place, cells in places.items() if _is_clean(cells, board)]
    # A workbook ends at its last filled cell, so a grid may reach beyond it.
    best = [place for place in inside if place in clean] or (clean if len(clean) == 1 else inside)
    if len(best) > 1:
        raise Misread("the grid has an empty edge, so its place is unclear; write 0 for blanks")
    return [(present[best[0][0]], places[best[0]])]


def _is_clean(cells: list[str], board: Board) -> bool:
    try:
        return not rules.clash(to_puzzle(cells, board))
    except Misread:
        return False


def _starts(used: list[bool], size: int) -> range:
    """Where `size` places in a row can start, and hold all the used ones."""
    places = [i for i, is_used in enumerate(used) if is_used]
    return range(max(0, places[-1] - size + 1), places[0] + 1) if places else range(0)


def _window(used: list[bool], size: int) -> int | None:
    """That start, if just one leaves room for all the places."""
    starts = [start for start in _starts(used, size) if start + size <= len(used)]
    return starts[0] if len(starts) == 1 else None


def _grids(present: list[int], used: list[bool], size: int) -> list[list[int]] | None:
    """Which rows make up each grid, when an empty one may be a row of blanks or just a gap."""
    if (top := _window([used[i] for i in present], size)) is not None:
        return [present[top : top + size]]
    spaced = [i for n, i in enumerate(present) if n % (size + 1) != size or used[i]]
    for rows in (spaced, present, [i for i in present if used[i]]):
        grids = [rows[start : start + size] for start in range(0, len(rows), size)]
        # No grid may straddle a gap, unless it is the only one.
        whole = len(grids) == 1 or all(grid[-1] - grid[0] == size - 1 for grid in grids)
        if len(rows) % size == 0 and whole and all(any(used[i] for i in g) for g in grids):
            return grids
    return None


def in_fixed_width(lines: list[str], box: Board | None) -> Reading | None:
    """Lines of one symbol per cell. A line of spaces is a row of blanks; an empty one is a gap."""
    used = [bool(line.strip(" " + BARS)) for line in lines]
    symbols = {symbol for line in lines for symbol in line} - set(" " + BARS)
    highest = max(map(value_of, symbols), default=99)
    present = [i for i, line in enumerate(lines) if line]
    paragraphs = [len(list(group)) for is_row, group in groupby(lines, bool) if is_row]
    likely = [9] * (highest > 6) + [size for size in paragraphs if size in SIZES] + [9, 6, 4]
    for size in [box.size] if box else [size for size in likely if size >= highest]:
        # An editor may have trimmed a row of blanks to nothing.
        exact = _grids(present, used, size)
        grids = exact or _grids(list(range(len(lines))), used, size)
        board = box or Board.of_size(size)
        cells = [_cells([lines[i] for i in grid], board) for grid in grids or []]
        if grids and all(cells) and (exact or all(_is_clean(found, board) for found in cells)):
            return [(grid[0], found) for grid, found in zip(grids, cells, strict=True)]
    return None


def _cells(lines: list[str], board: Board) -> list[str]:
    """Try every way to space out the columns, and keep the reading if only one way fits."""
    size, box = board.size, board.box_columns
    filled = {i for line in lines for i, symbol in enumerate(line) if symbol not in " " + BARS}
    bars = {i for line in lines for i, symbol in enumerate(line) if symbol in BARS}
    if sum(sum(symbol.isalnum() for symbol in line) < size for line in lines) < 2:
        return []  # a full grid with one short row is a slip, not a puzzle
    readings = []
    for step, gap, left in product((1, 2, 3, 4), range(5), range(min(min(filled), 40) + 1)):
        columns = [left + column * step + column // box * gap for column in range(size)]
        inside_boxes = {
            i
            for first in range(0, size, box)
            for i in range(columns[first], columns[first + box - 1] + 1)
        }
        if filled <= set(columns) and not bars & (inside_boxes if step < 4 else set(columns)):
            readings.append([line[i : i + 1] for line in lines for i in columns])
            if (step, gap, left) == (1, 0, 0):  # the plain layout, if it fits, is what was meant
                break
    return readings[0] if readings and all(other == readings[0] for other in readings) else []
