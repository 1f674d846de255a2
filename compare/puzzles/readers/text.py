"""Text, line by line: each line is a puzzle, a row of a table or grid, or says something of one."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import isqrt

from compare.puzzles.entry import Entry
from compare.puzzles.readers import grids
from compare.puzzles.readers.cells import (
    Bad,
    Found,
    Misread,
    Notice,
    attach_solution,
    describe,
    looks_like_puzzle,
    parse_field,
    role_of,
    split_cells,
    to_puzzle,
)
from compare.puzzles.readers.streams import Unreadable
from compare.puzzles.readers.tables import Table
from solvers import Board

MAX_IDLE_LINES = 100_000  # in a row, without a puzzle
LONG_BLOCK = 20_000  # rows; a longer run of grids is read in parts

LEVELS = re.compile(
    r"\b(?:very |super )?(?:easy|simple|beginner|gentle|mild|medium|moderate|intermediate|tough|"
    r"hard|difficult|expert|evil|fiendish|diabolical|extreme|insane)\b",
    re.IGNORECASE,
)
_BARE = re.compile(r"[0-9.]{81}")
_WORD = re.compile(r"""[^\s,;|:="'`()\[\]{}]+""")
_COMMENT = re.compile(r"\s*\"?(#(?!\d+\W)|//|%|```)")
_RULE = re.compile(
    r"[\s|!:,;\"'.*_-]*[+=~][\s|!:,;\"'.*_+=~-]*|[\s|!:*.']*-{4}[\s|!:*.'-]*[*.']\s*"
)
_ODD_BLANK = re.compile(r"(?=.*[1-9])[1-9]*([^\d\s._?*xX=,;|!:+-])(\1|[1-9])*")
# What source code puts around a row, and an id before a whole puzzle.
_TRIMMINGS = re.compile(r"^\s*(\w+\s*=\s*)?([\w.]*array\()?(?=[\[{])|\s+(#|//).*|^\w+: (?=.{81})")
_OPEN_QUOTE = re.compile(r'(^|[,;\t])"([^"]|"")*$')
_SECTION = re.compile(r"\W*\[([A-Za-z ]{3,})\]\W*")
_PLAY_SECTIONS = {"state", "pencilmarks", "colours", "colors", "pencilmarkcolours", "undo", "redo"}


