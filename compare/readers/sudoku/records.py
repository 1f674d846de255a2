"""From the records of a file to its puzzles, each with what is said of it.

A record is plain data, whatever format it came from: a text, a list, a dict of named fields, or the
words of a line as a tuple.
"""

import pathlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from compare.readers import languages
from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.readers.sudoku import fields, leftovers, variants
from compare.readers.sudoku.leftovers import GROUP, HOW, Leftover, Part, could_be_rule
from compare.readers.sudoku.looks import is_puzzle
from compare.readers.sudoku.names import LEVELS, METADATA, VARIANTS, Fields, role_of
from compare.verify import rules
from solvers import Board, Model, Original, Puzzle

MAX_DEPTH = 32
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"
_BESIDE_A_MODEL = (*METADATA, *fields.ASIDES, "solution")  # its other keys go to Model.from_json
Path = tuple[str | int, ...]  # the keys that lead to a part of a record


@dataclass(slots=True)
class FileRecord:
    line: int
    value: Any
    line_of: Callable[[Path], int] | None = None  # for a record of many lines
    promised: bool = False  # it must hold a puzzle
    beside: Fields | None = None  # the rest of a table's row, whose header says where the puzzle is


class Heading(NamedTuple):
    """A line of words among the puzzles."""

    line: int
    text: str


Item = FileRecord | Heading | Part  # what a format gives


