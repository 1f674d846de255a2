"""Finds the puzzles in one record of a file, each with the fields that belong to it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare.readers import languages
from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.readers.sudoku import variants
from compare.readers.sudoku.cells import usual_digits
from compare.readers.sudoku.fields import PuzzleContext, place_fields
from compare.readers.sudoku.items import MAX_DEPTH, TOO_DEEP, FlatRecord, KeyPath, NestedRecord
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import first_puzzle, is_full, is_other_numbers, is_puzzle
from compare.readers.sudoku.names import (
    LEVEL_NAME,
    METADATA,
    RULE_DATA,
    Fields,
    Role,
    promises_puzzle,
    role_of,
    rule_named_by,
)
from solvers import Board, Model, Puzzle

_NEVER_PUZZLES = {Role.SOLUTION, Role.RATING, Role.RULE_DATA, Role.RULES}
_SELDOM_PUZZLES = {Role.ID, Role.REMARK, Role.PLAY}
# In a model's record, fields with these roles describe it. All other keys are part of the model.
_BESIDE_A_MODEL = {*METADATA, *_SELDOM_PUZZLES, Role.SOLUTION}


@dataclass(slots=True)
class UncheckedEntry:
    """A problem as it was read, which has yet to be checked against its leftovers."""

    entry: Entry
    leftovers: tuple[Leftover, ...]


# A piece is one thing that is found in a record. A leftover is a piece by itself if it belongs to
# no particular grid.
Piece = UncheckedEntry | Leftover | Bad | Notice


@dataclass(slots=True)
class PuzzleFinder:
    """Finds the puzzles in the records of one file."""

    file: str
    box: Board | None
    nested: NestedRecord | None = None  # the record that is being searched
    has_found_grid: bool = False

    def in_flat_record(self, record: FlatRecord, context: PuzzleContext) -> list[Piece]:
        if record.fields or record.leftovers:
            context = place_fields(record.fields or {}, context, None)
        if record.leftovers:
            # A word on the puzzle's line is no leftover if it only repeats a rule that is in force.
            context.leftovers += tuple(x for x in record.leftovers if x.value not in context.rules)
        if not (self.box or context.rules or context.stated or context.answers):
            # A large file is mostly classic 9x9 lines, and this shortcut keeps it quick to read.
            digits = usual_digits(record.value)
            # Under a header, or with this many blanks, the line cannot be a map of regions.
            if type(record.value) is str and digits and (record.in_table or digits.count(0) > 9):
                self.has_found_grid = True
                puzzle = Puzzle(variants.CLASSIC_BOARD, digits)
                # The other fields are assigned, since passing them as keywords is slower.
                entry = Entry(puzzle)
                entry.file = self.file
                entry.line = record.line
                for attribute in context.metadata:
                    setattr(entry, attribute, context.metadata[attribute])
                return [UncheckedEntry(entry, context.leftovers)]
        self.nested = None
        return self._read(record.value, record.line, (), context, is_announced=record.in_table)

    def in_nested_record(self, record: NestedRecord, context: PuzzleContext) -> list[Piece]:
        self.nested = record
        try:
            found = self._find(record.value, (), context)
            if found:
                return found
            if record.must_hold_puzzle:
                return [Bad(record.line, "it holds no puzzle")]
            if isinstance(record.value, dict):
                unplaced = place_fields({"meta": record.value}, PuzzleContext(), None)
                if not unplaced.rules and all(
                    x.origin is Origin.REMARK for x in unplaced.leftovers
                ):
                    return list(unplaced.leftovers)
            return [Leftover(Origin.TEXT, record.line, record.value)] if record.value else []
        except RecursionError:
            return [Bad(record.line, TOO_DEEP)]

    def _find(self, value: Any, path: KeyPath, context: PuzzleContext) -> list[Piece]:
        if len(path) > MAX_DEPTH:
            return [Bad(self._line(path), TOO_DEEP)]
        if isinstance(value, dict):
            return self._find_in_dict(value, path, context)
        if is_puzzle(value):
            return self._read_at(value, path, context)
        if isinstance(value, list):
            return self._find_in_list(value, path, context, {})
        return []

    def _find_in_list(
        self, items: list[Any], path: KeyPath, context: PuzzleContext, columns: Fields
    ) -> list[Piece]:
        """Find the puzzles in a list. `columns` holds parallel lists, such as ids or solutions,
        with one item for each item of this list.
        """
        found: list[Piece] = []
        has_puzzles = first_puzzle(items) is not None
        for position, item in enumerate(items):
            here = (*path, position)
            if has_puzzles and (is_puzzle(item) or _is_damaged_puzzle(item)):
                row = {name: column[position] for name, column in columns.items()}
                found += self._read_at(item, here, self._place(row, here, context))
            else:
                found += self._find(item, here, context) or self._loose(item, here)
        if all(isinstance(each, Leftover) for each in found):
            return []
        return found

    def _loose(self, item: Any, path: KeyPath) -> list[Piece]:
        """Make a leftover of a list's item that holds no puzzle. A text becomes a remark, since it
        may be a name. A number is taken for an id, and dropped.
        """
        if isinstance(item, str):
            return [Leftover(Origin.REMARK, self._line(path), item)]
        if item and isinstance(item, list | dict):
            return [Leftover(Origin.TEXT, self._line(path), item)]
        return []

    def _find_in_dict(self, data: Fields, path: KeyPath, outer: PuzzleContext) -> list[Piece]:
        if _is_model(data):
            return self._read_model(data, path, outer)
        puzzle_keys = {key: position for position, key in enumerate(puzzle_fields(data))}
        nested_keys = _nested_fields(data, puzzle_keys)
        if not (puzzle_keys or nested_keys):
            return self._read_without_puzzle(data, path, outer)
        beside = {k: v for k, v in data.items() if k not in puzzle_keys and k not in nested_keys}
        if "problem" in puzzle_keys:  # Our own tables repeat a variant's givens in "puzzle".
            beside.pop("puzzle", None)
        columns = {}
        if len(puzzle_keys) == 1:
            columns = _take_columns(beside, data[next(iter(puzzle_keys))])
        context = self._place(beside, path, outer)

        found: list[Piece] = []
        for key in data:
            if key in puzzle_keys or key in nested_keys:
                found += self._find_under(key, data[key], path, context, puzzle_keys, columns)
        return found

    def _find_under(
        self,
        key: str,
        value: Any,
        path: KeyPath,
        context: PuzzleContext,
        puzzle_keys: dict[str, int],
        columns: Fields,
    ) -> list[Piece]:
        """Find the puzzles under one key of a dict. The key itself may name a level or a rule."""
        path = (*path, key)
        is_one_puzzle = key in puzzle_keys and is_puzzle(value)
        inner = context.copy() if is_one_puzzle else context.shared()
        if LEVEL_NAME.fullmatch(key):
            inner.metadata["level"] = key.lower()
        elif role_of(key) is Role.SWITCH and not _holds_model(value):
            inner.rules += (rule_named_by(key),)
        elif role_of(key) is Role.UNKNOWN:
            inner.leftovers += (Leftover(Origin.KEY, self._line(path), "", key),)

        if is_one_puzzle:
            if len(puzzle_keys) in (1, len(context.answers)):
                inner.answers = context.answers[puzzle_keys[key] :]
            return self._read_at(value, path, inner)
        if key in puzzle_keys:
            return self._find_in_list(value, path, inner, columns)
        return self._find(value, path, inner)

    def _read_model(self, data: Fields, path: KeyPath, outer: PuzzleContext) -> list[Piece]:
        beside = {key: value for key, value in data.items() if role_of(key) in _BESIDE_A_MODEL}
        notes = beside.get("notes")
        if notes and isinstance(notes, list) and all(isinstance(note, str) for note in notes):
            # A list of texts under "notes" is part of the model, and not a remark beside it.
            del beside["notes"]
        model = {key: value for key, value in data.items() if key not in beside}
        return self._read_at(model, path, self._place(beside, path, outer))

    def _read_without_puzzle(
        self, data: Fields, path: KeyPath, outer: PuzzleContext
    ) -> list[Piece]:
        """Read a record in which nothing looks like a puzzle. It may hold a damaged one, or a grid
        with no givens.
        """
        key = _promised_field(data)
        if key:
            beside = {name: value for name, value in data.items() if name != key}
            return self._read_at(data[key], (*path, key), self._place(beside, path, outer))
        if _is_grid_without_givens(data, path[-1] if path else 0):
            return self._read_at(None, path, self._place(data, path, outer))
        return []

    def _place(self, fields: Fields, path: KeyPath, outer: PuzzleContext) -> PuzzleContext:
        if not fields:
            return outer
        return place_fields(fields, outer, lambda key: self._line((*path, key)))

    def _read_at(self, value: Any, path: KeyPath, context: PuzzleContext) -> list[Piece]:
        assert self.nested
        last = str(path[-1]) if path else ""
        is_announced = self.nested.must_hold_puzzle or promises_puzzle(last)
        return self._read(value, self._line(path), path, context, is_announced)

    def _read(
        self, value: Any, line: int, path: KeyPath, context: PuzzleContext, is_announced: bool
    ) -> list[Piece]:
        """Build one problem. `is_announced` is true if a header or a key calls it a puzzle."""
        try:
            if isinstance(value, str) and "/" in value and languages.is_stored(value):
                value = languages.load(Path(self.file).parent / value).as_data()
            problem = variants.problem_from(value, context, self.box)
        except ValueError as error:
            return [Bad(line, f"{error}{self._position(path)}")]
        entry = Entry(problem, file=self.file, line=line)
        describe(entry, context.metadata)
        found: list[Piece] = []
        if context.answers:
            try:
                entry.solution = variants.solution_from(context.answers[0], problem)
            except ValueError as error:
                found.append(Notice(line, f"the supplied solution is ignored: {error}"))
        unchecked = UncheckedEntry(entry, context.leftovers)
        if is_announced or type(problem) is not Puzzle:
            found.append(unchecked)
        else:
            found.append(self._unannounced(unchecked, problem, value, path))
        self.has_found_grid = True
        return found

    def _unannounced(
        self, unchecked: UncheckedEntry, grid: Puzzle, value: Any, path: KeyPath
    ) -> Piece:
        """Handle a grid that no key or header calls a puzzle. It may really be a map of regions or
        signs.
        """
        # A map of regions or signs is never written with this many dots.
        if type(value) is str and value.count(".") > 25:
            return unchecked
        keys = [key for key in path if isinstance(key, str)]
        is_bare = type(value) is list or (type(value) is str and "," in value)
        if is_bare and ("." in value or (keys and role_of(keys[-1]) is Role.PUZZLE)):
            is_bare = False
        size, digits = grid.board.size, grid.givens
        may_be_map = digits.count(0) <= size and digits.count(digits[0]) == size
        if not (is_bare or (may_be_map and digits[:size] != digits[-size:])):
            return unchecked

        numbers = Leftover(Origin.TEXT, unchecked.entry.line, " ".join(map(str, digits)))
        if is_other_numbers(digits):
            return numbers
        may_be_signs = 0 < max(digits) < 3 and (size > 4 or grid.clues < 4)
        if may_be_signs and (self.has_found_grid or keys):
            return UncheckedEntry(unchecked.entry, (*unchecked.leftovers, numbers))
        if is_bare and (size < 9 or "" in list(value)):
            numbers = numbers._replace(origin=Origin.BARE_NUMBERS)
            return UncheckedEntry(unchecked.entry, (*unchecked.leftovers, numbers))
        return unchecked

    def _line(self, path: KeyPath) -> int:
        assert self.nested
        if path and self.nested.line_of:
            return self.nested.line_of(path)
        return self.nested.line

    def _position(self, path: KeyPath) -> str:
        """Where in a document a puzzle stands, as in " (at puzzles[3].grid)"."""
        if not (path and self.nested and self.nested.line_of):
            return ""
        steps = [f"[{key}]" if isinstance(key, int) else f".{key}" for key in path]
        return f" (at {''.join(steps).lstrip('.')})"


def describe(entry: Entry, metadata: dict[str, str]) -> None:
    """Copy the metadata into an entry. A model's own id, level and rating fill any gaps."""
    for attribute, text in metadata.items():
        setattr(entry, attribute, text)
    if type(entry.puzzle) is Model:
        entry.id = entry.id or entry.puzzle.id
        entry.level = entry.level or entry.puzzle.level.lower()
        entry.rating = entry.rating or entry.puzzle.rating
        entry.puzzle.id = entry.id


