"""Measuring versions of a solver side by side in real processes, for a gate or a history.

rounds.py decides what is measured. This module loads the versions, chooses their cores, watches
their memory, and afterwards checks that each ran its own code.
"""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from statistics import median
from typing import NamedTuple

from compare.api import inspecting, profiling
from compare.api.listener import Listener
from compare.api.loading import Run
from compare.api.recording import Recording
from compare.api.rounds import RoundFolder, Rounds
from compare.api.versions import Version
from compare.engine.environments import python_for
from compare.engine.lane import TURN_S, Lane, Lanes, Outcome
from compare.engine.plan import Job, Plan
from compare.engine.rows import Row
from compare.engine.settings import MAX_SOLVES
from compare.errors import CannotRun
from compare.readers.entry import Entry
from compare.regression.costs import SHORT_WAIT_S
from compare.regression.models import OwnModels, write_models
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.record import load_record
from compare.runs.writer import Writer
from solvers import Board
from solvers.worker.wire import TIME_EVERY_CALL

# The solvers first solve for this long without being pinned to a core, to show whether they use
# several.
UNPINNED_S = 0.1
NEGLIGIBLE = 1 / 20  # Waiting, or work on several cores, is ignored up to this share of the time.


class Method(NamedTuple):
    """How the user wants the versions measured."""

    budget: float  # in seconds
    turns: bool = False  # whether the versions must take turns, and never run at once
    profile: bool = False
    models: OwnModels | None = None  # This is set if each version has built its own models.
    is_decided: bool = False  # The models have settled the verdict, so nothing is to be timed.


class LaneRunner:
    """Runs the rounds of a gate in one lane, and notes in the manifest how it used the cores."""

    def __init__(
        self, lanes: Lanes, versions: list[Version], manifest: Manifest, turns: bool
    ) -> None:
        self.lanes = lanes
        self.versions = versions
        self.manifest = manifest
        self.must_take_turns = turns
        self.piped = {solver.label for solver in manifest.solvers if solver.kind == "pipe"}
        self.round = 0
        self.cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self.core = 0  # the core that this round runs on
        # These are the seconds spent so far in all solves, in solves that used several cores, and
        # in waiting.
        self.solving_s = 0.0
        self.parallel_s = 0.0
        self.waiting_s = 0.0
        self.peaks_mb: dict[str, dict[int, float]] = defaultdict(dict)  # by label and round

    @property
    def lane(self) -> Lane:
        """The one lane, which exists once the versions are loaded."""
        return self.lanes.idle[0]

    @property
    def at_once(self) -> bool:
        return self.lane.at_once

    @property
    def solvers_wait(self) -> bool:
        return self.waiting_s > NEGLIGIBLE * self.solving_s

    def begin_round(self, number: int, is_long: bool) -> None:
        self.round = number
        self.core = Random(f"{os.getpid()} {number}").choice(self.cores or [0])
        self.lane.keeps_processes = is_long
        # A quick solver normally repeats its warm-up untimed. A long round forbids that, because a
        # rare pause could fall there and go unseen.
        variables = {TIME_EVERY_CALL: "1"} if is_long else {}
        for version in self.versions:
            self.lane.workers[version.spec.label].launch = version.launch(**variables)

    def restart(self, labels: Sequence[str], repeat: int, copies: bool) -> None:
        self.lane.restart(labels, repeat, copies)

    def run(self, jobs: list[Job], after_first_pass: bool) -> Outcome:
        self.choose_cores(after_first_pass)
        outcome = self.solve(jobs)
        for row in outcome.rows:
            self.learn_from(row)
        return outcome

    def solve(self, jobs: list[Job]) -> Outcome:
        return self.lane.run(jobs)

    def choose_cores(self, after_first_pass: bool) -> None:
        """Choose the cores that the versions run on, and whether they run at once or take turns.

        Cores differ in speed from moment to moment, so normally all versions run at once on one
        core.

        A solver that declares several threads, or is seen to use several cores, is not pinned to
        one, which would hide the gain from its threads. Versions that wait or start programs take
        turns, because the kernel cannot say whether such a solver slept or a short-lived child
        process was waiting for the core.
        """
        has_seen_enough = self.solving_s > (0 if after_first_pass else UNPINNED_S)
        declares_one_thread = self.lanes.setup.threads == 1
        uses_one_core = declares_one_thread and self.parallel_s <= NEGLIGIBLE * self.solving_s
        pinned = bool(self.cores) and has_seen_enough and uses_one_core
        if self.round == 1 and not self.manifest.pinned:
            self.must_take_turns |= self.lane.has_run_programs()
        at_once = pinned and not (self.solvers_wait or self.must_take_turns)
        self.lane.use_cores({self.core} if pinned else set(self.cores), at_once)
        self.manifest.pinned = pinned
        self.manifest.at_once = at_once

    def learn_from(self, row: Row) -> None:
        reply = row.reply
        peaks = self.peaks_mb[row.solver]
        peaks[self.round] = max(peaks.get(self.round, 0), reply.peak_mb, reply.peak_bytes / 2**20)

        # A solve that was cut off does not report whether it used several cores, so that is
        # inferred from its CPU time.
        used_several_cores = reply.cpu_s > 1.25 * reply.wall_s > 0.1
        is_parallel = reply.parallel or (bool(reply.failure) and used_several_cores)
        if reply.failure and not is_parallel:
            return
        self.solving_s += reply.wall_s
        if is_parallel:
            self.parallel_s += reply.wall_s
        # Short waits of a piped program are ignored, since the kernel's handling of the pipe may
        # cause them.
        if reply.wait_s > SHORT_WAIT_S or row.solver not in self.piped:
            self.waiting_s += reply.wait_s

    def note_memory(self) -> None:
        """Record each worker's peak memory, which quick solves and external programs do
        not report.
        """
        for label, peak_mb in self.lane.peaks_mb().items():
            peaks = self.peaks_mb[label]
            if self.round in peaks:
                peaks[self.round] = max(peaks[self.round], peak_mb)


