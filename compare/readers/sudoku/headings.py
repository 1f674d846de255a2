"""Taking apart the words that stand above a grid, or on a puzzle's line."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from compare.readers.found import Bad
from compare.readers.sudoku.fields import is_number
from compare.readers.sudoku.items import FlatRecord
from compare.readers.sudoku.leftovers import Leftover, Origin
from compare.readers.sudoku.looks import is_full, is_puzzle
from compare.readers.sudoku.names import LEVEL_NAME, Fields, Role, role_of

_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w-]|\.\d)")
_AUTHOR = re.compile(r"\((.+)\)|\bby (.+)")
_BOARD_SIZE = re.compile(r"\b\d\d? ?x ?\d\d?\b")
_WORD_OR_SIGN = re.compile(r"\w+|[<>^]")
# The roles of the words that only label a puzzle, as "Grid" does in "Grid 01".
_LABELS = (Role.PUZZLE, Role.SOLUTION, Role.ID, Role.LEVEL, Role.RATING)
# Up to this many whole numbers after a puzzle on its line are taken as a rating or a count.
MAX_WHOLE_NUMBERS = 2


class Title(NamedTuple):
    """What a heading such as "3 Easy (a student)" says."""

    fields: Fields  # its id, level and author
    is_placed: bool  # whether those fields account for the whole heading
    announces_answer: bool


def read_title(text: str, rules: Collection[str]) -> Title:
    """Find the id, level and author in a heading. `rules` names the rules that are already in
    force, and a heading that repeats one of them still counts as understood.
    """
    fields: Fields = {}
    rest = _BOARD_SIZE.sub("", text)
    number = _NUMBER.search(rest)
    if number:
        fields["id"] = number[0]
        rest = _NUMBER.sub("", rest, count=1)
    author = _AUTHOR.search(rest)
    levels = LEVEL_NAME.findall(rest)
    if len(levels) == 1:
        fields["level"] = levels[0]
        rest = LEVEL_NAME.sub("", rest)
    if number and author:
        fields["author"] = author[1] or author[2]
        # Without a level, the text in brackets may as well be a rule, as in "Puzzle 3 (windoku)".
        if author[2] or levels:
            rest = _AUTHOR.sub("", rest)
    words = _WORD_OR_SIGN.findall(rest)
    is_placed = all(role_of(word) in _LABELS or word.lower() in rules for word in words)
    announces_answer = bool(words) and role_of(words[0]) is Role.SOLUTION
    return Title(fields, is_placed, announces_answer)


def read_puzzle_line(line: int, words: Sequence[str], comment: str) -> FlatRecord | Bad:
    """Read a puzzle's line outside a table. An id may come before the puzzle, and a solution, a
    rating or a level may follow it.
    """
    grids = [position for position, word in enumerate(words) if is_puzzle(word)]
    # An id of 16 digits looks like a 4x4 puzzle, so a larger grid on the line is preferred.
    start = next((position for position in grids if len(words[position]) > 25), grids[0])
    grids = [at for at in grids if at in (start, start + 1) or len(words[at]) > 70]
    puzzle, *others = [words[position] for position in grids]
    if others:
        puzzle, *others = sorted([puzzle, *others], key=is_full)
    if any(len(other) == len(puzzle) and not is_full(other) for other in others):
        return Bad(line, "there are two puzzles on the line")

    fields: Fields = {}
    before = list(words[:start])
    after = [words[at] for at in range(start, len(words)) if at not in grids]
    for side in (before, after):
        _take_level(side, fields)
    if before:
        fields["id"] = " ".join(before)
    if after and is_number(after[0]):
        fields["rating"] = after[0]
    for number, other in enumerate(others, 2):
        fields[f"grid {number}"] = other

    leftovers = []
    if comment:
        leftovers.append(Leftover(Origin.REMARK, line, comment))
    if not (_is_id(before) and _are_ratings(after)):
        leftovers.append(Leftover(Origin.TEXT, line, " ".join(before + after)))
    return FlatRecord(line, puzzle, fields, tuple(leftovers))


def _take_level(words: list[str], fields: Fields) -> None:
    """Move a level from the words to the fields, unless it is part of a sentence."""
    if not words or len(words) > 4:
        return
    text = " ".join(words)
    level = LEVEL_NAME.search(text)
    if level:
        fields.setdefault("level", level[0])
        words[:] = (text[: level.start()] + text[level.end() :]).split()


def _is_id(words: list[str]) -> bool:
    """Whether the words can be an id, which is one word. A label such as "Puzzle" is ignored."""
    if len(words) > 1:
        words = [word for word in words if role_of(word) not in _LABELS and word not in "-*"]
    return len(words) < 2 and not any("<" in word or ">" in word for word in words)


def _are_ratings(words: list[str]) -> bool:
    whole_numbers = sum(map(str.isdecimal, words))
    return whole_numbers <= MAX_WHOLE_NUMBERS and all(map(is_number, words))