def puzzle_fields(fields: Fields) -> list[str]:
    """The names of the fields that hold a puzzle, or a list of them.

    A full grid is chosen only if no other field is a better candidate. The same goes for a grid in
    an id, a remark or a game in progress, and those are never chosen if the record has an empty
    field with a name such as "puzzle".
    """
    excluded = _NEVER_PUZZLES
    if any(promises_puzzle(key) and not value for key, value in fields.items()):
        excluded = _NEVER_PUZZLES | _SELDOM_PUZZLES
    firsts = {key: first_puzzle(v) for key, v in fields.items() if role_of(key) not in excluded}
    keys = [key for key, first in firsts.items() if first is not None]
    if len(keys) < 2:
        return keys

    def doubts(key: str) -> tuple[bool, ...]:
        is_named = promises_puzzle(re.sub(r"[\d_ ]", "", key)) or LEVEL_NAME.search(key)
        may_be_map = not is_named and is_puzzle(fields[key])
        return key != "problem", role_of(key) in _SELDOM_PUZZLES, is_full(firsts[key]), may_be_map

    ranks = {key: doubts(key) for key in keys}
    best = min(ranks.values())
    return [key for key in keys if ranks[key] == best]


def _nested_fields(data: Fields, puzzle_keys: dict[str, int]) -> set[str]:
    """The names of the fields that are not puzzles themselves, but have problems nested in them."""
    nested = set()
    for key, value in data.items():
        if not isinstance(value, list | dict) or key in puzzle_keys:
            continue
        role = role_of(key)
        if role in _NEVER_PUZZLES or (puzzle_keys and role in (Role.REMARK, Role.PLAY)):
            continue
        if first_puzzle(value) is None and _holds_problem(value, key):
            nested.add(key)
    return nested


