"""A gate's real rounds and verdict, on solves that are made up from a seed, by a made-up clock."""

import contextlib
from dataclasses import replace
from pathlib import Path
from random import Random

from stored import BOARD, MACHINE

import compare
from compare.api.listener import Listener
from compare.api.measuring import Method, VersionRecording
from compare.api.recording import new_manifest
from compare.api.versions import Version
from compare.engine.facts import SolverInfo
from compare.engine.lane import Lane, Outcome
from compare.engine.plan import HEAT, Plan
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import labelled
from compare.puzzles.selection import Source
from compare.puzzles.symmetry import shuffled
from compare.readers.entry import Entry
from compare.runs.writer import Writer
from solvers import Puzzle
from solvers.worker.wire import Reply

LOAD_S, BATCH_S = 0.4, 0.01


class SimulatedWorker:
    """`work` is given this worker and the puzzle's index, and says how many times the usual work
    a solve takes. As in a real worker, every copy of a process draws the same random numbers.
    """

    process = None

    def __init__(self, spec, work, rng):
        self.spec, self.work, self.rng = spec, work, rng
        self.close()

    def close(self):
        self.seed, self.pace = self.rng.random(), self.rng.lognormvariate(0, 0.015)
        self.forget()

    def forget(self):
        self.random, self.calls, self.seen = Random(self.seed), 0, set()

    def seconds_for(self, index, usual_s):
        self.calls += 1
        work = self.work(self, index)
        self.seen.add(index)
        return usual_s * (1 + index % 3 / 2) * work * self.pace * self.rng.lognormvariate(0, 0.03)


class SimulatedLane(Lane):
    def __init__(self, setup, versions, usual_s, rng):
        super().__init__(setup)
        self.workers = {s.label: SimulatedWorker(s, versions[s.label], rng) for s in setup.specs}
        self.usual_s, self.now = usual_s, 0.0

    def start(self, board, labels=()):
        self.now += LOAD_S

    def run(self, jobs):
        self.begin_pass(jobs[0].repeat)
        self.now += BATCH_S
        rows = []
        for job in jobs:
            assert len(job.solvers) <= HEAT
            for label in job.solvers:
                seconds = self.workers[label].seconds_for(job.entry.index, self.usual_s)
                self.now += seconds
                answer = job.entry.solution
                reply = Reply("", seconds, seconds, solutions=(answer,))
                rows.append(Row(job.entry, job.repeat, label, "solved", answer, "", reply, "host"))
        return Outcome(rows, [])


def simulated(folder, versions, seed, usual_s=0.002, budget=60, made_by="gate"):
    """The outcome on twelve puzzles, and the seconds of the budget that it took."""
    grids = [shuffled(Puzzle(BOARD, BOARD.plain_solution()), Random(n)) for n in range(12)]
    entries = [
        Entry(grid.with_given(0, 0), "made", index, solution=grid.givens)
        for index, grid in enumerate(grids, 1)
    ]
    specs, settings = [labelled(label, "mrv") for label in versions], Settings(timeout=1000)
    sources = [Source("made", available=12, taken=12)]
    manifest = new_manifest("a test", specs, settings, sources, entries, 0, 1)
    manifest = replace(manifest, made_by=made_by, threshold=5.0, machine=MACHINE)
    for solver in manifest.solvers:
        solver.loaded = SolverInfo("", "0" * 12, counts=True, deterministic=False, floor_s=1e-7)
    with contextlib.closing(Writer(Path(folder))) as writer:
        writer.begin(manifest, entries)
        method = Method(budget, clock=lambda: lane.now)
        stood = [Version.as_it_stands(spec) for spec in specs]
        rounds = VersionRecording(writer, manifest, stood, Listener(), method)
        rounds.entries = entries
        lane = SimulatedLane(rounds.lanes.setup, versions, usual_s, Random(seed))
        rounds.lane, rounds.plan = lane, Plan(entries, list(versions), settings)
        rounds.labels, rounds.until, rounds.load_s = list(versions), budget, LOAD_S
        rounds.measure()
    return compare.check(folder), lane.now
