"""Symbols to digits: how one grid is spelled, as text, as a list of cells or as a list of rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from math import isqrt
from typing import Any, NamedTuple

from compare.puzzles.entry import Entry
from solvers import Board, Grid, Puzzle
from solvers.puzzle import MAX_SIZE, MIN_SIZE, SYMBOLS

BLANK_MARKS = "0._?*-xX"
BLANKS = {*BLANK_MARKS, "", " ", "00", "-1", "..", "__", "--", "None", "null", "nan", "NaN"}
# A prime size has no boxes, and is far more likely a grid that lost a row. It takes --box.
SIZES = [size for size in range(MIN_SIZE, MAX_SIZE + 1) if Board.of_size(size).box_rows > 1]

_QUICK = bytes(
    0 if chr(code) in BLANK_MARKS else SYMBOLS.find(chr(code).upper()) % 256 for code in range(256)
)
_NOT_CELLS = str.maketrans("", "", " \t\r\n,;|[]='\"`")
_SEPARATORS = re.compile(r"""[\s,;|!:/"'\[\]{}()]+""")
_FLOAT = re.compile(r"(-?\d\d?)(\.0+|(\.0+)?[eE]\+0+)")
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?0?[1-9]\d+")


class Misread(ValueError):
    """Something that was meant as a puzzle is not one."""


class Bad(NamedTuple):
    line: int
    cause: str


class Notice(NamedTuple):
    line: int
    text: str


Found = Entry | Bad | Notice


def split_words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def split_cells(text: str) -> list[str]:
    """The cells of one row, or of a whole puzzle. An empty field is a cell."""
    text = re.sub(r"\]\s*,\s*\[", ",", text.strip(" "))
    if text.startswith(("[", "{", "(")):
        text = text.rstrip(",;").strip("[]{}() ")
        if re.fullmatch(r"(\d+\.,? *){4,}", text):  # floats, as numpy prints them
            text = text.replace(".", "")
    for delimiter in ",;\t|":
        inner = text.removeprefix("|").removesuffix("|") if delimiter == "|" else text
        if inner.count(delimiter) >= MIN_SIZE - 1:
            fields = [symbol_of(field.strip(" \t\"'")) for field in inner.split(delimiter)]
            # A few pairs of digits between bars are the boxes of a small grid.
            boxes = delimiter == "|" and len(fields) <= 9
            if all(_is_symbol(field, two_digits=not boxes) for field in fields):
                return fields
    words = split_words(text)
    symbols = [word.removesuffix(".0") if word[0].isdigit() else word for word in words]
    return (
        symbols if len(words) >= MIN_SIZE and all(map(_is_symbol, symbols)) else [*"".join(words)]
    )


def _is_symbol(word: str, two_digits: bool = True) -> bool:
    return len(word) == 1 or word in BLANKS or (two_digits and len(word) == 2 and word.isdecimal())


def symbol_of(cell: object) -> str:
    """A cell as text, in which 5.0 is 5."""
    text = str(cell)
    return match[1] if len(text) > 2 and (match := _FLOAT.fullmatch(text)) else text


def value_of(symbol: str) -> int:
    """The number that a digit or letter stands for; 0 for a blank; 255 for anything else."""
    if symbol in BLANKS:
        return 0
    if symbol.isascii() and (symbol.isdigit() or (len(symbol) == 1 and symbol.isalpha())):
        return int(symbol[:3]) if symbol.isdigit() else int(symbol, 36)
    return 255


def parse_field(value: Any, box: Board | None) -> Puzzle:
    """A plain Sudoku, on the usual board of its size unless `box` is given."""
    digits = digits_of(value)
    size = isqrt(len(digits))
    if box and box.size != size:
        boxed = f"--box {box.box} is for {box.size}x{box.size}"
        raise Misread(f"the puzzle is {size}x{size}, but {boxed}")
    if size > MAX_SIZE:
        raise Misread(f"the board is {size}x{size}, and the limit is {MAX_SIZE}x{MAX_SIZE}")
    if not box and size not in SIZES:
        raise Misread(
            f"a board of {size}x{size} has no usual boxes; if it has none, say --rules latin"
        )
    return Puzzle(box or Board.of_size(size), digits)


def digits_of(value: Any) -> Grid:
    """The digits of a square grid in reading order, with 0 for a blank."""
    if isinstance(value, str) and len(value) == 81:  # by far the most common case
        digits = value.encode("ascii", "replace").translate(_QUICK)
        if not digits.strip(b"\0\1\2\3\4\5\6\7\10\11"):
            return digits
    cells = _cells_of_text(value) if isinstance(value, str) else _cells_of_list(value)
    size = isqrt(len(cells))
    if size * size != len(cells) or size < MIN_SIZE:
        near = min(SIZES, key=lambda n: abs(n * n - len(cells)) / n**0.5)
        near = 9 if 40 < len(cells) < 120 else near
        cause = f"{len(cells)} cells, but a {near}x{near} puzzle has {near * near}"
        if isinstance(value, str) and value.isdigit() and value[0] != "0" and 60 < len(value) < 81:
            cause += "; did a spreadsheet drop its leading zeros?"
        raise Misread(cause)
    values = _alphabet(cells, size)
    if max(values.values()) > size:
        cell = next(cell for cell, symbol in enumerate(cells) if values[symbol] > size)
        place = f"r{cell // size + 1}c{cell % size + 1}"
        if isinstance(value, str) and 25 < len(value) < 81 and cells[cell].isdigit():
            raise Misread(f"{len(cells)} cells, but a 9x9 puzzle has 81")  # it was cut short
        raise Misread(f"{cells[cell][:20]!r} at {place} is no digit of a {size}x{size} puzzle")
    return bytes(map(values.__getitem__, cells))


