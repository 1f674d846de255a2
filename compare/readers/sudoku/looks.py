"""Telling by its shape whether a value was meant as a puzzle.

A mistake in a value that was meant as a puzzle is reported as an error. Any other value is treated
as data that accompanies the puzzles.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import isqrt
from statistics import mode
from typing import Any

from compare.readers.languages import is_stored
from compare.readers.sudoku.cells import (
    BLANK_MARKS,
    BLANKS,
    ROUNDED_NUMBER,
    Misread,
    digits_of,
    symbol_of,
    usual_digits,
    value_of,
)
from compare.readers.sudoku.notations import is_notation
from solvers import Problem

_WITHOUT_DELIMITERS = str.maketrans("", "", " \t\r\n,;|[]='\"`")
_CELL_SYMBOLS = "123456789" + BLANK_MARKS
_CELL_BYTES = _CELL_SYMBOLS.encode()
_CHECKSUM_LENGTHS = (32, 40, 56, 64, 96, 128)  # from MD5 to SHA-512


def is_puzzle(value: object) -> bool:
    if isinstance(value, str):
        if len(value) < 7 or value.startswith(("#", "//")):  # A puzzle may be commented out.
            return False
        symbols = value.translate(_WITHOUT_DELIMITERS)
        return _is_line(symbols) or bool(is_notation(value)) or is_stored(value)
    if isinstance(value, list):
        return len(value) >= 3 and _is_list_of_cells_or_rows(value)
    if isinstance(value, int | float):  # a line of digits that was written without quotes
        return 1e40 < value < float("inf")
    return isinstance(value, Problem)


def first_puzzle(value: Any) -> Any:
    """The value if it is a puzzle, or the first puzzle of a list, or else None."""
    if is_puzzle(value):
        return value
    if isinstance(value, list):
        return next(filter(is_puzzle, value), None)
    return None


def is_full(value: object) -> bool:
    """Whether this is a grid with no blank."""
    try:
        return 0 not in digits_of(value)
    except Misread:
        return False


def _is_list_of_cells_or_rows(value: list[Any]) -> bool:
    digits = usual_digits(value)
    if digits:
        return not is_other_numbers(digits)
    if any(map(_is_row, value[:2])):
        if len(value) > 100 or not _mostly(_is_row, value) or are_small_puzzles(value):
            return False
        are_numbers = all(type(row) is list and str not in map(type, row) for row in value)
        return not (are_numbers and is_other_numbers(value))
    if not (len(value) == 16 or 30 < len(value) < 700) or not _mostly(_is_cell, value):
        return False
    cells = list(map(symbol_of, value))
    is_square = isqrt(len(cells)) ** 2 == len(cells)
    has_blanks = not BLANKS.isdisjoint(cells)
    return (is_square or has_blanks) and not is_other_numbers(cells)


def _is_line(word: str) -> bool:
    """Whether these are the symbols of a whole grid, and not an id, a checksum or a word."""
    symbols = word.replace("/", "")
    if len(symbols) <= 25:
        is_4x4 = len(symbols) == 16 and not symbols.strip("1234" + BLANK_MARKS)
        is_ruled_line = not symbols.strip("-_*")
        return (is_4x4 and not is_ruled_line) or bool(ROUNDED_NUMBER.fullmatch(word))
    # A text that repeats one of these symbols is a ruled line, unless it is as long as an empty
    # grid.
    if not symbols.strip("-_*") and len(set(symbols)) == 1:
        return len(symbols) in (81, 256, 625)
    if is_checksum(word):
        return False
    others = len(symbols.encode(errors="replace").translate(None, _CELL_BYTES))
    if not others or word.startswith("version:"):  # This begins a saved game of OpenSudoku.
        return True
    if len(symbols) < 70:  # The text may be a small board, or a puzzle that was cut short.
        blanks = symbols.count(".")
        if others == 1:
            blanks += symbols.count("0")
        return blanks > len(symbols) / 3
    if others < len(symbols) / 2:
        return True
    # What is left is a large board, in which most symbols are letters.
    is_square = isqrt(len(symbols)) ** 2 == len(symbols) and "/" not in word
    return (symbols.isupper() or symbols.islower()) and (is_square or symbols.isalpha())


def is_checksum(word: str) -> bool:
    is_hex = len(word) in _CHECKSUM_LENGTHS and not word.lower().strip("0123456789abcdef")
    return is_hex and not word.isdigit() and word.count("0") < len(word) / 4


def is_other_numbers(cells: Sequence[Any]) -> bool:
    """Whether these cells, or rows of cells, have too many large or repeated numbers for a Sudoku.

    Examples are a map of regions, a list of ratings, and a table that a program printed.
    """
    if type(cells[0]) is not list:
        size = round(len(cells) ** 0.5)
        cells = [cells[start : start + size] for start in range(0, len(cells), size)]
    rows = [_values(row) for row in cells]
    count = sum(map(len, rows))
    size = max(map(len, rows))
    digits = set(range(1, size + 1))
    filled = count - sum(row.count(0) for row in rows)
    fit_in_rows = sum(len(digits.intersection(row)) for row in rows)
    fit_in_columns = sum(len(digits.intersection(c)) for c in zip_longest(*rows, fillvalue=0))
    return filled - min(fit_in_rows, fit_in_columns) >= max(size, count / 6)


def _values(row: Any) -> Sequence[int]:
    if type(row) is bytes:
        return row
    return [value_of(symbol_of(cell)) for cell in row]


def are_small_puzzles(rows: Sequence[Any]) -> bool:
    """Whether each row is a small puzzle of its own. For example, rows of 16 cells may be 4x4
    puzzles, or may together be one 16x16 puzzle. Rows of 36, 64, 81 or 100 cells are as ambiguous.
    """
    width = mode(len(row) for row in rows if isinstance(row, str | list))
    if width not in (16, 36, 64, 81, 100):
        return False
    sample = [_values(row) for row in rows[:64] if isinstance(row, str | list)]
    givens = [list(filter(None, row)) for row in sample]
    with_small_digits = [row for row in givens if max(row, default=0) ** 2 <= width]
    if len(rows) % width:  # This number of rows cannot make whole large grids.
        return len(with_small_digits) > len(givens) / 2
    return with_small_digits == givens and any(len(set(row)) < len(row) for row in givens)


def _is_cell(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= 2
    return value is None or type(value) in (int, float)


def _is_row(value: object) -> bool:
    if isinstance(value, str):
        return 4 <= len(value) <= 60 and not value.strip("ABCDEFGHIJKLMNOP |," + _CELL_SYMBOLS)
    return isinstance(value, list) and 4 <= len(value) <= 100 and _mostly(_is_cell, value)


def _mostly(test: Callable[[Any], bool], values: list[Any]) -> bool:
    return sum(map(test, values)) > 0.75 * len(values)
