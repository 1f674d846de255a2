"""What the fields of a record are: a puzzle, its answer, metadata, a rule, or left over."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from compare.readers.streams import plain
from compare.readers.sudoku.cells import Misread, digits_of
from compare.readers.sudoku.leftovers import could_be_rule
from compare.readers.sudoku.looks import is_other_numbers, is_puzzle
from compare.readers.sudoku.names import KNOWN, LEVELS, METADATA, SHAPES, VARIANTS, Fields, role_of

_NO_PUZZLES = ("solution", "rating", "shape", "rules")  # the roles of fields that hold none
ASIDES = ("id", "remark", "play")  # and of those that seldom do
_TEXTS = {*METADATA, "box", "size"}  # the roles of fields that are kept as text
_PLAIN_WORDS = "classic standard normal regular plain default sudoku rules apply none nan no false"
_OFF = ("0", "0.0", "false", "no", "nan", "[]", "none")
_HOLDS_PUZZLES = re.compile(r"'(puzzle|grid|board|size|variable)s?':|[\d.]{16}")


def puzzle_fields(fields: Fields) -> list[str]:
    """The names of the fields that hold a puzzle, or a list of them.

    A full grid counts only if there is nothing better beside it. So does an id or a remark, such as
    a game in progress, but neither stands in for a puzzle whose field is empty.
    """
    is_missing = any(not value and promises(key, value) for key, value in fields.items())
    others = (*_NO_PUZZLES, *ASIDES) if is_missing else _NO_PUZZLES
    firsts = {k: first_puzzle(v) for k, v in fields.items() if role_of(k) not in others}
    keys = [key for key, first in firsts.items() if first is not None]
    if len(keys) < 2:
        return keys

    def rank(key: str) -> tuple[bool, ...]:
        is_named = promises(re.sub(r"[\d_ ]", "", key), "") or LEVELS.search(key)
        is_stray = not is_named and is_puzzle(fields[key])  # one more grid is most likely a map
        return key != "problem", role_of(key) in ASIDES, is_full(firsts[key]), is_stray

    best = min(map(rank, keys))
    return [key for key in keys if rank(key) == best]


def is_empty_grid(fields: Fields, path: Sequence[str | int]) -> bool:
    """Do these fields give a grid's rules, and no givens? Deeper down, a size may be anything's."""
    stands_alone = not path or isinstance(path[-1], int) or role_of(path[-1]) == "puzzle"
    roles = set(map(role_of, fields))
    has_size = "size" in fields and (len(fields) == 1 or bool(roles & {"rules", "flag", "box"}))
    has_shape = any(isinstance(fields.get(key), list) for key in SHAPES)
    return has_shape or (stands_alone and (has_size or "shape" in roles))


def first_puzzle(value: Any) -> Any:
    items = value if isinstance(value, list) and not is_puzzle(value) else [value]
    return next(filter(is_puzzle, items), None)


def may_hold_more(key: str, value: Any, beside_puzzles: bool) -> bool:
    if role_of(key) in _NO_PUZZLES or (beside_puzzles and role_of(key) in ("remark", "play")):
        return False
    return isinstance(value, dict) or (isinstance(value, list) and first_puzzle(value) is None)


def runs_beside(key: str, value: Any, puzzles: list[Any]) -> bool:
    """Has it an item for each of the puzzles?"""
    if not (puzzles and isinstance(value, list) and len(value) == len(puzzles)):
        return False
    if key in SHAPES:  # or is it one grid's?
        return isinstance(value[0], list) and any(isinstance(v, list | dict) for v in value[0][:1])
    return bool(role_of(key)) or is_full(value[0])


def promises(key: str, value: Any) -> bool:
    holds_fields = isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))
    return key.lower() in ("puzzle", "sudoku", "quiz", "grid", "board") and not holds_fields


def sort_out(fields: Fields, outer: Fields) -> tuple[Fields, list[Any], Fields]:
    """What some fields say of a puzzle, on top of what is said around; answers; the rest."""
    about, answers, rest = outer.copy(), [], {}
    for key in reversed(fields):  # so the first of two ids wins
        value, role = fields[key], role_of(key)
        if role in _TEXTS and (type(value) is str or isinstance(value, int | float)):
            text = (text if (text := f"{value}").isascii() else plain(text)).strip()
            if role == "level":  # which is a rating if it is a fraction
                text = text.lower()
                role = "rating" if as_number(text) and not text.isdecimal() else role
            if text not in ("", "nan", "NaN"):
                about[role] = text
            if role == "id" and not text.isdecimal() and VARIANTS.search(text):
                rest[key] = value
        elif role == "solution":  # unless it is a count
            answers += [value] if value and (len(str(value)) > 6 or "=" in str(value)) else []
        elif says_more(key, value := _add_rule(about, key, value)):
            rest[key] = value
    if rest and not answers:  # a full grid under any name, unless it is a map
        full = [key for key, value in rest.items() if is_puzzle(value) and is_full(value)]
        answers = [rest.pop(key) for key in full if not is_other_numbers(digits_of(rest[key]))]
    return about, answers and answers[::-1], rest


def says_more(key: str, value: Any) -> bool:
    """Could a field that we have no use for be a rule? One number could not."""
    role = role_of(key)
    if role == "solution" or not _is_on(value):
        return False
    if role in ASIDES and (VARIANTS.search(f"{value!s:.2000}") or value is True):  # "knightMove"
        return True
    if isinstance(value, dict) and role != "play":
        numbers = [k for k, v in value.items() if str(v).isdigit() and not role_of(k)]
        is_table = bool(numbers) and role not in (*_TEXTS, "fact")
        return is_table or any(map(says_more, value, value.values()))
    if role in (*_TEXTS, *ASIDES) or (role == "fact" and not is_puzzle(value)):
        is_list = role != "play" and isinstance(value, list)
        return is_list and any(type(item) in (int, list, dict) for item in value)
    if not (key or isinstance(value, list)):
        return str(value)[0] not in "#/" and could_be_rule(str(value))
    return not as_number(str(value).lstrip("-")) or is_puzzle(value) or bool(VARIANTS.search(key))


def as_number(word: str) -> str:
    return word * word.replace(",", ".").replace(".", "", 1).isdecimal()


def is_full(value: object) -> bool:
    with suppress(Misread):
        return 0 not in digits_of(value)
    return False


def _is_on(value: object) -> bool:
    return bool(value) and str(value).lower() not in _OFF


def with_rule(about: Fields, key: str) -> Fields:
    """`about`, and the rule that a key such as "isDiagonal" or "thermo_puzzles" names."""
    name = re.sub(r"^(is|has)|sudokus?|puzzles?|[\W_]", "", key.lower())
    return about | {"rules": [*about.get("rules", []), name]}


def _add_rule(about: Fields, key: str, value: Any) -> Any:
    """Note the rules that a field states, and return what is left of it."""
    role = role_of(key)
    if role == "shape":
        about |= {key.lower(): value} if _is_on(value) or value == [] else {}
    elif role == "flag" and str(value).lower() in ("true", "1", "1.0", "yes"):
        about |= with_rule(about, key)
    elif role in ("rules", "kind") and not str(value).isdigit():  # which would be a count
        if not {*(named := _rules_in(key, value))} <= KNOWN and role == "kind":
            return value
        about |= {"rules": about.get("rules", []) + named} if named else {}
    elif isinstance(value, dict) and not _HOLDS_PUZZLES.search(str(value)):  # such as "options"
        return {k: v for k, v in value.items() if role_of(k) == "shape" or _add_rule(about, k, v)}
    else:
        return value
    return None


def _rules_in(key: str, value: Any) -> list[str]:
    """The rules that a text or a list names, or all of a sentence. An object switches them on."""
    if isinstance(value, dict):
        if all(map(str.isdigit, value)):  # a column as pandas writes it, which we cannot share out
            return [f"{word} by row number" for word in _rules_in(key, list(value.values()))]
        value = [v if role_of(k) == "id" else k for k, v in value.items() if _is_on(v)]
    if isinstance(value, list):
        value = [item.get("type", item) if isinstance(item, dict) else item for item in value]
    text = LEVELS.sub("", re.sub(r"\d+x\d+", "", str(value).lower())) * _is_on(value)
    words = [word for word in re.findall(r"\w[\w-]*", text) if word not in _PLAIN_WORDS.split()]
    return words if len(words) == 1 or {*words} <= KNOWN else [f"{key}: {value}"]
