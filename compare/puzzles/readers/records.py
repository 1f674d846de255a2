"""The one place that decides what in a record is puzzle, solution, metadata or rule.

A record is plain data, whatever format it came from: a text, a list, a dict of named fields, or the
words of a line as a tuple.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.puzzles.readers import variants
from compare.puzzles.readers.cells import Bad, Misread, Notice, digits_of
from compare.puzzles.readers.leftovers import HOW, Leftover, Part, as_guess, could_be_rule, weigh
from compare.puzzles.readers.looks import is_other_numbers, is_puzzle
from compare.puzzles.readers.names import LEVELS, METADATA, OUR_RULES, SHAPES, role_of
from compare.puzzles.readers.streams import plain
from compare.puzzles.readers.variants import Fields
from solvers import Board, Model, Puzzle

MAX_DEPTH = 32
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"
_NO_PUZZLES = ("solution", "rating", "shape", "rules")  # the roles of fields that hold none
_ASIDES = ("id", "remark", "play")  # and of those that seldom do
_TEXTS = {*METADATA, "box", "size"}  # the roles of fields that are kept as text
_BESIDE_A_MODEL = (*METADATA, *_ASIDES, "solution")  # its other keys go to Model.from_json
_ONE = (1, "1")
Path = tuple[str | int, ...]  # the keys that lead to a part of a record


@dataclass(slots=True)
class Record:
    line: int
    value: Any
    line_of: Callable[[Path], int] | None = None  # for a record of many lines
    promised: bool = False  # it must hold a puzzle
    beside: Fields | None = None  # the rest of a table's row, whose header says where the puzzle is


class Heading(NamedTuple):
    """A line of words among the puzzles."""

    line: int
    text: str


Item = Record | Heading | Part  # what a format gives


@dataclass
class RecordReader:
    """Turns the records of one file into entries. `about` always holds what is said of a puzzle."""

    file: str
    box: Board | None
    rules: Sequence[str]
    skip_bad: bool
    report: Callable[[Bad | Notice], None]

    def __post_init__(self) -> None:
        self.record, self.trials = Record(0, None), Counter[str]()
        self.held: Entry | None = None  # what comes next may be its solution, or its statistics
        self.before, self.after = list[Leftover](), list[Leftover]()  # what is left over around it
        self.for_all: Fields = {"rules": list(self.rules)} if self.rules else {}
        self.for_section, self.for_next = self.for_all, Fields()  # from headings
        self.section = ""  # "solution" or "statistics", if that is what follows

    def read(self, items: Iterable[Item]) -> Iterator[Entry]:
        for item in items:
            for found in self.read_record(item) if type(item) is Record else (item,):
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
                    self.settle() if isinstance(found, Bad) else None  # it may be the true cause
                    self.report(found)
        if self.held:
            self.settle()
            yield self.held
        elif self.after:
            self.report(
                Notice(self.after[0].line, f"{self.after[0].quote:.80} is not understood ({HOW})")
            )

    def settle(self) -> None:
        """Weigh what is left over around the puzzle that is held, now that the next has come."""
        around = self.before + self.after
        self.before, self.after = [left for left in self.after if not left.name], []
        for said in (
            weigh(self.held.puzzle, around, self.trials, self.skip_bad) if self.held else ()
        ):
            self.report(said)

    def read_heading(self, line: int, text: str) -> None:
        name, colon, value = text.partition(":")
        role = role_of(name) if colon else ""
        if text.startswith("Number of ") or self.section == "statistics":  # qqwing's
            self.section = "statistics"
            if self.held and role in METADATA:
                _describe(self.held, _about({role: value.strip()}, {})[0])
        elif role in METADATA:
            self.for_next[role] = value.strip()
        elif role in ("rules", "kind"):  # a sentence may well be the usual rules
            role = role if len(value.split()) < 3 else "kind"
            self.for_section, _, rest = _about({role: value.strip()}, self.for_all)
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
        heeded = self.for_section.get("rules", ())
        if role in ("", "puzzle", "shape", "flag") and could_be_rule(text, heeded):
            self.after.append(Leftover(line, repr(text)))

    def read_record(self, record: Record) -> Iterable[Part]:
        self.record, value, about = record, record.value, self.for_section
        if self.for_next or self.section == "statistics":
            about, self.for_next = _about(self.for_next, about)[0], {}
            self.section = self.section.replace("statistics", "")
        if record.beside:
            return self.entry_in_row(value, (), about, record.beside)
        if isinstance(value, str) or (isinstance(value, list) and not record.line_of):
            return self.entry(value, (), about)
        if type(value) is tuple:
            return self.read_words(value, about)
        if not (found := self.find(value, (), about, {})) and record.promised:
            return [Bad(record.line, "it holds no puzzle")]
        return found or [Leftover(record.line, f"{value!r:.300}")] * _says_more("", value)

    def read_words(self, words: Sequence[str], about: Fields) -> list[Part]:
        """A line with no header: an id, the puzzle, and perhaps a solution, rating or level."""
        at = words.index(max(filter(is_puzzle, words), key=lambda word: len(word) > 25))
        before, after = list(words[:at]), list(words[at + 1 :])
        others = [w for n, w in enumerate(after) if (not n or len(w) > 70) and is_puzzle(w)]
        puzzle, *others = sorted([words[at], *others], key=_is_full) if others else [words[at]]
        if any(len(word) == len(puzzle) and not _is_full(word) for word in others):
            return [Bad(self.record.line, "there are two puzzles on the line")]
        after = [word for word in after if word != puzzle and word not in others]
        level = LEVELS.search(" ".join(before + after)) if len(before + after) <= 4 else None
        fields = {"level": level and level[0], "rating": after and _number(after[0])}
        fields["id"] = " ".join(word for word in before if word != fields["level"])
        rest = " ".join(before + after)
        fields[""] = rest * could_be_rule(rest, about.get("rules", ()), spare=3)
        fields |= {f"grid {number}": word for number, word in enumerate(others, 2)}
        return self.entry_in_row(puzzle, (), about, fields)

    def find(self, value: Any, path: Path, about: Fields, columns: Fields) -> list[Part]:
        """The puzzles in a part of a record. `columns` are lists that run beside a list of them."""
        if len(path) > MAX_DEPTH:
            return [Bad(self.line(path), TOO_DEEP)]
        if isinstance(value, dict):
            return self.find_in_fields(value, path, about)
        if not isinstance(value, list) or is_puzzle(value):
            return self.entry(value, path, about) if is_puzzle(value) else []
        found, rest, among_puzzles = list[Part](), Fields(), _first_puzzle(value) is not None
        for place, item in enumerate(value):
            if among_puzzles and (is_puzzle(item) or _is_damaged(item)):
                row = {name: column[place] for name, column in columns.items()}
                found += self.entry_in_row(item, (*path, place), about, row)
            elif inner := self.find(item, (*path, place), about, {}):
                found += inner
            elif not rest and _says_more("", item):
                rest = {"": item}
        return self.with_rest(found, path, rest)

    def find_in_fields(self, fields: Fields, path: Path, outer: Fields) -> list[Part]:
        keys = puzzle_fields(fields)
        if not keys and variants.is_model(fields):
            said = {key: value for key, value in fields.items() if role_of(key) in _BESIDE_A_MODEL}
            if isinstance(notes := said.get("notes"), list) and set(map(type, notes)) == {str}:
                del said["notes"]  # the model's own; any other is a remark
            model = {key: value for key, value in fields.items() if key not in said}
            return self.entry_in_row(model, path, outer, said)
        taken = ("problem", "puzzle") if keys == ["problem"] else keys  # our own tables have both
        beside = {key: value for key, value in fields.items() if key not in taken}
        puzzles = fields[keys[0]] if len(keys) == 1 and not is_puzzle(fields[keys[0]]) else []
        columns = {k: beside.pop(k) for k in list(beside) if _runs_beside(k, beside[k], puzzles)}
        (about, answers, rest), found = _about(beside, outer), []
        # The puzzles inside share no id, and this size may be the number of them.
        shared = {("sizes" if k == "size" else k): v for k, v in about.items() if k != "id"}
        for key, value in fields.items():
            said = about if (is_one := key in keys and is_puzzle(value)) else shared
            said = _about({key: True}, said)[0] if key.lower() in OUR_RULES else said
            if is_one:
                own = answers[keys.index(key) :] if len(keys) in (1, len(answers)) else []
                found += self.entry(value, (*path, key), said, own)
            elif key in keys or (key in beside and _may_hold_more(key, value, bool(keys))):
                found += (inner := self.find(value, (*path, key), said, columns))
                rest.pop(key, None) if inner else None
        promised = [key for key, value in beside.items() if _promises(key, value)][:1]
        if not found and (promised or _is_empty_grid(fields, path)):
            value = fields[promised[0]] if promised else None
            found = self.entry(value, (*path, *promised), about, answers)
        return self.with_rest(found, path, rest)

    def entry_in_row(self, value: Any, path: Path, outer: Fields, row: Fields) -> list[Part]:
        about, answers, rest = _about(row, outer)
        found = self.entry(value, path, about, answers)
        return self.with_rest(found, path, rest) if rest else found

    def with_rest(self, found: list[Part], path: Path, rest: Fields) -> list[Part]:
        """Each puzzle, and after it the fields that are left over."""
        for key, value in rest.items() if found else ():
            quote = f"{key}: {value!r:.300}".removeprefix(": ")
            name = quote if role_of(key) == "kind" else f"key {key}"  # each kind is tried apart
            left = [Leftover(self.line((*path, key)), quote, name)]
            found = [part for item in found for part in [item] + left * isinstance(item, Entry)]
        return found

    def entry(self, value: Any, path: Path, about: Fields, answers: Any = ()) -> list[Part]:
        line = self.line(path) if path else self.record.line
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
        if not path and type(value) is str and (self.record.beside or value.count(".") > 25):
            return [entry]
        key = next((key for key in reversed(path) if isinstance(key, str)), "")
        if self.record.promised or (key and _promises(str(path[-1]), "")):
            return [entry]
        is_named = role_of(key) == "puzzle" if key else isinstance(value, str)
        return as_guess(entry, "." if is_named else value, bool(self.held or key))

    def compare(self, entry: Entry) -> Part:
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

    def rank(key: str) -> tuple[bool, ...]:
        is_named = _promises(re.sub(r"[\d_ ]", "", key), "") or LEVELS.search(key)
        is_stray = not is_named and is_puzzle(fields[key])  # one more grid is most likely a map
        return key != "problem", role_of(key) in _ASIDES, _is_full(firsts[key]), is_stray

    best = min(map(rank, keys))
    return [key for key in keys if rank(key) == best]


def _is_empty_grid(fields: Fields, path: Path) -> bool:
    """Do these fields give a grid's rules, and no givens? Deeper down, a size may be anything's."""
    stands_alone = not path or isinstance(path[-1], int) or role_of(path[-1]) == "puzzle"
    roles = set(map(role_of, fields))
    has_size = "size" in fields and (len(fields) == 1 or bool(roles & {"rules", "flag", "box"}))
    has_shape = any(isinstance(fields.get(key), list) for key in SHAPES)
    return has_shape or (stands_alone and (has_size or "shape" in roles))


def _first_puzzle(value: Any) -> Any:
    items = value if isinstance(value, list) and not is_puzzle(value) else [value]
    return next(filter(is_puzzle, items), None)


def _may_hold_more(key: str, value: Any, beside_puzzles: bool) -> bool:
    if role_of(key) in _NO_PUZZLES or (beside_puzzles and role_of(key) in ("remark", "play")):
        return False
    return isinstance(value, dict) or (isinstance(value, list) and _first_puzzle(value) is None)


def _runs_beside(key: str, value: Any, puzzles: list[Any]) -> bool:
    """Has it an item for each of the puzzles?"""
    if not (puzzles and isinstance(value, list) and len(value) == len(puzzles)):
        return False
    if key in SHAPES:  # or is it one grid's?
        return isinstance(value[0], list) and any(isinstance(v, list | dict) for v in value[0][:1])
    return bool(role_of(key)) or _is_full(value[0])


def _promises(key: str, value: Any) -> bool:
    holds_fields = isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))
    return key.lower() in ("puzzle", "sudoku", "quiz", "grid", "board") and not holds_fields


def _about(fields: Fields, outer: Fields) -> tuple[Fields, list[Any], Fields]:
    """What some fields say of a puzzle, on top of what is said around them; answers; the rest."""
    about, answers, rest = outer.copy(), [], {}
    for key in reversed(fields):  # so the first of two ids wins
        value, role = fields[key], role_of(key)
        if role in _TEXTS and isinstance(value, (str, int, float)):
            text = (text if (text := str(value)).isascii() else plain(text)).strip()
            if role == "level":
                role, text = (
                    "rating" if _number(text) and not text.isdecimal() else role,
                    text.lower(),
                )
            if text not in ("", "nan", "NaN"):
                about[role] = text
        elif role == "solution":  # unless it is a count
            answers += [value] if value and (len(str(value)) > 6 or "=" in str(value)) else []
        elif _says_more(key, value := variants.add_rule(about, key, value)):
            rest[key] = value
    full = (
        [key for key, value in rest.items() if is_puzzle(value) and _is_full(value)] if rest else ()
    )
    unnamed = full and [rest.pop(key) for key in full if not is_other_numbers(digits_of(rest[key]))]
    return about, (answers or unnamed)[::-1], rest


def _says_more(key: str, value: Any) -> bool:
    """Could a field that we have no use for be a rule? One number could not, unless it is "on"."""
    role = role_of(key)
    if role in ("solution", "play") or not variants.is_on(value):
        return value is True and role == "play"  # as for "knightMove"
    if isinstance(value, dict):
        return any(_says_more(k, v) or (_number(str(v)) and len(k) < 3) for k, v in value.items())
    if role in (*_TEXTS, "remark"):
        return isinstance(value, list) and any(type(v) in (int, list, dict) for v in value)
    if not (key or isinstance(value, list)):
        return str(value)[0] not in "#/" and could_be_rule(str(value))
    return (
        not _number(str(value).lstrip("-")[:99]) or is_puzzle(value) or (not role and value in _ONE)
    )


def _describe(entry: Entry, about: Fields) -> None:
    for role in about:
        if role in METADATA:
            setattr(entry, role, about[role])
    if type(entry.puzzle) is Model:
        entry.puzzle.id = entry.id = entry.id or entry.puzzle.id
        entry.level = entry.level or entry.puzzle.level.lower()
        entry.rating = entry.rating or entry.puzzle.rating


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
