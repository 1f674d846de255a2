"""Placing the fields that stand beside a puzzle: its answer, its metadata and its rules."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from compare.readers.streams import plain
from compare.readers.sudoku.cells import digits_of
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import is_full, is_other_numbers, is_puzzle
from compare.readers.sudoku.names import (
    KNOWN_RULES,
    LEVEL_NAME,
    METADATA,
    Fields,
    Role,
    role_of,
    rule_named_by,
)

_ON = ("true", "1", "1.0", "yes")
_OFF = ("false", "0", "0.0", "no", "none")
_EMPTY: tuple[object, ...] = (None, "", "nan", "NaN", [], {})
# What a list of rules may say of a classic Sudoku, as in "Normal sudoku rules apply".
_CLASSIC = {"classic", "standard", "normal", "regular", "plain", "default", "sudoku", "rules"}
_CLASSIC |= {"apply", *_OFF}
_SINGLE_VALUES = {*METADATA, Role.BOX, Role.SIZE, Role.PUZZLE, Role.REMARK, Role.FACT}


@dataclass(slots=True)
class PuzzleContext:
    """All that a file says of one puzzle, apart from its givens."""

    rules: tuple[str, ...] = ()
    metadata: dict[str, str] = field(default_factory=dict)  # by the attributes of `Entry`
    # The box, the size, and the data of rules, by the keys of docs/variants.md.
    stated: Fields = field(default_factory=dict)
    leftovers: tuple[Leftover, ...] = ()
    answers: tuple[Any, ...] = ()

    def copy(self) -> "PuzzleContext":
        """A copy for a part of the record. An answer belongs to one puzzle, so it is not copied."""
        return PuzzleContext(self.rules, self.metadata.copy(), self.stated.copy(), self.leftovers)

    def shared(self) -> "PuzzleContext":
        """What holds for each puzzle of a collection. The id is the collection's own."""
        context = self.copy()
        context.metadata.pop("id", None)
        if "size" in context.stated:  # It may be the number of puzzles, so it is not checked.
            context.stated["default size"] = context.stated.pop("size")
        return context


def place_fields(
    fields: Fields, outer: PuzzleContext, line_of: Callable[[str], int] | None
) -> PuzzleContext:
    """Add some fields to what is said around them. Those that have no place become leftovers."""
    context = outer.copy()
    unplaced = {}
    for key in reversed(fields):  # In this order the first of two ids wins.
        value = fields[key]
        if not _is_empty(key, value) and not _place(context, key, value):
            unplaced[key] = value
    for key in reversed(unplaced):
        value = unplaced[key]
        if not context.answers and _is_answer(value):
            context.answers = (value,)
        else:
            line = line_of(key) if line_of else 0
            context.leftovers += (Leftover(Origin.FIELD, line, value, key),)
    if fields.get("kind") == "classic":  # Our own tables say so, and then no remark is in doubt.
        context.leftovers = tuple(x for x in context.leftovers if x.origin is not Origin.REMARK)
    return context


def _is_empty(key: str, value: Any) -> bool:
    if value == []:  # An Adjacent puzzle with no marks still says that no neighbours differ by 1.
        return role_of(key) is not Role.RULE_DATA
    return value in _EMPTY or value != value  # NaN differs from itself.


def _is_answer(value: Any) -> bool:
    """A full grid is an answer under any name, unless it is a map of regions."""
    return is_puzzle(value) and is_full(value) and not is_other_numbers(digits_of(value))


