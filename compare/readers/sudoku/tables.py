"""CSV and TSV: a header, and under it a column of puzzles."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from compare.readers.found import Notice
from compare.readers.languages import is_stored
from compare.readers.streams import Lines, Unreadable
from compare.readers.sudoku.cells import WORD
from compare.readers.sudoku.items import FlatRecord, Item
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.names import Role, role_of, rule_named_by
from compare.readers.sudoku.notations import is_notation
from compare.readers.sudoku.records import puzzle_fields

MAX_LINES_IN_FIELD = 60


class Header(NamedTuple):
    """The first line of a table."""

    line: int
    delimiter: str
    names: list[str]
    puzzle_columns: list[str]  # the columns that hold puzzles, of which only the first is read


def read_header(line: int, text: str, first_row: str) -> Header | None:
    """Read a line as a table's header, or return None if the line below it does not fit."""
    for delimiter in "\t,;|":
        names = _distinct(_split(text, delimiter))
        fields = _split(first_row, delimiter)
        worded_names = [name for name in names if any(map(str.isalpha, name))]
        if len(worded_names) < 2 or len(fields) < 2 or abs(len(fields) - len(names)) > 1:
            continue
        is_row_of_grid = len(fields) >= 4 and all(len(field) <= 3 for field in fields)
        if is_row_of_grid or all(role_of(name) is Role.UNKNOWN for name in worded_names):
            continue
        columns = _puzzle_columns(names, fields)
        if columns:
            return Header(line, delimiter, names, columns)
    return None


def _distinct(names: list[str]) -> list[str]:
    """Add its position to each repeated column name, so that no column hides another."""
    seen = set()
    distinct = []
    for position, name in enumerate(names):
        distinct.append(f"{name} {position}" if name in seen else name)
        seen.add(name)
    return distinct


def _puzzle_columns(names: list[str], first_row: list[str]) -> list[str]:
    columns = puzzle_fields(dict(zip(names, first_row, strict=False)))
    # A run's puzzles.csv has each problem in the column "puzzle" or "problem". `read_rows` starts
    # from "puzzle", and switches to "problem" in a row that needs it.
    if columns == ["problem"] and "puzzle" in names:
        return ["puzzle"]
    if columns:
        return sorted(columns, key=lambda name: role_of(name) is not Role.PUZZLE)
    # The first row has no puzzle. It is taken as a broken row, unless it looks like the real
    # header.
    is_header = any(role_of(field) is Role.PUZZLE for field in first_row)
    are_names = all(len(name) < 30 and not name.isdigit() for name in names)
    if len(first_row) == len(names) and are_names and not is_header:
        return [name for name in names if role_of(name) is Role.PUZZLE][:1]
    return []


def read_rows(header: Header, lines: Lines) -> Iterator[Item]:
    names, delimiter = header.names, header.delimiter
    puzzle_column, *others = header.puzzle_columns
    for name in others:
        yield Notice(header.line, f"column {names.index(name) + 1} looks like puzzles too")
    leftovers: tuple[Leftover, ...] = ()
    if role_of(puzzle_column) is Role.UNKNOWN:
        leftovers = (Leftover(Origin.KEY, header.line, "", puzzle_column),)
    is_named_after_rule = bool(rule_named_by(puzzle_column))

    for number, line in lines:
        if '"' in line:
            line = with_quoted_lines(number, line, lines)
        values = _split(line, delimiter)
        fields = dict(zip(names, values))  # noqa: B905 (the keyword is slow)
        if len(values) > len(names):
            fields["after the last column"] = " ".join(values[len(names) :]).strip()
        puzzle = fields.pop(puzzle_column, "")
        if "problem" in fields and _is_whole_problem(fields["problem"]):
            puzzle = fields.pop("problem")
        if is_named_after_rule:
            fields[puzzle_column] = "yes"
        if len(puzzle) < 81:
            if values == names or not line.strip('|-: \t,;"'):
                continue
            if _is_footer(line, values):
                yield Notice(
                    number, f"the line is not a row of the table, and is ignored: {line:.80}"
                )
                continue
        yield FlatRecord(number, puzzle, fields, leftovers, True)


def _is_footer(line: str, values: list[str]) -> bool:
    """Whether a line is a note or a spreadsheet's totals, and so is not a row of the table."""
    is_note = sum(map(bool, values)) == 1 or line.lower().startswith("total")
    return is_note and sum(map(str.isalpha, line)) > 2 and not any(map(is_puzzle, values))


def _split(line: str, delimiter: str) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        values = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        values = line.split(delimiter)
    if " " in line or "\t" in line:
        return [value.strip() for value in values]
    return values


def with_quoted_lines(number: int, line: str, lines: Lines) -> str:
    """If a line leaves a quoted field open, join the following lines to it until the field closes.

    Reaching a puzzle first is an error, so that a stray quotation mark cannot swallow whole rows.
    """
    if not (line.count('"') % 2 and re.search(r'(^|[,;\t])"([^"]|"")*$', line)):
        return line
    for _, more in islice(lines, MAX_LINES_IN_FIELD):
        quoted_words = WORD.findall(more.split('"')[0])
        if any(len(word) > 25 and is_puzzle(word) for word in quoted_words):
            break
        line = f"{line} {more}"
        if line.count('"') % 2 == 0:
            return line
    raise Unreadable("a quotation mark is opened and never closed", number)


def _is_whole_problem(text: str) -> bool:
    """Whether a text states a problem with its rules, as `problem` in a run's puzzles.csv does."""
    return bool(is_notation(text)) or is_stored(text)
