"""Keeping every lane busy until the plan is done, on this machine or on a cluster."""

import gc
import queue
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

from compare.engine.lane import Lanes, Outcome
from compare.engine.plan import Job, Plan
from compare.engine.rows import Row

TICK_S = 0.5
# A run shorter than this uses one lane. It is about the time that a solver takes to load.
SHORT_S = 0.5


class Pending(Protocol):
    def add_done_callback(self, fn: Callable[[Any], object]) -> None: ...


class Executor(Protocol):
    """Something that runs batches: this machine, or a cluster."""

    def lanes(self, left_s: float) -> int:
        """How many batches should run at once now, if about `left_s` of solving is left."""

    def submit(self, jobs: list[Job]) -> Pending: ...

    def outcome(self, pending: Any, jobs: list[Job]) -> Outcome: ...

    def close(self) -> None: ...


class LocalExecutor:
    """Runs batches on this machine, in threads. The threads mostly wait for workers, so they hardly
    compete for the GIL."""

    def __init__(self, lanes: Lanes, jobs: int) -> None:
        self.pool, self.jobs, self.threads = lanes, jobs, ThreadPoolExecutor(jobs)
        self.began, self.is_long = time.monotonic(), False

    def lanes(self, left_s: float) -> int:
        """How many batches should run at once. A short run gets one lane, because each further lane
        would have to load every solver."""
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


@contextmanager
def responsive_threads() -> Iterator[None]:
    """Make Python switch threads more often within the block. A thread whose worker has replied
    then gets the GIL soon, even while another thread is busy."""
    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(2e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(switch_interval)


def execute(plan: Plan, place: Executor) -> Iterator[list[Row]]:
    """Run the plan's solves on an executor, and yield each batch's rows as they come."""
    thresholds = gc.get_threshold()
    # Make the garbage collector skip the puzzles and run less often. The puzzles live throughout,
    # and the rows are freed with their batch, so it would find little.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        with responsive_threads():
            yield from _execute(plan, place)
    finally:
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
        # Rows are handed over only after the lanes have their next batches, so that no lane waits
        # while the rows are written.
        if rows:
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
