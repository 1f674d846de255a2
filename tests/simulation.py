"""A gate's real rounds and verdict, on solves that are made up from a seed, by a made-up clock."""

import contextlib
from dataclasses import replace
from pathlib import Path
from random import Random

from stored import BOARD, MACHINE

import compare
from compare.api.recording import new_manifest
from compare.api.rounds import RoundFolder, Rounds
from compare.engine.facts import SolverInfo
from compare.engine.lane import Outcome
from compare.engine.plan import HEAT
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import labelled
from compare.puzzles.selection import Source
from compare.puzzles.symmetry import shuffled
from compare.readers.entry import Entry
from compare.runs.writer import Writer
from compare.verify.status import Status
from solvers import Puzzle
from solvers.worker.wire import Reply

LOAD_S, BATCH_S = 0.4, 0.01


class SimulatedWorker:
    """`work` is given this worker and the puzzle's index. It returns how many times the usual work
    the solve takes, or the status with which it fails. As in a real worker, every copy of a
    process draws the same random numbers.
    """

    def __init__(self, work, rng):
        self.work, self.rng = work, rng
        self.disk = set()  # This outlasts its processes.
        self.restart()

    def restart(self):
        self.seed = self.rng.random()
        self.pace = self.rng.lognormvariate(0, 0.015)
        self.copy()

    def copy(self):
        self.random, self.calls, self.seen = Random(self.seed), 0, set()

    def solve(self, entry, usual_s, timeout):
        self.calls += 1
        work = self.work(self, entry.index)
        self.seen.add(entry.index)
        self.disk.add(entry.index)
        if isinstance(work, str):
            self.restart()
            seconds = timeout if work == "timeout" else usual_s
            return Status(work), Reply(work, seconds, seconds)
        noise = self.rng.lognormvariate(0, 0.03)
        seconds = usual_s * (1 + entry.index % 3 / 2) * work * self.pace * noise
        return Status.SOLVED, Reply("", seconds, seconds, solutions=(entry.solution,))


class SimulatedRunner:
    """A RoundRunner that also keeps the time. It begins with the versions loaded."""

    at_once = False

    def __init__(self, versions, usual_s, timeout, rng):
        self.workers = {label: SimulatedWorker(work, rng) for label, work in versions.items()}
        self.usual_s, self.timeout = usual_s, timeout
        self.now, self.repeat = 0.0, 1
        self.copies, self.is_long = True, False

    def begin_round(self, number, is_long):
        self.is_long = is_long

    def restart(self, labels, repeat, copies):
        assert len(labels) <= HEAT
        self.repeat, self.copies = repeat, copies
        self.now += LOAD_S
        for worker in self.workers.values():
            worker.restart()

    def begin_pass(self, repeat):
        if repeat != self.repeat and not self.is_long:
            for worker in self.workers.values():
                if self.copies:
                    worker.copy()
                else:
                    worker.restart()
        self.repeat = repeat

    def run(self, jobs, after_first_pass):
        self.begin_pass(jobs[0].repeat)
        self.now += BATCH_S
        rows = []
        for done, job in enumerate(jobs, 1):
            assert len(job.solvers) <= HEAT
            for label in job.solvers:
                status, reply = self.workers[label].solve(job.entry, self.usual_s, self.timeout)
                self.now += reply.wall_s
                answer = job.entry.solution if status is Status.SOLVED else b""
                rows.append(Row(job.entry, job.repeat, label, status, answer, "", reply, "host"))
            if any(row.status is Status.TIMEOUT for row in rows):  # This ends a real turn too.
                return Outcome(rows, jobs[done:])
        return Outcome(rows, [])

    def note_memory(self):
        pass


def simulated(
    folder, versions, seed, usual_s=0.002, budget=60, made_by="gate", timeout=1000, threshold=5.0
):
    """The outcome on twelve puzzles, and the seconds of the budget that it took."""
    grids = [shuffled(Puzzle(BOARD, BOARD.plain_solution()), Random(n)) for n in range(12)]
    entries = [
        Entry(grid.with_given(0, 0), "made", index, solution=grid.givens)
        for index, grid in enumerate(grids, 1)
    ]
    specs, settings = [labelled(label, "mrv") for label in versions], Settings(timeout=timeout)
    sources = [Source("made", available=12, taken=12)]
    manifest = new_manifest("a test", specs, settings, sources, entries, 0, 1)
    manifest = replace(manifest, made_by=made_by, threshold=threshold, machine=MACHINE)
    for solver in manifest.solvers:
        solver.loaded = SolverInfo("", "0" * 12, counts=True, deterministic=False, floor_s=1e-7)
    runner = SimulatedRunner(versions, usual_s, timeout, Random(seed))
    with contextlib.closing(Writer(Path(folder))) as writer:
        writer.begin(manifest, entries)
        stored = RoundFolder(writer.folder, manifest, writer.append)
        rounds = Rounds(runner, stored, entries, settings, budget, clock=lambda: runner.now)
        runner.now += LOAD_S
        rounds.measure(list(versions), on_round=lambda number: None)
    return compare.check(folder), runner.now
