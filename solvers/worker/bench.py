"""Timing one solve, and turning whatever the solver did into a reply."""

import operator
import sysconfig
import traceback
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from solvers.contract import Answer, Solver, SolverFault
from solvers.foreign import Foreign
from solvers.puzzle import Board, Grid, Puzzle
from solvers.worker import usage, yardsticks
from solvers.worker.wire import Reply

LONG_S = 200e-6  # a shorter solve cannot have started a process or filled much memory
REWARM_S = 200e-6  # a solver that is quicker than this on the warm-up repeats it before its turn
YARDSTICK_EVERY_S = 0.04


class Bench:
    """Times one solver."""

    def __init__(self, solver: Solver | Foreign) -> None:
        self.solver = solver
        self.foreign = solver if isinstance(solver, Foreign) else None
        self.call = solver.call if isinstance(solver, Foreign) else solver.solve
        self.quick_puzzles: list[Puzzle] = []
        self.meter = usage.Meter()
        self.yardsticks, self.due_at = (0.0, 0.0, 0.0), 0.0
        self.solves = self.due_after = 0

    def warm_up(self, puzzle: Puzzle) -> Reply:
        reply = self.time(puzzle, 1)
        if not reply.failure and reply.wall_s < 0.1:
            again = self.time(puzzle, 1)
            if not again.failure and again.wall_s < REWARM_S:
                self.quick_puzzles = [*self.quick_puzzles[-1:], puzzle]
        return reply

    def solve(self, puzzle: Puzzle, limit: int, first: bool) -> Reply:
        """Time a puzzle of the run; `first` of this solver's turn."""
        self.solves += 1
        if first or self.solves >= self.due_after or perf_counter() > self.due_at:
            self.calibrate()
        return self.time(puzzle, limit)

    def calibrate(self) -> None:
        """Time the yardsticks. They, and other solvers, have had the processor's caches, so a
        quick solver then takes them back.
        """
        self.yardsticks = yardsticks.measure()
        # The machine's speed changes within milliseconds, so even the shortest run needs many.
        self.due_after = self.solves + max(6, self.solves // 32)
        self.due_at, until = perf_counter() + YARDSTICK_EVERY_S, perf_counter() + REWARM_S / 2
        while self.quick_puzzles and perf_counter() < until:
            for puzzle in self.quick_puzzles:
                self.time(puzzle, 1)
        self.meter.read(0, 0)

    def time(self, puzzle: Puzzle, limit: int) -> Reply:
        foreign, call = self.foreign, self.call
        if not self.solver.supports(puzzle.board):
            size, box = puzzle.board.size, puzzle.board.box
            return Reply("unsupported", 0, 0, note=f"no {size}x{size} boards with {box} boxes")
        if limit > 1 and not self.solver.counts:
            return Reply("unsupported", 0, 0, note="it cannot look for a second solution")
        question: Any = foreign.pose(puzzle) if foreign else puzzle
        error = None

        cpu = process_time()
        start = perf_counter()
        try:
            answer = call(question, limit)
        except BaseException as raised:  # sys.exit too
            error = raised
        wall = perf_counter() - start
        cpu = process_time() - cpu

        wait, peak = 0.0, 0
        if wall > LONG_S or wall - cpu > LONG_S / 10 or self.meter.has_children:
            cpu, wait, peak = self.meter.read(wall, cpu)
        if error is None:
            try:
                if foreign:
                    answer = foreign.interpret(puzzle, question, answer)
                read = _read(answer, puzzle.board.cells)
                return Reply("", wall, cpu, wait, self.yardsticks, *read, peak)
            except Exception as unreadable:
                error = unreadable
        failure = "memory" if isinstance(error, MemoryError) else "error"
        return Reply(failure, wall, cpu, wait, self.yardsticks, note=explain(error))


class Idle(Solver):
    """Does nothing, so the time that it gets is the clock's own."""

    answer = Answer([], False)

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        return self.answer


def floor() -> float:
    """The median time reported for a solver that does nothing."""
    bench, puzzle = Bench(Idle()), Puzzle(Board.of_size(9), bytes(81))
    return sorted(bench.time(puzzle, 1).wall_s for _ in range(201))[100]


def _read(
    answer: Answer, cells: int
) -> tuple[tuple[Grid, ...], bool, Grid | None, dict[str, int], str]:
    if not isinstance(answer, Answer):
        raise SolverFault(f"returned {answer!r:.60}, not an Answer")
    return (
        tuple([_grid(solution, cells) for solution in answer.solutions]),
        bool(answer.exhausted),
        None if answer.partial is None else _grid(answer.partial, cells),
        {str(name): int(count) for name, count in answer.counters.items()},
        str(answer.note),
    )


def _grid(digits: Sequence[int], cells: int) -> Grid:
    if len(digits) != cells:
        raise SolverFault(f"returned a grid of {len(digits)} cells, not {cells}")
    if type(digits) is bytes:
        return digits
    try:
        return bytes(list(digits))
    except (TypeError, ValueError):
        return bytes(map(_digit, digits))


def _digit(value: Any) -> int:
    """A number as a byte. One that does not fit is a wrong answer, and not an unreadable one."""
    try:
        number = (
            int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
        )
    except TypeError:
        raise SolverFault(f"returned {value!r:.30} in a cell, not an int") from None
    return number if 0 <= number < 255 else 255


def explain(error: BaseException) -> str:
    """The last line of a traceback, and the last place in it that is the solver's own."""
    if isinstance(error, SolverFault):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({Path(error.filename or '').name}:{error.lineno})"
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    ours = Path(__file__).parent
    not_theirs = (str(ours), str(ours.parent / "function.py"), "<frozen")
    standard = sysconfig.get_path("stdlib")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        in_standard = frame.filename.startswith(standard) and "-packages" not in frame.filename
        if not (in_standard or frame.filename.startswith(not_theirs)):
            return f"{text} ({Path(frame.filename).name}:{frame.lineno} in {frame.name})"
    return text
