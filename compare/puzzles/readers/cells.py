"""Symbols to digits: what every layout has in common."""

import re
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from compare.puzzles.entry import Entry
from solvers import Board, Grid, Puzzle
from solvers.puzzle import MAX_SIZE, MIN_SIZE, SYMBOLS

BLANK_MARKS = "0._?*-xX"
BLANKS = {*BLANK_MARKS, "", " ", "00", "-1", "..", "__", "--", "None", "null", "nan", "NaN"}
# A prime size has no boxes, and is far more likely a grid that lost a row. It takes --box.
SIZES = [size for size in range(MIN_SIZE, MAX_SIZE + 1) if Board.of_size(size).box_rows > 1]
ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?0?[1-9]\d+")

_QUICK = bytes(
    0 if chr(code) in BLANK_MARKS else SYMBOLS.find(chr(code).upper()) % 256 for code in range(256)
)
_SEPARATORS = re.compile(r"""[\s,;|!:/"'\[\]{}()]+""")
_FLOAT = re.compile(r"(-?\d\d?)(\.0+|(\.0+)?[eE]\+0+)")
_NAMES = {
    "puzzle": "puzzle quiz quizzes question sudoku grid board problem givens mission data input "
    "cells clues start initial unsolved value",
    "solution": "solution answer solved output",
    "level": "level difficulty skill grade",
    "rating": "rating score",
    "author": "author by",
    "id": "id name number no title",
    "box": "box",
}
_ROLES = {word: role for role, words in _NAMES.items() for word in words.split()}


class Misread(Exception):
    """Something that was meant as a puzzle is not one."""


class Bad(NamedTuple):
    line: int
    cause: str


class Notice(NamedTuple):
    line: int
    text: str


Found = Entry | Bad | Notice


