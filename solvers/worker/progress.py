"""Passing on what an optimising solver reports, at once and at little cost to it."""

import marshal
import math
import mmap
import operator
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from time import perf_counter
from typing import Any

from solvers import Model
from solvers.problems.checking import MAX_VALUE
from solvers.worker.answers import read_values
from solvers.worker.looping import objective_of
from solvers.worker.wire import POINT, SHELF, Point, Send

FLOOD = 100  # points of one kind; so many are all passed on
STEP, LEAST_STEP_S = 0.05, 0.001  # after those, one for each 5% of the time so far


class Progress:
    """The `Report` of one solve of a model, which the solver has as `taken`."""

    def __init__(
        self,
        model: Model,
        taken: Model,
        send: Send,
        scratch: str,
        timeout: float,
    ) -> None:
        assert model.objective
        self.sizes = len(model.variables), len(taken.variables)
        self.lock, self.over = threading.Lock(), False
        self.maximize, value = model.objective.maximize, cache(partial(objective_of, taken))
        sign = -1 if self.maximize else 1
        self.solutions = Trickle(lambda solution: sign * value()(solution), send, scratch, timeout)
        self.bounds = Trickle(lambda bound: -sign * bound, send, scratch, timeout)
        self.values = Trickle(lambda announced: sign * announced, send, scratch, timeout)
        self.start = perf_counter()

    def __call__(
        self,
        solution: Sequence[int] | None = None,
        bound: float | None = None,
        objective: int | None = None,
    ) -> None:
        with self.lock:
            if self.over:  # from a thread that the solver has left running
                return
            now = perf_counter() - self.start
            if solution is not None:
                self.solutions.add((now, read_values(solution, *self.sizes), None, None), solution)
            elif objective is not None:
                self.values.add((now, None, None, operator.index(objective)), objective)
            if bound is not None and abs(bound) <= MAX_VALUE:  # beyond, it stands for infinity
                # A fraction may be a library's rounding error, so it is taken to claim the less.
                whole = math.ceil(bound) if self.maximize else math.floor(bound)
                self.bounds.add((now, None, int(whole), None), whole)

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

    def __init__(self, cost: Callable[[Any], int], send: Send, scratch: str, timeout: float):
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
