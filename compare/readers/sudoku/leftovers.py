"""What a file says that we cannot place, and whether its grid is a whole puzzle without it.

The grid is the evidence: one that was made for more rules than we read has many solutions, or none.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from compare.readers.entry import Entry
from compare.readers.found import Bad, Found, Notice
from compare.readers.sudoku.looks import is_other_numbers, is_puzzle
from compare.readers.sudoku.names import OUR_WORDS, VARIANTS, role_of
from compare.text import one_line
from compare.verify.variant_search import GaveUp, search
from solvers import Problem, Puzzle, Variant

TRIALS = 1000  # grids of a file that are solved for one key; a million would take an hour
SEARCH = 100_000  # steps times cells, for one grid
GUESS = "the layout"  # the name of a leftover which says that its grid may be no grid at all
GROUP = "the group"  # and of one which is the key that its grid stands under
HOW = "docs/variants.md shows how to state rules"

# A date, a time, "9x9" or "9 9", "3/50", "7.2", ">1000", an address, a file's name or a UUID.
_NO_NUMBERS = re.compile(
    r"\d{4}([-/.]\d+){2}\S*|(\d+[-/.]){2}\d{4}|\b(19|20)\d\d\b|\d+(:\d\d){2}|\d+ ?x ?\d+|^>\d+$"
    r"|^\W*(?P<side>\d+)\W+(?P=side)\W*$|(?<!\S)\d+/\d+(?!\S)|(?<![\d.])\d+(\.\d+|e-\d+)(?![\d.])"
    r"|\w+://\S+|(?<!\S)[\w/-]+\.[a-z]{2,4}$|\b\w{8}(-\w{4}){3}-\w{12}"
)
_OF_CELLS = re.compile(r"r\dc\d.*r\dc\d|\b(sums?|adds? up)\b.*\d")
_CELL_OR_SIGN = re.compile(r"'([rR]\d+[cC]\d+|[<>])'")
# What rules are listed with: whole numbers, signs, walls, the A of "A1", and runs of a label.
_PIECES = re.compile(r"(?<![\d.])\d{1,3}(?!\.?\d)|[<>^|]|\b[A-Z](?=\d)|([^\W\d])(?=\1)")
_SWITCH = re.compile(r"(^|[:=] *)'?(true|yes|on)'?$", re.IGNORECASE)


class Leftover(NamedTuple):
    line: int
    quote: str
    name: str = ""  # its key. Without one it is loose text, which may be about either neighbour


Part = Found | Leftover  # what a record gives


@lru_cache(4096)
def could_be_rule(text: str, spare: int = 0) -> bool:
    """A title or a log has a word for each number, but for `spare`. "aabbbc" is no word."""
    tokens = re.findall(r"[^\W_]+", text := _NO_NUMBERS.sub(" ", text[:300]).lower())
    if _SWITCH.search(text) or VARIANTS.search(text) or _OF_CELLS.search(text):
        return True
    if words := sum(word.isalpha() and len(set(word)) > max(1, len(word) / 2) for word in tokens):
        return len(re.findall(r"\d\w*", text)) > words + spare
    return bool(re.search(r"[<>^]|\b[^\W\d]{4,}\b", text)) or len(tokens) > 1 + spare


def is_label(key: str, value: Any) -> bool:
    """A name, a few plain words or a list of tags, such as a source. It refuses no grid."""
    text, name = f"{value!s:.300}", f"{value}-sudoku" if role_of(key) == "kind" else key
    if not key or is_puzzle(value) or (type(value) in (list, dict) and re.search(r"[\d{]", text)):
        return False
    is_sentence = len(re.findall(r" [a-z]", text)) > 4
    return not (is_sentence or VARIANTS.search(name) or could_be_rule(text))


def as_guess(entry: Entry, cells: Sequence[Any], follows_a_grid: bool) -> list[Part]:
    """Nothing says that these cells are a puzzle. They may be regions, signs or other numbers."""
    grid, is_bare = entry.puzzle, "." not in cells and (type(cells) is list or "," in cells)
    if type(grid) is not Puzzle:
        return [entry]
    size, digits = grid.board.size, grid.givens
    may_be_map = digits.count(digits[0]) == size and digits[:size] != digits[-size:]
    if not (is_bare or (may_be_map and digits.count(0) <= size)):
        return [entry]
    quote = repr(" ".join(map(str, digits)))
    if is_other_numbers(digits):
        return [Leftover(entry.line, quote)]
    if follows_a_grid and 0 < max(digits) < 3 and (size > 4 or grid.clues < 4):
        return [entry, Leftover(entry.line, quote, "signs")]
    is_guess = is_bare and (size < 9 or "" in list(cells))
    return [entry, Leftover(entry.line, quote, GUESS)] if is_guess else [entry]


def weigh(
    problem: Problem, leftovers: list[Leftover], trials: Counter[str], skip_bad: bool
) -> Iterator[Bad | Notice]:
    """Refuse the grid, or warn once of each name. `trials` counts the grids tried for a name."""
    leftovers = [x for x in leftovers if trials[x.name] < TRIALS and not _is_heeded(x, problem)]
    if not (leftovers and (grid := problem.variant)):  # any other model states all its rules
        return
    count = None
    with suppress(GaveUp):
        if isinstance(problem, Puzzle):  # the search does not suit large cages
            count = len(list(islice(search(grid, SEARCH // grid.cells), 2)))
    for left in sorted(leftovers, key=lambda left: (left.name == GUESS, -len(left.quote))):
        if doubt := _doubt(left, grid, count):
            taken, refused = f"{doubt}; it is taken anyway", f"{doubt} ({HOW}; or see --skip-bad)"
            yield Notice(left.line, taken) if skip_bad else Bad(left.line, refused)
            return
    for line, quote, name in reversed({left.name: left for left in leftovers[::-1]}.values()):
        trials[name] += 1
        if name != GUESS and (count in (0, 2) if name == GROUP else trials[name] in (1, TRIALS)):
            yield ignored(line, quote, "; no more grids are tried" * (trials[name] == TRIALS))


def ignored(line: int, quote: str, more: str = "") -> Notice:
    return Notice(line, f"{one_line(quote, 80)} is not taken as a rule{more} ({HOW})")


def _is_heeded(left: Leftover, problem: Problem) -> bool:
    """A title may say "killer" of a grid that has its cages."""
    names = [name.lower() in problem.kind for name in VARIANTS.findall(left.quote)]
    return bool(names) and all(names) and not (VARIANTS.search(left.name) or _is_list(left.quote))


def _is_list(quote: str) -> bool:
    words = len(re.findall(r"(?<!['\w])[^\W\d]{3,}(?=\W)", quote))  # a log has many
    pieces = _PIECES.findall(_NO_NUMBERS.sub("", quote))
    return len(pieces) > max(3, 2 * words) or bool(not words and re.search("[<>^]", quote))


def _doubt(left: Leftover, grid: Variant, count: int | None) -> str:
    """Why the grid cannot be taken without this. `count` is of its solutions, if that is known."""
    quote, has = one_line(left.quote, 80), "many solutions" if count else "no solution"
    has = f"read as {grid.size}x{grid.size} {grid.kind}, the grid has {has}"
    if left.name in (GUESS, GROUP):
        return f"the numbers {quote} may be no Sudoku: {has}" * (left.name == GUESS and count == 0)
    if count in (0, 2):
        return f"{quote} is not understood, and may be a rule: {has}"
    is_list = _is_list(left.quote)
    is_named = _CELL_OR_SIGN.search(left.quote) or (is_list and OUR_WORDS.search(quote))
    # A small grid often has one solution by chance.
    is_unproved = (is_list and grid.size < 9) or (not count and (is_list or _SWITCH.search(quote)))
    return f"{quote} is not understood, and looks like a rule" if is_named or is_unproved else ""
