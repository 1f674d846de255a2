"""Measuring versions of a solver side by side, a round at a time, until the answer is clear.

A pass is each puzzle once. A round is a fresh process for each version, and lasts for many passes
of a quick solver, or for part of a pass of a slow one.
"""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import median
from typing import NamedTuple

from compare.analysis.regression import HANDOVER_S
from compare.analysis.speed import MIN_ROUNDS
from compare.engine.environments import python_for
from compare.engine.plan import HEAT, Job, Plan
from compare.engine.rows import ANSWERED, Row
from compare.engine.settings import MAX_SOLVES
from compare.errors import CannotRun
from compare.puzzles.entry import Entry
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.record import Record, load_record
from compare.runs.writer import Writer
from compare.workflows import inspecting, profiling
from compare.workflows.listener import Listener
from compare.workflows.recording import Recording
from compare.workflows.versions import Version
from solvers import Board

# For each version:
TURN_S = 0.004  # so short that the machine's speed is the same for all
AT_ONCE_S = 0.05  # a batch for which the kernel makes the turns
ROUND_S = 0.25  # at least, since a round also pays for loading

TURNS = 10  # at least, in a pass
UNPINNED_S = 0.1  # of solving, in which the solvers can show that they use several cores
# Rare slow solves must have their chance: a pass needs so many solves, or this share of the budget.
ENOUGH_SOLVES, ENOUGH_BUDGET = 1000, 1 / 10


class Standing(NamedTuple):
    """Of a comparison, by the rows so far."""

    clear: bool
    failed: Collection[str]  # the solvers that need no further turn
    again: Sequence[int]  # the puzzles whose failure may be chance
    slow: Sequence[int] = ()  # those that account for a slowdown


class Method(NamedTuple):
    budget: float
    look: Callable[[Record], Standing]  # is called after a round, and after a timeout
    turns: bool = False
    profile: bool = False


