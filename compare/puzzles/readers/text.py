"""Text and CSV. Each line is a puzzle, a row of a table or of a grid, or a heading."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from math import isqrt

from compare.puzzles.readers import grids
from compare.puzzles.readers.cells import BLANKS, SIZES, Bad, Misread, Notice, split_cells
from compare.puzzles.readers.names import LEVELS, METADATA, role_of
from compare.puzzles.readers.notations import is_notation, read_pls
from compare.puzzles.readers.records import (
    Fields,
    Item,
    Record,
    is_puzzle,
    name_words,
    puzzle_fields,
)
from compare.puzzles.readers.streams import Unreadable
from solvers import Board

MAX_IDLE_LINES = 100_000  # in a row, without a puzzle
LONG_BLOCK = 20_000  # rows; a longer run of grids is read in parts
Lines = Iterator[tuple[int, str]]

_BARE = re.compile(r"[0-9.]{81}")
_WORD = re.compile(r"""[^\s,;|:="'`()\[\]{}]+""")
_COMMENT = re.compile(r"\s*\"?(#(?!\d{1,8}\.?[\s:,;|)])|//|%|```)")
_RULED = re.compile(
    r"[\s|!:,;\"'.*_-]*[+=~][\s|!:,;\"'.*_+=~-]*|[\s|!:*.']*-{4}[\s|!:*.'-]*[*.']\s*"
)
_ODD_BLANK = re.compile(r"(?=.*[1-9])[1-9]*([^\d\s._?*xX=,;|!:+-])(\1|[1-9])*")
_DECIMALS = re.compile(r"[\s\[]*(\d\d?\.\d{1,6}([\s,;\]]+|$))+")
# What source code and LaTeX put around a row; an id before a whole puzzle, and a remark after it.
_TRIMMINGS = re.compile(
    r"^\s*(\w+\s*=\s*)?([\w.]*array\()?(?=[\[{])|\s+(#|//).*|^\w+: (?=.{81})"
    r"|(?<=\|)\.\s*$(?<=.{10})|(?<=.{81})\s+[^\W\d]{3}[^\d.]*$"
)
_OPEN_QUOTE = re.compile(r'(^|[,;\t])"([^"]|"")*$')
_SECTION = re.compile(r"\W*\[([A-Za-z ]{3,})\]\W*")
_PLAY_SECTIONS = {"state", "pencilmarks", "colours", "colors", "pencilmarkcolours", "undo", "redo"}


def read_text(lines: Lines, box: Board | None) -> Iterator[Item]:
    return _TextReader(box).read(lines)


