"""Turning the symbols of one grid into digits, from a text, a list of cells or a list of rows."""

import re
from collections.abc import Sequence
from math import isqrt
from typing import Any

from compare.readers.streams import plain
from solvers import Board, Grid, Puzzle
from solvers.problems.board import MAX_SIZE, MIN_SIZE
from solvers.problems.model import brief
from solvers.problems.units import cell_name

BLANK_MARKS = "0._?*-xX"
BLANKS = {*BLANK_MARKS, "", " ", "00", "-1", "..", "__", "--", "None", "null", "nan", "NaN"}
# The board sizes that are read by default. Prime sizes are left out, since such a board has no
# boxes, and is far more likely to be a grid that lost a row. It is read only if the user asks.
SIZES = [size for size in range(MIN_SIZE, MAX_SIZE + 1) if Board.of_size(size).box_rows > 1]

# A table from each character to its digit, with 255 for one that is no digit and no blank.
_DIGITS = bytes(0 if chr(c) in BLANK_MARKS else ".123456789".find(chr(c)) % 256 for c in range(256))
_NINE_ROWS = re.compile(r"\[(?:\[(?:\d, ){8}\d\](?:, )?){9}\]")
_SEPARATORS = re.compile(r"""[\s,;|!:/"'\[\]{}()]+""")
WORD = re.compile(r"""[^\s,;|:="'`()\[\]{}]+""")
_FLOAT = re.compile(r"(-?\d\d?)(\.0+|(\.0+)?[eE]\+0+)")
# This matches the rounded number, such as 4.3E+78, into which a spreadsheet turns a line of digits.
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+?0?[1-9]\d+")


class Misread(ValueError):
    """A value that was meant as a puzzle cannot be read as one."""


def split_words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def split_cells(text: str) -> list[str]:
    """Split the text of a row or of a whole puzzle into cells. An empty field is a cell too."""
    text = re.sub(r"\]\s*,\s*\[", ",", text.strip(" "))
    if text.startswith(("[", "{", "(")):
        text = text.rstrip(",;").strip("[]{}() ")
        if re.fullmatch(r"(\d+\.,? *){4,}", text):  # NumPy prints whole floats as "5. 3. 0.".
            text = text.replace(".", "")
    for delimiter in ",;\t|":
        inner = text.removeprefix("|").removesuffix("|") if delimiter == "|" else text
        if inner.count(delimiter) >= MIN_SIZE - 1:
            fields = [symbol_of(field.strip(" \t\"'")) for field in inner.split(delimiter)]
            # In a short row, two digits between bars are two cells of a box, and not one number.
            boxes = delimiter == "|" and len(fields) <= 9
            if all(_is_symbol(field, two_digits=not boxes) for field in fields):
                return fields
    words = split_words(text)
    symbols = [word.removesuffix(".0") if word[0].isdigit() else word for word in words]
    are_cells = len(words) >= MIN_SIZE and all(map(_is_symbol, symbols))
    return symbols if are_cells else list("".join(words))


def _is_symbol(word: str, two_digits: bool = True) -> bool:
    return len(word) == 1 or word in BLANKS or (two_digits and len(word) == 2 and word.isdecimal())


def symbol_of(cell: object) -> str:
    """A cell as text. A whole number that is written as a float, such as 5.0, becomes "5"."""
    text = str(cell)
    whole_number = len(text) > 2 and _FLOAT.fullmatch(text)
    return whole_number[1] if whole_number else text


def value_of(symbol: str) -> int:
    """The number that a digit or letter stands for; 0 for a blank; 255 for anything else."""
    if symbol in BLANKS:
        return 0
    if symbol.isascii() and symbol.isdigit():
        return int(symbol[:3])
    if symbol.isascii() and len(symbol) == 1 and symbol.isalpha():
        return int(symbol, 36)
    return 255


def parse_field(value: Any, box: Board | None) -> Puzzle:
    """Parse a value as a plain Sudoku. Its board is `box`, or else the usual one for its size."""
    digits = digits_of(value)
    size = isqrt(len(digits))
    if box and box.size != size:
        raise Misread(f"the puzzle is {size}x{size}, which --box {box.box} does not fit")
    if size > MAX_SIZE:
        raise Misread(f"the board is {size}x{size}, and the limit is {MAX_SIZE}x{MAX_SIZE}")
    if not box and size not in SIZES:
        raise Misread(f"a {size}x{size} board has no usual boxes; for none, say --rules latin")
    return Puzzle(box or Board.of_size(size), digits)


