"""The tests that every solver must pass. In a pytest file of your own:

    from compare.conformance import Conformance

    class TestMine(Conformance):
        spec = "mine:option=2"

The solver runs as in a real run: in a worker, under limits, with every answer judged.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import ClassVar

import pytest

from compare.engine import registry
from compare.engine.lane import Lane, Setup
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.engine.worker import easy_puzzle
from compare.puzzles import generator
from compare.puzzles.entry import Entry
from compare.puzzles.traps import ClassicTraps
from solvers import Board, Puzzle

# Puzzles that have broken other solvers, and how many solutions each has.
HARD_CASES = {
    "11" + "." * 79: 0,
    ".99..5.1.85.4....2432......1...69.83.9.....6.62.71...9......1945....4.37.4.3..6..": 0,
    ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........": 0,
    ".1....7.....3..2...7...........71...6......4.3........4..5....3.2..8...........6.": 10_106,
    "..............3.85..1.2.......5.7.....4...1...9.......5......73..2.1........4...9": 1,
}
NINE = Board.of_size(9)


class Conformance:
    spec: ClassVar[str]
    timeout: ClassVar[float] = 10.0  # for an easy puzzle; a hard one gets a tenth, and may time out

    @pytest.fixture(scope="class")
    @classmethod
    def lane(cls) -> Iterator[Lane]:
        with contextlib.closing(Lane(Setup([parse_spec(cls.spec)], Settings()))) as lane:
            yield lane

    def solve(self, lane: Lane, puzzle: Puzzle, limit: int = 1, hard: bool = False) -> Row:
        timeout = self.timeout / 10 if hard else self.timeout
        lane.settings = replace(lane.settings, solutions=limit, timeout=timeout)
        (row,) = lane.solve(Entry(puzzle))
        assert row.status not in ("wrong", "error", "memory"), f"{puzzle}: {row.detail}"
        assert hard or row.status != "timeout", f"{puzzle}: {row.detail}"
        return row

    def expect(self, row: Row, status: str, solutions: int) -> None:
        """This answer, unless the solver has said that it may not get that far."""
        name = parse_spec(self.spec).name
        may_stick = name and not registry.adapter(name).solver.complete
        if row.status not in ("unsupported", "timeout", "stuck" if may_stick else ""):
            assert (row.status, len(row.reply.solutions)) == (status, solutions), row.entry.puzzle

    def test_solves_an_easy_puzzle(self, lane: Lane) -> None:
        rows = [self.solve(lane, easy_puzzle(Board.of_size(size))) for size in (9, 4, 16)]
        assert "solved" in [row.status for row in rows]

    @pytest.mark.parametrize("box", ["2x2", "2x3", "3x2", "1x5", "3x3", "3x4", "4x4", "5x5"])
    def test_every_board(self, lane: Lane, box: str) -> None:
        self.expect(self.solve(lane, easy_puzzle(Board.of_box(box))), "solved", 1)

    def test_a_full_grid_is_its_own_solution(self, lane: Lane) -> None:
        self.expect(self.solve(lane, generator.full_grid(NINE, Random(0)), 2), "solved", 1)

    @pytest.mark.parametrize("unit", [0, 1, 2], ids=["row", "column", "box"])
    def test_clashing_givens_have_no_solution(self, lane: Lane, unit: int) -> None:
        for puzzle in (
            generator.full_grid(NINE, Random(unit)),
            ClassicTraps(NINE).dense(Random(unit)),
        ):
            clashing = generator.with_clash(puzzle, Random(0), unit)
            self.expect(self.solve(lane, clashing), "unsolvable", 0)

    @pytest.mark.parametrize(("limit", "found"), [(2, 2), (12, 12), (13, 12)])
    def test_counts_solutions(self, lane: Lane, limit: int, found: int) -> None:
        # 4x4 has 288 grids, and so 12 with a given first row.
        self.expect(self.solve(lane, Puzzle.parse("1234" + "." * 12), limit), "solved", found)

    def test_keeps_nothing_between_puzzles(self, lane: Lane) -> None:
        one, other = (generator.graded(NINE, "easy", Random(seed)) for seed in (1, 2))
        first, _, again = (self.solve(lane, puzzle, hard=True) for puzzle in (one, other, one))
        facts = next(iter(lane.workers.values())).facts
        if facts and facts.deterministic and "timeout" not in (first.status, again.status):
            assert (first.answer, first.reply.counters) == (again.answer, again.reply.counters)

    @pytest.mark.parametrize("line", HARD_CASES, ids=range(len(HARD_CASES)))
    def test_puzzles_that_have_broken_others(self, lane: Lane, line: str) -> None:
        count = min(HARD_CASES[line], 2)
        row = self.solve(lane, Puzzle.parse(line), 2, hard=True)
        if row.status == "unsupported":
            row, count = self.solve(lane, Puzzle.parse(line), hard=True), min(count, 1)
        self.expect(row, "solved" if count else "unsolvable", count)

    @pytest.mark.parametrize("size", [4, 6, 9])
    def test_odd_puzzles_get_no_wrong_answer(self, lane: Lane, size: int) -> None:
        rng = Random(size)
        for make in ClassicTraps(Board.of_size(size)).makers.values():
            self.solve(lane, make(rng), rng.choice([1, 1, 3]), hard=True)
