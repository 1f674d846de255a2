"""Interpreting the fields beside a puzzle as its answer, its metadata and its rules.

To place a field is to store its value in the right part of a `PuzzleContext`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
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
_EMPTY = {"", "nan", "NaN"}
# What a list of rules may say of a classic Sudoku, as in "Normal sudoku rules apply".
_CLASSIC = {"classic", "standard", "normal", "regular", "plain", "default", "sudoku", "rules"}
_CLASSIC |= {"apply", *_OFF}


@dataclass(slots=True)
class PuzzleContext:
    """All that a file says of one puzzle, apart from its givens."""

    rules: tuple[str, ...] = ()
    metadata: dict[str, str] = field(default_factory=dict)  # keyed by attribute names of `Entry`
    # The box, the size and the data of rules, such as cages, under the keys of docs/variants.md.
    stated: Fields = field(default_factory=dict)
    leftovers: tuple[Leftover, ...] = ()
    answers: tuple[Any, ...] = ()

    def copy(self) -> "PuzzleContext":
        """Copy the context for one part of a record. The answers are not copied, since an answer
        belongs to one puzzle.
        """
        return PuzzleContext(self.rules, self.metadata.copy(), self.stated.copy(), self.leftovers)

    def shared(self) -> "PuzzleContext":
        """The context that each puzzle of a collection inherits. It lacks the collection's id."""
        context = self.copy()
        context.metadata.pop("id", None)
        # A collection's size may be its number of puzzles, so it is used only as a default.
        if "size" in context.stated:
            context.stated["default size"] = context.stated.pop("size")
        return context


def place_fields(
    fields: Fields, outer: PuzzleContext, line_of: Callable[[str], int] | None
) -> PuzzleContext:
    """Return a copy of the context `outer` with these fields added. A field that is not understood
    becomes a leftover.
    """
    context = outer.copy()
    unplaced: list[str] = []
    # The fields are placed last to first, so that the first of two ids overwrites the second.
    for key in reversed(fields):
        if not _place(context, key, fields[key]):
            unplaced.append(key)
    while unplaced:
        key = unplaced.pop()
        value = fields[key]
        if not context.answers and _is_answer(value):
            context.answers = (value,)
        else:
            line = line_of(key) if line_of else 0
            context.leftovers += (Leftover(Origin.FIELD, line, value, key),)
    # Our own tables have a field "kind". If it says "classic", no remark can be naming a variant,
    # so the remarks are dropped.
    if context.leftovers and fields.get("kind") == "classic":
        context.leftovers = tuple(x for x in context.leftovers if x.origin is not Origin.REMARK)
    return context


def _is_answer(value: Any) -> bool:
    """Whether a value is a full grid, and not a map of regions. Such a grid is taken as the answer,
    whatever its field is called.
    """
    return is_puzzle(value) and is_full(value) and not is_other_numbers(digits_of(value))


def _place(context: PuzzleContext, key: str, value: Any) -> bool:
    """Store one field in the context, and return whether the field was understood."""
    role = role_of(key)
    if type(value) is str:
        if not value.isascii():
            value = plain(value)
        text = value.strip()
        return text in _EMPTY or _PLACE_TEXT[role](context, role, key, text)
    if isinstance(value, int | float):
        return _place(context, key, str(value))
    if value is None or value == {}:
        return True
    # The data of a rule is kept even if it is an empty list, since an empty "adjacent" means that
    # no neighbours have adjacent digits.
    if role is Role.RULE_DATA:
        context.stated[key.lower()] = value
        return True
    if value == [] or (role is Role.PLAY and isinstance(value, list)):
        return True
    if role is Role.SOLUTION:
        context.answers = (value, *context.answers)
        return True
    if role in (Role.RULES, Role.KIND):
        return _place_rules(context, role, key, value)
    if isinstance(value, dict):
        return _place_group(context, value) and role not in (Role.UNKNOWN, Role.SWITCH)
    if isinstance(value, list):
        is_remark = role is Role.REMARK and all(isinstance(item, str) for item in value)
        return is_remark and _place_remark(context, role, key, " ".join(value))
    # Any other value, such as a date, is placed as its text.
    return _PLACE_TEXT[role](context, role, key, str(value))