class OwnModelsRunner(LaneRunner):
    """Gives each version its own model of a problem, in a fresh order for each pass."""

    def __init__(
        self,
        lanes: Lanes,
        versions: list[Version],
        manifest: Manifest,
        turns: bool,
        models: OwnModels,
        entries: list[Entry],
    ) -> None:
        super().__init__(lanes, versions, manifest, turns)
        self.entries = entries
        self.has_one_solver = models.has_one_solver
        # This maps each changed problem, by its set and index, to the case that holds each
        # version's model of it.
        self.cases = {
            (entries[problem.case].set, entries[problem.case].index): problem.cases
            for problem in models.problems
        }

    def begin_round(self, number: int, is_long: bool) -> None:
        super().begin_round(number, is_long)
        # If only the models differ, the solver is a built-in adapter. Those remember no answers, so
        # a pass needs no fresh process.
        self.lane.keeps_processes |= self.has_one_solver

    def solve(self, jobs: list[Job]) -> Outcome:
        """Solve one problem at a time, so that no version is ever a problem ahead of another."""
        rows: list[Row] = []
        for done, job in enumerate(jobs, 1):
            rows += self.solve_one(job)
            if sum(row.reply.wall_s for row in rows) > TURN_S:
                return Outcome(rows, jobs[done:])
        return Outcome(rows, [])

    def solve_one(self, job: Job) -> list[Row]:
        lane, entry = self.lane, job.entry
        cases = self.cases.get((entry.set, entry.index))
        workers = lane.workers.values()
        takes_seeds = all(worker.takes_seed for worker in workers if worker.facts)
        lane.settings = replace(lane.settings, solver_seeds=MAX_SOLVES if takes_seeds else 0)
        for worker in workers:
            worker.order_seed = f"{lane.settings.seed} {job.repeat} {entry.index}" if cases else ""

        waiting = [job]
        if cases:
            labels: dict[int, list[str]] = defaultdict(list)
            for label in job.solvers:
                labels[cases[label]].append(label)
            waiting = [Job(self.entries[case], job.repeat, own) for case, own in labels.items()]
        rows = []
        while waiting:
            finished, waiting = lane.run(waiting)
            rows += finished
        return rows


