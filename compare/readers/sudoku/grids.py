"""Puzzles drawn as grids: from a block of rows, ruled lines and empty lines to records."""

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
from compare.readers.sudoku.leftovers import Leftover, could_be_rule
from compare.readers.sudoku.looks import are_small_puzzles, is_checksum, is_other_numbers
from compare.readers.sudoku.records import FileRecord, Item
from solvers import Board
from solvers.problems.board import MIN_SIZE

# A date, or a code such as a move in a saved game.
_NO_ROW = re.compile(
    r"(?!\s*\S{9}\s*$)\W*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)"
    r"([ T][\d:.]+)?\W*|\s*[A-WYZ](?!0*$)\d{2,7}\s*"
)
_RATINGS = re.compile(r"[\s\[]*(\d\d?\.\d{1,6}([\s,;\]]+|$))+")


class GridLine(NamedTuple):
    number: int
    text: str
    cells: list[str]


def is_row(text: str, cells: list[str]) -> bool:
    """Might this line be part of a grid? A line that is not is a heading."""
    if re.search("[<>]", text) or _NO_ROW.fullmatch(text) or any(map(is_checksum, text.split())):
        return False
    if "." in cells and len(cells) not in (*SIZES, 81) and _RATINGS.fullmatch(text):
        return False
    others = [cell for cell in cells if not (cell.isdigit() or cell in BLANKS)]
    has_gaps = "  " in text and not text.strip("123456789ABCDEFGHIJKLMNOP |")
    if not others or has_gaps or (len(cells) >= 6 and len(others) <= len(cells) / 4):
        return True
    return (  # a row in letters has them in one case, from early in the alphabet, and once each
        len(cells) >= MIN_SIZE
        and ("".join(others).isupper() or "".join(others).islower())
        and all(value_of(letter) - 9 <= len(cells) + 1 for letter in others)
        and (len(set(others)) >= len(others) - 2 or len(others) < len(cells) * 0.8)
    )


def ends_with_a_grid(block: list[GridLine]) -> bool:
    width = len(block[-1].cells)
    if width < MIN_SIZE or len(block) % 7:  # counting is slow, so not on every line
        return False
    return sum(len(row.cells) == width for row in _without_ruled_lines(block)) % width == 0


def read_block(block: list[GridLine], box: Board | None) -> list[Item]:
    block = _without_ruled_lines(block)
    filled = [row for row in block if any(row.cells)]
    found = [item for rows in _grid_rows(block) for item in _read_rows(rows, box)]
    for rows in (list(rows) for is_short, rows in groupby(filled, _is_gap) if is_short):
        found += [_leftover(rows)] * (len(rows) > 2 or any(could_be_rule(r.text) for r in rows))
    if not filled or _marks_blanks(block):
        return _in_order(found, filled)
    # No symbol marks a blank, so the blanks may be gaps.
    read = [item for item in found if not isinstance(item, Leftover)]
    all_read = read and all(isinstance(item, FileRecord) and _fits(item.value) for item in read)
    has_fields = any("" in r.cells for r in filled) and len({len(r.cells) for r in filled}) == 1
    has_spaces = len(filled) >= MIN_SIZE and any(" " in row.text for row in filled)
    try:
        grids = read_gaps([row.cells for row in block], box, True) if has_fields else []
        if has_spaces and not (grids or all_read):
            grids = read_gaps([row.text for row in block], box, in_sheet=False)
        is_grid = len(filled) >= MIN_SIZE and any("  " in r.text or "" in r.cells for r in filled)
        if is_grid and not (grids or read):
            raise Misread("these lines of digits and gaps make no whole grid")
    except Misread as error:
        return [Bad(filled[0].number, str(error))]
    return _in_order(
        [FileRecord(block[top].number, cells) for top, cells in grids] or found, filled
    )


def _in_order(items: list[Item], rows: list[GridLine]) -> list[Item]:
    """Add the walls of each grid whose bars part its rows in different places, as cages do."""
    for grid in [item for item in items if isinstance(item, FileRecord) and "|" in rows[0].text]:
        top, size = bisect(rows, (grid.line,)), isqrt(len(grid.value))
        drawn = rows[top : top + size]
        parts = [row.text.strip().removeprefix("|").split("|")[:-1] for row in drawn]
        widths = {tuple(map(len, row)) for row in parts}
        symbols = {tuple(len(part.replace(" ", "")) for part in row) for row in parts}
        if len(widths) > 1 < len(symbols) and min(map(len, parts)) < size - 1:
            items.append(_leftover(drawn, "the drawing of walls "))
    return sorted(items, key=lambda item: item.line)


def _leftover(rows: list[GridLine], name: str = "") -> Leftover:
    text = " / ".join(" ".join(row.text.split()) for row in rows[:9])
    return Leftover(rows[0].number, name + repr(text), name)


def _marks_blanks(rows: list[GridLine]) -> bool:
    return any(BLANKS.intersection(filter(None, row.cells)) for row in rows)


def _fits(cells: list[str]) -> bool:
    return all(value_of(cell) ** 2 <= len(cells) or cell.isalpha() for cell in cells)


def _width(rows: list[GridLine]) -> int:
    return mode(len(row.cells) for row in rows)