class _TextReader:
    def __init__(self, box: Board | None) -> None:
        self.box = box
        self.block: list[grids.GridLine] = []  # the rows since the last heading or puzzle
        self.heading = ""  # the last line of words
        self.next: Fields = {}  # what headings have said of the next puzzle
        self.section: Fields = {}  # and of all that follow
        self.last: Record | None = None  # held back: statistics may follow it
        self.count, self.last_line = 0, 0
        self.announced = (0, 0)  # a count of puzzles, and its line

    def read(self, lines: Lines) -> Iterator[Item]:
        header = ""  # a heading with no puzzle after it yet, which may head a table
        lines = self.without_comments(lines)
        for number, line in lines:
            if len(line) == 81 and not self.block and _BARE.fullmatch(line):
                header = ""
                yield from self.add(Record(number, line))
                continue
            if header and line.strip(" \t,;|-:"):
                line = _with_quoted_lines(number, line, lines)
                if table := _read_table(header, number, line, lines):
                    self.heading, self.next = "", {}
                    for item in table:
                        yield from self.add(item)
                    break
                header = ""
            if _RULED.fullmatch(line):
                continue
            content = _content(number, line)
            if isinstance(content, grids.GridLine):
                self.block += [content] * bool(self.block or line)
                if len(self.block) > LONG_BLOCK:
                    yield from self.end_block(part=True)
                continue
            yield from self.end_block(before_puzzle=content is not None)
            if content is None:
                self.read_heading(header := line)
            else:
                yield from self.add(Record(number, content))
        yield from self.end_block()
        yield from [self.last] if self.last else []
        if (announced := self.announced[0]) not in (0, 1, self.count):
            text = f"the line announces {announced:,} puzzles, but {self.count:,} follow"
            yield Notice(self.announced[1], text)

    def without_comments(self, lines: Lines) -> Lines:
        """Nor the sections of a saved game that hold its moves."""
        in_play = False
        for number, line in lines:
            if number - self.last_line > MAX_IDLE_LINES:
                raise Unreadable(
                    f"no puzzle in {MAX_IDLE_LINES:,} lines, which is the limit", number
                )
            if "[" in line and (section := _SECTION.fullmatch(line)):
                in_play = section[1].lower().replace(" ", "") in _PLAY_SECTIONS
            elif in_play:
                in_play = bool(line.strip())
                continue
            elif _COMMENT.match(line) and not _only_looks_like_comment(line):
                coded = re.fullmatch(r"#([AL])\s*([A-Z].*)", line)  # in .sdk files
                if not coded:
                    continue
                line = f"{'author' if coded[1] == 'A' else 'level'}: {coded[2]}"
            yield number, line

    def read_heading(self, line: str) -> None:
        is_statistics = "Number of " in (
            line[:10],
            self.heading[:10],
        )  # qqwing's follow their puzzle
        self.heading = self.heading if is_statistics and line[:10] != "Number of " else line
        name, colon, value = (line := line.strip(' \t,;"')).partition(":")
        role = role_of(name) if colon else ""
        if is_statistics and self.last and role in METADATA:
            self.last = _described(self.last, {role: value.strip()})
        elif role in METADATA:
            self.next[role] = value.strip()
        elif role in ("rules", "kind"):
            self.section[role] = value
        elif len(line) < 80 and not is_statistics:
            levels, number = LEVELS.findall(line), re.search(r"(?<![\w.])\d+(?![\w.-])", line)
            level = levels[0] if len(levels) == 1 else ""
            if number:
                by = re.search(r"\((.+)\)|\bby (.+)", line)
                self.next |= {"id": number[0], "level": level, "author": by and (by[1] or by[2])}
            elif level:
                self.section["level"] = level

    def end_block(self, before_puzzle: bool = False, part: bool = False) -> Iterator[Item]:
        rows = (
            [row for row in self.block if any(row.cells) and set(row.cells) != {"-"}]
            if self.block
            else []
        )
        if part and rows:  # keep the rows of the last, unfinished grid
            unfinished = rows[len(rows) - len(rows) % len(rows[-1].cells) :]
            cut = self.block.index(unfinished[0]) if unfinished else len(self.block)
            block, self.block = self.block[: cut or None], self.block[cut or len(self.block) :]
        else:
            block, self.block = self.block, []
        count = rows[0].text.strip(' \t,;"') if len(rows) == 1 else ""
        if before_puzzle and not self.count and count.isdecimal() and len(count) < 9:
            self.announced = (int(count), rows[0].number)
        elif block:
            before = self.last.value if self.last else ""
            for item in grids.read_block(
                block, self.box, before["puzzle"] if isinstance(before, dict) else before
            ):
                yield from self.add(item)

    def add(self, item: Item) -> list[Item]:
        """Take an item in, and give out those that are complete."""
        done: list[Item] = [self.last] if self.last else []
        self.count, self.last_line = self.count + (not isinstance(item, Notice)), item.line
        if not isinstance(item, Record):
            self.last = None
            return [*done, item]
        if self.next or self.section or self.heading:
            said = self.section | {role: text for role, text in self.next.items() if text}
            item, self.next = _described(item, said)._replace(heading=self.heading), {}
            self.heading = (
                self.heading
                if role_of(self.heading.strip().partition(" ")[0]) == "solution"
                else ""
            )
        self.last = item
        return done


def _described(record: Record, said: Fields) -> Record:
    fields = record.value if isinstance(record.value, dict) else {"puzzle": record.value}
    return record._replace(value=fields | {k: v for k, v in said.items() if not fields.get(k)})


def _content(number: int, line: str) -> Fields | grids.GridLine | None:
    """The fields of a line with a whole puzzle, or a row of a grid, or None for a heading."""
    if len(line) in (9, 81) and _ODD_BLANK.fullmatch(line):  # a blank that we do not know
        return grids.GridLine(number, line, list(line)) if len(line) == 9 else {"puzzle": line}
    words = [word.strip('"') for word in line.rstrip(",;").split()]
    words = words if any(map(is_notation, words)) else _WORD.findall(line)
    puzzles = [
        word
        for word in words
        if len(word) > 7 and (is_puzzle(word) or "E+" in word.upper() and is_puzzle(word))
    ]
    if puzzles and (len(words) > 1 or len(words[0]) != 16 or is_notation(words[0])):
        return name_words(words)
    if len(line) == 81 and not line.strip("123456789 ") and len(set(line)) > 4:
        return {"puzzle": line}
    cells = split_cells(text := _TRIMMINGS.sub("", line))
    is_ratings = _DECIMALS.fullmatch(text) and "." in cells and len(cells) not in SIZES
    if (
        is_ratings
        or (len(words) >= 81 and len(set(words)) == len(words))
        or not grids.is_row(text, cells)
    ):
        return None
    while len(cells) > 81 and not cells[-1] and isqrt(len(cells)) ** 2 < len(cells):
        cells.pop()
    is_square = isqrt(len(cells)) ** 2 == len(cells)
    if len(cells) > 30 and not set(cells) <= {"-", "_", "*", ""} and is_square:
        return {"puzzle": cells}
    if len(cells) > 30 and sum(map(bool, cells)) > 30 and not set(cells) <= {"-", "_", "*", ""}:
        return {"puzzle": cells} if BLANKS.intersection(cells) or is_puzzle(cells) else None
    return grids.GridLine(number, text, cells)