class Rounds(Recording):
    resumable = False

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        versions: list[Version],
        listener: Listener,
        entries: list[Entry],
        method: Method,
    ) -> None:
        manifest.passes_per_round = 0
        super().__init__(writer, manifest, [version.spec for version in versions], listener)
        setup = self.lanes.setup
        setup.launches = {version.spec.label: version.launch() for version in versions}
        setup.settings = replace(setup.settings, repeat=MAX_SOLVES)
        self.versions, self.entries, self.method = versions, entries, method
        self.standing = Standing(False, (), ())
        self.labels: list[str] = []
        self.board: Board | None = None
        self.cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self.core = 0
        self.solving_s = self.parallel_s = self.waiting_s = 0.0
        self.repeat = self.passes = 0  # each part of a pass has a `repeat` of its own
        self.batch = 1
        self.starts_programs = False
        self.troubled = False  # something has gone unanswered since the last look
        self.tried: set[tuple[int, int]] = set()  # rounds and puzzles
        self.peaks: dict[str, dict[int, float]] = defaultdict(dict)  # MB, by label and round

    @property
    def round(self) -> int:
        return len(self.manifest.round_starts)

    @property
    def waits(self) -> bool:
        return self.waiting_s > self.solving_s / 20

    def load(self, board: Board | None) -> None:
        for solver in self.manifest.solvers:
            solver.doubts = ["it was stopped before the files that it uses were looked at"]
        for version in self.versions:  # installing a library is no part of the budget
            python_for(version.spec, self.listener.warn)
        began = time.monotonic()
        self.until = began + self.method.budget
        super().load(board)
        self.board, self.load_s, known = board, time.monotonic() - began, self.lanes.setup.known
        self.labels = [label for label in self.lanes.setup.launches if not known[label].failure]
        if len(self.labels) < 2:
            gap = next(solver for solver in self.manifest.solvers if solver.failure)
            raise CannotRun(
                f"fewer than two commits can be measured; at {gap.label}: {gap.failure}"
            )
        for version in self.versions:
            if facts := known[version.spec.label].facts:
                inspecting.require_own_code(version, facts.files, self.listener.warn)

    def solve(self, plan: Plan) -> None:
        (self.lane,), self.plan = self.lanes.idle, plan
        began = time.time()
        self.measure()
        self.lane.close()
        record = load_record(self.writer.folder)
        going = [version for version in self.versions if version.spec.label in self.labels]
        going = going if len(going) > 1 else []
        doubts = inspecting.doubts(going, self.versions, record, self.entries, began, self.lane)
        for solver in self.manifest.solvers:
            solver.doubts = doubts.get(solver.label, [])
            solver.peak_mb = round(median(self.peaks[solver.label].values() or [0]), 1)
            if solver.loaded:
                solver.loaded.startup_s = median(self.lane.startups[solver.label])
        write_manifest(self.writer.folder, self.manifest)
        if self.method.profile and going and self.standing.slow:
            slow = [self.entries[case] for case in self.standing.slow]
            self.manifest.profile = profiling.growth(
                going, slow, self.lane, self.waits, self.listener.warn
            )
            write_manifest(self.writer.folder, self.manifest)

    def measure(self) -> None:
        step_budget = self.method.budget / (len(self.labels) - 1)
        batches, enough_at = self.batches(), time.monotonic() + step_budget * ENOUGH_BUDGET
        due = MIN_ROUNDS
        while True:
            self.manifest.round_starts.append(self.repeat + 1)
            self.core = Random(f"{os.getpid()} {self.round}").choice(self.cores or [0])
            self.run_round(batches)
            is_over = time.monotonic() + self.load_s > self.until or self.rows > MAX_SOLVES / 2
            if (
                self.troubled
                or is_over
                or self.standing.clear
                or (self.passes and self.round >= due)
            ):
                self.look()
                due = max(due, self.round + 1 + self.round // 8)  # a look reads all the rows
            enough = len(self.tried) >= ENOUGH_SOLVES or time.monotonic() > enough_at
            if is_over or len(self.labels) < 2:
                return
            if self.standing.clear and (enough or self.standing.slow):
                return
            self.listener.rounded(self.round)
            self.reload()

    def reload(self) -> None:
        began = time.monotonic()
        # A copy warms up again, which pays only if a round has room for several passes.
        is_quick = self.plan.job_s * len(self.entries) < ROUND_S * len(self.labels)
        self.lane.setup.passes_per_round = 0 if is_quick else 1
        self.lane.repeat = self.repeat + 1
        for worker in self.lane.workers.values():
            worker.close()
            worker.copies = is_quick
        self.lane.start(self.board, self.labels[:HEAT])  # side by side, as none is being timed
        self.load_s = time.monotonic() - began

    def run_round(self, batches: Iterator[list[Job]]) -> None:
        began, least = time.monotonic(), ROUND_S * len(self.labels)
        # Heats are loaded one after another, so their rounds are whole passes.
        most = max(least, self.load_s) if len(self.labels) <= HEAT else math.inf
        self.next_repeat()
        for jobs in batches:
            self.run(jobs)
            now, ends_pass = time.monotonic(), not self.plan.left
            is_over = now > self.until or len(self.labels) < 2
            if ends_pass:
                is_over |= now > began + least or self.lane.setup.passes_per_round == 1
            else:  # what is left of the pass must make a round too
                is_over |= now > began + most and self.plan.left * self.plan.job_s > least / 2
            self.passes += ends_pass
            if ends_pass or is_over:
                self.note_peaks()
            if is_over:
                return
            if ends_pass:
                self.next_repeat()

    def batches(self) -> Iterator[list[Job]]:
        """Pass after pass."""
        settings = replace(self.manifest.settings, repeat=1)
        while True:
            plan = Plan(self.entries, self.labels, settings, only=self.repeat)
            plan.job_s, self.plan = self.plan.job_s, plan
            most = plan.most
            while plan.left:
                at_once = self.lane.at_once
                plan.batch_s = (AT_ONCE_S if at_once else TURN_S) * min(HEAT, len(self.labels))
                plan.most = most if at_once else max(1, min(most, len(self.entries) // TURNS))
                plan.size = min(self.batch, plan.most)
                yield plan.take(1)

    def next_repeat(self) -> None:
        self.repeat += 1
        self.manifest.settings = replace(self.manifest.settings, repeat=self.repeat)
        write_manifest(self.writer.folder, self.manifest)

    def run(self, jobs: list[Job], is_retry: bool = False) -> None:
        while jobs and len(self.labels) > 1:
            for job in jobs:
                job.repeat = self.repeat
                job.solvers = [label for label in job.solvers if label in self.labels]
            self.choose_cores()
            rows, unfinished = self.lane.run(jobs)
            self.store(rows)
            if rows:
                self.plan.learn(len(jobs) - len(unfinished), self.take_note(rows))
            jobs, self.batch = unfinished, self.plan.size
            # Waiting for two hundred more timeouts would tell nothing new.
            if not is_retry and any(row.reply.failure == "timeout" for row in rows):
                self.look()
                if time.monotonic() > self.until:
                    return

    def look(self) -> None:
        """Also tries again what may have failed by chance, and drops the solvers that failed."""
        retried = False
        while True:
            self.standing = standing = self.method.look(load_record(self.writer.folder))
            self.labels = [label for label in self.labels if label not in standing.failed]
            if not standing.again or len(self.labels) < 2:
                break
            self.reload()  # a copy would draw the same random numbers
            self.next_repeat()
            for start in range(0, len(self.labels), HEAT):
                heat = self.labels[start : start + HEAT]
                self.run([Job(self.entries[case], 0, heat) for case in standing.again], True)
            retried = True
        if retried:
            self.next_repeat()
        self.troubled = False

    def take_note(self, rows: list[Row]) -> float:
        """Returns the seconds that they took."""
        seconds = 0.0
        for row in rows:
            reply, peaks = row.reply, self.peaks[row.solver]
            seconds += reply.wall_s
            # A solve that was cut off tells only its CPU time.
            is_parallel = reply.parallel or (
                bool(reply.failure) and reply.cpu_s > 1.25 * reply.wall_s > 0.1
            )
            if is_parallel or not reply.failure:
                self.solving_s += reply.wall_s
                self.parallel_s += reply.wall_s * is_parallel
                is_piped = self.lane.workers[row.solver].spec.recipe.kind == "pipe"
                self.waiting_s += reply.wait_s * (reply.wait_s > HANDOVER_S or not is_piped)
            self.troubled |= row.status not in ANSWERED
            peak = max(reply.peak_mb, reply.peak_bytes / 2**20)
            peaks[self.round] = max(peaks.get(self.round, 0), peak)
            if len(self.tried) < ENOUGH_SOLVES:  # the passes of a round draw the same numbers
                self.tried.add((self.round, id(row.entry)))
        return seconds

    def note_peaks(self) -> None:
        """A quick solve does not report its memory, and nor does a program."""
        for label, worker in self.lane.workers.items():
            if worker.process and self.round in (peaks := self.peaks[label]):
                peak = worker.process.peak(worker.copied) / 2**20
                peaks[self.round] = max(peaks[self.round], peak)

    def choose_cores(self) -> None:
        """Cores differ in speed from moment to moment, so all run on one, and at once.

        But one core would hide a solver's threads. And a solver that waits or starts programs takes
        turns, since the kernel cannot say whether it slept or a short-lived child of it queued.
        """
        seen_enough = self.solving_s > (0 if self.passes else UNPINNED_S)
        pinned = bool(self.cores) and seen_enough and self.parallel_s <= self.solving_s / 20
        if self.round == 1 and not self.manifest.pinned:
            live = [(w.process, w.copied) for w in self.lane.workers.values() if w.process]
            self.starts_programs |= any(process.has_reaped(copied) for process, copied in live)
        takes_turns = self.waits or self.starts_programs or self.method.turns
        self.lane.at_once = pinned and not takes_turns
        self.manifest.pinned, self.manifest.at_once = pinned, self.lane.at_once
        for worker in self.lane.workers.values():
            worker.cores = {self.core} if pinned else set(self.cores)
