"""Reading puzzles that are drawn as grids.

The input is a *block*: consecutive lines that are rows, ruled lines or empty.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby
from math import isqrt
from statistics import mode
from typing import NamedTuple

from compare.readers.found import Bad
from compare.readers.sudoku.cells import BLANKS, SIZES, Misread, split_words, value_of
from compare.readers.sudoku.gaps import read_gaps
from compare.readers.sudoku.items import FlatRecord
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import are_small_puzzles, is_checksum, is_other_numbers
from solvers import Board
from solvers.problems.board import MIN_SIZE

_DATE = re.compile(
    r"(?!\s*\S{9}\s*$)\W*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)"
    r"([ T][\d:.]+)?\W*"
)
# This matches a move in a saved .ss game, such as E060053.
MOVE = re.compile(r"\s*[A-WYZ](?!0*$)\d{2,7}\s*")
_RATINGS = re.compile(r"[\s\[]*(\d\d?\.\d{1,6}([\s,;\]]+|$))+")

GridItem = FlatRecord | Leftover | Bad


class GridLine(NamedTuple):
    """A line that may be a row of a grid. An empty line is one with no cells."""

    number: int
    text: str
    cells: list[str]


def is_row(text: str, cells: list[str]) -> bool:
    """Whether this line might be part of a grid. A line that is not is a heading."""
    if re.search("[<>]", text) or _DATE.fullmatch(text) or MOVE.fullmatch(text):
        return False
    if any(map(is_checksum, text.split())):
        return False
    if "." in cells and len(cells) not in (*SIZES, 81) and _RATINGS.fullmatch(text):
        return False
    letters = [cell for cell in cells if not (cell.isdigit() or cell in BLANKS)]
    has_gaps = "  " in text and not text.strip("123456789ABCDEFGHIJKLMNOP |")
    if not letters or has_gaps or (len(cells) >= 6 and len(letters) <= len(cells) / 4):
        return True
    # A row that uses letters as digits has them all in one case, takes them from early in the
    # alphabet, and seldom repeats one.
    return (
        len(cells) >= MIN_SIZE
        and ("".join(letters).isupper() or "".join(letters).islower())
        and all(value_of(letter) - 9 <= len(cells) + 1 for letter in letters)
        and (len(set(letters)) >= len(letters) - 2 or len(letters) < len(cells) * 0.8)
    )


def ends_with_a_grid(block: list[GridLine]) -> bool:
    """Whether the block ends with a whole grid, so that it can be cut after its last line. Counting
    the rows is slow, so the answer is False unless the block's length is a multiple of seven.
    """
    width = len(block[-1].cells)
    if width < MIN_SIZE or len(block) % 7:
        return False
    return sum(len(row.cells) == width for row in _without_ruled_lines(block)) % width == 0


def read_block(block: list[GridLine], box: Board | None) -> list[GridItem]:
    """Read a block, and return its grids, leftovers and errors in the order of their lines."""
    block = _without_ruled_lines(block)
    filled = [row for row in block if any(row.cells)]
    found = [item for rows in _rows_by_grid(block) for item in _read_rows(rows, box)]
    found += _short_lines(filled)
    if filled and not _marks_blanks(block):
        try:
            found = _read_with_gaps(block, filled, found, box) or found
        except Misread as error:
            return [Bad(filled[0].number, str(error))]
    for item in found:
        if isinstance(item, FlatRecord) and "|" in filled[0].text:
            top = bisect(filled, (item.line,))
            item.leftovers = _walls(filled[top : top + isqrt(len(item.value))])
    return sorted(found, key=lambda item: item.line)


def _short_lines(filled: list[GridLine]) -> Iterator[Leftover]:
    """Yield a leftover for each run of lines that are too short to be rows. One or two lone numbers
    are ignored, since they are a count, an id or a size.
    """
    for is_short, group in groupby(filled, _is_gap):
        rows = list(group)
        if is_short and (len(rows) > 2 or not all(map(_is_lone_number, rows))):
            yield _leftover(rows)


def _is_lone_number(row: GridLine) -> bool:
    """Whether a row is just one number. It may be written twice, as the board size "9 9" is."""
    words = set(re.findall(r"[^\W_]+", row.text))
    return len(words) <= 1 and all(map(str.isdecimal, words))


def _read_with_gaps(
    block: list[GridLine], filled: list[GridLine], found: list[GridItem], box: Board | None
) -> list[GridItem]:
    """Read a block in which no symbol marks a blank, by taking gaps for blanks. `found` is how the
    block was read without doing so.
    """
    read = [item for item in found if not isinstance(item, Leftover)]
    is_all_read = read and all(isinstance(x, FlatRecord) and _fits_board(x.value) for x in read)
    is_tall = len(filled) >= MIN_SIZE
    has_empty_fields = any("" in row.cells for row in filled)
    grids = []
    if has_empty_fields and len({len(row.cells) for row in filled}) == 1:
        grids = read_gaps([row.cells for row in block], box, in_sheet=True)
    if is_tall and any(" " in row.text for row in filled) and not (grids or is_all_read):
        grids = read_gaps([row.text for row in block], box, in_sheet=False)
    has_gaps = has_empty_fields or any("  " in row.text for row in filled)
    if is_tall and has_gaps and not (grids or read):
        raise Misread("these lines of digits and gaps make no whole grid")
    return [FlatRecord(block[top].number, cells) for top, cells in grids]


def _walls(rows: list[GridLine]) -> tuple[Leftover, ...]:
    """Return a leftover if a grid's bars stand at different places in different rows. Such bars
    draw the walls of cages or regions.
    """
    parts = [row.text.strip().removeprefix("|").split("|")[:-1] for row in rows]
    widths = {tuple(map(len, row)) for row in parts}
    symbol_counts = {tuple(len(part.replace(" ", "")) for part in row) for row in parts}
    if len(widths) > 1 and len(symbol_counts) > 1 and min(map(len, parts)) < len(rows) - 1:
        return (_leftover(rows)._replace(key="the drawing of walls"),)
    return ()


def _leftover(rows: list[GridLine]) -> Leftover:
    text = " / ".join(" ".join(row.text.split()) for row in rows[:9])
    return Leftover(Origin.TEXT, rows[0].number, text)


def _marks_blanks(rows: list[GridLine]) -> bool:
    return any(BLANKS.intersection(filter(None, row.cells)) for row in rows)


def _fits_board(cells: list[str]) -> bool:
    return all(value_of(cell) ** 2 <= len(cells) or cell.isalpha() for cell in cells)


def _width(rows: list[GridLine]) -> int:
    return mode(len(row.cells) for row in rows)


def _without_ruled_lines(block: list[GridLine]) -> list[GridLine]:
    """Drop the lines of dashes, unless one is a row of blanks in a grid whose blank is a dash."""
    filled = [row for row in block if any(row.cells)]
    ruled = {row.number for row in filled if set(row.cells) - {""} in ({"-"}, {"_"}, {"*"})}
    others = [row for row in filled if row.number not in ruled]
    if not others:
        is_empty_grid = len(filled) in SIZES and _width(filled) == len(filled)
        return block if is_empty_grid else []
    width = _width(others)
    blanks = BLANKS.intersection(cell for row in others for cell in row.cells) or BLANKS
    ruled -= {row.number for row in filled if len(row.cells) == width and max(row.cells) in blanks}
    return [row for row in block if row.number not in ruled]


def _rows_by_grid(block: list[GridLine]) -> list[list[GridLine]]:
    """Split a block at its empty lines and lone numbers, except where they only separate the bands
    of one grid.
    """
    groups: list[list[GridLine]] = []
    for is_gap, group in groupby(block, _is_gap):
        rows = [] if is_gap else _without_margins(list(group))
        if not rows:
            continue
        if groups:
            size = 9 if _are_candidates(rows) else _width(groups[-1])
            if len(groups[-1]) + len(rows) <= size:
                groups[-1] += rows
                continue
        groups.append(rows)
    return groups


def _is_gap(row: GridLine) -> bool:
    is_short = len(row.cells) < MIN_SIZE and not row.text.startswith(("00", "."))
    return is_short or not any(row.cells)


def _without_margins(rows: list[GridLine]) -> list[GridLine]:
    """Drop a sheet's empty columns, and a first row and column of labels."""
    if any("" in row.cells for row in rows):
        used = [[place for place, cell in enumerate(row.cells) if cell] for row in rows]
        left = min(places[0] for places in used)
        cut = [row.cells[left : places[-1] + 1] for row, places in zip(rows, used, strict=True)]
        if _marks_blanks(rows) or all(map(all, cut)):  # Otherwise the empty cells are blanks.
            rows = [row._replace(cells=cells) for row, cells in zip(rows, cut, strict=True)]
    top = [cell for cell in rows[0].cells if cell]
    if len(top) in SIZES and len(rows) == len(top) + 1 and _counts_up(top):
        rows = rows[1:]
    has_extra_column = len(rows) in SIZES and all(len(row.cells) == len(rows) + 1 for row in rows)
    if has_extra_column and _counts_up([row.cells[0] for row in rows]):
        return [row._replace(cells=row.cells[1:]) for row in rows]
    return rows