def _only_looks_like_comment(line: str) -> bool:
    """It may be a puzzle whose blank is #, or a table's row with an id such as #N/A."""
    if len(line) in (9, 81) and _ODD_BLANK.fullmatch(line):
        return True
    return bool(re.match(r"#[^\s,;]{0,14}[,;\t]", line)) and any(
        map(is_puzzle, _WORD.findall(line))
    )


def _read_table(header: str, number: int, line: str, lines: Lines) -> Iterator[Item] | None:
    """The rows of the table that a header and a first row start, if they do."""
    for delimiter in "\t,;|":
        names, first = _fields(header, delimiter), _fields(line, delimiter)
        is_grid = len(first) >= 4 and all(len(field) <= 3 for field in first)
        words = [name for name in names if any(map(str.isalpha, name))]
        if len(words) < 2 or len(first) < 2 or abs(len(first) - len(names)) > 1 or is_grid:
            continue
        names = [
            name if name not in names[:i] else f"{name} {i + 1}" for i, name in enumerate(names)
        ]
        holders = (
            puzzle_fields(dict(zip(names, first, strict=False))) if any(map(role_of, names)) else []
        )
        named = [name for name in names if role_of(name) == "puzzle"]
        # A first row with no puzzle in it is a broken row, unless it is the next header.
        is_broken = (holders or len(first) == len(names)) and "puzzle" not in map(role_of, first)
        if choices := holders or (named if is_broken else []):
            rows = chain([(number, line)], lines)
            return _rows(rows, header, delimiter, names, choices)
    return None


def _rows(
    lines: Lines, header: str, delimiter: str, names: list[str], holders: list[str]
) -> Iterator[Item]:
    column = names.index("puzzle" if "puzzle" in holders else holders[0])
    others = [names.index(name) + 1 for name in holders if name not in (names[column], "problem")]
    kept = [(column, "puzzle")] + [
        (i, name)
        for i, name in enumerate(names)
        if name not in holders
        and role_of(name) not in ("", "puzzle", "remark")
        or name in ("problem", "size")
    ]
    for number, line in lines:
        while others:
            yield Notice(number, f"column {others.pop(0)} looks like puzzles too, and is not read")
        fields = _fields(line := _with_quoted_lines(number, line, lines), delimiter)
        fields += [""] * (len(names) - len(fields))
        filled = list(filter(None, fields))
        if line == header or not line.strip('|-: \t,;"'):
            continue
        if len(filled) == 1 and not is_puzzle(filled[0]) and re.search(r"[^\W\d]{3}", line):
            yield Notice(number, f"the line is not a row of the table, and is ignored: {filled[0]}")
        else:
            yield Record(number, {name: fields[i] for i, name in kept})


def _fields(line: str, delimiter: str) -> list[str]:
    try:
        fields = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if '"' in line
            else None
        )
    except csv.Error:
        fields = None
    return [field.strip() for field in fields or line.split(delimiter)]


def _with_quoted_lines(number: int, line: str, lines: Lines) -> str:
    """A quoted field may hold line breaks. But a stray quote must not swallow the next rows."""
    if not (line.count('"') % 2 and _OPEN_QUOTE.search(line)):
        return line
    for _, more in islice(lines, 60):
        before, quote, _ = more.partition('"')
        if any(len(word) > 25 and is_puzzle(word) for word in _WORD.findall(before)):
            break
        line += " " + more
        if quote and line.count('"') % 2 == 0:
            return line
    raise Unreadable("a quotation mark is opened and never closed", number)


def is_pls(start: str) -> bool:
    return bool(re.search(r"(?m)^\s*order\s+\d+\s*$", start)) and "-1" in start


def read_squares(lines: Iterable[tuple[int, str]]) -> Iterator[Item]:
    """A .pls file: `order N`, and N rows."""
    first, order = 0, ""
    useful = (pair for pair in lines if pair[1].strip() and not _COMMENT.match(pair[1]))
    for is_start, group in groupby(useful, lambda pair: pair[1].split()[0] == "order"):
        numbers, texts = zip(*islice(group, 1000), strict=True)
        if is_start:
            first, order = numbers[-1], texts[-1].split()[-1]
        elif first:
            try:
                yield Record(first, read_pls(int(order) if order.isdecimal() else 0, texts))
            except Misread as error:
                yield Bad(first, str(error))
