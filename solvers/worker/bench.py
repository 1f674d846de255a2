"""Timing one solve."""

import os
from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time
from typing import Any

from solvers import Answer, Board, Model, Problem, Puzzle, Solver
from solvers.contract import Unsupported
from solvers.worker import looping, yardsticks
from solvers.worker.answers import explain, read_answer, type_and_place
from solvers.worker.caller import Caller
from solvers.worker.progress import Progress
from solvers.worker.usage import Meter
from solvers.worker.warm_up import easy_puzzle
from solvers.worker.wire import TIME_EVERY_CALL, Caveats, Clock, Reply, Send

LONG_S = 200e-6  # A solve shorter than this cannot have started a process or filled much memory.
# A solver that solves a warm-up puzzle in less than this solves it again after each calibration, to
# refill the processor's caches.
QUICK_S = 200e-6
CALIBRATE_EVERY_S = 0.04
NINE = Board.of_size(9)


class Bench:
    """Times one solver."""

    def __init__(
        self, solver: Solver, guardian: int, send: Send = lambda message: None, scratch: str = ""
    ) -> None:
        self.caller = Caller(solver)
        self.guardian = guardian
        self.send = send
        self.scratch = scratch
        self.timeout = 0.0
        self.meter = Meter(guardian)
        self.caveats = ""  # the caveats that were last sent to the engine
        self.has_rehearsed = False
        self.quick_puzzles: list[Problem] = []
        self.yardsticks = (0.0, 0.0, 0.0)
        self.solves = 0
        # The next calibration is due at this time, or after this many solves.
        self.calibrate_at = 0.0
        self.calibrate_after = 0

    def reset(self) -> None:
        """Reset what belongs to one process. This is called in each new fork of the worker."""
        self.meter = Meter(self.guardian)
        self.caveats = ""

    def warm_up(self, problem: Problem) -> Reply:
        if not self.has_rehearsed:
            self.caller.rehearse(problem if type(problem) is Puzzle else easy_puzzle(NINE))
            self.has_rehearsed = True
        reply = self.time(problem, 1)
        if not reply.failure and reply.wall_s < 0.1:
            again = self.time(problem, 1)
            if not again.failure and again.wall_s < QUICK_S and TIME_EVERY_CALL not in os.environ:
                self.quick_puzzles = [*self.quick_puzzles[-1:], problem]
        return reply

    def solve(self, problem: Problem, limit: int, starts_turn: bool, is_large: bool) -> Reply:
        """Time a problem of the run."""
        self.solves += 1
        if starts_turn or self.solves >= self.calibrate_after or perf_counter() > self.calibrate_at:
            self.calibrate()
        return self.time(problem, limit, is_large)

    def calibrate(self) -> None:
        """Time the yardsticks, which are fixed pieces of work that show the machine's speed.

        The yardsticks push the solver out of the processor's caches, as other solvers' turns do.
        That would add much to a quick solver's time, so a quick solver then repeats its warm-up.
        """
        self.yardsticks = yardsticks.measure()
        # The machine's speed changes within milliseconds, so even a short run calibrates often.
        self.calibrate_after = self.solves + max(6, self.solves // 32)
        self.meter.read(0, 0)
        self.calibrate_at = perf_counter() + CALIBRATE_EVERY_S
        until = perf_counter() + QUICK_S / 2
        while self.quick_puzzles and perf_counter() < until:
            for puzzle in self.quick_puzzles:
                self.time(puzzle, 1)

    def time(self, problem: Problem, limit: int, is_large: bool = False) -> Reply:
        """Time one solve. For a large problem, tell the engine when the timed part
        begins and ends.
        """
        caller, meter = self.caller, self.meter
        caller.build_s = 0.0
        progress = None
        try:
            taken, caveats = caller.as_taken(problem, limit)
            call, is_looped = self.method_for(problem, limit, caveats)
            question = taken if is_looped else caller.solver.before_solve(taken)
            if problem.sense:
                progress = Progress(problem, taken, self.send, self.scratch, self.timeout)
        except Exception as refusal:
            return _failed(refusal, Reply("", 0, 0))
        if caveats or self.caveats:
            self.say(caveats)
        if is_large:
            meter.read(0, 0)
            self.send(Clock.ON)
        error = None
        wanted = progress or limit

        cpu = process_time()
        start = perf_counter()
        if progress:
            progress.start = start
        try:
            result = call(question, wanted)
        except BaseException as raised:  # This also catches a solver's call of sys.exit.
            error = raised
        wall = perf_counter() - start
        cpu = process_time() - cpu

        wait, peak_bytes, parallel = 0.0, 0, False
        # Reading the meter takes longer than a quick solve, so it is done only where it can matter.
        if wall > LONG_S or wall - cpu > LONG_S / 10 or meter.child_threads:
            cpu, wait = meter.read(wall, cpu)
            peak_bytes, parallel = meter.peak_bytes, meter.parallel
        if is_large:
            self.send(Clock.OFF)
        if progress:
            progress.close()
        if error is None:
            try:
                answer = result if is_looped else caller.solver.after_solve(taken, result)
                said = read_answer(answer, problem, taken)
                used = peak_bytes, caller.build_s, meter.peak_mb, parallel
                reply = Reply("", wall, cpu, wait, self.yardsticks, *said, *used, self.caveats)
                if answer.core:
                    reply = reply._replace(core=tuple(map(int, answer.core)))
                return reply
            except Exception as unreadable:
                error = unreadable
        return _failed(error, Reply("", wall, cpu, wait, self.yardsticks, caveats=self.caveats))

    def method_for(
        self, problem: Problem, limit: int, caveats: list[str]
    ) -> tuple[Callable[[Any, Any], Any], bool]:
        """The function to time, and whether it is one of our loops that call the solver repeatedly.
        A caveat about such a loop may be appended to `caveats`.
        """
        caller = self.caller
        if problem.sense:
            if not caller.optimises:
                caveats.append(looping.LOOPED)
            return caller.optimise, not caller.optimises
        if limit > 1 and isinstance(problem, Model) and problem.helpers:
            on_merging = partial(self.say, [*caveats, looping.MERGED])
            return partial(looping.count, caller.solve_in_a_loop, problem, on_merging), True
        return caller.solve, False

    def say(self, caveats: list[str]) -> None:
        """Send changed caveats now, so that the engine has them even if the solve is killed."""
        text = "; ".join(caveats)
        if text != self.caveats:
            self.caveats = text
            self.send(Caveats(text))


def _failed(error: BaseException, reply: Reply) -> Reply:
    if isinstance(error, Unsupported):
        return reply._replace(failure="unsupported", note=str(error))
    failure = "memory" if isinstance(error, MemoryError) else "error"
    return reply._replace(failure=failure, note=explain(error), raised=type_and_place(error))


class Idle(Solver):
    """A solver that does nothing. Its measured time is the overhead of timing."""

    answer = Answer([], False)

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        return self.answer


def clock_overhead(guardian: int) -> float:
    """The median time that is reported for a solver that does nothing."""
    bench, puzzle = Bench(Idle(), guardian), Puzzle(NINE, bytes(81))
    return sorted(bench.time(puzzle, 1).wall_s for _ in range(201))[100]
