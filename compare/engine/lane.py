"""A lane has one worker process for each solver. The workers take turns at each batch of puzzles,
so together they use one core, and all run under the same conditions. A run has a lane for each
core, or fewer if a solver declares several threads."""

import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from compare.engine import machine
from compare.engine.facts import SolverInfo
from compare.engine.judge import Judge
from compare.engine.launch import Launch
from compare.engine.plan import HEAT, Job
from compare.engine.reference import Reference
from compare.engine.rows import Row
from compare.engine.settings import MAX_SOLVES, Settings
from compare.engine.specs import Spec
from compare.engine.worker import Say, SolverState, Stopped, Worker
from compare.readers.entry import Entry
from solvers import Board
from solvers.contract import EVERY_CORE

# After this many seconds a solver's turn ends, even in mid-batch, so that rows keep coming.
TURN_S = 1.0


@dataclass
class Setup:
    """All that it takes to make a lane."""

    specs: Sequence[Spec]
    settings: Settings
    # This is the number of passes in a round. Each solver is loaded once a round, and each pass
    # gets a fresh fork of the loaded process. With 0, all passes are one round.
    passes_per_round: int = 1
    launch: Launch = field(default_factory=Launch)
    # This replaces `launch` for the solvers whose labels are in it.
    launches: dict[str, Launch] = field(default_factory=dict)
    # This is what the lanes have learned about each solver, by its label.
    known: dict[str, SolverState] = field(default_factory=partial(defaultdict, SolverState))
    lane_class: "type[Lane] | None" = None  # A subclass of `Lane`, if the run needs one.

    @property
    def threads(self) -> int:
        """The threads that a lane needs room for: the most that any loaded solver declares."""
        declared = [state.facts.threads for state in self.known.values() if state.facts]
        if EVERY_CORE in declared:
            return EVERY_CORE
        return max(declared, default=1)


def round_of(repeat: Any, passes_per_round: int) -> Any:
    """The round, counted from 0, that a pass belongs to. `repeat` may also be a column of
    passes."""
    return (repeat - 1) // (passes_per_round or MAX_SOLVES)


class Outcome(NamedTuple):
    """What came of a batch: the rows of the jobs that all solvers finished, and the other jobs."""

    rows: list[Row]
    unfinished: list[Job]


