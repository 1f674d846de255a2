"""A lane is one worker for each solver, of which one runs at a time: it takes one core."""

import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from compare.engine import machine
from compare.engine.facts import Facts
from compare.engine.judge import Judge
from compare.engine.plan import Job
from compare.engine.reference import Reference
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import Spec
from compare.engine.worker import Stopped, Worker
from compare.puzzles.entry import Entry
from solvers import Board

TURN_S = 1.0  # a solver that takes longer over a batch cuts it short, so that rows keep coming


@dataclass
class Setup:
    """All that it takes to make a lane."""

    specs: Sequence[Spec]
    settings: Settings
    facts: dict[str, Facts] = field(default_factory=dict)  # by label, once it has been loaded


class Outcome(NamedTuple):
    rows: list[Row]
    unfinished: list[Job]


class Lane:
    def __init__(self, setup: Setup, stop: threading.Event | None = None) -> None:
        self.settings = settings = setup.settings
        self.stop = stop = stop or threading.Event()
        self.workers = {
            spec.label: Worker(spec, settings.memory, stop, setup.facts.get(spec.label))
            for spec in setup.specs
        }
        self.reference = Reference(settings, stop)
        self.adapters = {spec.label: spec.name for spec in setup.specs}
        self.host = socket.gethostname()

    def start(self, board: Board) -> dict[str, Facts]:
        """Load and warm up every solver now, so that one that will not load stops all at once."""

        def start(worker: Worker) -> Facts:
            began = time.monotonic()
            worker.prepare({board}, self.settings.timeout)
            assert worker.facts is not None
            worker.facts.startup_s = time.monotonic() - began
            return worker.facts

        with ThreadPoolExecutor(machine.cores()) as pool:
            try:
                return dict(zip(self.workers, pool.map(start, self.workers.values()), strict=True))
            except BaseException:
                self.stop.set()
                raise

    def run(self, jobs: list[Job]) -> Outcome:
        """Give each solver its turn at a batch, and judge the puzzles that all have finished."""
        settings, first = self.settings, jobs[0]
        for job in jobs:
            if job.host != self.host:  # times from two hosts would not make a fair pair
                job.replies, job.host = {}, self.host
        rng = Random(f"{settings.seed} {first.repeat} {first.entry.puzzle}")
        end = len(jobs)
        for label in rng.sample(list(self.workers), len(self.workers)):
            wanted = [
                place
                for place, job in enumerate(jobs[:end])
                if label in job.solvers and label not in job.replies
            ]
            if wanted:
                puzzles = [jobs[place].entry.puzzle for place in wanted]
                worker = self.workers[label]
                replies = worker.solve(puzzles, settings.solutions, settings.timeout, TURN_S)
                for place, reply in zip(wanted, replies, strict=False):
                    jobs[place].replies[label] = reply
                if len(replies) < len(wanted):
                    end = wanted[len(replies)]
        judge = Judge(settings.solutions, self.reference, self.adapters)
        return Outcome(judge.rows(jobs[:end]), jobs[end:])

    def solve(self, entry: Entry) -> list[Row]:
        """One puzzle, by every solver."""
        return self.run([Job(entry, 1, list(self.workers))]).rows

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()
        self.reference.close()


class Lanes:
    """The lanes of one run on one host. Each batch takes an idle one, or makes one."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.stop = setup, threading.Event()
        self.idle: list[Lane] = []
        self.lock = threading.Lock()

    def start(self, board: Board) -> dict[str, Facts]:
        self.idle.append(lane := Lane(self.setup, self.stop))
        self.setup.facts = lane.start(board)
        return self.setup.facts

    def run(self, jobs: list[Job]) -> Outcome:
        with self.lock:
            if self.stop.is_set():
                raise Stopped
            lane = self.idle.pop() if self.idle else Lane(self.setup, self.stop)
        try:
            return lane.run(jobs)
        finally:
            with self.lock:
                self.idle.append(lane)
            if self.stop.is_set():
                self.close()

    def close(self) -> None:
        """End the idle lanes now. Busy ones notice within a moment, and end themselves."""
        with self.lock:
            self.stop.set()
            idle, self.idle = self.idle, []
        for lane in idle:
            lane.close()
