"""Keeping every lane busy until the plan is done, on this machine or on a cluster."""

import gc
import queue
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from compare.engine.lane import Lanes, Outcome
from compare.engine.plan import Job, Plan
from compare.engine.rows import Row

TICK_S = 0.5
SHORT_S = 0.5  # about what it takes to load a solver


class Pending(Protocol):
    def add_done_callback(self, fn: Callable[[Any], object]) -> None: ...


class Executor(Protocol):
    """Where batches run."""

    def lanes(self, left_s: float) -> int:
        """How many should run at once just now, with about so much solving left."""

    def submit(self, jobs: list[Job]) -> Pending: ...

    def outcome(self, pending: Any, jobs: list[Job]) -> Outcome: ...

    def close(self) -> None: ...


class Here:
    """This machine. The threads only wait for workers, so they hardly compete for Python."""

    def __init__(self, lanes: Lanes, jobs: int) -> None:
        self.pool, self.jobs, self.threads = lanes, jobs, ThreadPoolExecutor(jobs)
        self.began, self.is_long = time.monotonic(), False

    def lanes(self, left_s: float) -> int:
        """Each lane loads every solver again, which a short run would only wait for."""
        self.is_long |= time.monotonic() - self.began + left_s > SHORT_S
        return self.jobs if self.is_long else 1

    def submit(self, jobs: list[Job]) -> Pending:
        return self.threads.submit(self.pool.run, jobs)

    def outcome(self, pending: Any, jobs: list[Job]) -> Outcome:
        outcome: Outcome = pending.result()
        return outcome

    def close(self) -> None:
        self.pool.close()
        self.threads.shutdown()


def execute(plan: Plan, place: Executor) -> Iterator[list[Row]]:
    """The rows of the plan, as they come."""
    gc.freeze()  # or every full collection would walk all the puzzles
    patience, thresholds = sys.getswitchinterval(), gc.get_threshold()
    gc.set_threshold(50_000)  # a batch's rows then come and go between two collections
    sys.setswitchinterval(2e-4)  # or a lane would wait for Python while rows are being written
    try:
        yield from _execute(plan, place)
    finally:
        sys.setswitchinterval(patience)
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _execute(plan: Plan, place: Executor) -> Iterator[list[Row]]:
    running: dict[Pending, list[Job]] = {}
    finished: queue.SimpleQueue[Pending] = queue.SimpleQueue()
    unfinished: list[Job] = []
    rows: list[Row] = []
    while True:
        lanes = max(1, place.lanes(plan.left * plan.job_s))
        while len(running) < lanes and (unfinished or plan.left):
            jobs, unfinished = unfinished[: plan.size], unfinished[plan.size :]
            jobs = jobs or plan.take(lanes)
            running[pending := place.submit(jobs)] = jobs
            pending.add_done_callback(finished.put)
        if rows:  # only now, so that no lane waits for the disk
            yield rows
        if not running:
            return
        try:
            pending = finished.get(timeout=TICK_S)
        except queue.Empty:
            rows = []
            continue
        jobs = running.pop(pending)
        rows, rest = place.outcome(pending, jobs)
        unfinished += rest
        if rows:
            plan.learn(len(jobs) - len(rest), sum([row.reply.wall_s for row in rows]))