def _holds_problem(value: Any, key: str | int) -> bool:
    if isinstance(value, dict):
        if _promised_field(value) or _is_model(value) or _is_grid_without_givens(value, key):
            return True
        inner = [name for name in value if role_of(name) not in _NEVER_PUZZLES]
        return any(_holds_problem(value[name], name) for name in inner)
    if is_puzzle(value):
        return True
    return isinstance(value, list) and any(_holds_problem(item, 0) for item in value)


def _is_model(data: Fields) -> bool:
    """Whether a record is a model. Only its keys and types are used, since a model's texts and
    tables can look like a grid.
    """
    if isinstance(data.get("variables"), dict):
        return all(role_of(key) is not Role.PUZZLE for key in puzzle_fields(data))
    constraints = data.get("constraints")
    if not (isinstance(constraints, list) and any(isinstance(c, str) for c in constraints)):
        return False
    is_about_grids = "size" in data or any(key.startswith("puzzle") for key in data)
    return not (is_about_grids or puzzle_fields(data))


def _holds_model(value: Any) -> bool:
    if isinstance(value, dict):
        return _is_model(value) or any(map(_holds_model, value.values()))
    return isinstance(value, list) and any(map(_holds_model, value))


def _promised_field(data: Fields) -> str:
    """The first key that must hold a puzzle, whatever its value looks like, or else ""."""
    for key, value in data.items():
        if promises_puzzle(key):
            items = value if isinstance(value, list) else [value]
            if not any(isinstance(item, dict) for item in items):
                return key
    return ""


