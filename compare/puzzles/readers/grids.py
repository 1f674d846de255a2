"""Puzzles drawn as grids: from a block of rows, ruled lines and empty lines to records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from compare.puzzles.readers.cells import (
    BLANKS,
    SIZES,
    Bad,
    Misread,
    Notice,
    are_small_puzzles,
    is_checksum,
    split_words,
    value_of,
)
from compare.puzzles.readers.gaps import read_gaps
from compare.puzzles.readers.records import Item, Record
from solvers import Board
from solvers.puzzle import MIN_SIZE

_DATE = re.compile(
    r"\W*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)([ T][\d:.]+)?\W*"
)
_CODE = re.compile(r"\s*[A-WYZ](?!0*$)\d{2,7}\s*")  # such as a move in a saved game


class GridLine(NamedTuple):
    number: int
    text: str
    cells: list[str]


def is_row(text: str, cells: list[str]) -> bool:
    """Might this line be part of a grid? A line that is not is a heading."""
    is_date = _DATE.fullmatch(text) and len(text.strip()) != 9
    if is_date or _CODE.fullmatch(text) or is_checksum(text.strip()):
        return False
    others = [cell for cell in cells if not (cell.isdigit() or cell in BLANKS)]
    if not others or (len(cells) >= 6 and len(others) <= len(cells) / 4):
        return True
    if "  " in text and not text.strip("123456789ABCDEFGHIJKLMNOP |"):  # spaces for blanks
        return True
    letters = "".join(others)
    return (
        len(cells) >= MIN_SIZE
        and (letters.isupper() or letters.islower())
        and all(value_of(letter) - 9 <= len(cells) + 1 for letter in others)
        and (len(set(others)) >= len(others) - 2 or len(others) < len(cells) * 0.8)
    )


def read_block(block: list[GridLine], box: Board | None, before: Sequence[str]) -> list[Item]:
    """The grids of a block. `before` holds the cells of the puzzle above it."""
    block = _without_ruled_lines(block)
    filled = [row for row in block if any(row.cells)]
    found = list(_read_marked(block, box, before))
    if not filled or any(BLANKS.intersection(filter(None, row.cells)) for row in block):
        return found
    # No symbol marks a blank, so the blanks may be gaps.
    has_fields = any("" in row.cells for row in filled)
    has_spaces = any(" " in row.text for row in filled) and len(filled) >= MIN_SIZE
    all_read = found and all(isinstance(item, Record) for item in found)
    try:
        grids = []
        if has_fields and len({len(row.cells) for row in filled}) == 1:
            grids = read_gaps([row.cells for row in block], box, in_sheet=True)
        if has_spaces and not (grids or all_read):
            grids = read_gaps([row.text for row in block], box, in_sheet=False)
        if grids or all_read or any(isinstance(item, Bad) for item in found):
            return [_record(block[first], cells) for first, cells in grids] or found
        if len(filled) >= MIN_SIZE and any("  " in row.text or "" in row.cells for row in filled):
            raise Misread("these lines of digits and gaps make no whole grid")
    except Misread as error:
        return [Bad(filled[0].number, str(error))]
    return found


def _record(first: GridLine, cells: list[str]) -> Record:
    return Record(first.number, {"puzzle": cells})


def _width(rows: list[GridLine]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _without_ruled_lines(block: list[GridLine]) -> list[GridLine]:
    """Dashes stay if they are a row of blanks in a grid whose blank is a dash."""

    def ruled(row: GridLine) -> bool:
        return len(set(row.cells) - {""}) == 1 and max(row.cells) in ("-", "_", "*")

    filled = [row for row in block if any(row.cells)]
    real = [row for row in filled if not ruled(row)]
    if not real:
        return block if len(filled) in SIZES and _width(filled) == len(filled) else []
    marks, width = {cell for row in real for cell in row.cells}, _width(real)
    return [
        row
        for row in block
        if not ruled(row)
        or (len(row.cells) == width and (max(row.cells) in marks or not marks & BLANKS))
    ]


def _read_marked(block: list[GridLine], box: Board | None, before: Sequence[str]) -> Iterator[Item]:
    """Grids with a symbol in every cell. Empty lines may part grids, or the bands of one."""
    groups: list[list[GridLine]] = []
    for rows in _paragraphs(block):
        size = 9 if _candidates(rows) else _width(groups[-1]) if groups else 0
        if groups and len(groups[-1]) + len(rows) <= size:
            groups[-1] += rows
        else:
            groups.append(rows)
    for rows in groups:
        if not (words := _candidates(rows)):
            for item in _read_rows(rows, box):
                before = item.value["puzzle"] if isinstance(item, Record) else ""
                yield item
        elif len(before) != len(words) or any(
            given not in BLANKS and given != word for given, word in zip(before, words, strict=True)
        ):  # pencil marks that follow their puzzle add nothing to it, but these do not
            yield Bad(
                rows[0].number, "this is a grid of candidates, which does not say what was given"
            )


def _candidates(rows: list[GridLine]) -> list[str]:
    """The pencil marks of each cell, if that is what the rows hold."""
    if not all(len(row.cells) > 9 or " " in row.text for row in rows):
        return []
    words = [word for row in rows for word in split_words(row.text)]
    fits = len(words) == 9 * len(rows) and all(map(str.isdigit, words))
    return words if fits and len(rows) > 1 and sum(len(word) > 1 for word in words) > 1 else []


def _paragraphs(block: list[GridLine]) -> Iterator[list[GridLine]]:
    """Runs of rows between empty lines and numbers, without a spreadsheet's empty margins."""

    def is_gap(row: GridLine) -> bool:
        if len(row.cells) >= MIN_SIZE:
            return not any(row.cells)
        return not row.text.startswith(("00", "."))

    for gap, group in groupby(block, is_gap):
        rows = list(group)
        if not gap and any("" in row.cells for row in rows):
            used = [[i for i, cell in enumerate(row.cells) if cell] for row in rows]
            left = min(places[0] for places in used)
            cut = [row.cells[left : at[-1] + 1] for row, at in zip(rows, used, strict=True)]
            rows = [row._replace(cells=cells) for row, cells in zip(rows, cut, strict=True)]
            rows = [row for row in rows if len(row.cells) >= MIN_SIZE or not _is_number(row)]
        if rows and not gap:
            yield _without_labels(rows)


