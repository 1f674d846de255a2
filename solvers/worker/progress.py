"""Passing on what an optimising solver reports, at once and at little cost to it."""

import marshal
import math
import mmap
import operator
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from time import perf_counter
from typing import Any

from solvers import Original, Problem
from solvers.problems.checking import MAX_VALUE
from solvers.problems.objective import sign_of
from solvers.worker.answers import read_values
from solvers.worker.looping import objective_of
from solvers.worker.wire import POINT, SHELF, Point, Send

FLOOD = 100  # points of one kind; so many are all passed on
STEP, LEAST_STEP_S = 0.05, 0.001  # after those, one for each 5% of the time so far


class Progress:
    """The `Report` of one solve of a problem, which the solver has as `taken`."""

    def __init__(
        self, problem: Problem, taken: Problem, send: Send, scratch: str, timeout: float
    ) -> None:
        self.problem, self.taken, self.sign = problem, taken, sign_of(problem.sense)
        self.is_fractional = isinstance(problem, Original) and problem.is_fractional
        self.lock, self.over = threading.Lock(), False
        self.solutions = Trickle(self.cost, send, scratch, timeout)
        self.bounds = Trickle(lambda bound: -self.sign * bound, send, scratch, timeout)
        self.values = Trickle(lambda announced: self.sign * announced, send, scratch, timeout)
        self.start = perf_counter()

    def __call__(
        self,
        solution: Sequence[Any] | None = None,
        bound: float | None = None,
        objective: Any = None,
    ) -> None:
        with self.lock:
            if self.over:  # from a thread that the solver has left running
                return
            now = perf_counter() - self.start
            if objective is not None:
                objective = float(objective) if self.is_fractional else operator.index(objective)
            if solution is not None:
                self.solutions.add(self.point(now, solution, objective), (solution, objective))
            elif objective is not None:
                self.values.add((now, None, None, objective), objective)
            if bound is not None and abs(bound) <= MAX_VALUE:  # beyond, it stands for infinity
                bound = float(f"{bound:.13g}") if self.is_fractional else self.whole(bound)
                self.bounds.add((now, None, bound, None), bound)

    def point(self, now: float, solution: Sequence[Any], objective: Any) -> tuple[Any, ...]:
        if isinstance(self.problem, Original):
            return now, tuple(solution), None, objective
        sizes = len(self.problem.names), len(self.taken.names)
        return now, read_values(solution, *sizes), None, None

    def whole(self, bound: float) -> int:
        """A fraction may be a library's rounding error, so it is taken to claim the less."""
        return self.sign * math.floor(self.sign * bound)

    def cost(self, reported: tuple[Sequence[Any], Any]) -> Any:
        """Only the solver knows what a solution of an original is worth."""
        solution, objective = reported
        return self.sign * (objective if isinstance(self.taken, Original) else self.value(solution))

    @cached_property
    def value(self) -> Callable[[Any], int]:
        return objective_of(self.taken.as_model())

    def close(self) -> None:
        with self.lock:
            self.over = True
            for trickle in (self.solutions, self.bounds, self.values):
                trickle.close()


class Trickle:
    """Thins a flood to the best point of each step of time.

    That point is held back until its step is over, and the solver may be killed before. So it also
    lies on a *shelf*: a mapped file, which costs no system call to write and outlasts the process.
    """

    def __init__(self, cost: Callable[[Any], float], send: Send, scratch: str, timeout: float):
        self.cost, self.send, self.scratch, self.timeout = cost, send, scratch, timeout
        self.count, self.due, self.least = 0, 0.0, math.inf
        self.held: tuple[Any, ...] | None = None
        self.shelf: mmap.mmap | None = None
        self.files = ExitStack()

    def add(self, point: tuple[Any, ...], reported: Any) -> None:
        self.count += 1
        if self.count <= FLOOD:
            return self.send([POINT, point])
        try:
            if (cost := self.cost(reported)) >= self.least:
                return None
            self.least = cost
        except Exception:  # it has no value here, so whether it is better is for the judge to say
            pass
        if (now := point[0]) >= self.due:
            self.pass_on()
            self.due = now + max(STEP * now, LEAST_STEP_S)
            if now < self.timeout:  # or a late point would displace the last that counts
                self.due = min(self.due, self.timeout)
        self.held = point
        return self.shelve(marshal.dumps(point, 2))

    def shelve(self, data: bytes) -> None:
        """Of its two halves, the first byte names the one that is whole."""
        path = ""
        if self.shelf is None:
            file = self.files.enter_context(tempfile.NamedTemporaryFile(dir=self.scratch))  # noqa: SIM115
            file.truncate(1 + 2 * (4 * len(data) + 1000))
            self.shelf, path = self.files.enter_context(mmap.mmap(file.fileno(), 0)), file.name
        shelf, size = self.shelf, len(self.shelf) // 2
        if len(data) > size:
            return self.pass_on()
        half = 1 - shelf[0]
        shelf[1 + half * size : 1 + half * size + len(data)] = data
        shelf[0] = half
        return self.send([SHELF, path]) if path else None

    def pass_on(self) -> None:
        if self.held:
            self.send([POINT, self.held])
            self.held = None

    def close(self) -> None:
        self.pass_on()
        self.files.close()


def on_shelf(data: bytes) -> Point:
    return Point(*marshal.loads(data[1 + data[0] * (len(data) // 2) :]))
