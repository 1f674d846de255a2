"""Text and CSV. Each line is a puzzle, a row of a table or of a grid, or a heading."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from math import isqrt

from compare.readers.found import Bad, Notice
from compare.readers.languages import is_stored
from compare.readers.streams import Lines, Unreadable
from compare.readers.sudoku import grids
from compare.readers.sudoku.cells import BLANKS, split_cells
from compare.readers.sudoku.fields import puzzle_fields
from compare.readers.sudoku.leftovers import Leftover
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.names import VARIANTS, role_of
from compare.readers.sudoku.notations import is_notation
from compare.readers.sudoku.records import FileRecord, Heading, Item
from solvers import Board

MAX_IDLE_LINES = 100_000  # in a row, without a puzzle
LONG_BLOCK = 20_000  # rows; a longer run of grids is read in parts

_PLAIN = re.compile(r"[0-9.]*+").fullmatch
_TOTAL = re.compile("total", re.IGNORECASE)
_WORD = re.compile(r"""[^\s,;|:="'`()\[\]{}]+""")
_COMMENT = re.compile(r"\s*\"?(#(?!\d{1,8}\.?[\s:,;|)])|//|%|```)")
_RULED = re.compile(
    r"[\s|!:,;\"'.*_-]*[+=~][\s|!:,;\"'.*_+=~-]*|[\s|!:*.']*-{4}[\s|!:*.'-]*[*.']\s*"
)
_ODD_BLANK = re.compile(r"(?=.*[1-9])[1-9]*([^\d\s._?*xX=,;|!:+-])(\1|[1-9])*")
# What code, YAML and LaTeX put around a row; an id before a whole puzzle, and a remark after it.
_TRIMMINGS = re.compile(
    r"^\s*(\w+\s*=\s*)?([\w.]*array\()?(?=[\[{])|\s+(#|//).*|^\w+: (?=.{81})"
    r"|(?<=\|)\.\s*$(?<=.{10})|(?<=.{81})\s+[^\W\d]{3}[^\d.]*$"
    r"|^\s*- (?=[\[\"']|[\d.]{4,}\s*$)"
)
_PLAY = ("[state]", "[pencilmark", "[colours]", "[colors]", "[undo]", "[redo]")  # of a saved game


def read_text(lines: Lines, box: Board | None) -> Iterator[Item]:
    count = last_line = 0  # of puzzles
    first: list[tuple[int, str]] = []  # the first line may say how many follow
    comments: list[Leftover] = []  # that name a variant

    def without_comments() -> Lines:
        in_play = False
        for number, line in lines:
            if number - last_line > MAX_IDLE_LINES:
                raise Unreadable(f"the limit is {MAX_IDLE_LINES:,} lines without a puzzle", number)
            if in_play or "[" in line:
                bare = line.lower().replace(" ", "").strip('\t"')
                in_play = bare.startswith(_PLAY) or (in_play and bare[:1] not in "[")
            if line[:1] not in "123456789.0" and _is_comment(line):
                if line[:2] in ("#A", "#L") and line[2:].lstrip()[:1].isupper():  # in .sdk files
                    yield number, f"{'author' if line[1] == 'A' else 'level'}: {line[2:]}"
                elif VARIANTS.search(line.removeprefix("#D")):
                    comments.append(Leftover(number, repr(line)))
            elif not in_play:
                if len(first) < 2 and line.strip():
                    first.append((number, line.strip(' \t,;"')))
                yield number, line

    for item in _read_lines(without_comments(), box):
        if type(item) is FileRecord or type(item) is Bad:
            count, last_line = count + 1, item.line
        while comments and comments[0].line < item.line:
            yield comments.pop(0)
        yield item
    yield from comments
    if count and is_puzzle(first[-1][1]) and first[0][1].isdecimal() and len(first[0][1]) < 9:
        line, announced = first[0][0], int(first[0][1])
        if announced not in (0, 1, count):
            yield Notice(line, f"the line announces {announced:,} puzzles, but {count:,} follow")


def _is_comment(line: str) -> bool:
    """Not so a puzzle whose blank is #, or a table's row with an id such as #N/A."""
    if not _COMMENT.match(line) or (len(line) in (9, 81) and _ODD_BLANK.fullmatch(line)):
        return False
    id, *rest = _WORD.findall(line) or [""]
    return not (1 < len(id) < 16 and line[len(id) :][:1] in ",;\t" and any(map(is_puzzle, rest)))


def _read_lines(lines: Lines, box: Board | None) -> Iterator[Item]:
    block: list[grids.GridLine] = []  # the rows since the last heading or puzzle
    header = None  # a heading with nothing after it yet, which may head a table
    for number, line in lines:
        if len(line) == 81 and not (block or header) and _PLAIN(line):  # most are
            yield FileRecord(number, line)
            continue
        if header and line.strip(" \t,;|-:"):
            if re.search("[,;\t]", header.text) and '"""' not in line:  # as a docstring ends
                line = _with_quoted_lines(number, line, lines)
            if table := _read_table(header.text, line, chain([(number, line)], lines)):
                yield from table
                return
            yield header
            header = None
        item = None if _RULED.fullmatch(line) else _read_line(number, line)
        if isinstance(item, grids.GridLine):
            block += [item] * bool(block or line)
            if len(block) > LONG_BLOCK and grids.ends_with_a_grid(block):
                yield from grids.read_block(block, box)
                block = []
        elif item:
            yield from grids.read_block(block, box) if block else ()
            block, header = [], item if isinstance(item, Heading) else None
            yield from () if header else [item]
    yield from [header] if header else grids.read_block(block, box)