class VersionRecording(Recording):
    """The run of a gate or a history, from loading the versions to writing the report."""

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
        # The number of passes is not known in advance, so allow the most that there can be.
        setup.settings = replace(setup.settings, repeat=MAX_SOLVES)
        self.versions = versions
        self.method = method

    def begin(self, plan: Plan, entries: list[Entry]) -> Run:
        self.entries = entries
        models = self.method.models
        common = self.lanes, self.versions, self.manifest, self.method.turns
        if models and models.problems:
            self.runner: LaneRunner = OwnModelsRunner(*common, models, entries)
        else:
            self.runner = LaneRunner(*common)
        return super().begin(plan, entries)

    def load(self, board: Board | None) -> None:
        models = self.method.models
        if models:
            write_models(self.writer.folder, models)
        if self.method.is_decided:
            return
        for solver in self.manifest.solvers:
            solver.doubts = ["it was stopped before the files that it uses were looked at"]
        # Install any pinned library now, before the budget's clock starts.
        for version in self.versions:
            python_for(version.spec, self.listener.warn)
        folder = RoundFolder(self.writer.folder, self.manifest, self.store)
        settings, budget = self.manifest.settings, self.method.budget
        problems = self.entries[: len(self.entries) - (models.extra_cases if models else 0)]
        only_models = models is not None and models.has_one_solver
        self.rounds = Rounds(
            self.runner, folder, problems, settings, budget, time.monotonic, only_models
        )
        super().load(board)

        if len(self.loaded_labels()) < 2:
            gap = next(solver for solver in self.manifest.solvers if solver.failure)
            raise CannotRun(
                f"fewer than two commits can be measured; at {gap.label}: {gap.failure}"
            )
        for version in self.versions:
            loaded = self.manifest.solver(version.spec.label).loaded
            may_be_a_library = models is not None and (models.problems or version.spec.built_in)
            if loaded and not may_be_a_library:
                inspecting.require_own_code(version, loaded.files, self.listener.warn)

    def loaded_labels(self) -> list[str]:
        labels = [version.spec.label for version in self.versions]
        return [label for label in labels if not self.manifest.solver(label).failure]

    def solve(self, plan: Plan) -> None:
        """Measure the versions in rounds. `plan` is ignored, as rounds make their own plans."""
        if self.method.is_decided:
            return
        began = time.time()
        self.rounds.measure(self.loaded_labels(), self.listener.rounded)
        self.runner.lane.close()
        remaining = []
        if self.rounds.can_compare:
            remaining = [each for each in self.versions if each.spec.label in self.rounds.labels]
        self.describe_versions(remaining, began)
        if self.method.profile and remaining and self.rounds.work_left.to_profile:
            self.profile(remaining)

    def describe_versions(self, remaining: list[Version], began: float) -> None:
        """Store each version's memory and start-up time, and any doubt that it ran its own code."""
        lane = self.runner.lane
        record = load_record(self.writer.folder)
        doubts = inspecting.doubts(remaining, self.versions, record, self.entries, began, lane)
        for solver in self.manifest.solvers:
            solver.doubts = doubts.get(solver.label, [])
            solver.peak_mb = round(median(self.runner.peaks_mb[solver.label].values() or [0]), 1)
            if solver.loaded:
                solver.loaded.startup_s = median(lane.startups[solver.label])
        write_manifest(self.writer.folder, self.manifest)

    def profile(self, versions: list[Version]) -> None:
        slow = [self.entries[case] for case in self.rounds.work_left.to_profile]
        self.manifest.profile = profiling.slower_functions(
            versions, slow, self.runner.lane, self.runner.solvers_wait, self.listener.warn
        )
        write_manifest(self.writer.folder, self.manifest)
