"""Whether a value was meant as a puzzle. If so, a slip in it is an error, and not other data."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import isqrt
from statistics import mode
from typing import Any

from compare.readers.languages import is_stored
from compare.readers.sudoku.cells import (
    BLANK_MARKS,
    BLANKS,
    ROUNDED,
    symbol_of,
    usual_digits,
    value_of,
)
from compare.readers.sudoku.notations import is_notation
from solvers import Problem

_NOT_CELLS = str.maketrans("", "", " \t\r\n,;|[]='\"`")
_CELLS = ("123456789" + BLANK_MARKS).encode()


def is_puzzle(value: object) -> bool:
    if isinstance(value, str):
        if len(value) < 7 or value.startswith(("#", "//")):  # it may be commented out
            return False
        return _is_line(value.translate(_NOT_CELLS)) or bool(is_notation(value)) or is_stored(value)
    if not isinstance(value, list) or len(value) < 3:
        is_long_number = isinstance(value, int | float) and 1e40 < value < float("inf")
        return is_long_number or isinstance(value, Problem)
    if digits := usual_digits(value):
        return not is_other_numbers(digits)
    if any(map(_is_row, value[:2])):
        is_grid = len(value) <= 100 and _mostly(_is_row, value) and not are_small_puzzles(value)
        are_numbers = all(type(row) is list and str not in map(type, row) for row in value)
        return is_grid and not (are_numbers and is_other_numbers(value))
    if not (len(value) == 16 or 30 < len(value) < 700) or not _mostly(_is_cell, value):
        return False
    cells = list(map(symbol_of, value))
    is_square, has_blanks = isqrt(len(cells)) ** 2 == len(cells), not BLANKS.isdisjoint(cells)
    return (is_square or has_blanks) and not is_other_numbers(cells)


def _is_line(word: str) -> bool:
    """Are these a whole grid's symbols? Ids, checksums and words are not."""
    symbols = word.replace("/", "")
    if len(symbols) <= 25:
        is_small = len(symbols) == 16 and not symbols.strip("1234" + BLANK_MARKS)
        return (is_small and bool(symbols.strip("-_*"))) or bool(ROUNDED.fullmatch(word))
    if not symbols.strip("-_*") and len(set(symbols)) == 1:  # a ruled line, or an empty grid
        return len(symbols) in (81, 256, 625)
    others = len(symbols.encode(errors="replace").translate(None, _CELLS))
    if not others or word.startswith("version:") or is_checksum(word):
        return not is_checksum(word)
    if len(symbols) < 70:  # a small board, or a puzzle that was cut short
        return symbols.count(".") + (others == 1) * symbols.count("0") > len(symbols) / 3
    is_board = isqrt(len(symbols)) ** 2 == len(symbols) and "/" not in word
    in_one_case = symbols.isupper() or symbols.islower()
    return others < len(symbols) / 2 or (in_one_case and (is_board or symbols.isalpha()))


def is_checksum(word: str) -> bool:
    is_hex = len(word) in (32, 40, 56, 64, 96, 128) and not word.lower().strip("0123456789abcdef")
    return is_hex and not word.isdigit() and word.count("0") < len(word) / 4


def is_other_numbers(cells: Sequence[Any]) -> bool:
    """Cells or rows of ratings, regions or a program's table: many are no digit, or repeat."""
    if type(cells[0]) is not list:
        size = round(len(cells) ** 0.5)
        cells = [cells[start : start + size] for start in range(0, len(cells), size)]
    rows = [row if type(row) is bytes else [value_of(symbol_of(c)) for c in row] for row in cells]
    count, size = sum(map(len, rows)), max(map(len, rows))
    filled, fits = count - sum(row.count(0) for row in rows), set(range(1, size + 1)).intersection
    fitting = min(sum(map(len, map(fits, way))) for way in (rows, zip_longest(*rows, fillvalue=0)))
    return filled - fitting >= max(size, count / 6)


def are_small_puzzles(rows: Sequence[Any]) -> bool:
    """Rows of 16 cells are each a 4x4 puzzle, or else together a 16x16. So too for 36 and up."""
    width = mode(len(row) for row in rows if isinstance(row, str | list))
    if width not in (16, 36, 64, 81, 100):
        return False
    sample = [row for row in rows[:64] if isinstance(row, str | list)]
    digits = [[digit for cell in row if (digit := value_of(symbol_of(cell)))] for row in sample]
    small = [row for row in digits if max(row, default=0) ** 2 <= width]
    repeats = any(len(set(row)) < len(row) for row in small)
    return len(small) > len(digits) / 2 if len(rows) % width else repeats and small == digits


def _is_cell(value: object) -> bool:
    is_short = isinstance(value, str) and len(value) <= 2
    return is_short or value is None or type(value) in (int, float)


def _is_row(value: object) -> bool:
    if isinstance(value, str):
        return 4 <= len(value) <= 60 and not value.strip("ABCDEFGHIJKLMNOP |," + _CELLS.decode())
    return isinstance(value, list) and 4 <= len(value) <= 100 and _mostly(_is_cell, value)


def _mostly(test: Callable[[Any], bool], values: list[Any]) -> bool:
    return sum(map(test, values)) > 0.75 * len(values)
