"""Solving one puzzle, and saying how many solutions it has."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.reference import Search, reference_for
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec
from compare.puzzles import rules
from compare.puzzles.entry import Entry


class Solved(NamedTuple):
    rows: list[Row]  # of the solvers asked for
    truth: Search  # up to two solutions
    reference: str


def solve(
    entry: Entry, specs: list[Spec], settings: Settings, warn: Callable[[str], None]
) -> Solved:
    for spec in specs:
        python_for(spec, warn)
    with contextlib.closing(Lane(Setup(specs, settings))) as lane:
        reference, rows = reference_for(entry.puzzle.board), lane.solve(entry)
        if rules.clash(entry.puzzle):
            return Solved(rows, Search((), True), "the rules")
        return Solved(rows, lane.reference.search(reference, [entry.puzzle], 2)[0], reference)
