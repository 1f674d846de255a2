"""Puzzles drawn as grids: from a block of rows, rules and empty lines to whole puzzles."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.puzzles.readers import gaps
from compare.puzzles.readers.cells import (
    BLANK_MARKS,
    BLANKS,
    SIZES,
    Bad,
    Found,
    Misread,
    split_words,
    to_puzzle,
    value_of,
)
from solvers import Board, Puzzle
from solvers.puzzle import MIN_SIZE

_DATE = re.compile(
    r"\W*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)([ T][\d:.]+)?\W*"
)


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]


def is_row(text: str, cells: list[str]) -> bool:
    """Might this line be part of a grid? A line that is not is a title or a header."""
    if _DATE.fullmatch(text) and len(text.strip()) != 9:
        return False
    others = [cell for cell in cells if not (cell.isdigit() or cell in BLANKS)]
    if not others or (len(cells) >= 6 and len(others) <= len(cells) / 4):
        return True
    if "  " in text and re.fullmatch(r"[1-9A-P |]+", text):  # a large board, with spaces for blanks
        return True
    letters = "".join(others)
    return (
        len(cells) >= MIN_SIZE
        and (letters.isupper() or letters.islower())
        and all(value_of(letter) - 9 <= len(cells) + 1 for letter in others)
        and (len(set(others)) >= len(others) - 2 or len(others) < len(cells) * 0.8)
    )


def read_block(block: list[Row], box: Board | None, previous: Puzzle | None) -> Iterator[Found]:
    block = _without_rules(block)
    if not any(any(row.cells) for row in block):
        return
    marked = any(BLANKS.intersection(filter(None, row.cells)) for row in block)
    texts, filled = [row.text for row in block], [row for row in block if any(row.cells)]
    grids = None
    if not marked and any("" in row.cells for row in block):
        try:
            grids = gaps.in_sheet([row.cells for row in block], box)
        except Misread as error:
            yield Bad(filled[0].line, str(error))
            return
    if grids is None:
        found = list(_read_marked(block, box, previous, marked))
        # The rows of a sparse grid, with their few digits, each look like a mere number.
        if not found and not marked and len(filled) >= MIN_SIZE and " " in "".join(texts):
            found = [Bad(filled[0].line, "these lines of digits and spaces make no whole grid")]
        if not marked and any(isinstance(item, Bad) for item in found):
            grids = gaps.in_fixed_width(texts, box)
        if grids is None:
            yield from found
            return
    for first, cells in grids:
        yield _entry(block[first].line, cells, box)


def _without_rules(block: list[Row]) -> list[Row]:
    """Drop ruled lines, except dashes that are a row of blanks in a grid whose blank is a dash."""

    def ruled(row: Row) -> bool:
        return len(set(row.cells) - {""}) == 1 and max(row.cells) in ("-", "_", "*")

    real = [row for row in block if any(row.cells) and not ruled(row)]
    if not real:
        dashes = [row for row in block if any(row.cells)]
        return block if len(dashes) in SIZES and _width(dashes) == len(dashes) else []
    marks, width = {cell for row in real for cell in row.cells}, _width(real)
    return [
        row
        for row in block
        if not ruled(row)
        or (len(row.cells) == width and (max(row.cells) in marks or not marks & BLANKS))
    ]


def _width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _paragraphs(block: list[Row], marked: bool) -> Iterator[list[Row]]:
    """Runs of rows between empty lines and numbers, without a spreadsheet's empty margins."""

    def breaks(row: Row) -> bool:
        words = split_words(row.text)
        is_number = all(w.removesuffix(".").isdigit() for w in words) and not row.text.startswith(
            "00"
        )
        return not any(row.cells) or (is_number and len(row.cells) < MIN_SIZE)

    for is_break, group in groupby(block, breaks):
        if is_break:
            continue
        rows = list(group)
        if marked and any("" in row.cells for row in rows):
            used = [[i for i, cell in enumerate(row.cells) if cell] for row in rows]
            left = min(places[0] for places in used)
            rows = [
                row._replace(cells=row.cells[left : places[-1] + 1])
                for row, places in zip(rows, used, strict=True)
            ]
        rows = [row for row in rows if len(row.cells) >= MIN_SIZE or not _is_number(row)]
        if rows:
            yield _without_labels(rows)


def _is_number(row: Row) -> bool:
    return bool(re.fullmatch(r"\W*[1-9]\d{0,7}[\s,;]*", row.text))


