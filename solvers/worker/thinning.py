"""Sends only some of a solver's improvements if it has very many, so as not to slow it down."""

import marshal
import math
import mmap
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from solvers.worker.wire import HeldPoint, Point, Send

FLOOD = 100  # The first this many points of each kind are all sent.
# After those, the time is cut into steps, each 5% of the time so far, and only the best point of
# each step is sent.
STEP = 0.05
LEAST_STEP_S = 0.001


class Thinner:
    """Decides which points of one kind are sent. The kinds are solutions, bounds, and objective
    values that come without a solution.

    The best point of a step is held back until the step is over, and the solver may be killed
    before then. So that point is also kept in a `PointFile`, from which the engine can take it.
    """

    def __init__(self, cost: Callable[[Any], float], send: Send, scratch: str, timeout: float):
        """`cost` rates each report of the solver. A lower cost is better."""
        self.cost = cost
        self.send = send
        self.timeout = timeout
        self.file = PointFile(scratch, send)
        self.count = 0
        self.least_cost = math.inf
        self.step_ends_s = 0.0
        self.held: Point | None = None

    def add(self, point: Point, reported: Any) -> None:
        self.count += 1
        if self.count <= FLOOD:
            self.send(point)
        elif self.may_be_better(reported):
            if point.time_s >= self.step_ends_s:
                self.start_step(point.time_s)
            self.held = point
            if not self.file.write(point):
                self.send_held()

    def may_be_better(self, reported: Any) -> bool:
        try:
            cost = self.cost(reported)
        # A report whose cost cannot be computed is sent on, so that the judge can say what is wrong
        # with it.
        except Exception:
            return True
        if cost >= self.least_cost:
            return False
        self.least_cost = cost
        return True

    def start_step(self, now_s: float) -> None:
        self.send_held()
        self.step_ends_s = now_s + max(STEP * now_s, LEAST_STEP_S)
        # No step reaches past the time limit. Otherwise a point that is too late could replace the
        # last one that was in time.
        if now_s < self.timeout:
            self.step_ends_s = min(self.step_ends_s, self.timeout)

    def send_held(self) -> None:
        if self.held:
            self.send(self.held)
            self.held = None

    def close(self) -> None:
        self.send_held()
        self.file.close()


class PointFile:
    """A memory-mapped file with one point. Writing it costs no system call.

    The worker may be killed in the middle of a write. So the file has two halves, which are written
    by turns, and its first byte says which of them is whole.
    """

    def __init__(self, scratch: str, send: Send) -> None:
        self.scratch = scratch
        self.send = send
        self.memory: mmap.mmap | None = None
        self.resources = ExitStack()

    def write(self, point: Point) -> bool:
        """Store a point in the file. Returns False if it does not fit."""
        data = marshal.dumps(tuple(point), 2)
        if self.memory is not None:
            return _write_half(self.memory, data)
        file = self.resources.enter_context(tempfile.NamedTemporaryFile(dir=self.scratch))  # noqa: SIM115
        # Leave room, since later points may be longer.
        file.truncate(1 + 2 * (4 * len(data) + 1000))
        self.memory = self.resources.enter_context(mmap.mmap(file.fileno(), 0))
        _write_half(self.memory, data)
        self.send(HeldPoint(file.name))
        return True

    def close(self) -> None:
        self.resources.close()


def _write_half(memory: mmap.mmap, data: bytes) -> bool:
    size = len(memory) // 2
    if len(data) > size:
        return False
    half = 1 - memory[0]
    start = 1 + half * size
    memory[start : start + len(data)] = data
    memory[0] = half
    return True


def read_point_file(data: bytes) -> Point:
    start = 1 + data[0] * (len(data) // 2)
    return Point(*marshal.loads(data[start:]))