def _place(context: PuzzleContext, key: str, value: Any) -> bool:
    """Put one field into the context, and say whether it had a place there."""
    role = role_of(key)
    if role in _SINGLE_VALUES and not isinstance(value, list | dict):
        return _place_single_value(context, role, key, value)
    if role is Role.SOLUTION:
        text = str(value)
        if len(text) > 6 or "=" in text:  # Anything shorter is a count or a yes.
            context.answers = (value, *context.answers)
        return True
    if role is Role.RULE_DATA:
        if str(value).lower() not in _OFF:
            context.stated[key.lower()] = value
        return True
    if role in (Role.RULES, Role.KIND):
        return _place_rules(context, role, key, value)
    if role is Role.SWITCH and str(value).lower() in _ON:
        context.rules += (rule_named_by(key),)
        return True
    if role is Role.SWITCH:
        return str(value).lower() in _OFF
    if role is Role.PLAY:
        _note_remark(context, key, value)
        return True
    if isinstance(value, dict):
        return _place_group(context, value) and role is not Role.UNKNOWN
    if role is Role.REMARK and all(isinstance(item, str) for item in value):
        _note_remark(context, key, " ".join(value))
        return True
    return False


def _place_single_value(context: PuzzleContext, role: Role, key: str, value: Any) -> bool:
    text = plain(str(value)).strip()
    if role is Role.PUZZLE:  # Beside the puzzle itself, "clues" or "givens" is their number.
        return is_number(text) and len(text) < 7
    if role is Role.FACT and is_puzzle(value):
        return False
    if not text:
        return True
    if role is Role.BOX:
        context.stated["box"] = text
    elif role is Role.SIZE:
        context.stated["size"] = text
    elif role is Role.LEVEL and is_number(text) and not text.isdecimal():
        context.metadata["rating"] = text  # A difficulty such as 7.2 is a rating.
        return True
    elif role is Role.LEVEL:
        context.metadata["level"] = text.lower()
    elif role in METADATA:
        context.metadata[METADATA[role]] = text
    if role is not Role.AUTHOR:
        _note_remark(context, key, value)
    return True


def _note_remark(context: PuzzleContext, key: str, value: Any) -> None:
    """Any text might name a variant, so the reader warns if the grid beside it is not whole."""
    if isinstance(value, str) and not (value.isdecimal() or LEVEL_NAME.fullmatch(value)):
        context.leftovers += (Leftover(Origin.REMARK, 0, value, key),)


def _place_group(context: PuzzleContext, group: Fields) -> bool:
    """Take the rules from fields such as "options", and say whether all the rest are known.

    An id or a size in there may be that of anything, so it is not kept.
    """
    inner = PuzzleContext()
    placed = [_is_empty(key, value) or _place(inner, key, value) for key, value in group.items()]
    context.rules += inner.rules
    context.leftovers += inner.leftovers
    has_numbered_values = any(key.isdecimal() for key in group)
    return all(placed) and inner.stated.keys() <= {"size"} and not has_numbered_values


def _place_rules(context: PuzzleContext, role: Role, key: str, value: Any) -> bool:
    if str(value).isdigit() and str(value) != "0":  # a count of rules, or a code for one
        return False
    names = rule_names(key, value)
    if role is Role.KIND and not KNOWN_RULES.issuperset(names):
        return False
    context.rules += tuple(names)
    return True


def rule_names(key: str, value: Any) -> list[str]:
    """The rules in a text, a list or a dict of switches. A sentence counts as one unknown rule."""
    if isinstance(value, dict) and all(name.isdigit() for name in value):
        # This is a whole column as pandas writes it, which we cannot share out among the puzzles.
        return [f"{name} by row number" for name in rule_names(key, list(value.values()))]
    if isinstance(value, dict):
        switched_on = {name: v for name, v in value.items() if v and str(v).lower() not in _OFF}
        value = [v if role_of(name) is Role.ID else name for name, v in switched_on.items()]
    if isinstance(value, list):
        value = [item.get("type", item) if isinstance(item, dict) else item for item in value]
    text = re.sub(r"\d+x\d+|\b0\.0\b", "", LEVEL_NAME.sub("", str(value).lower()))
    names = [word for word in re.findall(r"\w[\w-]*", text) if word not in _CLASSIC]
    if len(names) == 1 or KNOWN_RULES.issuperset(names):
        return names
    return [f"{key}: {value}"]


def is_number(word: str) -> bool:
    """Whether this is a whole or decimal number, with a point or a comma."""
    return word.replace(",", ".").replace(".", "", 1).isdecimal()