class Lane:
    """Runs batches of jobs through its workers, and has their answers judged."""

    def __init__(
        self, setup: Setup, stop: threading.Event | None = None, say: Say = lambda text: None
    ) -> None:
        self.setup = setup
        self.settings = setup.settings
        self.stop = stop or threading.Event()
        self.workers = {
            spec.label: Worker(
                spec,
                self.settings.memory,
                self.stop,
                setup.known[spec.label],
                setup.launches.get(spec.label, setup.launch),
                say,
            )
            for spec in setup.specs
        }
        self.reference = Reference(self.settings, self.stop, say)
        self.host = socket.gethostname()
        self.board: Board | None = None  # the board that the workers warm up on
        self.repeat = 1  # the pass that the workers are in
        self.next_order: list[str] = []
        # If true, the solvers run at the same time, and the kernel shares the core among them.
        self.at_once = False
        # If true, the workers keep their processes from pass to pass, as in a gate's long round.
        self.keeps_processes = False
        # This holds each solver's start-up times, in seconds.
        self.startups: dict[str, list[float]] = defaultdict(list)

    def start(
        self,
        board: Board | None,
        labels: Sequence[str] = (),
        meanwhile: Callable[[], None] = lambda: None,
    ) -> dict[str, SolverInfo]:
        """Load and warm up the solvers now, so that one that fails to load stops the run early.

        `meanwhile` is called as soon as a core is free, so that its work does not add to the
        solvers' start-up times.
        """

        def start(place: int, worker: Worker) -> None:
            began = time.monotonic()
            worker.prepare({board}, self.settings.timeout)
            self.startups[worker.spec.label].append(time.monotonic() - began)
            if place >= HEAT:
                worker.close()

        self.board = board
        workers = [self.workers[label] for label in labels or self.workers]
        self.side_by_side(machine.cores(), start, range(len(workers)), workers, meanwhile=meanwhile)
        return {worker.spec.label: worker.facts for worker in workers if worker.facts}

    def restart(self, labels: Sequence[str], repeat: int, copies: bool) -> None:
        """End every worker, and load these solvers for the pass `repeat`. With `copies`, that pass
        and each later one gets a copy of the loaded process.
        """
        self.setup.passes_per_round = 0 if copies else 1
        self.repeat = repeat
        for worker in self.workers.values():
            worker.close()
            worker.copies = copies
        self.start(self.board, labels)

    def use_cores(self, cores: set[int], at_once: bool) -> None:
        """From now on, run the solvers on these cores, either at the same time or in turns."""
        self.at_once = at_once
        for worker in self.workers.values():
            worker.cores = cores

    def has_run_programs(self) -> bool:
        """Whether a live worker has started another program and waited for its end."""
        return any(
            worker.process.has_waited_for_a_child(worker.copied)
            for worker in self.workers.values()
            if worker.process
        )

    def peaks_mb(self) -> dict[str, float]:
        """The most memory that each live worker has held, by label."""
        return {
            label: worker.process.peak(worker.copied) / 2**20
            for label, worker in self.workers.items()
            if worker.process
        }

    def side_by_side(
        self,
        threads: int,
        work: Callable[..., None],
        *arguments: Sequence[Any],
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """Map `work` over the arguments in threads. If one call fails, the workers are stopped.

        This thread calls `meanwhile` when fewer than `threads` of the calls are left.
        """
        with ThreadPoolExecutor(threads) as pool:
            try:
                results = pool.map(work, *arguments)
                list(islice(results, max(0, len(arguments[0]) - threads + 1)))
                meanwhile()
                list(results)
            except BaseException:
                self.stop.set()
                raise

    def begin_pass(self, repeat: int) -> None:
        """When a new pass begins, replace the workers' processes so that no solver remembers an
        answer. With `keeps_processes` they are left as they are."""
        if repeat != self.repeat and not self.keeps_processes:
            rounds = {round_of(n, self.setup.passes_per_round) for n in (repeat, self.repeat)}
            for worker in self.workers.values():
                if len(rounds) == 1:
                    worker.forget()
                else:
                    worker.close()
        self.repeat = repeat

    def turns(self, first: Job) -> list[str]:
        """The order in which the solvers take a batch. One batch gets a seeded random order and the
        next gets its reverse, to cancel out the warmer caches that a later solver finds."""
        order = self.next_order
        if order:
            self.next_order = []
        else:
            rng = Random(f"{self.settings.seed} {first.repeat} {first.entry.index}")
            order = rng.sample(list(self.workers), len(self.workers))
            self.next_order = order[::-1]
        return order

    def run(self, jobs: list[Job]) -> Outcome:
        """Give each solver its turn at a batch, and judge the puzzles that all have finished."""
        settings = self.settings
        first = jobs[0]
        self.begin_pass(first.repeat)
        end = _leading(jobs, lambda job: job.repeat == first.repeat)
        if len(self.workers) > HEAT:
            end = _leading(jobs[:end], lambda job: job.solvers == first.solvers)
            self.make_room(first.solvers)
        for job in jobs:
            # Times from two hosts cannot be compared, so a job that has moved starts again.
            if job.host != self.host:
                job.replies = {}
                job.host = self.host
        seed = settings.solver_seed(first.repeat)
        # The batch ends at the smallest index in this list. A solver that cuts its turn short adds
        # the index of its first unsolved job.
        ends = [end]

        def take_turn(label: str) -> None:
            wanted = [
                place
                for place, job in enumerate(jobs[: min(ends)])
                if label in job.solvers and label not in job.replies
            ]
            if not wanted:
                return
            worker = self.workers[label]
            worker.copies = self.setup.passes_per_round != 1 and settings.repeat > 1
            worker.shares_core = self.at_once
            worker.pass_seed = seed
            puzzles = [jobs[place].entry.puzzle for place in wanted]
            replies = worker.solve(puzzles, settings.solutions, settings.timeout, TURN_S)
            for place, reply in zip(wanted, replies, strict=False):
                jobs[place].replies[label] = reply
            if len(replies) < len(wanted):
                ends.append(wanted[len(replies)])

        if self.at_once:
            self.side_by_side(HEAT, take_turn, self.turns(first))
        else:
            for label in self.turns(first):
                take_turn(label)
        end = min(ends)
        rows = Judge(settings.solutions, self.reference, self.workers).rows(jobs[:end])
        if seed:
            seeded = {label for label, worker in self.workers.items() if worker.takes_seed}
            rows = [row._replace(solver_seed=seed) if row.solver in seeded else row for row in rows]
        return Outcome(rows, jobs[end:])

    def make_room(self, labels: Sequence[str]) -> None:
        """End as many other solvers' workers as it takes to keep at most HEAT alive."""
        others = [w for label, w in self.workers.items() if w.process and label not in labels]
        for worker in others[max(0, HEAT - len(labels)) :]:
            worker.close()

    def solve(self, entry: Entry) -> list[Row]:
        """Have every solver solve one puzzle."""
        return self.run([Job(entry, 1, list(self.workers))]).rows

    def close(self) -> None:
        # A large process takes a while to end, so tell every worker to end before waiting for any.
        for worker in self.workers.values():
            if worker.process:
                worker.process.hang_up()
        for worker in self.workers.values():
            worker.close()
        self.reference.close()


def _leading(jobs: list[Job], alike: Callable[[Job], bool]) -> int:
    """How many jobs at the start of the list are `alike`."""
    return next((place for place, job in enumerate(jobs) if not alike(job)), len(jobs))


class Lanes:
    """The lanes of one run on one host. Each batch runs in an idle lane, or else in a new one."""

    def __init__(self, setup: Setup, say: Say = lambda text: None) -> None:
        self.setup = setup
        self.say = say
        self.stop = threading.Event()
        self.idle: list[Lane] = []
        self.lock = threading.Lock()

    def new_lane(self) -> Lane:
        lane_class = self.setup.lane_class or Lane
        return lane_class(self.setup, self.stop, self.say)

    def start(
        self, board: Board | None, meanwhile: Callable[[], None] = lambda: None
    ) -> dict[str, SolverInfo]:
        lane = self.new_lane()
        self.idle.append(lane)
        return lane.start(board, meanwhile=meanwhile)

    def run(self, jobs: list[Job]) -> Outcome:
        with self.lock:
            if self.stop.is_set():
                raise Stopped
            lane = self.idle.pop() if self.idle else self.new_lane()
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