def _alphabet(cells: Sequence[str], size: int) -> dict[str, int]:
    """What each symbol stands for. Some count from A, and some from 0."""
    values = {symbol: value_of(symbol) for symbol in set(cells)}
    highest, blanks = max(values.values()), values.keys() & BLANKS - {"0", "00"}
    if highest > size and all(s in BLANKS or (s.isalpha() and values[s] < 36) for s in values):
        x_is_a_digit = size >= 24 and cells.count("x") + cells.count("X") <= size
        xs = dict.fromkeys("xX", 24) if x_is_a_digit else {}
        return {symbol: value and value - 9 for symbol, value in values.items()} | xs
    if 9 < size > highest and blanks and 0 < cells.count("0") + cells.count("00") <= size:
        return {symbol: 0 if symbol in blanks else value + 1 for symbol, value in values.items()}
    return values


def _cells_of_text(text: str) -> Sequence[str]:
    if _ROUNDED.fullmatch(text.strip()):
        raise Misread(
            f"a spreadsheet has turned the puzzle into the number {text.strip()}, and its digits "
            "are lost; format the column as text and paste the puzzles again"
        )
    if text.startswith("version:"):  # an OpenSudoku game: digit|notes|editable for each cell
        triples = re.findall(r"(\d)\|[^|]*\|+([01])", text)
        return [digit if editable == "0" else "0" for digit, editable in triples]
    text = re.sub(r"\+\d", ".", text.lstrip("='\"`").rstrip('"`'))  # HoDoKu's +7 is a move
    spaces_are_blanks = "  " in text and set(text).isdisjoint(BLANK_MARKS + ",;|/\t\n")
    return text if spaces_are_blanks and isqrt(len(text)) ** 2 == len(text) else split_cells(text)


def _cells_of_list(value: Any) -> list[str]:
    if not isinstance(value, list):
        raise Misread("the puzzle is written as a number, which loses digits; put it in quotes")
    if not any(map(_is_row, value[:2])):
        return list(map(symbol_of, value))
    cells = []
    for number, row in enumerate(value, 1):
        if not isinstance(row, str | list) or (isinstance(row, str) and len(row) != len(value)):
            row = split_cells(str(row))
        if len(row) != len(value):
            raise Misread(f"the grid has {len(value)} rows, but row {number} has {len(row)} cells")
        cells += map(symbol_of, row)
    return cells


def looks_like_grid(value: object) -> bool:
    """Was this meant as a whole grid, even if a bad one? Ids, checksums and ratings were not."""
    if isinstance(value, str):
        return _looks_like_word(value.translate(_NOT_CELLS)) or value.startswith("version:")
    if not isinstance(value, list) or len(value) < 3:
        return isinstance(value, int) and value > 10**40
    if any(map(_is_row, value[:2])):
        return len(value) <= 64 and _mostly(_is_row, value) and not are_small_puzzles(value)
    size = round(len(value) ** 0.5)
    if not (len(value) == 16 or 30 < len(value) < 4000) or not _mostly(_is_cell, value):
        return False
    digits = Counter(filter(None, (value_of(symbol_of(cell)) for cell in value)))
    return sum(max(0, n - size * (digit <= size)) for digit, n in digits.items()) < size


def _looks_like_word(word: str) -> bool:
    if len(word) < 26 and "+" in word:
        return bool(_ROUNDED.fullmatch(word))
    symbols = word.replace("/", "")
    if len(symbols) < 16 or is_checksum(word):
        return False
    if symbols[0] in "-_*" and len(set(symbols)) == 1:  # a ruled line, or an empty grid
        return len(symbols) in (81, 256, 625)
    if len(symbols) <= 25:
        return len(symbols) == 16 and not symbols.strip("1234" + BLANK_MARKS)
    others = len(symbols.encode().translate(None, b"123456789" + BLANK_MARKS.encode()))
    if len(symbols) < 70:  # a small board, or a puzzle that was cut short
        blanks = symbols.count(".") + (others == 1) * symbols.count("0")
        return others == 0 or blanks > len(symbols) / 3
    in_one_case = symbols.isupper() or symbols.islower()
    is_board = isqrt(len(symbols)) ** 2 == len(symbols) and "/" not in word
    return others < len(symbols) / 2 or (in_one_case and (is_board or symbols.isalpha()))


def is_checksum(word: str) -> bool:
    is_hex = len(word) in (32, 40, 56, 64, 96, 128) and not word.lower().strip("0123456789abcdef")
    return is_hex and not word.isdigit() and word.count("0") < len(word) / 4


def are_small_puzzles(rows: Sequence[Any]) -> bool:
    """Rows of 16 cells are each a 4x4 puzzle, or else together a 16x16."""
    rows = [row for row in rows if isinstance(row, str | list) and len(row) == 16]
    digits = [[d for cell in row if (d := value_of(symbol_of(cell)))] for row in rows[:64]]
    small = [row for row in digits if max(row, default=0) <= 4]
    repeats = any(len(set(row)) < len(row) for row in small)
    return len(small) > len(digits) / 2 if len(rows) % 16 else repeats and small == digits


def _is_cell(value: object) -> bool:
    return (
        len(value) <= 2 if isinstance(value, str) else value is None or type(value) in (int, float)
    )


def _is_row(value: object) -> bool:
    if isinstance(value, str):
        return 4 <= len(value) <= 60 and not value.strip(
            "123456789ABCDEFGHIJKLMNOP |," + BLANK_MARKS
        )
    return isinstance(value, list) and 4 <= len(value) <= 64 and _mostly(_is_cell, value)


def _mostly(test: Callable[[Any], bool], values: list[Any]) -> bool:
    return sum(map(test, values)) > 0.75 * len(values)