def usual_digits(value: Any) -> Grid:
    """Quickly read a 9x9 grid that is one line of text, or nine rows of numbers, as most are.
    Return empty bytes for any other value.
    """
    if type(value) is str and value.isascii():
        digits = value.encode().translate(_DIGITS)
        if len(digits) == 81 and 255 not in digits:
            return digits
    elif type(value) is list and len(value) == 9:
        text = str(value)
        if _NINE_ROWS.fullmatch(text):
            return text.encode().translate(_DIGITS, b"[], ")
    return b""


def digits_of(value: Any) -> Grid:
    """The digits of a square grid in reading order, with 0 for a blank."""
    digits = usual_digits(value)
    if digits:
        return digits
    cells = _cells_of_list(value) if isinstance(value, list) else _cells_of_text(value)
    count = len(cells)
    size = isqrt(count)
    values = _alphabet(cells, size)
    strays = [cell for cell, symbol in enumerate(cells) if values[symbol] > size]
    # A text that is too short for 9x9, and has digits too large for a smaller board, is reported as
    # a 9x9 puzzle that was cut short.
    if isinstance(value, str) and 25 < count < 81 and strays and cells[strays[0]].isdigit():
        raise _wrong_count(value, count, 9)
    if size * size != count or size < MIN_SIZE:
        nearest = 9 if 40 < count < 120 else min(SIZES, key=lambda n: abs(n - count**0.5))
        raise _wrong_count(value, count, nearest)
    if strays:
        symbol = cells[strays[0]][:20]
        place = cell_name(strays[0], size)
        raise Misread(f"{symbol!r} at {place} is no digit of a {size}x{size} puzzle")
    return bytes(values[symbol] for symbol in cells)


def _wrong_count(value: Any, count: int, size: int) -> Misread:
    cause = f"{count} cells, but a {size}x{size} puzzle has {size * size}"
    if 60 < count < 81 and str(value).isdigit() and value[0] != "0":
        cause += "; did a spreadsheet drop its leading zeros?"
    return Misread(cause)


def _alphabet(cells: Sequence[str], size: int) -> dict[str, int]:
    """Map each symbol in the cells to its digit, or to 0 for a blank. Some puzzles write their
    first digit as A, and some write it as 0.
    """
    values = {symbol: value_of(symbol) for symbol in set(cells)}
    highest = max(values.values(), default=0)
    if highest > size and all(s in BLANKS or (s.isalpha() and values[s] < 36) for s in values):
        from_a = {symbol: max(0, value - 9) for symbol, value in values.items()}
        # On a board this large, X is the 24th digit if it is too rare to be marking the blanks.
        if size >= 24 and cells.count("x") + cells.count("X") <= size:
            from_a |= {"x": 24, "X": 24}
        return from_a
    blanks = values.keys() & (BLANKS - {"0", "00"})
    zeros = cells.count("0") + cells.count("00")
    if size > 9 and highest < size and blanks and 0 < zeros <= size:
        return {symbol: 0 if symbol in blanks else value + 1 for symbol, value in values.items()}
    return values


def _cells_of_text(text: object) -> Sequence[str]:
    if not text:
        raise Misread("the puzzle is missing")
    if isinstance(text, int | float):
        advice = "as a number it loses digits, so put it in quotes"
        raise Misread(f"{brief(text)} is not a puzzle; {advice}")
    if not isinstance(text, str):
        raise Misread(f"{brief(text)} is not a puzzle")
    text = plain(text)
    if ROUNDED_NUMBER.fullmatch(text.strip()):
        cause = f"a spreadsheet has turned the puzzle into the number {text.strip()}"
        raise Misread(f"{cause}; format the column as text, and paste the puzzles again")
    if text.startswith("version:"):  # An OpenSudoku game has digit|notes|editable for each cell.
        triples = re.findall(r"(\d+)\|[^|]*\|+([01])", text)
        return [digit if editable == "0" else "0" for digit, editable in triples]
    # In HoDoKu, +7 is a digit that the player has entered, so it is read as a blank.
    text = re.sub(r"\+\d", ".", text.lstrip("='\"`").rstrip('"`'))
    spaces_are_blanks = "  " in text and set(text).isdisjoint(BLANK_MARKS + ",;|/\t\n")
    if spaces_are_blanks and isqrt(len(text)) ** 2 == len(text):
        return text
    return split_cells(text)


def _cells_of_list(rows: list[Any]) -> list[str]:
    if not any(isinstance(row, str | list) and len(row) >= MIN_SIZE for row in rows[:2]):
        return list(map(symbol_of, rows))
    cells: list[str] = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list):
            text = str(row)
            row = text if len(text) == len(rows) else split_cells(text)
        if len(row) != len(rows):
            raise Misread(f"the grid has {len(rows)} rows, but row {number} has {len(row)} cells")
        cells += map(symbol_of, row)
    return cells
