"""Tables with a header and one puzzle a row."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from compare.puzzles.entry import Entry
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
)
from solvers import Board


def split_fields(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return line.split(delimiter)


@dataclass
class Table:
    header: str
    delimiter: str
    column: int  # the puzzle's
    roles: list[tuple[int, str]]  # the other columns that mean something

    @staticmethod
    def detect(header: str, line: str) -> "Table | None":
        """The table that these two lines start, if they do."""
        for delimiter in "\t,;|":
            names = [name.strip() for name in split_fields(header, delimiter)]
            fields = [field.strip() for field in split_fields(line, delimiter)]
            words = [name for name in names if re.search(r"[^\W\d]", name)]
            if len(words) < 2 or len(fields) < 2 or abs(len(fields) - len(names)) > 1:
                continue
            if all(len(field) <= 3 for field in fields) and len(fields) >= 4:
                continue  # a row of a grid
            roles = [role_of(name) for name in names]
            holders = [i for i, field in enumerate(fields[: len(roles)]) if _holds_puzzle(field)]
            named = [i for i, role in enumerate(roles) if role == "puzzle"]
            choices = [i for i in holders if i in named]
            if not choices and any(roles):
                others = [i for i in holders if roles[i] != "solution"]
                choices = sorted(others, key=lambda i: not re.search("[0._?*x-]", fields[i]))
            if not choices and named and (holders or len(fields) == len(names)):
                # Nothing here is a puzzle, which is a header's promise broken, or the next header.
                choices = [] if "puzzle" in map(role_of, fields) else named
            if choices:
                rest = [(i, role) for i, role in enumerate(roles) if role and i != choices[0]]
                return Table(header, delimiter, choices[0], rest)
        return None

    def has_puzzle(self, line: str) -> bool:
        fields = split_fields(line, self.delimiter)
        return 0 < self.column < len(fields) and _holds_puzzle(fields[self.column].strip())

    def other_puzzles(self, number: int, line: str) -> Iterator[Notice]:
        for column, field in enumerate(split_fields(line, self.delimiter)):
            if (
                column != self.column
                and len(field) > 70
                and _holds_puzzle(field)
                and re.search("[0.]", field)
            ):
                yield Notice(number, f"column {column + 1} looks like puzzles too, and is not read")

    def read(self, number: int, line: str, box: Board | None) -> Iterator[Found]:
        fields = [field.strip() for field in split_fields(line, self.delimiter)]
        filled = [field for field in fields if field]
        if not filled or line == self.header or not line.strip("|-: "):
            return
        if len(filled) == 1 and re.search(r"[^\W\d]{3}", line) and not _holds_puzzle(filled[0]):
            yield Notice(number, f"the line is not a row of the table, and is ignored: {filled[0]}")
            return
        known = [(role, fields[i]) for i, role in self.roles if i < len(fields) and fields[i]]
        try:
            if self.column >= len(fields) or not fields[self.column]:
                raise Misread(f"there is no puzzle in column {self.column + 1}")
            for role, value in known:
                if role == "box" and re.fullmatch(r"\dx\d\d?", value):
                    box = box or Board.of_box(value)
            entry = Entry(parse_field(fields[self.column], box), line=number)
        except (Misread, ValueError) as error:
            yield Bad(number, str(error))
            return
        for role, value in known:
            if role != "solution":
                describe(entry, role, value)
            elif len(value) > 6 and (notice := attach_solution(entry, value)):  # not a count
                yield notice
        yield entry


def _holds_puzzle(field: str) -> bool:
    return looks_like_puzzle(field) or looks_like_puzzle(re.sub(r"[\s,;|\[\]='\"`]", "", field))
