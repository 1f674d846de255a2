"""Finding the puzzles in a decoded JSON value: strings, flat lists, or lists of rows."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from compare.puzzles.entry import Entry
from compare.puzzles.readers import cells
from compare.puzzles.readers.cells import Bad, Found, Misread, Notice, role_of
from compare.puzzles.readers.text import LEVELS
from solvers import Board, Puzzle

MAX_DEPTH = 32
Path = tuple[str | int, ...]


def walk(value: Any, path: Path, box: Board | None) -> Iterator[tuple[Path, Found]]:
    if len(path) > MAX_DEPTH:
        raise RecursionError
    if _is_puzzle(value):
        try:
            entry = Entry(_puzzle(value, box))
        except Misread as error:
            yield path, Bad(0, str(error))
            return
        levels = [key for key in path if isinstance(key, str) and LEVELS.fullmatch(key)]
        entry.level = levels[-1].lower() if levels else ""
        yield path, entry
    elif isinstance(value, list):
        is_list_of_puzzles = any(isinstance(item, str) and _is_puzzle(item) for item in value)
        for position, item in enumerate(value):
            if is_list_of_puzzles and isinstance(item, str) and re.fullmatch(r"[\d.]{9,}", item):
                item = _Meant(item)
            yield from walk(item, (*path, position), box)
    elif isinstance(value, dict):
        yield from _walk_object(value, path, box)


class _Meant(str):
    """A string that stands where a puzzle should, whatever it looks like."""


def _walk_object(
    value: dict[str, Any], path: Path, box: Board | None
) -> Iterator[tuple[Path, Found]]:
    roles = {key: role_of(key) for key in value}
    solution = next((v for k, v in value.items() if roles[k] == "solution" and _is_puzzle(v)), None)
    direct = [key for key in value if roles[key] != "solution" and _is_puzzle(value[key])]
    if not direct:
        for key in value:
            promised = key.lower() in ("puzzle", "sudoku", "quiz", "grid", "board")
            if promised and (value[key] is None or isinstance(value[key], str)):
                yield (*path, key), Bad(0, f"{str(value[key])[:30]!r} is not a puzzle")
    about = [(roles[k], str(v)) for k, v in value.items() if isinstance(v, str | int | float)]
    for key, member in value.items():
        if roles[key] == "solution":
            continue
        for inner, item in walk(member, (*path, key), box):
            if isinstance(item, Entry):
                for role, words in about:
                    if role != "id" or key in direct:
                        cells.describe(item, role, words)
                if solution is not None and len(direct) == 1 and key in direct:
                    try:
                        item.solution = _puzzle(solution, box).givens
                    except Misread as error:
                        yield inner, Notice(0, f"the supplied solution is ignored: {error}")
            yield inner, item


def _is_cell(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= 2
    return value is None or (type(value) in (int, float) and -1 <= value < 100)


def _is_row(value: Any) -> bool:
    if isinstance(value, str):
        return 4 <= len(value) <= 60 and bool(re.fullmatch(r"[\d._?*xX A-P|,-]+", value))
    return isinstance(value, list) and 4 <= len(value) <= 30 and _mostly(_is_cell, value)


def _mostly(test: Any, values: list[Any]) -> bool:
    return sum(map(test, values)) > 0.75 * len(values)


def _is_puzzle(value: Any) -> bool:
    """Was it meant as one? If so, and it is not, that is an error rather than other data."""
    if isinstance(value, str):
        packed = re.sub(r"[\s,|]", "", value) if not value.isalnum() else value
        return isinstance(value, _Meant) or cells.looks_like_puzzle(packed)
    if type(value) in (int, float):
        return bool(value > 1e40)
    if not isinstance(value, list) or len(value) < 3:
        return False
    if _is_row(value[0]) or _is_row(value[1]):
        widths = {len(row) for row in value if isinstance(row, str | list)}
        small_puzzles = widths == {16} and all(map(_is_small_puzzle, value))
        if small_puzzles and len(value) == 16:
            small_puzzles = any(_repeats(row) for row in value)
        return len(value) <= 30 and _mostly(_is_row, value) and not small_puzzles
    return (len(value) == 16 or len(value) > 30) and _mostly(_is_cell, value)


def _is_small_puzzle(row: Any) -> bool:
    return isinstance(row, str | list) and all(cells.value_of(_symbol(cell)) <= 4 for cell in row)


def _repeats(row: Any) -> bool:
    digits = [digit for digit in map(cells.value_of, map(_symbol, row)) if digit]
    return len(set(digits)) < len(digits)


def _symbol(value: Any) -> str:
    return cells.whole(str(value))


def _puzzle(value: Any, box: Board | None) -> Puzzle:
    if isinstance(value, str):
        return cells.parse_field(value, box)
    if not isinstance(value, list):
        raise Misread("the puzzle is written as a number, which loses digits; put it in quotes")
    if _is_cell(value[0]) and _is_cell(value[1]):
        return cells.to_puzzle(list(map(_symbol, value)), box)
    rows = [
        list(map(_symbol, row)) if isinstance(row, list)
        else list(row) if isinstance(row, str) and len(row) == len(value)
        else cells.split_cells(str(row))
        for row in value
    ]  # fmt: skip
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise Misread(f"the grid has {len(rows)} rows, but row {number} has {len(row)} cells")
    return cells.to_puzzle(list(chain.from_iterable(rows)), box)