def _is_grid_without_givens(data: Fields, key: str | int) -> bool:
    """Whether these fields state a grid that has no givens. `key` is the key or list position under
    which they stand. A field "size" is not trusted under a key that does not name a puzzle.
    """
    if any(isinstance(data.get(name), list) for name in RULE_DATA):
        return True
    if isinstance(key, str) and role_of(key) is not Role.PUZZLE:
        return False
    roles = {role_of(name) for name in data}
    if "size" in data and (len(data) == 1 or roles & {Role.RULES, Role.SWITCH, Role.BOX}):
        return True
    return Role.RULE_DATA in roles


def _take_columns(fields: Fields, puzzles: Any) -> Fields:
    """Remove and return the fields that have one item for each puzzle of the list `puzzles`, such
    as a list of their solutions.
    """
    if not isinstance(puzzles, list) or is_puzzle(puzzles):
        return {}
    columns = {}
    for key, value in fields.items():
        if not (isinstance(value, list) and len(value) == len(puzzles)):
            continue
        # A column has a list of cages or regions for each grid, so it is nested one level deeper
        # than the cages or regions of one grid.
        if key in RULE_DATA:
            first = value[0]
            is_column = first and isinstance(first, list) and isinstance(first[0], list | dict)
        else:
            is_column = role_of(key) is not Role.UNKNOWN or is_full(value[0])
        if is_column:
            columns[key] = value
    for key in columns:
        del fields[key]
    return columns


def _is_damaged_puzzle(value: object) -> bool:
    """Whether this is a long run of digits, which in a list of puzzles was meant as a puzzle."""
    if isinstance(value, list):
        return len(value) > 15 and all(type(cell) is int for cell in value)
    return isinstance(value, str) and len(value) > 8 and not value.strip("0123456789.")