def _without_labels(rows: list[Row]) -> list[Row]:
    """Drop a numbered or lettered first row and column, and a number above a grid."""

    def counts_up(labels: list[str]) -> bool:
        values = [value_of(label) for label in labels]
        return values[0] in (0, 1, 10) and values == list(range(values[0], values[0] + len(values)))

    size = len(rows) - 1
    heading = [cell for cell in rows[0].cells if cell]
    if size in SIZES and len(heading) == size and counts_up(heading):
        rows = rows[1:]
    elif size >= MIN_SIZE and _is_number(rows[0]):
        width = _width(rows[1:])
        if len(rows[0].cells) != width and size % width == 0:
            rows = rows[1:]
    labelled = len(rows) in SIZES and all(len(row.cells) == len(rows) + 1 for row in rows)
    if labelled and counts_up([row.cells[0] for row in rows]):
        rows = [row._replace(cells=row.cells[1:]) for row in rows]
    return rows


def _read_marked(
    block: list[Row], box: Board | None, previous: Puzzle | None, marked: bool
) -> Iterator[Found]:
    """Grids with a symbol in every cell. Empty lines may part grids, or the bands of one."""
    pending: list[Row] = []

    def flush() -> Iterator[Found]:
        nonlocal previous
        for item in _read_rows(pending, box, previous) if pending else ():
            previous = item.puzzle if isinstance(item, Entry) else None
            yield item
        pending.clear()

    for rows in _paragraphs(block, marked):
        size = len(split_words(rows[0].text)) if _is_candidates(rows) else _width(pending or rows)
        if len(pending) + len(rows) > size:
            yield from flush()
        pending += rows
        if len(pending) >= size:
            yield from flush()
    yield from flush()


def _is_candidates(rows: list[Row]) -> bool:
    words = [split_words(row.text) for row in rows]
    return (
        all(len(row) == 9 and all(word.isdigit() for word in row) for row in words)
        and sum(len(word) > 1 for row in words for word in row) > 1
    )


def _read_rows(rows: list[Row], box: Board | None, previous: Puzzle | None) -> Iterator[Found]:
    first = rows[0].line
    if _is_candidates(rows):
        # Pencil marks that follow their puzzle add nothing to it.
        words = [word for row in rows for word in split_words(row.text)]
        givens = previous.givens if previous else b""
        if len(givens) != len(words) or any(
            given and word != str(given) for given, word in zip(givens, words, strict=True)
        ):
            yield Bad(first, "this is a grid of candidates, which does not say what was given")
        return
    size = _width(rows)
    if size == 16 and _are_small_puzzles(rows, box):
        yield from (_entry(row.line, row.cells, box) for row in rows)
    elif len(rows) == 1:
        yield _entry(first, rows[0].cells, box) if size > 25 else _lone(rows[0])
    elif odd := [row for row in rows if len(row.cells) != size]:
        if len(rows) % size:
            yield Bad(
                odd[0].line, f"{len(odd[0].cells)} cells, but the lines beside it have {size}"
            )
            return
        for start in range(0, len(rows), size):
            grid = rows[start : start + size]
            wrong = [row for row in grid if len(row.cells) != size]
            if wrong:
                yield Bad(wrong[0].line, f"the row has {len(wrong[0].cells)} cells, not {size}")
            else:
                yield from _read_rows(grid, box, None)
    elif len(rows) % size:
        cause = f"the grid on lines {first}-{rows[-1].line} has {len(rows)} rows of {size} cells"
        yield Bad(first, f"{cause}; a row is missing or extra")
    else:
        for start in range(0, len(rows), size):
            cells = [cell for row in rows[start : start + size] for cell in row.cells]
            yield _entry(rows[start].line, cells, box)


def _lone(row: Row) -> Bad:
    return Bad(row.line, f"{len(row.cells)} cells: too few for a puzzle, and not part of a grid")


def _are_small_puzzles(rows: list[Row], box: Board | None) -> bool:
    """Lines of 16 cells are 4x4 puzzles, or else the rows of a 16x16."""
    if box:
        return box.size == 4
    small = [not "".join(row.cells).strip("1234" + BLANK_MARKS) for row in rows]
    if len(rows) % 16:
        return sum(small) > len(rows) / 2
    cells = [cell for row in rows[:16] for cell in row.cells]
    if not all(small[:16]):
        return False
    as_one = _entry(0, cells, None)
    return isinstance(as_one, Bad) or bool(rules.clash(as_one.puzzle))


def _entry(line: int, cells: list[str], box: Board | None) -> Entry | Bad:
    try:
        return Entry(to_puzzle(cells, box), line=line)
    except Misread as error:
        return Bad(line, str(error))