class TextReader:
    def __init__(self, box: Board | None) -> None:
        self.box = box
        self.block: list[grids.Row] = []
        self.rows_in_block = 0
        self.table: Table | None = None
        self.header = ""  # the last line of words, which may turn out to head a table
        self.about: dict[str, str] = {}  # what headers have said of the next puzzle
        self.level = ""  # of the section that we are in
        self.skipping = False  # inside a section that holds a game in progress
        self.statistics = False  # inside qqwing's, which follow their puzzle
        self.last: Entry | None = None
        self.promised: tuple[int, int] | None = None  # a count line: (its number, the count)

    def read(self, lines: Iterable[tuple[int, str]]) -> Iterator[Found]:
        count = busy = 0
        source = iter(lines)
        for number, line in source:
            if (self.table or self.header) and line.count('"') % 2 and _OPEN_QUOTE.search(line):
                line = _join_quoted(number, line, source)
            for item in self.read_line(number, line):
                count, busy = count + (not isinstance(item, Notice)), number
                yield item
            if number - busy > MAX_IDLE_LINES:
                raise Unreadable(
                    f"no puzzle in {MAX_IDLE_LINES:,} lines, which is the limit", number
                )
        yield from self.end_block()
        if self.promised and self.promised[1] != count:
            line_number, promised = self.promised
            yield Notice(
                line_number, f"the line announces {promised:,} puzzles, but {count:,} follow"
            )

    def read_line(self, number: int, line: str) -> Iterable[Found]:
        if _BARE.fullmatch(line) and not (self.block or self.about or self.table or self.skipping):
            return self.read_puzzle_line(number, [line], 0)
        if len(line) in (9, 81) and not self.table and _ODD_BLANK.fullmatch(line):
            # No comment or title, but digits with a blank that we do not know. That must be told.
            row = grids.Row(number, line, list(line))
            return self.add_row(row) if len(line) == 9 else self.read_puzzle_line(number, [line], 0)
        if _COMMENT.match(line) and not (self.table and self.table.has_puzzle(line)):
            return self.read_comment(line)
        if self.table:
            return self.table.read(number, line, self.box)
        if section := _SECTION.fullmatch(line):
            self.skipping = section[1].lower().replace(" ", "") in _PLAY_SECTIONS
            return self.read_header(line)
        if self.skipping:
            self.skipping = bool(line.strip())
            return ()
        if self.header and line.strip(" \t,;|-:"):
            self.table, self.header = Table.detect(self.header, line), ""
            if self.table:
                notices = self.table.other_puzzles(number, line)
                return [*self.end_block(), *notices, *self.table.read(number, line, self.box)]
        if _RULE.fullmatch(line):
            return ()

        words = _WORD.findall(line)
        puzzles = [i for i, word in enumerate(words) if looks_like_puzzle(word)]
        large = [i for i in puzzles if len(words[i]) > 25]
        if large or (puzzles and (len(words) > 1 or len(words[0]) != 16)):
            return self.read_puzzle_line(number, words, (large or puzzles)[0])
        if len(words) >= 81 and len(set(words)) == len(
            words
        ):  # the names of a column for each cell
            return self.end_block()
        text = _TRIMMINGS.sub("", line)
        cells = split_cells(text)
        if len(cells) > 26 and any(cells) and not grids.is_row(text, cells):
            cells = split_cells(text := re.sub(r"\s+[^\W\d]{3}.*", "", text))  # a remark after it
        if len(line) == 81 and re.fullmatch(r"[1-9 ]+", line) and len(set(line)) > 4:
            return self.read_puzzle_line(number, [line], 0)
        if not grids.is_row(text, cells):
            return self.read_header(line)
        filled = len([cell for cell in cells if cell])
        if len(cells) > 30 and filled and (filled > 30 or isqrt(len(cells)) ** 2 == len(cells)):
            return self.read_spaced_line(number, cells)
        return self.add_row(grids.Row(number, text, cells))

    def read_puzzle_line(self, number: int, words: list[str], at: int) -> Iterator[Found]:
        yield from self.end_block(before_line=True)
        try:
            entry = Entry(parse_field(words[at], self.box), line=number)
        except Misread as error:
            cells, board = len(words[at]), self.last and self.last.puzzle.board
            cut = board and cells != board.cells and words[at].replace(".", "0").isdigit()
            cause = f"{cells} cells, but the puzzle before has {board and board.cells}"
            yield Bad(number, cause if cut and "spreadsheet" not in str(error) else str(error))
            return
        if len(words) > 1:
            yield from self.read_extras(entry, words[:at], words[at + 1 :])
        yield self.finish(entry)

    def read_extras(self, entry: Entry, before: list[str], after: list[str]) -> Iterator[Found]:
        """An id before the puzzle; a solution and a rating after it; a level anywhere."""
        grids_after = [
            w for n, w in enumerate(after) if (not n or len(w) > 70) and looks_like_puzzle(w)
        ]
        for word in grids_after:
            after.remove(word)
            if notice := attach_solution(entry, word):
                yield notice
            elif entry.solution and 0 in entry.solution:
                if 0 in entry.puzzle.givens or len(entry.solution) != len(entry.puzzle.givens):
                    yield Bad(entry.line, "there are two puzzles on the line")
                else:
                    puzzle = entry.puzzle._replace(givens=entry.solution)
                    entry.puzzle, entry.solution = puzzle, entry.puzzle.givens
        if after and re.fullmatch(r"\d+(\.\d+)?", after[0]):
            entry.rating = after[0]
        if len(before + after) <= 4 and (level := LEVELS.search(" ".join(before + after))):
            entry.level = level[0].lower()
        entry.id = " ".join(word for word in before if word.lower() != entry.level)

    def read_spaced_line(self, number: int, cells: list[str]) -> Iterator[Found]:
        if set(cells) <= {"-", "_", "*", ""} and len(cells) != 81:
            return  # a ruled line
        yield from self.end_block(before_line=True)
        while len(cells) > isqrt(len(cells)) ** 2 and not cells[-1]:
            cells.pop()
        try:
            yield self.finish(Entry(to_puzzle(cells, self.box), line=number))
        except Misread as error:
            yield Bad(number, str(error))

    def add_row(self, row: grids.Row) -> Iterator[Found]:
        if self.block or row.text:
            self.block.append(row)
        if any(row.cells) and set(row.cells) != {"-"}:
            self.rows_in_block += 1
            if len(self.block) > LONG_BLOCK and self.rows_in_block % len(row.cells) == 0:
                yield from self.end_block()

    def end_block(self, before_line: bool = False) -> Iterator[Found]:
        if not self.block:
            return
        block, self.block, self.rows_in_block = self.block, [], 0
        texts = [(row.line, row.text.strip(' \t,;"')) for row in block if any(row.cells)]
        is_count = len(texts) == 1 and re.fullmatch(r"[1-9][0-9]{0,7}", texts[0][1])
        if before_line and is_count and not (self.last or self.promised):
            self.promised = (texts[0][0], int(texts[0][1])) if texts[0][1] != "1" else None
            return
        for item in grids.read_block(block, self.box, self.last.puzzle if self.last else None):
            yield self.finish(item) if isinstance(item, Entry) else item

    def read_comment(self, line: str) -> Iterator[Found]:
        """A comment does not interrupt a grid. In .sdk files, #A is the author and #L the level."""
        if coded := re.fullmatch(r"#([AL])\s*([A-Z].*)", line):
            yield from self.end_block()
            self.about["author" if coded[1] == "A" else "level"] = coded[2].strip()

    def read_header(self, line: str) -> Iterator[Found]:
        yield from self.end_block()
        self.header = line
        line = line.strip(' \t,;"')
        self.statistics |= line.startswith("Number of ")
        name, colon, value = line.partition(":")
        if self.statistics:
            if self.last and colon:
                describe(self.last, role_of(name), value.strip())
        elif colon and role_of(name) in ("level", "rating", "author", "id"):
            self.about[role_of(name)] = value.strip()
        elif len(line) < 80:
            levels, number = LEVELS.findall(line), re.search(r"(?<![\w.])\d+(?![\w.-])", line)
            level = levels[0].lower() if len(levels) == 1 else ""
            if number:
                author = re.search(r"\((.+)\)|\bby (.+)", line)
                self.about |= {"id": number[0], "level": level}
                self.about["author"] = (author[1] or author[2]) if author else ""
            elif level:
                self.level = level

    def finish(self, entry: Entry) -> Entry:
        for role, value in self.about.items():
            describe(entry, role, value)
        entry.level = entry.level or self.level
        self.about, self.last, self.header, self.statistics = {}, entry, "", False
        return entry


def _join_quoted(number: int, line: str, source: Iterator[tuple[int, str]]) -> str:
    """A quoted field may hold line breaks. But a stray quote must not swallow the next rows."""
    for _, more in islice(source, 60):
        before, quote, _ = more.partition('"')
        if any(len(word) > 25 and looks_like_puzzle(word) for word in _WORD.findall(before)):
            break
        line += " " + more
        if quote and line.count('"') % 2 == 0:
            return line
    raise Unreadable("a quotation mark is opened and never closed", number)
