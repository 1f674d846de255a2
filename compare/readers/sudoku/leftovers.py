"""Decides what to do with a *leftover*: anything beside a grid that the reader did not understand.

A leftover may state a rule of the puzzle, and its words do not show whether it does. But a grid
that was made for more rules than we have read usually has many solutions, or none. So we count the
grid's solutions without the leftover.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from compare.readers.entry import Entry
from compare.readers.found import Bad, Notice
from compare.text import one_line
from compare.verify.variant_search import GaveUp, search
from solvers import Problem, Puzzle
from solvers.bitboard import Bitboard

# The search of one grid gives up when its steps, times the grid's cells, pass this limit.
SEARCH_EFFORT = 100_000
# The search lists every way to fill each cage, so it is not tried if a cage has more than this.
MAX_CAGE_FILLINGS = 10_000
# This many grids are searched in plain Python before the compiled solver is loaded, since loading
# it takes about as long as those searches.
GRIDS_BEFORE_BITBOARD = 100
# On a board smaller than this, having one solution proves little, as it often happens by chance.
SMALLEST_TELLING_SIZE = 9
HOW_TO_STATE_RULES = "docs/variants.md shows how to state rules"

_DATE_OR_SIZE = re.compile(r"\d{4}([-/.]\d+){2}\S*|(\d+[-/.]){2}\d{4}|\d+(:\d\d){2}|\d+ ?x ?\d+")
_WHOLE_NUMBER = re.compile(r"(?<![\d.])\d{1,3}(?!\.?\d)")
_SIGN = re.compile(r"[<>^]|\|.*\|")
_WORD = re.compile(r"\b[^\W\d_]+\b")


class Origin(Enum):
    """Where a leftover comes from. This decides whether it can make us refuse its grid."""

    FIELD = auto()  # an unknown field of the grid's record
    KEY = auto()  # the unknown key or column that the grid stands under
    TEXT = auto()  # loose text or numbers
    # A comment or a known field. It never makes us refuse a grid, but it can cause a warning.
    REMARK = auto()
    # The grid's own numbers, when nothing says that they are a puzzle. Such a grid is refused if it
    # has no solution.
    BARE_NUMBERS = auto()


class Leftover(NamedTuple):
    """Something beside a grid that is not part of the problem as it was read."""

    origin: Origin
    line: int
    value: Any
    key: str = ""

    @property
    def quote(self) -> str:
        if self.origin is Origin.KEY:
            return one_line(f"the key {self.key!r}", 80)
        label = f"{self.key}: " if self.key else ""
        return one_line(f"{label}{self.value!r:.300}", 80)

    @property
    def has_numbers_or_signs(self) -> bool:
        """Whether the leftover has enough numbers or signs to be a rule. One or two numbers in a
        text are taken for an id or a rating, but any number in a list counts.
        """
        text = _DATE_OR_SIZE.sub(" ", str(self.value))
        allowed = 0 if isinstance(self.value, list | dict) else 2
        is_map = bool(re.search(r"(?<![\w.])\d{16}", text))
        return is_map or len(_WHOLE_NUMBER.findall(text)) > allowed or bool(_SIGN.search(text))


class Solutions(Enum):
    """How many solutions a grid has, in the words of a message."""

    NONE = "no solution"
    ONE = "one solution"
    MANY = "many solutions"
    UNKNOWN = "a number of solutions that is too slow to find"


class SolutionCounter:
    """Counts a grid's solutions up to two, quickly enough to do so for each grid of a file."""

    def __init__(self) -> None:
        self.searched = 0
        self.bitboard: Bitboard | None = None

    def count(self, problem: Problem) -> Solutions:
        if not (isinstance(problem, Puzzle) and problem.board.key == "3x3"):
            return _count_by_search(problem)
        if not self.bitboard:
            self.searched += 1
            if self.searched <= GRIDS_BEFORE_BITBOARD:
                solutions = _count_by_search(problem)
                if solutions is not Solutions.UNKNOWN:
                    return solutions
            self.bitboard = Bitboard()
        return _BY_NUMBER[len(self.bitboard.solve(problem, 2).solutions)]


_BY_NUMBER = (Solutions.NONE, Solutions.ONE, Solutions.MANY)