def _counts_up(labels: list[str]) -> bool:
    """Whether the labels count up from 0, from 1 or from A."""
    values = [value_of(label) for label in labels]
    return values[0] in (0, 1, 10) and values == list(range(values[0], values[0] + len(values)))


def _are_candidates(rows: list[GridLine]) -> bool:
    """Whether these rows list the digits that each cell may still take, as forums show them."""
    words = [word for row in rows for word in split_words(row.text)]
    has_nine_columns = len(words) == 9 * len(rows) > 9 and all(map(str.isdigit, words))
    return has_nine_columns and sum(len(w) > 1 and w.strip("0") == w for w in words) > 1


def _read_rows(rows: list[GridLine], box: Board | None) -> Iterator[GridItem]:
    """Read rows that follow each other with no gap between them."""
    size = _width(rows)
    runs = [list(run) for _, run in groupby(rows, lambda row: len(row.cells))]
    if size == 16 and (box.size == 4 if box else are_small_puzzles([row.cells for row in rows])):
        for row in rows:
            yield FlatRecord(row.number, row.text if row.text.isalnum() else row.cells)
    elif _are_candidates(rows):
        yield _leftover(rows)
    elif len(runs) > 1 and any(len(run) % len(run[0].cells) == 0 for run in runs):
        # A whole grid has rows of another width beside it, so each run is read by itself.
        for run in runs:
            yield from _read_rows(run, box)
    elif not _are_meant_as_grid(rows, size):
        if len(rows) > 1 or not _is_lone_number(rows[0]):
            yield _leftover(rows)
    elif len(rows) % size == 0:
        for start in range(0, len(rows), size):
            grid = rows[start : start + size]
            cells = [cell for row in grid for cell in row.cells]
            yield _row_of_wrong_width(grid, size) or FlatRecord(grid[0].number, cells)
    else:
        yield _row_of_wrong_width(rows, size) or _wrong_height(rows, size)


