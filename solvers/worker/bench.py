"""Timing one solve."""

import os
from collections.abc import Callable
from functools import partial
from inspect import getattr_static
from time import perf_counter, process_time
from typing import Any

from solvers import Answer, Board, Model, Modeller, Problem, Puzzle, Solver
from solvers.contract import Report, Unsupported
from solvers.passes.decomposition import decomposed
from solvers.worker import looping, usage, yardsticks
from solvers.worker.answers import explain, read_answer
from solvers.worker.progress import Progress
from solvers.worker.warm_up import easy_puzzle
from solvers.worker.wire import CAVEATS, OFF_THE_CLOCK, ON_THE_CLOCK, TIME_EVERY_CALL, Reply, Send

LONG_S = 200e-6  # a shorter solve cannot have started a process or filled much memory
REWARM_S = 200e-6  # a solver that is quicker than this on the warm-up repeats it before its turn
YARDSTICK_EVERY_S = 0.04
NINE = Board.of_size(9)
SOLVING = ("solve", "build", "search")
OPTIMISING = ("optimise", "search_best")


class Bench:
    """Times one solver."""

    def __init__(
        self, solver: Solver, guardian: int, send: Send = lambda message: None, scratch: str = ""
    ) -> None:
        self.solver, self.forms, self.send = solver, _forms(solver), send
        self.scratch, self.timeout = scratch, 0.0
        keeps_promise = _is_promised(solver, "languages", *SOLVING, *OPTIMISING, "caveats")
        self.languages = solver.languages if keeps_promise else ()
        self.caveats = ""  # as the engine has them
        self.before_solve = _hook(solver, "before_solve")
        self.after_solve = _hook(solver, "after_solve")
        self.caveats_of = solver.caveats if callable(solver.caveats) else _hook(solver, "caveats")
        self.call: Callable[[Any, int], Any] = solver.solve
        if isinstance(solver, Modeller) and type(solver).solve is Modeller.solve:
            self.call, self.build_for = self.build_and_search, _hook(solver, "build_for")
        self.optimise: Callable[[Any, Report], Any] = solver.optimise
        self.loops = not (solver.optimises and _is_promised(solver, "optimises", *SOLVING))
        whole = any(_is_promised(solver, promise, *SOLVING) for promise in ("globals", "takes"))
        self.takes = _hook(solver, "takes") if whole else lambda constraint: False
        if self.loops:
            self.optimise = partial(looping.optimise, self.in_a_loop)
        elif isinstance(solver, Modeller) and type(solver).optimise is Modeller.optimise:
            self.optimise = self.build_and_search_best
        self.build_s = 0.0
        self.rehearsed = False
        self.quick_puzzles: list[Problem] = []
        self.meter = usage.Meter(guardian)
        self.yardsticks, self.due_at = (0.0, 0.0, 0.0), 0.0
        self.solves = self.due_after = 0

    def build_and_search(self, problem: Problem, limit: int) -> Answer:
        modeller: Any = self.solver
        start = perf_counter()
        built = self.build_for(problem, limit)
        self.build_s += perf_counter() - start
        answer: Answer = modeller.search(built, limit)
        return answer

    def build_and_search_best(self, model: Model, report: Report) -> Answer:
        modeller: Any = self.solver
        start = perf_counter()
        built = modeller.build(model)
        self.build_s += perf_counter() - start
        answer: Answer = modeller.search_best(built, report)
        return answer

    def in_a_loop(self, model: Model, limit: int) -> Any:
        """One of several solves, between which the clock runs on."""
        return self.after_solve(model, self.call(self.before_solve(model), limit))

    def warm_up(self, problem: Problem) -> Reply:
        if not self.rehearsed:
            _hook(self.solver, "rehearse")(
                problem if type(problem) is Puzzle else easy_puzzle(NINE)
            )
            self.rehearsed, self.forms = True, _forms(self.solver)
        reply = self.time(problem, 1)
        if not reply.failure and reply.wall_s < 0.1:
            again = self.time(problem, 1)
            if not again.failure and again.wall_s < REWARM_S and TIME_EVERY_CALL not in os.environ:
                self.quick_puzzles = [*self.quick_puzzles[-1:], problem]
        return reply

    def solve(self, problem: Problem, limit: int, first: bool, large: bool) -> Reply:
        """Time a problem of the run; `first` of this solver's turn."""
        self.solves += 1
        if first or self.solves >= self.due_after or perf_counter() > self.due_at:
            self.calibrate()
        return self.time(problem, limit, large)

    def calibrate(self) -> None:
        """Time the yardsticks. They, and other solvers, have had the processor's caches, so a
        quick solver then takes them back.
        """
        self.yardsticks = yardsticks.measure()
        # The machine's speed changes within milliseconds, so even the shortest run needs many.
        self.due_after = self.solves + max(6, self.solves // 32)
        self.meter.read(0, 0)
        self.due_at, until = perf_counter() + YARDSTICK_EVERY_S, perf_counter() + REWARM_S / 2
        while self.quick_puzzles and perf_counter() < until:
            for puzzle in self.quick_puzzles:
                self.time(puzzle, 1)

    def time(self, problem: Problem, limit: int, large: bool = False) -> Reply:
        """If it is `large`, the engine is told when the solver's own time begins and ends."""
        meter, progress, self.build_s = self.meter, None, 0.0
        call: Callable[[Any, Any], Any] = self.call
        looped = False
        try:
            taken, caveats = self.as_taken(problem, limit)
            if problem.sense:
                progress = Progress(problem, taken, self.send, self.scratch, self.timeout)
                call, looped = self.optimise, self.loops
                caveats += [looping.LOOPED] * looped
            elif limit > 1 and isinstance(problem, Model) and problem.helpers:
                merging = partial(self.say, [*caveats, looping.MERGED])
                call, looped = partial(looping.count, self.in_a_loop, problem, merging), True
            question = taken if looped else self.before_solve(taken)
        except Exception as refusal:
            return _failed(refusal, Reply("", 0, 0))
        if caveats or self.caveats:
            self.say(caveats)
        if large:
            meter.read(0, 0)
            self.send(ON_THE_CLOCK)
        error, asked = None, progress or limit

        cpu = process_time()
        start = perf_counter()
        if progress:
            progress.start = start
        try:
            result = call(question, asked)
        except BaseException as raised:  # sys.exit too
            error = raised
        wall = perf_counter() - start
        cpu = process_time() - cpu

        wait, peak, parallel = 0.0, 0, False
        if wall > LONG_S or wall - cpu > LONG_S / 10 or meter.child_threads:
            cpu, wait = meter.read(wall, cpu)
            peak, parallel = meter.peak_bytes, meter.parallel
        if large:
            self.send(OFF_THE_CLOCK)
        if progress:
            progress.close()
        if error is None:
            try:
                answer = result if looped else self.after_solve(taken, result)
                read = read_answer(answer, problem, taken)
                used = peak, self.build_s, meter.peak_mb, parallel
                return Reply("", wall, cpu, wait, self.yardsticks, *read, *used, self.caveats)
            except Exception as unreadable:
                error = unreadable
        return _failed(error, Reply("", wall, cpu, wait, self.yardsticks, caveats=self.caveats))

    def say(self, caveats: list[str]) -> None:
        """At once, in case the solve is cut off."""
        if (text := "; ".join(caveats)) != self.caveats:
            self.caveats = text
            self.send([CAVEATS, text])

    def as_taken(self, problem: Problem, limit: int) -> tuple[Any, list[str]]:
        """The problem in a form that the solver takes, and the caveats."""
        if problem.form not in self.forms and problem.form not in self.languages:
            if "model" not in self.forms:
                raise Unsupported(
                    f"no {problem.kind} problems{getattr(self.solver, '_advice', '')}"
                )
            problem = problem.as_model()
        elif type(problem) is Puzzle and not self.solver.supports(problem.board):
            size, box = problem.board.size, problem.board.box
            shape = f"boards with {box} boxes" if problem.form == "classic" else problem.kind
            raise Unsupported(f"no {size}x{size} {shape}")
        if limit > 1 and not self.solver.counts:
            raise Unsupported("it cannot look for a second solution")
        if not (isinstance(problem, Model) and problem.globals):
            return problem, [*self.caveats_of(problem)]
        model, names = decomposed(problem, self.takes)
        return model, [*(f"{name} decomposed" for name in names), *self.caveats_of(model)]


def _failed(error: BaseException, reply: Reply) -> Reply:
    if isinstance(error, Unsupported):
        return reply._replace(failure="unsupported", note=str(error))
    failure = "memory" if isinstance(error, MemoryError) else "error"
    return reply._replace(failure=failure, note=explain(error))


def _hook(solver: Solver, name: str) -> Any:
    """A method that is for our own adapters. In a user's, the name means something else."""
    ours = (cls for cls in type(solver).__mro__ if cls.__module__.startswith("solvers."))
    return getattr_static(next(ours), name).__get__(solver)


def _forms(solver: Solver) -> tuple[str, ...]:
    return solver.forms if _is_promised(solver, "forms", "solve") else Solver.forms


def _is_promised(solver: Solver, promise: str, *methods: str) -> bool:
    """A method that overrides a built-in adapter's does not inherit its promises."""
    for owner in (solver, *type(solver).__mro__):
        if promise in vars(owner):
            break
        if any(method in vars(owner) for method in methods):
            return False
    return True


class Idle(Solver):
    """Does nothing, so the time that it gets is the clock's own."""

    answer = Answer([], False)

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        return self.answer


def floor(guardian: int) -> float:
    """The median time reported for a solver that does nothing."""
    bench, puzzle = Bench(Idle(), guardian), Puzzle(NINE, bytes(81))
    return sorted(bench.time(puzzle, 1).wall_s for _ in range(201))[100]
