"""The one place that decides what in a record is puzzle, solution, metadata or rule.

A record is plain data, whatever format it came from: a text, a list, a dict of named fields, or the
words of a line as a tuple.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.puzzles.readers import variants
from compare.puzzles.readers.cells import Bad, Found, Misread, Notice, digits_of
from compare.puzzles.readers.looks import is_puzzle
from compare.puzzles.readers.names import LEVELS, METADATA, role_of
from compare.puzzles.readers.streams import plain
from solvers import Board, Model, Puzzle

MAX_DEPTH = 32
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"
_NO_PUZZLES = ("solution", "rating", "shape", "rules")  # the roles of fields that hold none
_ASIDES = ("id", "remark")  # and of those that seldom do
_TEXTS = {*METADATA, "box", "size"}  # the roles of fields that are kept as text
_BESIDE_A_MODEL = (*METADATA, "solution", "remark")  # any other key in it is a mistake
Path = tuple[str | int, ...]  # the keys that lead to a part of a record
Fields = dict[str, Any]


class Record(NamedTuple):
    line: int
    value: Any
    line_of: Callable[[Path], int] | None = None  # for a record of many lines
    promised: bool = False  # it must hold a puzzle
    beside: Fields | None = None  # the rest of a table's row, whose header says where the puzzle is


class Heading(NamedTuple):
    """A line of words among the puzzles."""

    line: int
    text: str


Item = Record | Heading | Found  # what a format gives


class RecordReader:
    """Turns the records of one file into entries. `about` always holds what is said of a puzzle."""

    def __init__(self, box: Board | None, rules: Sequence[str]) -> None:
        self.box, self.record = box, Record(0, None)
        self.held: Entry | None = None  # what comes next may be its solution, or its statistics
        self.for_all: Fields = {"rules": list(rules)} if rules else {}
        self.for_section, self.for_next = self.for_all, dict[str, Any]()  # from headings
        self.section = ""  # "solution" or "statistics", if that is what follows

    def read(self, items: Iterable[Item]) -> Iterator[Found]:
        for item in items:
            if isinstance(item, Heading):
                self.read_heading(item.text.strip(' \t,;"'))
                yield from variants.unheeded(item.line, item.text.split(), self.for_section)
                continue
            for found in self.read_record(item) if isinstance(item, Record) else [item]:
                if isinstance(found, Entry):
                    found = self.weigh(found)
                if isinstance(found, Entry):
                    found, self.held = self.held, found  # type: ignore[assignment]
                if found:
                    yield found
        yield from [self.held] if self.held else []

    def read_heading(self, text: str) -> None:
        name, colon, value = text.partition(":")
        role = role_of(name) if colon else ""
        if text.startswith("Number of ") or self.section == "statistics":  # qqwing's
            self.section = "statistics"
            if self.held and role in METADATA:
                _describe(self.held, _about({role: value.strip()}, {}))
        elif role in METADATA:
            self.for_next[role] = value.strip()
        elif role in ("rules", "kind"):  # in words, so only those that we know count
            self.for_section = _about({"kind": value}, self.for_all)
        elif len(text) < 80:
            self.section = "solution" * (role_of(text.partition(" ")[0]) == "solution")
            levels, number = LEVELS.findall(text), re.search(r"(?<![\w.])\d+(?![\w.-])", text)
            level = {"level": levels[0]} if len(levels) == 1 else {}
            if number:  # such as "3 Easy (a student)"
                by = re.search(r"\((.+)\)|\bby (.+)", text)
                self.for_next |= {"id": number[0], "author": by and (by[1] or by[2])} | level
            else:
                self.for_section = _about(level, self.for_section)

    def read_record(self, record: Record) -> Iterable[Found]:
        self.record, value, about = record, record.value, self.for_section
        if self.for_next or self.section == "statistics":
            about, self.for_next = _about(self.for_next, about), {}
            self.section = self.section.replace("statistics", "")
        if record.beside:
            return self.entry(value, (), _about(record.beside, about), _answers(record.beside))
        if isinstance(value, str):
            return self.entry(value, (), about)
        if type(value) is tuple:
            return [*variants.unheeded(record.line, value, about), *self.read_words(value, about)]
        if isinstance(value, dict) and (marks := value.get("pencil marks")):
            givens = rules.givens(self.held.puzzle) if self.held else ()
            pairs = zip(givens, marks, strict=False)
            if len(givens) == len(marks) and all(not d or str(d) == mark for d, mark in pairs):
                return []  # after their puzzle they add nothing
            return [Bad(record.line, "a grid of candidates does not say what was given")]
        if record.promised:
            return list(self.find(value, (), about, {})) or [Bad(record.line, "it holds no puzzle")]
        return self.find(value, (), about, {})

    def read_words(self, words: Sequence[str], about: Fields) -> list[Found]:
        """A line with no header: an id, the puzzle, and perhaps a solution, rating or level."""
        at = words.index(max(filter(is_puzzle, words), key=lambda word: len(word) > 25))
        before, after = list(words[:at]), list(words[at + 1 :])
        others = [w for n, w in enumerate(after) if (not n or len(w) > 70) and is_puzzle(w)]
        puzzle, *answers = sorted([words[at], *others], key=_is_full)
        if any(len(word) == len(puzzle) and not _is_full(word) for word in answers):
            return [Bad(self.record.line, "there are two puzzles on the line")]
        after = [word for word in after if word not in others]
        level = LEVELS.search(" ".join(before + after)) if len(before + after) <= 4 else None
        fields = {"level": level and level[0], "rating": after and _number(after[0])}
        fields["id"] = " ".join(word for word in before if word != fields["level"])
        return self.entry(puzzle, (), _about(fields, about), answers)

    def find(self, value: Any, path: Path, about: Fields, columns: Fields) -> Iterator[Found]:
        """The puzzles in a part of a record. `columns` are lists that run beside a list of them."""
        if len(path) > MAX_DEPTH:
            yield Bad(self.line(path), TOO_DEEP)
        elif isinstance(value, dict):
            yield from self.find_in_fields(value, path, about)
        elif is_puzzle(value):
            yield from self.entry(value, path, about)
        elif isinstance(value, list):
            among_puzzles = _first_puzzle(value) is not None
            for place, item in enumerate(value):
                row = {name: column[place] for name, column in columns.items()}
                if among_puzzles and (is_puzzle(item) or _is_damaged(item)):
                    yield from self.entry(item, (*path, place), _about(row, about), _answers(row))
                elif not isinstance(item, str):
                    yield from self.find(item, (*path, place), about, {})

    def find_in_fields(self, fields: Fields, path: Path, outer: Fields) -> Iterator[Found]:
        keys = puzzle_fields(fields)
        if not keys and variants.is_model(fields):
            said = {key: value for key, value in fields.items() if role_of(key) in _BESIDE_A_MODEL}
            model = {key: value for key, value in fields.items() if key not in said}
            yield from self.entry(model, path, _about(said, outer), _answers(said))
            return
        beside = {key: value for key, value in fields.items() if key not in keys}
        columns = {}
        if len(keys) == 1 and not is_puzzle(puzzles := fields[keys[0]]):
            columns = {
                k: beside.pop(k) for k in list(beside) if _runs_beside(k, beside[k], puzzles)
            }
        about, answers, found = _about(beside, outer), _answers(beside), False
        shared = {role: said for role, said in about.items() if role != "id"}
        for key, value in fields.items():
            items: Iterable[Found] = ()
            if key in keys and is_puzzle(value):
                own = answers[keys.index(key) :] if len(keys) in (1, len(answers)) else []
                items = self.entry(value, (*path, key), variants.grouped(key, about), own)
            elif key in keys or (key in beside and _may_hold_more(key, value, bool(keys))):
                items = self.find(value, (*path, key), variants.grouped(key, shared), columns)
            for item in items:
                found = True
                yield item
        promised = [key for key, value in beside.items() if _promises(key, value)][:1]
        if not found and (promised or variants.is_empty_grid(fields, path)):
            value = fields[promised[0]] if promised else None
            yield from self.entry(value, (*path, *promised), about, answers)

    def entry(self, value: Any, path: Path, about: Fields, answers: Any = ()) -> list[Found]:
        line = self.line(path)
        try:
            entry = Entry(variants.problem_from(value, about, self.box), line=line)
        except ValueError as error:
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
            at = f" (at {place.lstrip('.')})" if place and self.record.line_of else ""
            return [Bad(line, f"{error}{at}")]
        for key in path:
            about = about | {"level": str(key).lower()} if LEVELS.fullmatch(str(key)) else about
        if about or path:
            _describe(entry, about)
        try:
            entry.solution = variants.solution_from(answers[0], entry.puzzle) if answers else None
        except ValueError as error:
            return [Notice(line, f"the supplied solution is ignored: {error}"), entry]
        return [entry]

    def weigh(self, entry: Entry) -> Found:
        """A grid may be the answer to the puzzle before it, or what is left of a longer line."""
        old, new = self.held and self.held.puzzle, entry.puzzle
        if not isinstance(new, Puzzle):
            return entry
        if isinstance(old, Puzzle) and len(new.givens) < len(old.givens) and rules.clash(new):
            cause = f"{new.board.cells} cells after puzzles of {old.board.cells}"
            return Bad(entry.line, f"{cause}, and {rules.clash(new)}: is it cut short?")
        if 0 in new.givens:
            return entry
        answer = tuple(new.givens) if isinstance(old, Model) else new.givens
        is_open = not isinstance(old, Puzzle) or old.board.size <= old.clues < old.board.cells
        if self.held and is_open and rules.is_solution(self.held.puzzle, answer):
            self.held.solution = answer
            return Notice(entry.line, "this grid is taken as the solution of the puzzle before")
        if self.section == "solution" or ("=" not in entry.id and role_of(entry.id) == "solution"):
            return Notice(entry.line, "this answer is not to the puzzle before, and is ignored")
        return entry

    def line(self, path: Path) -> int:
        return self.record.line_of(path) if self.record.line_of else self.record.line


def puzzle_fields(fields: Fields) -> list[str]:
    """The names of the fields that hold a puzzle, or a list of them.

    A full grid counts only if there is nothing better beside it. So does an id or a remark, such as
    a game in progress, but neither stands in for a puzzle whose field is empty.
    """
    is_missing = any(not value and _promises(key, value) for key, value in fields.items())
    others = (*_NO_PUZZLES, *_ASIDES) if is_missing else _NO_PUZZLES
    firsts = {k: _first_puzzle(v) for k, v in fields.items() if role_of(k) not in others}
    keys = [key for key, first in firsts.items() if first is not None]
    if len(keys) < 2:
        return keys
    ranks = {k: (k != "problem", role_of(k) in _ASIDES, _is_full(firsts[k])) for k in keys}
    best = min(ranks.values())
    return [key for key in keys if ranks[key] == best]


def _first_puzzle(value: Any) -> Any:
    items = value if isinstance(value, list) and not is_puzzle(value) else [value]
    return next(filter(is_puzzle, items), None)


def _may_hold_more(key: str, value: Any, beside_puzzles: bool) -> bool:
    if role_of(key) in _NO_PUZZLES or (beside_puzzles and role_of(key) == "remark"):
        return False
    return isinstance(value, dict) or (isinstance(value, list) and _first_puzzle(value) is None)


def _runs_beside(key: str, value: Any, puzzles: list[Any]) -> bool:
    """Has it an item for each of the puzzles?"""
    if not isinstance(value, list) or len(value) != len(puzzles) or variants.is_shape(key, value):
        return False
    return bool(role_of(key)) or _is_full(value[0])


def _promises(key: str, value: Any) -> bool:
    holds_fields = isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))
    return key.lower() in ("puzzle", "sudoku", "quiz", "grid", "board") and not holds_fields


def _answers(fields: Fields) -> list[Any]:
    """The solutions among some fields: those named so, if they are no count, or else full grids."""
    named, full = [], []
    for key, value in fields.items():
        role = role_of(key)
        if role == "solution" and value and (len(str(value)) > 6 or "=" in str(value)):
            named.append(value)
        elif role in ("", "puzzle") and is_puzzle(value) and _is_full(value):
            full.append(value)
    return named or full


def _about(fields: Fields, outer: Fields) -> Fields:
    """What some fields say of a puzzle, on top of what is said around them."""
    about, said = dict(outer), set()
    for key, value in fields.items():
        role = role_of(key)
        if role in _TEXTS:
            text = plain(str(value)).strip() if isinstance(value, (str, int, float)) else ""
            role = "rating" if role == "level" and _number(text) and not text.isdecimal() else role
            if text.lower() not in ("", "nan") and role not in said:
                about[role] = text.lower() if role == "level" else text
                said.add(role)
        elif role not in ("puzzle", "solution", "remark") and value is not None:
            variants.add_rule(about, key, value)
    return about


def _describe(entry: Entry, about: Fields) -> None:
    for role in about.keys() & METADATA:
        setattr(entry, role, about[role])
    if isinstance(entry.puzzle, Model):
        entry.puzzle.id = entry.id = entry.id or entry.puzzle.id


def _number(word: str) -> str:
    return word * word.replace(",", ".").replace(".", "", 1).isdecimal()


def _is_full(value: object) -> bool:
    with suppress(Misread):
        return 0 not in digits_of(value)
    return False


def _is_damaged(value: object) -> bool:
    """Among puzzles, digits or a long list of them are a puzzle, however little it looks it."""
    if isinstance(value, list):
        return len(value) > 15 and all(type(cell) is int for cell in value)
    return isinstance(value, str) and len(value) > 8 and not value.strip("0123456789.")