def _is_number(row: GridLine) -> bool:
    return bool(re.fullmatch(r"\W*[1-9]\d{0,7}[\s,;]*", row.text))


def _without_labels(rows: list[GridLine]) -> list[GridLine]:
    """Drop a numbered or lettered first row and column, and a number above a grid."""

    def counts_up(labels: list[str]) -> bool:
        values = [value_of(label) for label in labels]
        return values[0] in (0, 1, 10) and values == list(range(values[0], values[0] + len(values)))

    size, heading = len(rows) - 1, [cell for cell in rows[0].cells if cell]
    if size in SIZES and len(heading) == size and counts_up(heading):
        rows = rows[1:]
    elif size >= MIN_SIZE and _is_number(rows[0]):
        width = _width(rows[1:])
        rows = rows[1:] if len(rows[0].cells) != width and size % width == 0 else rows
    labelled = len(rows) in SIZES and all(len(row.cells) == len(rows) + 1 for row in rows)
    if labelled and counts_up([row.cells[0] for row in rows]):
        rows = [row._replace(cells=row.cells[1:]) for row in rows]
    return rows


def _read_rows(rows: list[GridLine], box: Board | None) -> Iterator[Item]:
    size, first, last = _width(rows), rows[0].number, rows[-1].number
    if size == 16 and (box.size == 4 if box else are_small_puzzles([row.cells for row in rows])):
        yield from (_record(row, row.cells) for row in rows)
    elif len(rows) % size == 0:
        for grid in (rows[start : start + size] for start in range(0, len(rows), size)):
            cells = [cell for row in grid for cell in row.cells]
            yield _odd_row(grid, size) or _record(grid[0], cells)
    elif not _nearly_a_grid(rows, size):
        yield Notice(
            first, f"these numbers, to line {last}, are in no known layout and are ignored"
        )
    elif len(rows) == 1:
        yield Bad(first, f"{size} cells: too few for a puzzle, and not part of a grid")
    else:
        shape = f"the grid on lines {first}-{last} has {len(rows)} rows of {size} cells"
        yield _odd_row(rows, size) or Bad(first, f"{shape}; a row is missing or extra")


def _odd_row(rows: list[GridLine], size: int) -> Bad | None:
    odd = next((row for row in rows if len(row.cells) != size), None)
    return odd and Bad(odd.number, f"the row has {len(odd.cells)} cells, not {size}")


def _nearly_a_grid(rows: list[GridLine], size: int) -> bool:
    """Are the rows a damaged puzzle, or only numbers that stand beside the puzzles?"""
    cells = [cell for row in rows for cell in row.cells]
    strays = sum(value_of(cell) > size for cell in cells)
    has_blanks = sum(cell in BLANKS for cell in cells) >= len(cells) / 3
    is_square = abs(len(rows) - size) <= 1 and not strays
    return is_square or (strays <= len(cells) / 20 and size > 5 and (size == 9 or has_blanks))