def _place_author(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    context.metadata["author"] = text
    return True


def _place_metadata(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    context.metadata[METADATA[role]] = text
    return text.isdecimal() or _place_remark(context, role, key, text)


def _place_level(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    if not text.isdecimal() and is_number(text):  # A difficulty such as 7.2 is a rating.
        context.metadata["rating"] = text
        return True
    context.metadata["level"] = text.lower()
    return bool(LEVEL_NAME.fullmatch(text)) or _place_remark(context, role, key, text)


def _place_remark(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    """Keep a text as a leftover, unless it is only a number. The text might name a variant, so the
    grid beside it is checked later.
    """
    if not text.replace(".", "").isdecimal():
        context.leftovers += (_remark(key, text),)
    return True


@lru_cache(256)
def _remark(key: str, text: str) -> Leftover:
    """Make the leftover for a remark. It is cached, as the rows of a table often repeat a text."""
    return Leftover(Origin.REMARK, 0, text, key)


def _place_fact(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    if text in ("True", "False"):
        return True
    return not is_puzzle(text) and _place_remark(context, role, key, text)


def _place_count(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    """Accept a short number in a field such as "clues" or "givens", which counts the clues."""
    return len(text) < 7 and is_number(text)


def _place_answer(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    # The text is too short for an answer, and may be a count.
    if len(text) <= 6 and "=" not in text:
        return _place_fact(context, role, key, text)
    context.answers = (text, *context.answers)
    return True


def _place_dimension(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    if not text[0].isdigit():
        return False
    context.stated["box" if role is Role.BOX else "size"] = text
    return True


def _place_rule_data(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    if text.lower() not in _OFF:
        context.stated[key.lower()] = text
    return True


def _place_switch(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    if text.lower() in _ON:
        context.rules += (rule_named_by(key),)
        return True
    return text.lower() in _OFF


def _no_place(context: PuzzleContext, role: Role, key: str, text: str) -> bool:
    return False


def _place_group(context: PuzzleContext, group: Fields) -> bool:
    """Take the rules from a group of fields, such as "options", and return whether all its other
    fields are understood.

    An id or a size inside the group may belong to something else than the puzzle, so it is dropped.
    """
    inner = PuzzleContext()
    placed = [_place(inner, key, value) for key, value in group.items()]
    context.rules += inner.rules
    context.leftovers += inner.leftovers
    has_numbered_values = any(key.isdecimal() for key in group)
    return all(placed) and inner.stated.keys() <= {"size"} and not has_numbered_values


def _place_rules(context: PuzzleContext, role: Role, key: str, value: Any) -> bool:
    # A number here is a count of rules, or a code for one, and names no rule.
    if str(value).isdigit() and str(value) != "0":
        return False
    names = rule_names(key, value)
    if role is Role.KIND and not KNOWN_RULES.issuperset(names):
        return False
    context.rules += tuple(names)
    return True


# For each role, the function that places a field with a single value.
_PLACE_TEXT: dict[Role, Callable[[PuzzleContext, Role, str, str], bool]] = {
    Role.PUZZLE: _place_count,
    Role.SOLUTION: _place_answer,
    Role.LEVEL: _place_level,
    Role.RATING: _place_metadata,
    Role.AUTHOR: _place_author,
    Role.ID: _place_metadata,
    Role.FORMULATION: _place_metadata,
    Role.BOX: _place_dimension,
    Role.SIZE: _place_dimension,
    Role.RULES: _place_rules,
    Role.KIND: _place_rules,
    Role.SWITCH: _place_switch,
    Role.RULE_DATA: _place_rule_data,
    Role.GROUP: _no_place,
    Role.REMARK: _place_remark,
    Role.FACT: _place_fact,
    Role.PLAY: _place_remark,
    Role.UNKNOWN: _no_place,
}


def rule_names(key: str, value: Any) -> list[str]:
    """The names of the rules that a field states. Its value is a text, a list or a dict of
    switches. A whole sentence is returned as one unknown rule.
    """
    if isinstance(value, dict) and all(name.isdigit() for name in value):
        # pandas writes a whole column as a dict by row number. We cannot match its rows to the
        # puzzles, so each rule gets a name that will be refused.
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