def _without_ruled_lines(block: list[GridLine]) -> list[GridLine]:
    """Dashes stay if they are a row of blanks in a grid whose blank is a dash."""
    ruled = {row.number for row in block if set(row.cells) - {""} in ({"-"}, {"_"}, {"*"})}
    filled = [row for row in block if any(row.cells)]
    if not (real := [row for row in filled if row.number not in ruled]):
        return block if len(filled) in SIZES and _width(filled) == len(filled) else []
    marks, width = {cell for row in real for cell in row.cells}, _width(real)
    may_be_blank = marks if marks & BLANKS else BLANKS
    ruled -= {r.number for r in filled if len(r.cells) == width and max(r.cells) in may_be_blank}
    return [row for row in block if row.number not in ruled]


def _grid_rows(block: list[GridLine]) -> list[list[GridLine]]:
    """Empty lines and lone numbers may part grids, or only the bands of one."""
    groups: list[list[GridLine]] = []
    for is_gap, group in groupby(block, _is_gap):
        if not is_gap and (rows := _without_margins(list(group))):
            size = 9 if _are_candidates(rows) else _width(groups[-1]) if groups else 0
            if groups and len(groups[-1]) + len(rows) <= size:
                groups[-1] += rows
            else:
                groups.append(rows)
    return groups


def _is_gap(row: GridLine) -> bool:
    is_short = len(row.cells) < MIN_SIZE and not row.text.startswith(("00", "."))
    return is_short or not any(row.cells)


def _without_margins(rows: list[GridLine]) -> list[GridLine]:
    """Drop a sheet's empty columns, and a first row and column of labels."""

    def counts_up(labels: list[str]) -> bool:
        values = [value_of(label) for label in labels]
        return values[0] in (0, 1, 10) and values == list(range(values[0], values[0] + len(values)))

    if any("" in row.cells for row in rows):
        used = [[place for place, cell in enumerate(row.cells) if cell] for row in rows]
        left = min(places[0] for places in used)
        cut = [row.cells[left : places[-1] + 1] for row, places in zip(rows, used, strict=True)]
        if _marks_blanks(rows) or all(map(all, cut)):  # or else the empty cells are blanks
            rows = [row._replace(cells=cells) for row, cells in zip(rows, cut, strict=True)]
    size, heading = len(rows) - 1, [cell for row in rows[:1] for cell in row.cells if cell]
    if size in SIZES and len(heading) == size and counts_up(heading):
        rows = rows[1:]
    labelled = len(rows) in SIZES and all(len(row.cells) == len(rows) + 1 for row in rows)
    if labelled and counts_up([row.cells[0] for row in rows]):
        return [row._replace(cells=row.cells[1:]) for row in rows]
    return rows


def _are_candidates(rows: list[GridLine]) -> bool:
    words = [word for row in rows for word in split_words(row.text)]
    fits = len(words) == 9 * len(rows) > 9 and all(map(str.isdigit, words))
    return fits and sum(len(word) > 1 and word.strip("0") == word for word in words) > 1


def _read_rows(rows: list[GridLine], box: Board | None) -> Iterator[Item]:
    size, first, last = _width(rows), rows[0].number, rows[-1].number
    cells = [cell for row in rows for cell in row.cells]
    runs = [list(run) for _, run in groupby(rows, lambda row: len(row.cells))]
    if size == 16 and (box.size == 4 if box else are_small_puzzles([row.cells for row in rows])):
        yield from (
            FileRecord(row.number, row.text if row.text.isalnum() else row.cells) for row in rows
        )
    elif _are_candidates(rows):
        yield Leftover(first, f"the grid of candidates or numbers {rows[0].text.strip()!r}")
    elif len(runs) > 1 and any(len(run) % len(run[0].cells) == 0 for run in runs):
        yield from (item for run in runs for item in _read_rows(run, box))  # a grid, and more
    elif not _is_meant(rows, cells, size):
        yield from [_leftover(rows)] * (len(rows) > 1 or could_be_rule(rows[0].text))
    elif len(rows) % size == 0:
        for grid in (rows[start : start + size] for start in range(0, len(rows), size)):
            cells = [cell for row in grid for cell in row.cells]
            yield _odd_row(grid, size) or FileRecord(grid[0].number, cells)
    elif len(rows) == 1:
        yield Bad(first, f"{size} cells: too few for a puzzle, and not part of a grid")
    else:
        shape = f"the grid on lines {first}-{last} has {len(rows)} rows of {size} cells"
        cause = "is a column extra?" if len(rows) == 9 < size else "a row is missing or extra"
        yield _odd_row(rows, size) or Bad(first, f"{shape}; {cause}")


def _odd_row(rows: list[GridLine], size: int) -> Bad | None:
    odd = next((row for row in rows if len(row.cells) != size), None)
    return odd and Bad(odd.number, f"the row has {len(odd.cells)} cells, not {size}")


def _is_meant(rows: list[GridLine], cells: list[str], size: int) -> bool:
    """Are the rows puzzles, if damaged ones, or only numbers that stand beside the puzzles?"""
    is_whole = len(rows) % size == 0
    are_signs = "." not in cells and max(map(value_of, cells)) < 3 < len(cells) - size
    if is_whole and size >= 9:  # in code, or the numbers of cages
        return rows[0].text.strip().isalnum() or not is_other_numbers(cells[: size * size])
    if not is_whole and (are_signs or is_other_numbers([row.cells for row in rows])):
        return False
    strays = sum(cell.isdigit() and value_of(cell) > size for cell in cells) / len(cells)
    blanks = sum(cell in BLANKS for cell in cells) / len(cells)
    is_square = is_whole or abs(len(rows) - size) <= 1
    is_part = (size == 9 or (size > 5 and blanks > 0.25)) and not _RATINGS.fullmatch(rows[0].text)
    return strays < 0.15 and (is_square or is_part)
