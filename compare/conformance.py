"""The tests that every solver must pass. In a pytest file of your own:

    from compare.conformance import Conformance

    class TestMine(Conformance):
        spec = "mine:option=2"

The solver runs as in a real run: in a worker, under limits, with every answer judged.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random
from typing import ClassVar

import pytest

from compare.api.fuzzing import CHECKED, with_known_rules
from compare.engine import registry
from compare.engine.lane import Lane, Setup
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, parse_spec
from compare.puzzles.generating import generator, traps, variant_generator
from compare.puzzles.generating.random_models import random_model
from compare.readers.entry import Entry
from compare.verify import rules
from compare.verify.status import Status
from solvers import Board, Model, Problem, Puzzle
from solvers.worker.warm_up import easy_puzzle

# Puzzles that have broken other solvers, and how many solutions each has.
HARD_CASES = {
    "11" + "." * 79: 0,
    ".99..5.1.85.4....2432......1...69.83.9.....6.62.71...9......1945....4.37.4.3..6..": 0,
    ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........": 0,
    ".1....7.....3..2...7...........71...6......4.3........4..5....3.2..8...........6.": 10_106,
    "..............3.85..1.2.......5.7.....4...1...9.......5......73..2.1........4...9": 1,
}
NINE = Board.of_size(9)
RECALL = 20  # a solver that is this many times as quick on a second solve has cached its answer


class Conformance:
    """The tests, as a base class for pytest. A subclass names its solver in `spec`."""

    spec: ClassVar[OneSolver]
    # The time limit of a solve, in seconds. A puzzle that needs a long search gets a tenth of it.
    timeout: ClassVar[float] = 10.0
    # The kinds of problem to test besides classic Sudoku. By default these are all the kinds that
    # the solver takes, or none if the solver is told only a grid's digits. Naming a kind here says
    # that the solver knows that kind's rules.
    kinds: ClassVar[tuple[str, ...] | None] = None
    # The indexes in `HARD_CASES` of the puzzles that the solver cannot finish. If this is set, the
    # solver must answer the others, so that no test is skipped because a machine is slow.
    too_hard: ClassVar[tuple[int, ...] | None] = None
    # The accepted reasons for the status `unsupported`, each as a part of the message. If this is
    # set, any other reason fails the test.
    declines: ClassVar[tuple[str, ...] | None] = None

    @pytest.fixture(scope="class")
    @classmethod
    def lane(cls) -> Iterator[Lane]:
        spec = with_known_rules(parse_spec(cls.spec), cls.kinds or ())
        with contextlib.closing(Lane(Setup([spec], Settings()))) as lane:
            yield lane

    def solve(self, lane: Lane, puzzle: Problem, limit: int = 1, hard: bool = False) -> Row:
        """Solve a problem, and fail if the row shows a bug. Only a `hard` puzzle may time out."""
        timeout = self.timeout / 10 if hard else self.timeout
        lane.settings = replace(lane.settings, solutions=limit, timeout=timeout)
        (row,) = lane.solve(Entry(puzzle))
        assert row.status not in (Status.WRONG, Status.ERROR, Status.MEMORY), (
            f"{puzzle.key}: {row.detail}"
        )
        assert hard or row.status != Status.TIMEOUT, f"{puzzle.key}: {row.detail}"
        if row.status == Status.UNSUPPORTED and self.declines is not None:
            allowed = any(words in row.detail for words in self.declines)
            assert allowed, f"{puzzle.key} is unsupported ({row.detail}), but `declines` lacks that"
        return row

    def count(
        self, lane: Lane, puzzle: Problem, solutions: int, limit: int, hard: bool = False
    ) -> None:
        """Solve a problem, and expect it to have this many solutions, counting only up to `limit`.

        A solver that cannot count is asked for one solution instead.
        """
        row = self.solve(lane, puzzle, limit, hard)
        if row.status == Status.UNSUPPORTED and limit > 1:
            limit = 1
            row = self.solve(lane, puzzle, limit, hard)
        self.expect(row, Status.SOLVED if solutions else Status.UNSOLVABLE, min(solutions, limit))

    def expect(self, row: Row, status: Status, solutions: int) -> None:
        """Assert that a row has this status and this number of solutions. A timeout or an
        unsupported problem neither passes nor fails the test.
        """
        if row.status == Status.TIMEOUT:
            pytest.xfail(f"no answer to check within {row.reply.wall_s:g} s")
        if row.status == Status.UNSUPPORTED:
            pytest.skip(f"it is unsupported: {row.detail}")
        if not (row.status == Status.STUCK and self.may_stick()):
            found = row.status, len(row.reply.solutions)
            assert found == (status, solutions), f"{row.entry.puzzle.key}: {row.detail}"

    def may_stick(self) -> bool:
        """Whether the solver has declared that it is incomplete, and so may end `stuck`."""
        spec = type(self).spec
        name = parse_spec(spec).name
        return not getattr(registry.adapter(name).solver if name else spec, "complete", True)

    def skip_unless_it_takes(self, lane: Lane, kind: str, problem: Problem) -> None:
        if self.kinds is not None:
            takes = kind in self.kinds
        else:
            is_adapter = next(iter(lane.workers.values())).spec.name
            takes = (
                bool(is_adapter) or self.solve(lane, traps.EASY_JIGSAW).status != Status.UNSUPPORTED
            )
        if not takes or self.solve(lane, problem).status == Status.UNSUPPORTED:
            assert not (takes and self.kinds), f"{kind} is unsupported, but `kinds` names it"
            pytest.skip(f"it does not take the kind {kind}")

    def test_solves_an_easy_puzzle(self, lane: Lane) -> None:
        rows = [self.solve(lane, easy_puzzle(Board.of_size(size))) for size in (9, 4, 16)]
        assert Status.SOLVED in [row.status for row in rows]

    @pytest.mark.parametrize("box", ["2x2", "2x3", "3x2", "1x5", "3x3", "3x4", "4x4", "5x5"])
    def test_every_board(self, lane: Lane, box: str) -> None:
        self.count(lane, easy_puzzle(Board.of_box(box)), 1, 1)

    def test_a_full_grid_is_its_own_solution(self, lane: Lane) -> None:
        self.count(lane, generator.full_grid(NINE, Random(0)), 1, 2)

    @pytest.mark.parametrize("unit", [0, 1, 2], ids=["row", "column", "box"])
    def test_clashing_givens_have_no_solution(self, lane: Lane, unit: int) -> None:
        dense = traps.ClassicTraps(NINE).dense(Random(unit))
        for puzzle in (generator.full_grid(NINE, Random(unit)), dense):
            self.count(lane, generator.with_clash(puzzle, Random(0), unit), 0, 1)

    @pytest.mark.parametrize(("limit", "found"), [(2, 2), (12, 12), (13, 12)])
    def test_counts_solutions(self, lane: Lane, limit: int, found: int) -> None:
        # There are 288 full 4x4 grids, so each of the 24 possible first rows occurs in 12.
        self.expect(self.solve(lane, Puzzle.parse("1234" + "." * 12), limit), Status.SOLVED, found)

    def test_keeps_nothing_between_puzzles(self, lane: Lane) -> None:
        (worker,) = lane.workers.values()
        puzzles = [generator.graded(NINE, "easy", Random(seed)) for seed in (1, 2, 3)]
        # A puzzle with many solutions is added, since its answer reveals the order of the search.
        grid = generator.full_grid(NINE, Random(4)).givens
        puzzles.append(Puzzle(NINE, bytes(digit * (digit > 4) for digit in grid)))
        first = [self.solve(lane, puzzle) for puzzle in puzzles]
        again = [self.solve(lane, puzzle) for puzzle in puzzles]
        _skip_unless_answered(first)
        recalled = [
            b.reply.cpu_s * RECALL < a.reply.cpu_s for a, b in zip(first, again, strict=True)
        ]
        assert not all(recalled), "it answers a puzzle that it has seen without solving it again"
        if _outcomes(first) != _outcomes(again):
            is_deterministic = worker.facts and worker.facts.deterministic
            is_random = not is_deterministic and self.varies_by_chance(lane, puzzles)
            assert is_random, "its answers or its counters depend on the puzzles that came before"

    def varies_by_chance(self, lane: Lane, puzzles: list[Puzzle]) -> bool:
        """Whether two rounds of solving differed by chance, and not because the solver kept state.

        A solver that is a plain function does not declare whether it is deterministic, so both
        rounds are repeated in fresh processes. Kept state changes the second round in the same way
        in each process, and chance does not.
        """
        (worker,) = lane.workers.values()
        trials = []
        for _ in range(3):
            worker.close()
            first = _outcomes([self.solve(lane, puzzle) for puzzle in puzzles])
            second = _outcomes([self.solve(lane, puzzle) for puzzle in puzzles])
            trials.append((first, second))
        return any((first, second) != trials[0] or first == second for first, second in trials)

    @pytest.mark.parametrize("line", HARD_CASES, ids=range(len(HARD_CASES)))
    def test_puzzles_that_have_broken_others(self, lane: Lane, line: str) -> None:
        # A solver may time out on these puzzles, but not on one whose givens already clash.
        puzzle = Puzzle.parse(line)
        if self.too_hard is not None and list(HARD_CASES).index(line) in self.too_hard:
            self.solve(lane, puzzle, 2, hard=True)  # Any answer that comes is still verified.
            pytest.skip("`too_hard` names it")
        hard = self.too_hard is None and not rules.clash(puzzle)
        self.count(lane, puzzle, HARD_CASES[line], 2, hard)

    @pytest.mark.parametrize("size", [4, 6, 9])
    def test_odd_puzzles_get_no_wrong_answer(self, lane: Lane, size: int) -> None:
        rng = Random(size)
        rows = []
        classic = traps.ClassicTraps(Board.of_size(size))
        for name, make in classic.makers.items():
            is_easy = size == 4 or name in classic.easy_makers
            rows.append(self.solve(lane, make(rng), rng.choice([1, 1, 3]), hard=not is_easy))
        _skip_unless_answered(rows)

    @pytest.mark.parametrize("kind", variant_generator.KINDS)
    def test_variants(self, lane: Lane, kind: str) -> None:
        rng, make = Random(0), traps.VariantTraps(kind, 4).make
        self.skip_unless_it_takes(lane, kind, make(rng))
        for problem in (make(rng) for _ in range(8)):
            assert problem.variant
            self.count(lane, problem, len(variant_generator.solutions(problem.variant, 3)), 3)

    def test_models(self, lane: Lane) -> None:
        rng = Random(0)
        self.skip_unless_it_takes(lane, "model", random_model(rng))
        for model in (random_model(rng) for _ in range(40)):
            self.count(lane, model, len(rules.brute_force(model)), 20)

    def test_objectives(self, lane: Lane) -> None:
        variables = {"a": list(range(-3, 5)), "b": [-2, 0, 5], "c": [0, 1, 2, 3]}
        self.skip_unless_it_takes(lane, "model", Model(variables, []))
        for constraint, objective, sense in product(
            ["a + b != 2 * c", "a * b > 20"], ["3*a - b*c", "abs(a - b) % 3", "7"], (min, max)
        ):
            model = Model(variables, [constraint], **{f"{sense.__name__}imize": objective})  # type: ignore[arg-type]
            values = [rules.objective_value(model, each) for each in rules.brute_force(model)]
            row = self.solve(lane, model)
            # A complete adapter must prove its optimum. Any other solver may stop at `feasible`.
            must_prove = parse_spec(type(self).spec).name and not self.may_stick()
            if must_prove or row.status != Status.FEASIBLE:
                self.expect(row, Status.SOLVED if values else Status.UNSOLVABLE, bool(values))
            if row.status == Status.SOLVED:
                assert rules.objective_value(model, row.answer) == sense(values)


def _skip_unless_answered(rows: list[Row]) -> None:
    if not any(row.status in CHECKED for row in rows):
        pytest.skip(f"no answer came, so nothing was tested: {rows[0].detail or rows[0].status}")


def _outcomes(rows: list[Row]) -> list[object]:
    return [(row.answer, row.reply.counters) for row in rows]
