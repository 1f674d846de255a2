"""A worker's life: make the solver, then time it on each puzzle that it is sent."""

import gc
import hashlib
import importlib.metadata
import operator
import os
import pkgutil
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from solvers.contract import Answer, Foreign, Solver, SolverFault
from solvers.function import Function
from solvers.programs import Command, Pipe
from solvers.puzzle import Board, Grid, Puzzle
from solvers.worker import usage
from solvers.worker.wire import Recipe, Reply, pack, unpack

LONG_S = 200e-6  # a shorter solve cannot have started a process or filled much memory
REWARM_S = 2e-3  # a solver that is quicker than this on the warm-up repeats it before each batch
YARDSTICK_EVERY_S = 0.03


def serve(requests: int, replies: int, scratch: str) -> None:
    def send(message: object) -> None:
        data = pack(message)
        while data:
            data = data[os.write(replies, data) :]

    messages = _receive(requests)
    recipe = Recipe(*next(messages))
    try:
        solver = _make(recipe, scratch)
        facts = _describe(solver, recipe)
    except BaseException as error:
        send(("failed", _explain(error)))
        return
    gc.freeze()  # so that a collection during a solve does not walk every imported module
    bench = Bench(solver)
    send(("ready", facts))
    for limit, batch in messages:
        if limit:
            bench.rewarm()
        for box, givens in batch:
            puzzle = Puzzle(Board.of_box(box), givens)
            send(tuple(bench.time(puzzle, limit) if limit else bench.warm_up(puzzle)))


class Bench:
    """Times one solver."""

    def __init__(self, solver: Solver | Foreign) -> None:
        self.solver = solver
        self.foreign = solver if isinstance(solver, Foreign) else None
        self.call = solver.call if isinstance(solver, Foreign) else solver.solve
        self.quick_puzzle: Puzzle | None = None
        self.children_cpu, self.peak = usage.children_cpu(), usage.peak_memory()
        self.queued, self.sleeps = usage.queued(), usage.sleeps()
        self.yardstick = self.yardstick_due = 0.0

    def warm_up(self, puzzle: Puzzle) -> Reply:
        reply = self.time(puzzle, 1)
        if not reply.failure and reply.wall_s < 50 * REWARM_S:
            again = self.time(puzzle, 1)
            if not again.failure and again.wall_s < REWARM_S:
                self.quick_puzzle = puzzle
        return reply

    def rewarm(self) -> None:
        """Other solvers have had the caches since the last batch. Take them back."""
        until = perf_counter() + REWARM_S / 8
        while self.quick_puzzle and perf_counter() < until:
            self.time(self.quick_puzzle, 1)
        self.queued, self.sleeps = usage.queued(), usage.sleeps()

    def time(self, puzzle: Puzzle, limit: int) -> Reply:
        foreign, call = self.foreign, self.call
        if not self.solver.supports(puzzle.board):
            size, box = puzzle.board.size, puzzle.board.box
            return Reply("unsupported", 0, 0, note=f"no {size}x{size} boards with {box} boxes")
        if limit > 1 and not self.solver.counts:
            return Reply("unsupported", 0, 0, note="it cannot look for a second solution")
        if perf_counter() > self.yardstick_due:
            self.yardstick = usage.yardstick()
            self.yardstick_due = perf_counter() + YARDSTICK_EVERY_S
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
        if wall > LONG_S or wall - cpu > LONG_S / 10 or self.children_cpu:
            cpu, wait, peak = self.look_closer(wall, cpu)
        if error is None:
            try:
                if foreign:
                    answer = foreign.interpret(puzzle, question, answer)
                read = _read(answer, puzzle.board.cells)
                return Reply("", wall, cpu, wait, self.yardstick, *read, peak)
            except Exception as unreadable:
                error = unreadable
        failure = "memory" if isinstance(error, MemoryError) else "error"
        return Reply(failure, wall, cpu, wait, self.yardstick, note=_explain(error))

    def look_closer(self, wall: float, cpu: float) -> tuple[float, float, int]:
        """CPU time with the children's, time spent asleep, and a new peak of memory."""
        children_cpu, peak = usage.children_cpu(), usage.peak_memory()
        queued, sleeps = usage.queued(), usage.sleeps()
        cpu += max(0.0, children_cpu - self.children_cpu)
        wait = max(0.0, wall - cpu - (queued - self.queued)) if sleeps > self.sleeps else 0.0
        new_peak = peak if peak > self.peak else 0
        self.children_cpu, self.peak, self.queued, self.sleeps = children_cpu, peak, queued, sleeps
        return cpu, wait, new_peak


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
        number = int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
    except TypeError:
        raise SolverFault(f"returned {value!r:.30} in a cell, not an int") from None
    return number if 0 <= number < 255 else 255


def _receive(requests: int) -> Iterator[Any]:
    buffer = bytearray()
    while data := os.read(requests, 1 << 16):
        buffer += data
        yield from unpack(buffer)
    os._exit(0)


def _make(recipe: Recipe, scratch: str) -> Solver | Foreign:
    if recipe.kind == "cmd":
        return Command(recipe.target, scratch)
    if recipe.kind == "pipe":
        return Pipe(recipe.target)
    if recipe.kind == "function":
        return Function(*recipe.target.rsplit(":", 1))
    solver: Solver = pkgutil.resolve_name(recipe.target)(**recipe.options)
    return solver


def _describe(solver: Solver | Foreign, recipe: Recipe) -> dict[str, Any]:
    files = solver.files if isinstance(solver, Foreign) else []
    if recipe.library:
        version = f"{recipe.library} {importlib.metadata.version(recipe.library)}"
    else:
        digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
        version = f"sha256 {hashlib.sha256(b''.join(digests)).hexdigest()[:12]}" if files else ""
    return {
        "version": version,
        "files": files,
        "complete": bool(solver.complete),
        "deterministic": bool(solver.deterministic),
    }


def _explain(error: BaseException) -> str:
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