def _read_line(number: int, line: str) -> FileRecord | grids.GridLine | Heading:
    if len(line) in (9, 81) and _ODD_BLANK.fullmatch(line):  # a blank that we do not know
        return (
            grids.GridLine(number, line, list(line)) if len(line) == 9 else FileRecord(number, line)
        )
    words = [word.strip('"') for word in line.split()]
    words = words if any(map(is_notation, words)) else _WORD.findall(line)
    is_large_row = len(words) == 1 and len(words[0]) == 16 and not is_notation(words[0])
    if any(map(is_puzzle, words)) and not is_large_row:
        return FileRecord(number, tuple(words))
    if len(line) == 81 and not line.strip("123456789 ") and len(set(line)) > 4:
        return FileRecord(number, line)
    cells = split_cells(text := _TRIMMINGS.sub("", line))
    names_cells = len(words) >= 81 and len(set(words)) == len(words)  # a header, r1c1 to r9c9
    if names_cells or not grids.is_row(text, cells):
        return Heading(number, "" if names_cells else line)
    while len(cells) > 81 and not cells[-1] and isqrt(len(cells)) ** 2 < len(cells):
        cells.pop()
    is_square = len(cells) > 30 and isqrt(len(cells)) ** 2 == len(cells)
    if not (is_square or sum(map(bool, cells)) > 30) or set(cells) <= {"-", "_", "*", ""}:
        return grids.GridLine(number, text, cells)
    is_meant = is_puzzle(cells) or not BLANKS.isdisjoint(cells)
    return FileRecord(number, cells) if is_meant else Heading(number, line)


def _read_table(header: str, first: str, lines: Lines) -> Iterator[Item] | None:
    """The rows of the table that a header and a first row start, if they do."""
    for delimiter in "\t,;|":
        names, fields = _fields(header, delimiter), _fields(first, delimiter)
        is_grid = len(fields) >= 4 and all(len(field) <= 3 for field in fields)
        words = [name for name in names if any(map(str.isalpha, name))]
        if len(words) < 2 or len(fields) < 2 or abs(len(fields) - len(names)) > 1 or is_grid:
            continue
        names = [
            f"{name} {i}" if name and name in names[:i] else name for i, name in enumerate(names)
        ]
        holders = puzzle_fields(dict(zip(names, fields, strict=False)))
        # A first row with no puzzle in it is a broken row, unless it is the next header.
        is_row = len(fields) == len(names) and "puzzle" not in map(role_of, fields)
        if is_row and not holders and all(len(n) < 30 and not n.isdigit() for n in names):
            holders = [name for name in names if role_of(name) == "puzzle"][:1]
        if holders and any(map(role_of, names)):
            holders.sort(key=lambda name: role_of(name) != "puzzle")
            ours = holders == ["problem"] and "puzzle" in names  # a run's, whose rows have either
            rows = _read_rows(lines, delimiter, names, "puzzle" if ours else holders[0])
            others = [f"column {names.index(name) + 1} looks like puzzles too" for name in holders]
            named = [Leftover(0, repr(holders[0]))] * bool(VARIANTS.search(holders[0]))
            return chain(named, [Notice(0, text) for text in others[1:]], rows)
    return None


def _read_rows(lines: Lines, delimiter: str, names: list[str], holder: str) -> Iterator[Item]:
    for number, line in lines:
        line = _with_quoted_lines(number, line, lines) if '"' in line else line
        beside = dict(zip(names, fields := _fields(line, delimiter)))  # noqa: B905
        if len(fields) > len(names):
            beside["after the last column"] = " ".join(fields[len(names) :]).strip()
        puzzle = beside.pop(holder, "")
        if "problem" in beside and _is_key(beside["problem"]):
            puzzle = beside.pop("problem")
        is_remark = len(puzzle) < 81 and (sum(map(bool, fields)) == 1 or _TOTAL.match(line))
        if is_remark and sum(map(str.isalpha, line)) > 2 and not any(map(is_puzzle, fields)):
            yield Notice(number, f"the line is not a row of the table, and is ignored: {line:.80}")
        elif len(puzzle) > 80 or (fields != names and line.strip('|-: \t,;"')):
            yield FileRecord(number, puzzle, None, False, beside)


def _fields(line: str, delimiter: str) -> list[str]:
    fields = line.split(delimiter)
    if '"' in line and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return list(map(str.strip, fields)) if " " in line or "\t" in line else fields


def _with_quoted_lines(number: int, line: str, lines: Lines) -> str:
    """A quoted field may hold line breaks. But a stray quote must not swallow the next rows."""
    if not (line.count('"') % 2 and re.search(r'(^|[,;\t])"([^"]|"")*$', line)):
        return line
    for _, more in islice(lines, 60):
        if any(len(word) > 25 and is_puzzle(word) for word in _WORD.findall(more.split('"')[0])):
            break
        if (line := f"{line} {more}").count('"') % 2 == 0:
            return line
    raise Unreadable("a quotation mark is opened and never closed", number)


def _is_key(text: str) -> bool:
    """Whether it stands for a whole problem, as in a run's puzzles.csv."""
    return bool(is_notation(text)) or is_stored(text)