def role_of(name: str) -> str:
    """What a column, key or attribute of this name holds: puzzle, solution, level... or ""."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    roles = [_ROLES.get(word) or _ROLES.get(word.removesuffix("s"), "") for word in words]
    if len(words) == 2 and words[1] in ("string", "str", "text", "line", "name"):
        return roles[0] or roles[1]
    if "solution" in roles and len(words) == 2:
        return "solution"
    return roles[-1] if 0 < len(words) <= 2 else ""


def describe(entry: Entry, role: str, value: str) -> None:
    """Keep a piece of metadata, unless the entry already has one."""
    if role == "level" and re.fullmatch(r"\d+[.,]\d+", value):
        role = "rating"
    if role in ("level", "rating", "author", "id") and not getattr(entry, role):
        setattr(entry, role, value.lower() if role == "level" else value)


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
        if text.count(delimiter) >= 3:
            inner = text.removeprefix("|").removesuffix("|") if delimiter == "|" else text
            fields = [whole(field.strip(" \t\"'")) for field in inner.split(delimiter)]
            if len(fields) >= MIN_SIZE and all(
                len(field) == 1
                or field in BLANKS
                or (_small(field) and (delimiter != "|" or len(fields) > 9))
                for field in fields
            ):
                return fields
    words = [whole(word) if re.fullmatch(r"\d+\.0", word) else word for word in split_words(text)]
    if len(words) >= MIN_SIZE and all(len(w) == 1 or w in BLANKS or _small(w) for w in words):
        return words
    return list("".join(split_words(text)))


def whole(number: str) -> str:
    """5.0 is 5."""
    return match[1] if len(number) > 2 and (match := _FLOAT.fullmatch(number)) else number


def _small(word: str) -> bool:
    return len(word) == 2 and word.isascii() and word.isdigit()


def value_of(symbol: str) -> int:
    """1-25 for a number, a digit or A-P; 0 for a blank; larger for anything else."""
    if symbol in BLANKS:
        return 0
    if symbol.isascii() and (symbol.isdigit() or (len(symbol) == 1 and symbol.isalpha())):
        return int(symbol[:3]) if symbol.isdigit() else int(symbol, 36)
    return 255


def board_for(size: int, box: Board | None) -> Board:
    if box and box.size != size:
        raise Misread(
            f"the puzzle is {size}x{size}, but --box {box.box} is for {box.size}x{box.size}"
        )
    if size > MAX_SIZE:
        raise Misread(f"the board is {size}x{size}, and the limit is {MAX_SIZE}x{MAX_SIZE}")
    if not box and size not in SIZES:
        hint = f"; if it has no boxes, say --box 1x{size}" if size >= MIN_SIZE else ""
        raise Misread(f"a board of {size}x{size} has no usual boxes{hint}")
    return box or Board.of_size(size)


def to_puzzle(cells: Sequence[str], box: Board | None) -> Puzzle:
    """A puzzle from all its cells in reading order."""
    size = isqrt(len(cells))
    if size * size != len(cells) or size < MIN_SIZE:
        near = box.size if box else min(SIZES, key=lambda n: abs(n * n - len(cells)) / n**0.5)
        near = 9 if not box and 40 < len(cells) < 120 else near
        raise Misread(f"{len(cells)} cells, but a {near}x{near} puzzle has {near * near}")
    board = board_for(size, box)
    if isinstance(cells, str) and (size <= 9 or "0" not in cells):
        quick = cells.encode("ascii", "replace").translate(_QUICK)
        if max(quick) <= size:
            return Puzzle(board, quick)
    return Puzzle(board, _digits(cells, board))


def _digits(cells: Sequence[str], board: Board) -> Grid:
    size, used = board.size, set(cells)
    values = {symbol: value_of(symbol) for symbol in used}
    highest = max(values.values())
    zero, other_blanks = used & {"0", "00"}, used & BLANKS - {"0", "00"}
    if highest > size and all(s in BLANKS or (s.isalpha() and values[s] < 36) for s in used):
        values = {symbol: value and value - 9 for symbol, value in values.items()}  # A is 1
        for x in used & {"x", "X"}:
            values[x] = 24 if size >= 24 and cells.count(x) <= size else 0
    elif size > 9 and other_blanks and highest < size and 0 < sum(map(cells.count, zero)) <= size:
        # 0 to F, with another blank
        values = {s: 0 if s in other_blanks else value + 1 for s, value in values.items()}
    for cell, symbol in enumerate(cells):
        if values[symbol] > size:
            name = board.cell_name(cell)
            raise Misread(f"{symbol[:20]!r} at {name} is no digit of a {size}x{size} puzzle")
    return bytes(map(values.__getitem__, cells))


def parse_field(text: str, box: Board | None) -> Puzzle:
    """A whole puzzle from one word, table cell or string."""
    if len(text) == 81 and not box:  # by far the most common case
        quick = text.encode("ascii", "replace").translate(_QUICK)
        if max(quick) <= 9:
            return Puzzle(Board.of_size(9), quick)
    if len(text) < 30 and ROUNDED.fullmatch(text.strip()):
        raise Misread(
            f"a spreadsheet has turned the puzzle into the number {text.strip()}, and its digits "
            "are lost; format the column as text and paste the puzzles again"
        )
    text = text.lstrip("='\"`").rstrip('"`')
    spaces_are_blanks = " " in text and not re.search(r"[0._?*xX,;|/\t\n-]", text)
    if spaces_are_blanks and "  " in text and isqrt(len(text)) ** 2 == len(text):
        return to_puzzle(text, box)
    cells = split_cells(text)
    try:
        return to_puzzle("".join(cells) if all(len(c) == 1 for c in cells) else cells, box)
    except Misread as error:
        if text.isdigit() and text[0] != "0" and 60 < len(text) < 81:
            raise Misread(f"{error}; did a spreadsheet drop its leading zeros?") from None
        raise


def looks_like_puzzle(word: str) -> bool:
    """Was this word meant as a whole puzzle, even if a bad one? Ids and hashes are not."""
    if len(word) < 16:
        return "+" in word and bool(ROUNDED.fullmatch(word))
    if len(word) < 26 and re.fullmatch(r"\d\.\d+[eE]\+\d\d", word):
        return True
    symbols = word.replace("/", "")
    if len(set(symbols)) == 1 and symbols[0] in "-_*":  # a ruled line
        return len(symbols) in (81, 256, 625)
    others = len(re.sub(r"[0-9._?*xX-]", "", symbols))
    if len(symbols) <= 25:
        return len(symbols) == 16 and not symbols.strip("1234" + BLANK_MARKS)
    if others == 0:
        return True
    if len(symbols) < 70:
        dots = symbols.count(".")
        return dots > len(symbols) / 3 or (others == 1 and symbols.count("0") > len(symbols) / 3)
    in_one_case = symbols.isupper() or symbols.islower()
    is_board = isqrt(len(symbols)) ** 2 == len(symbols) and "/" not in word
    return others < len(symbols) / 2 or (in_one_case and (is_board or symbols.isalpha()))


def attach_solution(entry: Entry, text: str) -> Notice | None:
    try:
        entry.solution = parse_field(text, entry.puzzle.board if len(text) != 81 else None).givens
    except Misread as error:
        return Notice(entry.line, f"the supplied solution is ignored: {error}")
    return None
