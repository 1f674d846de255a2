"""Plain text, in which each line is a comment, a puzzle, a row of a grid, or a heading."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from math import isqrt

from compare.readers.found import Bad, Notice
from compare.readers.streams import Lines, Unreadable
from compare.readers.sudoku import grids, tables
from compare.readers.sudoku.cells import BLANKS, WORD, split_cells
from compare.readers.sudoku.headings import read_puzzle_line
from compare.readers.sudoku.items import FlatRecord, Heading, Item
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.notations import is_notation
from solvers import Board

MAX_IDLE_LINES = 100_000  # the most consecutive lines without a puzzle
LONG_BLOCK = 20_000  # A run of grids with more rows than this is read in parts.

_DIGITS_AND_DOTS = b"0123456789."
# This matches the start of a comment. "#12" is not one, since it numbers a puzzle.
_COMMENT = re.compile(r"\s*\"?(#(?!\d{1,8}\.?[\s:,;|)])|//|%|```)")
_EXCEL_DELIMITER = re.compile(r'"?sep=."?')
_TRAILING_COMMENT = re.compile(r"\s(#|//).*")
_RULED_LINE = re.compile(
    r"[\s|!:,;\"'.*_-]*[+=~][\s|!:,;\"'.*_+=~-]*|[\s|!:*.']*-{4}[\s|!:*.'-]*[*.']\s*"
)
# This matches digits mixed with one other symbol, which was meant as a blank but is not a known
# one.
_UNKNOWN_BLANK = re.compile(r"(?=.*[1-9])[1-9]*([^\d\s._?*xX=,;|!:+-])(\1|[1-9])*")
_AROUND_CELLS = re.compile(
    r"""^\s*-[ ](?=[\["']|[\d.]{4,}\s*$)  # the dash of an item in YAML
      | ^\s*(\w+\s*=\s*)?(array\()?(?=[\[{])  # what Python prints before a list of rows
      | (?<=\|)\.\s*$(?<=.{10})           # the full stop that ends a row in LaTeX
      | ^\w+:[ ](?=.{81})                 # an id before a whole puzzle
    """,
    re.VERBOSE,
)
_WORDS_AFTER_PUZZLE = re.compile(r"(?<=.{81})\s+[^\W\d]{3}[^\d.]*$")
# The sections in which an .sdk file keeps a game in progress.
_SAVED_GAME = ("[state]", "[pencilmark", "[colours]", "[colors]", "[undo]", "[redo]")
_SDK_FIELDS = {"#A": "author", "#L": "level"}


def read_text(lines: Lines, box: Board | None) -> Iterator[Item]:
    content = _Content(lines)
    count = 0
    for item in _read_lines(iter(content), box):
        if type(item) is FlatRecord or type(item) is Bad:
            count += 1
            content.last_puzzle_line = item.line
        while content.comments and content.comments[0].line < item.line:
            yield content.comments.popleft()
        yield item
    yield from content.comments
    if count:
        yield from _check_count_line(content.first_lines, count)


class _Content:
    """The lines of a text without its comments and saved games. The comments are set aside."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.comments: deque[Leftover] = deque()
        self.first_lines: list[tuple[int, str]] = []  # the first two lines that are not empty
        self.last_puzzle_line = 0

    def __iter__(self) -> Lines:
        in_saved_game = False
        for number, line in self.lines:
            if number - self.last_puzzle_line > MAX_IDLE_LINES:
                raise Unreadable(f"the limit is {MAX_IDLE_LINES:,} lines without a puzzle", number)
            if number == 1 and _EXCEL_DELIMITER.fullmatch(line):
                continue
            if in_saved_game or "[" in line:
                bare = line.lower().replace(" ", "").strip('\t"')
                if not bare or bare.startswith("["):
                    in_saved_game = bare.startswith(_SAVED_GAME)
            if line and line[0] not in "123456789.0" and _is_comment(line):
                if line[:2] in _SDK_FIELDS and line[2:].lstrip()[:1].isupper():
                    yield number, f"{_SDK_FIELDS[line[:2]]}: {line[2:]}"
                elif not line.lstrip().startswith("```"):
                    self.comments.append(Leftover(Origin.REMARK, number, line[:300]))
            elif not in_saved_game:
                if len(self.first_lines) < 2 and line.strip():
                    self.first_lines.append((number, line.strip(' \t,;"')))
                yield number, line


def _check_count_line(first_lines: list[tuple[int, str]], count: int) -> Iterator[Notice]:
    """Warn if the first line announces a number of puzzles that differs from the `count` found.
    This applies only if a whole puzzle stands on the next line.
    """
    line, first = first_lines[0]
    if first.isdecimal() and len(first) < 9 and is_puzzle(first_lines[-1][1]):
        announced = int(first)
        if announced not in (0, 1, count):
            yield Notice(line, f"the line announces {announced:,} puzzles, but {count:,} follow")


def _is_comment(line: str) -> bool:
    """Whether a line is a comment. A puzzle that writes its blanks as # is not one, and neither is
    a table's row with an id such as #N/A.
    """
    if not _COMMENT.match(line) or _has_unknown_blank(line):
        return False
    first, *rest = WORD.findall(line) or [""]
    is_first_field = 1 < len(first) < 16 and line[len(first) :][:1] in ",;\t"
    return not (is_first_field and any(map(is_puzzle, rest)))


def _has_unknown_blank(line: str) -> bool:
    return len(line) in (9, 81) and bool(_UNKNOWN_BLANK.fullmatch(line))


def _read_lines(lines: Lines, box: Board | None) -> Iterator[Item]:
    block: list[grids.GridLine] = []  # the rows since the last heading or puzzle
    # This holds a heading that has nothing below it yet, and so may still be the header of a table.
    heading = None
    for number, line in lines:
        if len(line) == 81 and not (block or heading):
            other_symbols = line.encode().translate(None, _DIGITS_AND_DOTS)
            # Most lines are 81 digits and dots, so they skip the slower tests below.
            if not other_symbols:
                yield FlatRecord(number, line)
                continue
        if heading and line.strip(" \t,;|-:"):
            if re.search("[,;\t]", heading.text) and '"""' not in line:
                line = tables.with_quoted_lines(number, line, lines)
            header = tables.read_header(heading.line, heading.text, line)
            if header:
                yield from tables.read_rows(header, chain([(number, line)], lines))
                return
            yield heading
            heading = None
        if _RULED_LINE.fullmatch(line):
            continue

        item = _read_line(number, line)
        if isinstance(item, grids.GridLine):
            if block or line:
                block.append(item)
            if len(block) > LONG_BLOCK and grids.ends_with_a_grid(block):
                yield from grids.read_block(block, box)
                block = []
            continue
        if block:
            yield from grids.read_block(block, box)
            block = []
        if isinstance(item, Heading):
            heading = item
        else:
            yield item
    if heading:
        yield heading
    yield from grids.read_block(block, box)


def _read_line(number: int, line: str) -> FlatRecord | Bad | grids.GridLine | Heading:
    # A line with an unknown blank is read as cells, so that the later error names the symbol.
    if _has_unknown_blank(line):
        return (
            grids.GridLine(number, line, list(line)) if len(line) == 9 else FlatRecord(number, line)
        )
    comment = _TRAILING_COMMENT.search(line)
    text = line[: comment.start()].rstrip(" ") if comment else line
    words = _words(line)
    if _has_puzzle(words):
        if comment and _has_puzzle(_words(text)):
            return read_puzzle_line(number, _words(text), comment[0].strip())
        return read_puzzle_line(number, words, "")
    if len(line) == 81 and not line.strip("123456789 ") and len(set(line)) > 4:
        return FlatRecord(number, line)  # The line is a puzzle whose blanks are spaces.
    if len(words) >= 81 and len(set(words)) == len(words):
        # The line is a header that names the cells, such as r1c1 to r9c9.
        return Heading(number, "")
    return _read_spaced_cells(number, line, text)


def _words(line: str) -> list[str]:
    """Split a line into words. A variant's notation contains commas and colons, so a line that has
    one is split only at spaces.
    """
    words = [word.strip('"') for word in line.split()]
    return words if any(map(is_notation, words)) else WORD.findall(line)


def _has_puzzle(words: list[str]) -> bool:
    """Whether a line holds a whole puzzle. Sixteen cells alone may be a row of a 16x16 grid, so
    they are left for `grids` to decide.
    """
    may_be_row = len(words) == 1 and len(words[0]) == 16 and not is_notation(words[0])
    return not may_be_row and any(map(is_puzzle, words))


def _read_spaced_cells(number: int, line: str, text: str) -> FlatRecord | grids.GridLine | Heading:
    """Read a line as a row of a grid, a whole puzzle with delimiters, or else a heading. `text` is
    the line without its comment.
    """
    text = _AROUND_CELLS.sub("", text)
    leftovers: tuple[Leftover, ...] = ()
    words_after = _WORDS_AFTER_PUZZLE.search(text)
    if words_after:
        text = text[: words_after.start()]
        leftovers = (Leftover(Origin.TEXT, number, words_after[0].strip()),)
    cells = split_cells(text)
    if not grids.is_row(text, cells):
        return Heading(number, line)
    while len(cells) > 81 and not cells[-1] and not _is_square(len(cells)):
        cells.pop()  # A spreadsheet may have added empty columns at the end.
    is_whole_puzzle = len(cells) > 30 and (_is_square(len(cells)) or sum(map(bool, cells)) > 30)
    if not is_whole_puzzle or set(cells) <= {"-", "_", "*", ""}:
        return grids.GridLine(number, text, cells)
    if is_puzzle(cells) or not BLANKS.isdisjoint(cells):
        return FlatRecord(number, cells, None, leftovers)
    return Heading(number, line)


def _is_square(number: int) -> bool:
    return isqrt(number) ** 2 == number