def _row_of_wrong_width(rows: list[GridLine], size: int) -> Bad | None:
    for row in rows:
        if len(row.cells) != size:
            return Bad(row.number, f"the row has {len(row.cells)} cells, not {size}")
    return None


def _wrong_height(rows: list[GridLine], size: int) -> Bad:
    first, last = rows[0].number, rows[-1].number
    if len(rows) == 1:
        return Bad(first, f"{size} cells: too few for a puzzle, and not part of a grid")
    shape = f"the grid on lines {first}-{last} has {len(rows)} rows of {size} cells"
    if len(rows) == 9 and size > 9:
        return Bad(first, f"{shape}; is a column extra?")
    return Bad(first, f"{shape}; a row is missing or extra")


def _are_meant_as_grid(rows: list[GridLine], size: int) -> bool:
    """Whether the rows are puzzles, even damaged ones, and not numbers that stand beside them."""
    cells = [cell for row in rows for cell in row.cells]
    is_whole = len(rows) % size == 0
    # Rows with delimiters may instead be a table that a program printed, or a map of cages.
    if is_whole and size >= 9:
        return rows[0].text.strip().isalnum() or not is_other_numbers(cells[: size * size])
    are_signs = "." not in cells and max(map(value_of, cells)) < 3 and len(cells) > size + 3
    if not is_whole and (are_signs or is_other_numbers([row.cells for row in rows])):
        return False
    share_too_large = sum(cell.isdigit() and value_of(cell) > size for cell in cells) / len(cells)
    share_blank = sum(cell in BLANKS for cell in cells) / len(cells)
    is_nearly_square = is_whole or abs(len(rows) - size) <= 1
    is_part_of_grid = size == 9 or (size > 5 and share_blank > 0.25)
    if _RATINGS.fullmatch(rows[0].text):
        is_part_of_grid = False
    return share_too_large < 0.15 and (is_nearly_square or is_part_of_grid)