def _count_by_search(problem: Problem) -> Solutions:
    grid = problem.variant
    assert grid
    if any(grid.size ** len(cage.cells) > MAX_CAGE_FILLINGS for cage in grid.cages):
        return Solutions.UNKNOWN
    try:
        first_two = list(islice(search(grid, SEARCH_EFFORT // grid.cells), 2))
    except GaveUp:
        return Solutions.UNKNOWN
    return _BY_NUMBER[len(first_two)]


class LeftoverCheck:
    """Checks whether the leftovers beside a file's grids may be rules. No warning is repeated."""

    def __init__(self, skip_bad: bool) -> None:
        self.skip_bad = skip_bad
        self.counter = SolutionCounter()
        self.named_keys: set[tuple[str, Solutions]] = set()
        self.tried_remarks: set[str] = set()
        self.has_warned_of_remark = False

    def check(self, entry: Entry, leftovers: Sequence[Leftover]) -> list[Bad | Notice]:
        """Return one `Bad` if the grid is refused, or else any warnings about its leftovers."""
        leftovers = [each for each in leftovers if self._needs_check(each, entry.puzzle)]
        if not leftovers:
            return []
        grid = entry.puzzle
        if not grid.is_grid:  # A model states all its rules itself, so no leftover can be one.
            return []
        solutions = self.counter.count(grid)
        refusal = _refusal(leftovers, grid, solutions)
        if not refusal:
            return list(self._warnings(entry, leftovers, grid, solutions))
        line = refusal.line or entry.line
        if self.skip_bad:
            return [Notice(line, f"{refusal.cause}; it is taken anyway")]
        advice = f"{HOW_TO_STATE_RULES}; --skip-bad takes the grid as it was read"
        return [Bad(line, f"{refusal.cause} ({advice})")]

    def _needs_check(self, leftover: Leftover, problem: Problem) -> bool:
        """Whether a leftover needs checking. Most files have an id or a comment on every line, so
        each wording of a remark is checked only once.
        """
        if leftover.origin is not Origin.REMARK:
            return True
        wording = _wording(leftover.value)
        if not wording or self.has_warned_of_remark or wording in self.tried_remarks:
            return False
        # A variant's rules have been stated, and a remark probably only repeats them.
        if problem.kind != "classic":
            return False
        self.tried_remarks.add(wording)
        return True

    def _warnings(
        self, entry: Entry, leftovers: list[Leftover], grid: Problem, solutions: Solutions
    ) -> Iterator[Notice]:
        remarks = [each for each in leftovers if each.origin is Origin.REMARK]
        if remarks and solutions in (Solutions.NONE, Solutions.MANY):
            self.has_warned_of_remark = True
            quotes = ", ".join(remark.quote for remark in remarks[:3])
            text = f"{_reading(grid, solutions)}; no rule is taken from {quotes}"
            yield Notice(entry.line, f"{text} ({HOW_TO_STATE_RULES})")
        for leftover in leftovers:
            if leftover.origin in (Origin.REMARK, Origin.BARE_NUMBERS):
                continue
            # We warn once for each key. The number that the XML reader adds to a repeated tag is
            # removed, and all loose text shares the key "".
            key = leftover.key.rstrip("0123456789 ")
            if (key, solutions) not in self.named_keys:
                self.named_keys.add((key, solutions))
                text = f"{leftover.quote} is not taken as a rule; {_reading(grid, solutions)}"
                yield Notice(leftover.line or entry.line, text)


def _refusal(leftovers: list[Leftover], grid: Problem, solutions: Solutions) -> Bad | None:
    """The reason to refuse a grid whose leftovers may be rules, or None if it is accepted."""
    unplaced = [each for each in leftovers if each.origin not in _NO_RULES]
    if unplaced and solutions in (Solutions.NONE, Solutions.MANY):
        suspect = max(unplaced, key=lambda each: (each.has_numbers_or_signs, len(each.quote)))
        cause = f"{suspect.quote} is not understood, and may be a rule"
        return Bad(suspect.line, f"{cause}: {_reading(grid, solutions)}")
    for leftover in unplaced:
        if solutions is Solutions.UNKNOWN:
            is_suspect = leftover.has_numbers_or_signs or leftover.value is True
        else:
            is_suspect = _size(grid) < SMALLEST_TELLING_SIZE and leftover.has_numbers_or_signs
        if is_suspect:
            return Bad(leftover.line, f"{leftover.quote} is not understood, and looks like a rule")
    for leftover in leftovers:
        if leftover.origin is Origin.BARE_NUMBERS and solutions is Solutions.NONE:
            cause = f"the numbers {leftover.quote} may be no Sudoku"
            return Bad(leftover.line, f"{cause}: {_reading(grid, solutions)}")
    return None


_NO_RULES = (Origin.REMARK, Origin.BARE_NUMBERS)


def _reading(grid: Problem, solutions: Solutions) -> str:
    size = _size(grid)
    return f"read as {size}x{size} {grid.kind}, the grid has {solutions.value}"


@lru_cache(1024)
def _wording(text: str) -> str:
    """The words of a text without its numbers, so that "Book 1" and "Book 2" are alike."""
    return " ".join(_WORD.findall(text[:300].replace("_", " ")))


def _size(grid: Problem) -> int:
    if isinstance(grid, Puzzle):
        return grid.board.size
    assert grid.variant
    return grid.variant.size
