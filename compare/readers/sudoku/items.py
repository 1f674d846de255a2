"""What the reader of a format finds in a file, before any of it is taken as a puzzle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from compare.readers.found import Found
from compare.readers.sudoku.leftovers import Leftover
from compare.readers.sudoku.names import Fields

MAX_DEPTH = 32
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH}"

KeyPath = tuple[str | int, ...]  # the keys and list positions that lead to a part of a document


@dataclass(slots=True)
class FlatRecord:
    """One puzzle, as a text or a list of cells, and the fields that stand beside it."""

    line: int
    value: Any
    fields: Fields | None = None
    leftovers: tuple[Leftover, ...] = ()
    # If true, a table's header says that this is a puzzle, whatever it looks like.
    in_table: bool = False


@dataclass(slots=True)
class NestedRecord:
    """Nested lists and dicts, with puzzles at any place in them."""

    line: int
    value: Any
    # Given a path, this returns its line. It is set for a document that may span many lines.
    line_of: Callable[[KeyPath], int] | None = None
    must_hold_puzzle: bool = False


class Heading(NamedTuple):
    """A line of text that is no puzzle, no row of one, and no comment."""

    line: int
    text: str


Item = FlatRecord | NestedRecord | Heading | Leftover | Found
