"""Measuring versions of a solver side by side, a round at a time, until the answer is clear.

A pass is each puzzle once. A round is a fresh process for each version, and lasts for many passes
of a quick solver, or for part of a pass of a slow one. Each pass has a copy of that process,
except in a long round, which is there to meet rare slow solves: see analysis/rare.py.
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

from compare.api import inspecting, profiling
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.api.recording import Recording
from compare.api.versions import Version
from compare.engine.environments import python_for
from compare.engine.plan import HEAT, Job, Plan
from compare.engine.rows import Row
from compare.engine.settings import MAX_SOLVES
from compare.errors import CannotRun
from compare.readers.entry import Entry
from compare.regression import long_rounds as rare
from compare.regression.judgement import Judgement, judge
from compare.regression.pairing import HANDOVER_S
from compare.regression.ratios import MIN_ROUNDS
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.record import load_record
from compare.runs.writer import Writer
from compare.verify.status import ANSWERED
from solvers import Board
from solvers.worker.wire import TIME_EVERY_CALL

# For each version:
TURN_S = 0.004  # so short that the machine's speed is the same for all
AT_ONCE_S = 0.05  # a batch for which the kernel makes the turns
ROUND_S = 0.25  # at least, since a round also pays for loading

TURNS = 10  # at least, in a pass
UNPINNED_S = 0.1  # of solving, in which the solvers can show that they use several cores
# While ordinary rounds are still needed, a long round may take at most this share of the budget.
LONG_ROUND_SHARE = 1 / 3


class Standing(NamedTuple):
    """What is left to measure, by the rows so far."""

    needs_rounds: bool = True
    needs_long_rounds: bool = False
    failed: Collection[str] = ()  # the solvers that need no further turn
    again: Sequence[int] = ()  # the puzzles whose failure may be chance
    slow: Sequence[int] = ()  # those that account for a slowdown

    @staticmethod
    def of(judgement: Judgement) -> "Standing":
        if judgement.record.manifest.made_by == "gate":
            comparisons = judgement.comparisons
            failed = ["new"] if comparisons[0].faulty else []
        else:  # a wrong commit is still timed, but one that hangs would use up the budget
            comparisons = [step.checker for step in judgement.steps if not step.hangs]
            failed = [step.commit for step in judgement.steps if step.hangs]
            if comparisons and judgement.overall and not judgement.failed:
                comparisons.append(judgement.overall)
        return Standing(
            any(comparison.needs_more_rounds for comparison in comparisons),
            any(comparison.needs_long_rounds for comparison in comparisons),
            failed,
            sorted({case for comparison in comparisons for case in comparison.again}),
            [case for comparison in comparisons for case in comparison.to_profile],
        )

    @property
    def clear(self) -> bool:
        return not (self.needs_rounds or self.needs_long_rounds)


class Method(NamedTuple):
    budget: float
    turns: bool = False
    profile: bool = False
    clock: Callable[[], float] = time.monotonic


class VersionRecording(Recording):
    resumable = False

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        versions: list[Version],
        listener: Listener,
        method: Method,
    ) -> None:
        manifest.passes_per_round = 0
        super().__init__(writer, manifest, [version.spec for version in versions], listener)
        setup = self.lanes.setup
        setup.launches = {version.spec.label: version.launch() for version in versions}
        setup.settings = replace(setup.settings, repeat=MAX_SOLVES)
        self.versions, self.method = versions, method
        self.standing = Standing()
        self.clock = method.clock
        self.labels: list[str] = []
        self.board: Board | None = None
        self.cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self.core = 0
        self.solving_s = self.parallel_s = self.waiting_s = 0.0
        self.repeat = self.passes = 0  # each part of a pass has a `repeat` of its own
        self.batch = 1
        self.starts_programs = False
        self.troubled = False  # something has gone unanswered since the last look
        self.ordinary_s = self.long_s = 0.0  # spent on each kind of round
        self.peaks: dict[str, dict[int, float]] = defaultdict(dict)  # MB, by label and round

    @property
    def round(self) -> int:
        return len(self.manifest.round_starts)

    @property
    def waits(self) -> bool:
        return self.waiting_s > self.solving_s / 20

    def begin(self, plan: Plan, entries: list[Entry]) -> Run:
        self.entries = entries
        return super().begin(plan, entries)

    def load(self, board: Board | None) -> None:
        for solver in self.manifest.solvers:
            solver.doubts = ["it was stopped before the files that it uses were looked at"]
        for version in self.versions:  # installing a library is no part of the budget
            python_for(version.spec, self.listener.warn)
        began = self.clock()
        self.until = began + self.method.budget
        super().load(board)
        self.board, self.load_s, known = board, self.clock() - began, self.lanes.setup.known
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
        """Round after round, until the verdict is clear or the budget is spent."""
        batches, due = self.batches(), MIN_ROUNDS
        while True:
            began = self.clock()
            is_long = self.is_time_for_a_long_round()
            if is_long:
                self.run_long_rounds()
                self.long_s += self.clock() - began
            else:
                self.begin_round(self.labels[:HEAT])
                self.run_round(batches)
                self.ordinary_s += self.clock() - began
            is_over = self.clock() + self.load_s > self.until or self.rows > MAX_SOLVES / 2
            is_due = self.passes > 0 and self.round >= due
            if self.troubled or is_over or is_due or is_long or self.standing.clear:
                self.look()
                due = max(due, self.round + 1 + self.round // 8)  # a look reads all the rows
            if is_over or len(self.labels) < 2 or self.standing.clear:
                return
            self.listener.rounded(self.round)

    def is_time_for_a_long_round(self) -> bool:
        """While both kinds of round are needed, they share the time."""
        if not (self.standing.needs_long_rounds and self.passes and self.round >= MIN_ROUNDS):
            return False
        if not self.standing.needs_rounds:
            return True
        expected_s = rare.ENOUGH_SOLVES * self.plan.job_s
        return self.long_s < self.ordinary_s and expected_s < LONG_ROUND_SHARE * self.method.budget

    def begin_round(self, labels: Sequence[str], is_long: bool = False) -> None:
        self.lane.keeps_processes = is_long
        # A quick solver repeats its warm-up off the clock, where a rare pause would go unseen.
        variables = {TIME_EVERY_CALL: "1"} if is_long else {}
        for version in self.versions:
            self.lane.workers[version.spec.label].launch = version.launch(**variables)
        if self.round:  # the first round has the processes that were loaded to begin with
            self.reload(labels)
        self.manifest.round_starts.append(self.repeat + 1)
        if is_long:
            self.manifest.long_rounds.append(self.round)
        self.core = Random(f"{os.getpid()} {self.round}").choice(self.cores or [0])

    def reload(self, labels: Sequence[str]) -> None:
        began = self.clock()
        # A copy warms up again, which pays only if a round has room for several passes.
        is_quick = self.plan.job_s * len(self.entries) < ROUND_S * len(self.labels)
        copies = is_quick and not self.lane.keeps_processes
        self.lane.setup.passes_per_round = 0 if copies else 1
        self.lane.repeat = self.repeat + 1
        for worker in self.lane.workers.values():
            worker.close()
            worker.copies = copies
        self.lane.start(self.board, labels)  # side by side, as none is being timed
        self.load_s = self.clock() - began

    def run_long_rounds(self) -> None:
        """One for all versions, or if they are too many to be alive at once, one for each group.
        Each group has the first version, and the last of the group before.
        """
        first, *later = self.labels
        for start in range(0, max(1, len(later) - 1), HEAT - 2):
            if self.clock() < self.until and len(self.labels) > 1:
                self.run_long_round([first, *later[start : start + HEAT - 1]])

    def run_long_round(self, labels: list[str]) -> None:
        self.begin_round(labels, is_long=True)
        at_least_until, solves = self.clock() + ROUND_S * len(labels), 0
        self.next_repeat()
        for jobs in self.batches(labels):
            self.run(jobs)
            solves += len(jobs)
            is_done = solves >= rare.ENOUGH_SOLVES and self.clock() > at_least_until
            if is_done or self.clock() > self.until or len(self.labels) < 2:
                break
            if not self.plan.left:
                self.next_repeat()
        self.note_peaks()

    def run_round(self, batches: Iterator[list[Job]]) -> None:
        began, least = self.clock(), ROUND_S * len(self.labels)
        # Heats are loaded one after another, so their rounds are whole passes.
        most = max(least, self.load_s) if len(self.labels) <= HEAT else math.inf
        self.next_repeat()
        for jobs in batches:
            self.run(jobs)
            now, ends_pass = self.clock(), not self.plan.left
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

    def batches(self, labels: Sequence[str] = ()) -> Iterator[list[Job]]:
        """Pass after pass, for these versions, or for all that are left."""
        settings = replace(self.manifest.settings, repeat=1)
        while True:
            plan = Plan(self.entries, labels or self.labels, settings, only=self.repeat)
            plan.job_s = self.plan.job_s
            most = plan.most
            while plan.left:
                self.plan = plan  # a long round may have come in the middle of this pass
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
                if self.clock() > self.until:
                    return

    def look(self) -> None:
        """Also tries again what may have failed by chance, and drops the solvers that failed."""
        retried = False
        while True:
            self.standing = standing = Standing.of(judge(load_record(self.writer.folder)))
            self.labels = [label for label in self.labels if label not in standing.failed]
            if not standing.again or len(self.labels) < 2:
                break
            self.reload(self.labels[:HEAT])  # a copy would draw the same random numbers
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
