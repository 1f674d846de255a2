"""The one place that decides what in a record is puzzle, solution, metadata or rule.

A record is plain data, whatever format it came from: a text, a list, or a dict of named fields.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from compare.puzzles import rules
from compare.puzzles.entry import Entry
from compare.puzzles.readers import names, problems
from compare.puzzles.readers.cells import Bad, Found, Misread, Notice, digits_of, looks_like_grid
from compare.puzzles.readers.names import LEVELS, METADATA, role_of
from compare.puzzles.readers.notations import is_notation
from compare.puzzles.readers.streams import Unreadable
from solvers import Board, Model, Puzzle

MAX_DEPTH = 32
Path = tuple[str | int, ...]  # the keys that lead to a part of a record
Fields = dict[str, Any]

_PROMISES = ("puzzle", "sudoku", "quiz", "grid", "board")  # a field so named must hold one
_MAY_HOLD_PUZZLES = ("puzzle", "", "level", "id", "author", "remark", "flag")


class Record(NamedTuple):
    line: int
    value: Any
    heading: str = ""  # the line of words above it
    line_of: Callable[[Path], int] | None = None  # for a record of many lines
    place: str = ""  # more than the line says, for messages


Item = Record | Found  # what a format gives


def is_puzzle(value: object) -> bool:
    """Was this meant as one puzzle? If so, and it is not, that is an error and not other data."""
    if isinstance(value, str):
        return len(value) > 9 and (looks_like_grid(value) or is_notation(value))
    return isinstance(value, Puzzle | Model) or looks_like_grid(value)


def is_full(value: object) -> bool:
    """Is it a grid without a blank? Beside a puzzle, that is an answer."""
    with suppress(Misread):
        return 0 not in digits_of(value)
    return False


def puzzle_fields(fields: Fields) -> list[str]:
    """The names of the fields that each hold one puzzle, the likeliest first."""
    keys = [k for k, v in fields.items() if role_of(k) in _MAY_HOLD_PUZZLES and is_puzzle(v)]
    if len(keys) > 1:
        keys = [key for key in keys if not is_full(fields[key])] or keys
        keys.sort(key=lambda key: (not is_notation(fields[key]), role_of(key) != "puzzle"))
    return keys


def name_words(words: list[str]) -> Fields:
    """The fields of a line that has no header: an id, the puzzle, a solution, a rating."""
    grids = [word for word in words if is_puzzle(word)]
    first = max(grids, key=lambda word: (is_notation(word), len(word) > 70, len(word) > 25))
    before, after = words[: words.index(first)], words[words.index(first) + 1 :]
    grids = [first, *(w for n, w in enumerate(after) if w in grids and (not n or len(w) > 70))]
    fields: Fields = {"puzzle": first}
    if len(grids) > 1:
        after = [word for word in after if word not in grids]
        grids.sort(key=is_full)
        with suppress(Misread):
            if 0 in digits_of(grids[1]):
                return {"puzzle": Misread("there are two puzzles on the line")}
        fields = {"puzzle": grids[0], "solution": grids[1]}
    if after and after[0].replace(".", "", 1).isdecimal():
        fields["rating"] = after[0]
    if len(before + after) <= 4 and (level := LEVELS.search(" ".join(before + after))):
        fields["level"] = level[0]
    if len(after) <= 2 and (named := [word for word in after if word.lower() in names.RULES]):
        fields["rules"] = named
    if before:
        fields["id"] = " ".join(word for word in before if word != fields.get("level"))
    return fields


class RecordReader:
    """Turns the records of one file into entries."""

    def __init__(self, box: Board | None, rules: Sequence[str]) -> None:
        self.box = box
        self.for_all: Fields = {"rules": list(rules)} if rules else {}
        self.record = Record(0, None)

    def read(self, items: Iterable[Item]) -> Iterator[Found]:
        held: Entry | None = None  # what comes next may be its solution
        for item in items:
            if isinstance(item, Record):
                self.record = item
            for found in self.find(item.value, (), self.for_all) if item is self.record else [item]:
                if held and isinstance(found, Entry):
                    found = self.after(held, found)
                    if isinstance(found, Entry):
                        yield held
                if isinstance(found, Entry):
                    held = found
                else:
                    yield found  # type: ignore[misc]
        if held:
            yield held

    def find(self, value: Any, path: Path, about: Fields) -> Iterable[Found]:
        """The puzzles in a part of a record. `about` is what the parts around it say of them."""
        if len(path) > MAX_DEPTH:
            raise Unreadable(f"it is nested deeper than the limit of {MAX_DEPTH}", self.line(path))
        if isinstance(value, dict):
            return self.find_in_fields(value, path, about)
        if (isinstance(value, str) and not path) or is_puzzle(value):
            return self.entry(value, path, about)
        return self.find_in_list(value, path, about) if isinstance(value, list) else ()

    def find_in_list(
        self, values: list[Any], path: Path, about: Fields, columns: Fields | None = None
    ) -> Iterator[Found]:
        """`columns` are lists that run beside this one, such as its solutions."""
        among_puzzles = not path or any(map(is_puzzle, values))
        if not path and 0 in values and _is_damaged(values):
            yield from self.entry(values, path, about)
        for place, value in enumerate(values):
            if isinstance(value, str) and value.startswith(("#", "//")):
                continue
            if among_puzzles and (is_puzzle(value) or _is_damaged(value)):
                beside = {name: column[place] for name, column in (columns or {}).items()}
                own = _about(beside, about, _answer(beside, list(beside))) if beside else about
                yield from self.entry(value, (*path, place), own)
            else:
                yield from self.find(value, (*path, place), about)

    def find_in_fields(self, fields: Fields, path: Path, outer: Fields) -> Iterator[Found]:
        keys = puzzle_fields(fields)
        if not keys and ("variables" in fields or fields.keys() & {"constraints", *_PROMISES} == {"constraints"}):  # fmt: skip
            said = {
                k: v for k, v in fields.items() if role_of(k) in (*METADATA, "solution", "remark")
            }
            model = {key: value for key, value in fields.items() if key not in said}
            yield from self.entry(model, path, _about(said, outer, _answer(said, [])))
            return
        if keys and role_of(keys[0]) == "puzzle":
            yield from self.find_named(fields, keys, path, outer)
            return
        lists = [key for key, value in fields.items() if _is_puzzle_list(key, value)]
        lists = [key for key in lists if not is_full(fields[key][0])] or lists
        length = len(fields[lists[0]]) if len(lists) == 1 else -1
        columns = {k: v for k, v in fields.items() if isinstance(v, list) and len(v) == length}
        columns = {k: v for k, v in columns.items() if k != lists[0] and role_of(k) != "shape"}
        own = {k: v for k, v in fields.items() if k not in columns and k not in keys + lists}
        # A key that is a rule's name switches the rule on, or else holds the puzzles that have it.
        groups = [k for k, v in own.items() if role_of(k) == "flag" and _has_fields(v)]
        about = _about({k: v for k, v in own.items() if k not in groups}, outer)
        shared, found = {k: v for k, v in about.items() if k != "id"}, False
        for key, value in fields.items():
            inner = _about({key: True}, shared) if role_of(key) == "flag" else shared
            if key in columns or role_of(key) not in (*_MAY_HOLD_PUZZLES, "kind"):
                continue
            elif key in keys:
                answer = _answer(fields, keys) if len(keys) == 1 else {}
                items = self.entry(value, (*path, key), about | inner | answer)
            elif key in lists:
                items = self.find_in_list(value, (*path, key), inner, columns)
            elif _has_fields(value) or not (keys or lists):
                items = self.find(value, (*path, key), inner)
            else:
                continue
            for item in items:
                found = True
                yield item
        promised = [k for k, v in fields.items() if k.lower() in _PROMISES and _promises(v)]
        if not found and (promised or problems.is_empty_grid(fields)):
            value = fields[promised[0]] or "" if promised else None
            yield from self.entry(value, (*path, *promised[:1]), about | _answer(fields, []))

    def find_named(
        self, fields: Fields, keys: list[str], path: Path, outer: Fields
    ) -> Iterator[Found]:
        """A record that names its puzzle is about that puzzle: nothing else in it is one."""
        about = _about(fields, outer, _answer(fields, keys) if len(fields) > 1 else {})
        taken = [fields[keys[0]]]
        yield from self.entry(taken[0], (*path, keys[0]), about)
        for key in keys[1:] if not is_notation(taken[0]) else ():
            with suppress(Misread):
                if digits_of(fields[key]) in map(digits_of, taken):
                    continue
            if role_of(key) == "puzzle":
                taken.append(fields[key])
                yield from self.entry(fields[key], (*path, key), _about(fields, outer))
            elif role_of(key) in ("", "level"):
                yield Notice(self.line(path), f"{key!r} looks like a puzzle too, and is not read")

    def entry(self, value: Any, path: Path, about: Fields) -> list[Found]:
        try:
            entry = Entry(problems.problem_from(value, about, self.box), line=self.line(path))
        except ValueError as error:
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
            at = f" (at {place.lstrip('.')})" if place and self.record.line_of else ""
            return [Bad(self.line(path), f"{error}{at}{self.record.place}")]
        for role in METADATA if about else ():
            if role in about:
                setattr(entry, role, about[role])
        if isinstance(entry.puzzle, Model):
            entry.puzzle.id = entry.id = entry.id or entry.puzzle.id
        for key in path if self.record.line_of else ():
            entry.level = key.lower() if LEVELS.fullmatch(key := str(key)) else entry.level
        try:
            if "solution" in about:
                entry.solution = problems.solution_from(about["solution"], entry.puzzle)
        except ValueError as error:
            return [Notice(entry.line, f"the supplied solution is ignored: {error}"), entry]
        return [entry]

    def after(self, before: Entry, entry: Entry) -> Found:
        """Weigh a grid against the puzzle before it."""
        old, new = before.puzzle, entry.puzzle
        if not (isinstance(old, Puzzle) and isinstance(new, Puzzle)):
            return entry
        if len(new.givens) < len(old.givens) and (clash := rules.clash(new)):
            cause = f"{new.board.cells} cells after puzzles of {old.board.cells}, and {clash}"
            return Bad(entry.line, f"{cause}: is it cut short?")
        if 0 in new.givens or 0 not in old.givens:
            return entry
        if old.clues >= old.board.size and rules.is_solution(old, new.givens):
            before.solution = new.givens
            return Notice(
                entry.line, "this full grid is taken as the solution of the puzzle before"
            )
        if "solution" in map(
            role_of, [entry.id * entry.id.isalpha(), *self.record.heading.split()[:1]]
        ):
            return Notice(
                entry.line, "this answer does not solve the puzzle before, and is ignored"
            )
        return entry

    def line(self, path: Path) -> int:
        return self.record.line_of(path) if self.record.line_of else self.record.line


def _about(fields: Fields, outer: Fields, answer: Fields | None = None) -> Fields:
    """What some fields say of a puzzle, on top of what is said around them."""
    own: Fields = answer or {}
    named: list[str] = []
    for key, value in fields.items():
        role = role_of(key)
        if role in ("puzzle", "solution", "remark") or value is None or value == "":
            continue
        if role in METADATA or role == "box":
            text = str(value) if isinstance(value, str | int | float) and value == value else ""
            role = "rating" if role == "level" and re.fullmatch(r"\d+[.,]\d+", text) else role
            if text:
                own.setdefault(role, text.lower() if role == "level" else text)
        elif role in ("rules", "kind"):
            named += [w for w in names.rules_in(value) if role == "rules" or names.is_rule(w)]
        elif role == "shape" and (names.is_set(value) or value == []):
            own[key.lower().strip()] = value
        elif role == "flag" and names.is_set(value):
            named.append(key.lower().removeprefix("is").strip("_ "))
        elif key == "size":
            own["size"] = value
        elif isinstance(value, list | dict) and re.search(
            r'"[rR]\d+[cC]\d+"', json.dumps(value, default=str)
        ):
            named.append(key)  # whatever lists cells is a rule
    if named:
        own["rules"] = outer.get("rules", []) + named
    return outer | own if outer else own


def _answer(fields: Fields, puzzles: list[str]) -> Fields:
    """The solution among some fields: one that is named so, or else a full grid."""
    for key, value in fields.items():
        if role_of(key) == "solution" and isinstance(value, str | list | dict):
            if is_puzzle(value) or not isinstance(value, str) or len(value) > 6 or "=" in value:
                return {"solution": value} if value else {}
    others = (v for k, v in fields.items() if role_of(k) == "" and k not in puzzles[:1])
    return next(
        ({"solution": value} for value in others if is_puzzle(value) and is_full(value)), {}
    )


def _is_puzzle_list(key: str, value: object) -> bool:
    if role_of(key) not in _MAY_HOLD_PUZZLES or not isinstance(value, list):
        return False
    return not is_puzzle(value) and any(map(is_puzzle, value))


def _has_fields(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_fields, value[:9])))


def _is_damaged(value: object) -> bool:
    """Among puzzles, digits or a long list of them are a puzzle, however little it looks it."""
    if isinstance(value, list):
        return len(value) > 15 and all(type(cell) is int for cell in value)
    return isinstance(value, str) and bool(re.fullmatch(r"[\d.]{9,}", value))


def _promises(value: object) -> bool:
    if isinstance(value, list):
        return len(value) > 1 and not _has_fields(value)
    return (
        value is None
        or isinstance(value, str | Misread)
        or (isinstance(value, float) and value > 1e15)
    )
