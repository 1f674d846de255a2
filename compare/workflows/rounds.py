"""Measuring versions of a solver side by side, a round at a time, until the answer is clear."""

import math
import os
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from compare.engine.lane import Lane
from compare.engine.launch import Launch
from compare.engine.plan import HEAT, Job, Plan
from compare.engine.rows import Row
from compare.engine.settings import MAX_SOLVES
from compare.engine.specs import Spec
from compare.errors import BadInput, CannotRun
from compare.puzzles.entry import Entry
from compare.runs.manifest import Manifest, write_manifest
from compare.runs.record import Record, load_record
from compare.runs.writer import Writer
from compare.workflows.listener import Listener
from compare.workflows.recording import Recording
from solvers import Board

TURN_S = 0.004  # so short that the machine's speed is the same for both sides
TURNS = 10  # at least, in a pass
ROUND_S = 0.25  # of passes for each version, since a round also pays for loading each
UNPINNED_S = 0.1  # of solving, in which the solvers can show that they use several cores


class Standing(NamedTuple):
    """Of a comparison, by the rows so far."""

    clear: bool
    failed: Collection[str]  # the solvers that need no further turn


class Rounds(Recording):
    """`look` is called after each round, and after a timeout."""

    resumable = False

    def __init__(
        self,
        writer: Writer,
        manifest: Manifest,
        specs: list[Spec],
        launches: dict[str, Launch],
        listener: Listener,
        entries: list[Entry],
        budget: float,
        look: Callable[[Record], Standing],
    ) -> None:
        manifest.passes_per_round = 0  # until the first round has shown how many fit
        super().__init__(writer, manifest, specs, listener)
        setup = self.lanes.setup
        setup.launches, setup.settings = launches, replace(setup.settings, repeat=MAX_SOLVES)
        self.entries, self.look = entries, look
        self.until = time.monotonic() + budget
        self.labels: list[str] = []
        self.cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self.solving_s = self.parallel_s = 0.0
        self.repeat, self.batch = 0, 1
        self.board: Board | None = None

    def load(self, board: Board | None) -> None:
        super().load(board)
        self.board, setup = board, self.lanes.setup
        self.labels = [spec.label for spec in setup.specs if not setup.known[spec.label].failure]
        if len(self.labels) < 2:
            gap = next(solver for solver in self.manifest.solvers if solver.failure)
            raise CannotRun(
                f"fewer than two commits can be measured; at {gap.label}: {gap.failure}"
            )
        for spec in setup.specs:
            facts, launch = setup.known[spec.label].facts, setup.launches.get(spec.label)
            if facts and launch:
                self.make_sure_of(spec, facts.files, launch)

    def make_sure_of(self, spec: Spec, files: list[str], launch: Launch) -> None:
        """Comparing the work tree with itself would pass whatever had changed."""
        paths = [Path(spec.folder, file).resolve() for file in files]
        own = [path for path in paths if path.is_relative_to(launch.checkout)]
        if spec.recipe.kind in ("adapter", "function") and not own:
            raise BadInput(
                f"{spec.text} is not loaded from this repository, so every commit would run the "
                "same code; to compare two other solvers, use `compare gate --old SPEC`"
            )
        if not own:
            self.listener.warn(
                f"{spec.text} names no file of this repository; make sure that it runs the code "
                "in its current folder, or every commit runs the same"
            )

    def solve(self, plan: Plan) -> None:
        (lane,) = self.lanes.idle
        for number in count(1):
            began = time.monotonic()
            if number > 1:
                lane.begin_pass(self.repeat + 1)
                lane.start(self.board, self.labels[:HEAT])  # side by side, as none is being timed
            if not self.run_round(lane, number) or self.is_clear():
                return
            self.listener.rounded(number)
            now = time.monotonic()
            full = self.rows / number * (number + 1) > MAX_SOLVES
            if full or now + (now - began) > self.until:
                return

    def run_round(self, lane: Lane, number: int) -> bool:
        """False if it was cut short."""
        manifest, began = self.manifest, time.monotonic()
        core = Random(f"{os.getpid()} {number}").choice(self.cores or [0])
        while self.repeat < number * (manifest.passes_per_round or math.inf):
            self.repeat += 1
            manifest.settings = replace(manifest.settings, repeat=self.repeat)
            write_manifest(self.writer.folder, manifest)
            if not self.run_pass(lane, core):
                return False
            is_long = time.monotonic() > began + ROUND_S * len(self.labels)
            if is_long and not manifest.passes_per_round:
                manifest.passes_per_round = lane.setup.passes_per_round = self.repeat
                write_manifest(self.writer.folder, manifest)
        return True

    def run_pass(self, lane: Lane, core: int) -> bool:
        turn_s = TURN_S * min(HEAT, len(self.labels))
        plan = Plan(
            self.entries, self.labels, self.manifest.settings, only=self.repeat, batch_s=turn_s
        )
        plan.most = max(1, min(plan.most, len(self.entries) // TURNS))
        plan.size = min(self.batch, plan.most)
        jobs: list[Job] = []
        while jobs := jobs or plan.take(1):
            for job in jobs:
                job.solvers = [label for label in job.solvers if label in self.labels]
            self.choose_cores(lane, core)
            rows, unfinished = lane.run(jobs)
            self.store(rows)
            if rows:
                plan.learn(len(jobs) - len(unfinished), self.count_cores(rows))
            jobs, self.batch = unfinished, plan.size
            # Waiting for two hundred more timeouts would tell nothing new.
            if any(row.status == "timeout" for row in rows):
                self.is_clear()
            if len(self.labels) < 2 or (time.monotonic() > self.until and (jobs or plan.left)):
                return False
        return True

    def is_clear(self) -> bool:
        """Also ends the turns of solvers that have failed."""
        clear, failed = self.look(load_record(self.writer.folder))
        self.labels = [label for label in self.labels if label not in failed]
        return clear or len(self.labels) < 2

    def count_cores(self, rows: list[Row]) -> float:
        seconds = sum([row.reply.wall_s for row in rows])
        self.solving_s += seconds
        self.parallel_s += sum([row.reply.wall_s for row in rows if row.reply.parallel])
        return seconds

    def choose_cores(self, lane: Lane, core: int) -> None:
        """Cores differ in speed from moment to moment, so all take turns on one. But that would
        hide the threads of a solver that has any.
        """
        seen_enough = self.solving_s > UNPINNED_S or self.repeat > 1
        pinned = bool(self.cores) and seen_enough and self.parallel_s <= self.solving_s / 20
        self.manifest.pinned = pinned
        for worker in lane.workers.values():
            worker.cores = {core} if pinned else set(self.cores)