@dataclass
class RecordReader:
    """Turns the records of one file into entries. `about` always holds what is said of a puzzle."""

    file: str
    box: Board | None
    rules: Sequence[str]
    skip_bad: bool
    report: Callable[[Bad | Notice], None]

    def __post_init__(self) -> None:
        self.record, self.trials, self.labels = FileRecord(0, None), Counter[str](), set[str]()
        self.held: Entry | None = None  # what comes next may be its solution, or its statistics
        self.before, self.after = list[Leftover](), list[Leftover]()  # what is left over around it
        self.for_all: Fields = {"rules": list(self.rules)} if self.rules else {}
        self.for_section, self.for_next = self.for_all, Fields()  # from headings
        self.section = ""  # "solution" or "statistics", if that is what follows

    def read(self, items: Iterable[Item]) -> Iterator[Entry]:
        for item in items:
            for found in self.read_record(item) if type(item) is FileRecord else (item,):
                if type(found) is Entry and type(found := self.compare(found)) is Entry:
                    if self.before or self.after:
                        self.settle()
                    if self.held:
                        yield self.held
                    self.held, found.file = found, self.file
                elif isinstance(found, Heading):
                    self.read_heading(found.line, found.text.strip(' \t,;"'))
                elif isinstance(found, Leftover):
                    self.after.append(found)
                elif isinstance(found, Bad | Notice):
                    if isinstance(found, Bad):
                        self.settle(is_last=True)  # what is left over may be the true cause
                    self.report(found)
        self.settle(is_last=True)
        yield from [self.held] if self.held else []

    def settle(self, is_last: bool = False) -> None:
        """Weigh what is left over around the puzzle that is held, now that the next has come."""
        around = self.before + self.after
        self.before, self.after = [left for left in self.after if not left.name], []
        if self.held:
            for said in leftovers.weigh(self.held.puzzle, around, self.trials, self.skip_bad):
                self.report(said)
        elif is_last and around:
            self.report(Notice(around[0].line, f"{around[0].quote:.80} is not understood ({HOW})"))

    def read_heading(self, line: int, text: str) -> None:
        name, colon, value = text.partition(":")
        role = role_of(name) if colon else ""
        if text.startswith("Number of ") or self.section == "statistics":  # qqwing's
            self.section = "statistics"
            if self.held and role in METADATA:
                _describe(self.held, fields.sort_out({role: value.strip()}, {})[0])
        elif role in METADATA:
            self.for_next[role] = value.strip()
        elif role in ("rules", "kind"):  # a sentence may well be the usual rules
            role = role if len(value.split()) < 3 else "kind"
            self.for_section, _, rest = fields.sort_out({role: value.strip()}, self.for_all)
            self.after += [Leftover(line, repr(text))] * len(rest)
        elif len(text) < 80:
            self.section = "solution" * (role_of(text.partition(" ")[0]) == "solution")
            levels, number = LEVELS.findall(text), re.search(r"(?<![\w.])\d+(?![\w.-])", text)
            level = {"level": levels[0].lower()} if len(levels) == 1 else {}
            if number:  # such as "3 Easy (a student)"
                by = re.search(r"\((.+)\)|\bby (.+)", text)
                self.for_next |= {"id": number[0], "author": by and (by[1] or by[2])} | level
            else:
                self.for_section = self.for_section | level
        is_loose = role in ("", "puzzle", "shape", "flag")
        if could_be_rule(text) if is_loose else role in fields.ASIDES and VARIANTS.search(text):
            self.after.append(Leftover(line, repr(text)))

    def read_record(self, record: FileRecord) -> Iterable[Part]:
        self.record, value, about = record, record.value, self.for_section
        if self.for_next or self.section == "statistics":
            about, self.for_next = fields.sort_out(self.for_next, about)[0], {}
            self.section = self.section.replace("statistics", "")
        if record.beside:
            return self.entry_in_row(value, (), about, record.beside)
        if isinstance(value, str) or (isinstance(value, list) and not record.line_of):
            return self.entry(value, (), about)
        if type(value) is tuple:
            return self.read_words(value, about)
        try:
            if (found := self.find(value, (), about, {})) or record.promised:
                return found or [Bad(record.line, "it holds no puzzle")]
            return [Leftover(record.line, repr(value)[:300])] * fields.says_more("", value)
        except RecursionError:
            return [Bad(record.line, TOO_DEEP)]

    def read_words(self, words: Sequence[str], about: Fields) -> list[Part]:
        """A line with no header: an id, the puzzle, and perhaps a solution, rating or level."""
        at = words.index(max(filter(is_puzzle, words), key=lambda word: len(word) > 25))
        before, after = list(words[:at]), list(words[at + 1 :])
        others = [w for n, w in enumerate(after) if (not n or len(w) > 70) and is_puzzle(w)]
        puzzle, *others = sorted([words[at], *others], key=fields.is_full)
        if any(len(word) == len(puzzle) and not fields.is_full(word) for word in others):
            return [Bad(self.record.line, "there are two puzzles on the line")]
        after = [word for word in after if word != puzzle and word not in others]
        level = LEVELS.search(" ".join(before + after)) if len(before + after) <= 4 else None
        row = {"level": level and level[0], "rating": after and fields.as_number(after[0])}
        row["id"] = " ".join(word for word in before if word != row["level"])
        rest = " ".join(before + after)
        row[""] = rest * could_be_rule(rest, spare=3)
        row |= {f"grid {number}": word for number, word in enumerate(others, 2)}
        return self.entry_in_row(puzzle, (), about, row)

    def find(self, value: Any, path: Path, about: Fields, columns: Fields) -> list[Part]:
        """The puzzles in a part of a record. `columns` are lists that run beside a list of them."""
        if len(path) > MAX_DEPTH:
            return [Bad(self.line(path), TOO_DEEP)]
        if isinstance(value, dict):
            return self.find_in_fields(value, path, about)
        if not isinstance(value, list) or is_puzzle(value):
            return self.entry(value, path, about) if is_puzzle(value) else []
        found, rest, among_puzzles = list[Part](), Fields(), fields.first_puzzle(value) is not None
        for place, item in enumerate(value):
            if among_puzzles and (is_puzzle(item) or _is_damaged(item)):
                row = {name: column[place] for name, column in columns.items()}
                found += self.entry_in_row(item, (*path, place), about, row)
            elif inner := self.find(item, (*path, place), about, {}):
                found += inner
            elif not rest and fields.says_more("", item):
                rest = {"": item}
        return self.with_rest(found, path, rest)

    def find_in_fields(self, data: Fields, path: Path, outer: Fields) -> list[Part]:
        if variants.is_model(data):
            said = {key: value for key, value in data.items() if role_of(key) in _BESIDE_A_MODEL}
            if isinstance(notes := said.get("notes"), list) and set(map(type, notes)) == {str}:
                del said["notes"]  # the model's own; any other is a remark
            model = {key: value for key, value in data.items() if key not in said}
            return self.entry_in_row(model, path, outer, said)
        keys = fields.puzzle_fields(data)
        taken = ("problem", "puzzle") if keys == ["problem"] else keys  # our own tables have both
        beside = {key: value for key, value in data.items() if key not in taken}
        puzzles = data[keys[0]] if len(keys) == 1 and not is_puzzle(data[keys[0]]) else []
        along = [key for key in beside if fields.runs_beside(key, beside[key], puzzles)]
        columns = {key: beside.pop(key) for key in along}
        (about, answers, rest), found = fields.sort_out(beside, outer), []
        # The puzzles inside share no id, and this size may be the number of them.
        shared = {("sizes" if k == "size" else k): v for k, v in about.items() if k != "id"}
        for key, value in data.items():
            said = about if (is_one := key in keys and is_puzzle(value)) else shared
            names_rule = role_of(key) == "flag" or VARIANTS.search(key)
            if names_rule and "'variables': {" not in str(value):  # a model states all its rules
                said = fields.with_rule(said, key)
            if is_one:
                own = answers[keys.index(key) :] if len(keys) in (1, len(answers)) else []
                inner = self.entry(value, (*path, key), said, own)
            elif key in keys or (key in beside and fields.may_hold_more(key, value, bool(keys))):
                inner = self.find(value, (*path, key), said, columns)
            else:
                continue
            if inner and not (role_of(key) or LEVELS.search(key)) and type(inner[0]) is Entry:
                quote = f"the key {key!r}, above a grid with many solutions or none,"
                inner.insert(1, Leftover(inner[0].line, quote, GROUP))
            if inner:
                found += inner
                rest.pop(key, None)
        promised = [key for key, value in beside.items() if fields.promises(key, value)][:1]
        if not found and (promised or fields.is_empty_grid(data, path)):
            value = data[promised[0]] if promised else None
            found = self.entry(value, (*path, *promised), about, answers)
        return self.with_rest(found, path, rest)

    def entry_in_row(self, value: Any, path: Path, outer: Fields, row: Fields) -> list[Part]:
        about, answers, rest = fields.sort_out(row, outer)
        found = self.entry(value, path, about, answers)
        return self.with_rest(found, path, rest) if rest else found

    def with_rest(self, found: list[Part], path: Path, rest: Fields) -> list[Part]:
        """Each puzzle, and after it the fields that are left over."""
        for key, value in rest.items() if found else ():
            if (is_label := leftovers.is_label(key, value)) and key in self.labels:
                continue
            line, quote = self.line((*path, key)), f"{key}: {value!r:.300}".removeprefix(": ")
            if is_label:
                self.labels.add(key)
                found = [*found, leftovers.ignored(line, quote)]
            else:
                left = [Leftover(line, quote, f"key {key}")]
                found = [part for item in found for part in [item] + left * (type(item) is Entry)]
        return found

    def entry(self, value: Any, path: Path, about: Fields, answers: Any = ()) -> list[Part]:
        line = self.line(path) if path else self.record.line
        try:
            if isinstance(value, str) and languages.is_stored(value):
                value = languages.load(pathlib.Path(self.file).parent / value).as_data()
            entry = Entry(variants.problem_from(value, about, self.box))
        except ValueError as error:
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
            at = f" (at {place.lstrip('.')})" if place and self.record.line_of else ""
            return [Bad(line, f"{error}{at}")]
        entry.line = line
        for key in path:
            about = about | {"level": str(key).lower()} if LEVELS.fullmatch(str(key)) else about
        if about or path:
            _describe(entry, about)
        try:
            entry.solution = variants.solution_from(answers[0], entry.puzzle) if answers else None
        except ValueError as error:
            return [Notice(line, f"the supplied solution is ignored: {error}"), entry]
        if self.record.beside or (not path and type(value) is str and value.count(".") > 25):
            return [entry]  # as most are
        key = next((key for key in reversed(path) if isinstance(key, str)), "")
        if self.record.promised or (key and fields.promises(str(path[-1]), "")):
            return [entry]
        is_named = role_of(key) == "puzzle" or type(value) not in (str, list)
        return leftovers.as_guess(entry, "" if is_named else value, bool(self.held or key))

    def compare(self, entry: Entry) -> Part:
        """A grid may be the answer to the puzzle before it, or what is left of a longer line."""
        old, new = self.held and self.held.puzzle, entry.puzzle
        if type(new) is not Puzzle:
            return entry
        if type(old) is Puzzle and len(new.givens) < len(old.givens) and rules.clash(new):
            cause = f"{new.board.cells} cells after puzzles of {old.board.cells}"
            return Bad(entry.line, f"{cause}, and {rules.clash(new)}: is it cut short?")
        if 0 in new.givens:
            return entry
        answer = tuple(new.givens) if isinstance(old, Model) else new.givens
        is_open = not isinstance(old, Puzzle) or old.board.size <= old.clues < old.board.cells
        if (
            self.held
            and is_open
            and not isinstance(old, Original)
            and rules.is_solution(self.held.puzzle, answer)
        ):
            self.held.solution = answer
            return Notice(entry.line, "this grid is taken as the solution of the puzzle before")
        if self.section == "solution" or ("=" not in entry.id and role_of(entry.id) == "solution"):
            return Notice(entry.line, "this answer is not to the puzzle before, and is ignored")
        return entry

    def line(self, path: Path) -> int:
        return self.record.line_of(path) if self.record.line_of else self.record.line


def _describe(entry: Entry, about: Fields) -> None:
    for role in about:
        if role in METADATA:
            setattr(entry, role, about[role])
    if type(entry.puzzle) is Model:
        entry.puzzle.id = entry.id = entry.id or entry.puzzle.id
        entry.level = entry.level or entry.puzzle.level.lower()
        entry.rating = entry.rating or entry.puzzle.rating


def _is_damaged(value: object) -> bool:
    """Among puzzles, digits or a long list of them are a puzzle, however little it looks it."""
    if isinstance(value, list):
        return len(value) > 15 and all(type(cell) is int for cell in value)
    return isinstance(value, str) and len(value) > 8 and not value.strip("0123456789.")
