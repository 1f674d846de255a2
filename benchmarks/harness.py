"""What the harness adds: to the time that it reports, and to each solve."""

import contextlib
import gc
import os
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from subprocess import PIPE, Popen

from bare import bare_loop
from common import HERE, puzzles_of, scratch

import compare
from compare.engine import registry
from compare.engine.dispatch import LocalExecutor, execute
from compare.engine.lane import Lanes, Setup
from compare.engine.launch import Launch
from compare.engine.plan import Plan
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.readers.entry import Entry
from compare.runs.writer import Writer
from compare.text import duration
from solvers import Puzzle


def engine(lanes: Lanes, puzzles: list[Puzzle], jobs: int) -> tuple[float, float]:
    """For each solve: the time reported, and all the time taken from plan to rows on the disk."""
    entries = [Entry(puzzle, "set", index) for index, puzzle in enumerate(puzzles)]
    place, reported = LocalExecutor(lanes, jobs), 0.0
    with contextlib.closing(Writer(Path("rows"))) as writer, place.threads:
        start = time.perf_counter()
        for rows in execute(Plan(entries, [lanes.setup.specs[0].label], Settings()), place):
            writer.append(rows)
            reported += sum([row.reply.wall_s for row in rows])
        return reported / len(puzzles), (time.perf_counter() - start) / len(puzzles)


def accuracy(name: str, puzzles: list[Puzzle], block: int) -> None:
    """Cores differ in speed from moment to moment, so the bare loop and the worker are put on the
    same one, and take turns on short blocks. Each figure is a median over the blocks.
    """
    # The engine shuffles. In the list's own order neighbours are alike, and quicker to solve.
    puzzles = Random(0).sample(puzzles, len(puzzles))
    command = [sys.executable, str(HERE / "bare.py"), registry.adapter(name).target]
    with (
        contextlib.closing(Lanes(Setup([parse_spec(name)], Settings()))) as lanes,
        Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=Launch().environment()) as loop,
    ):
        lanes.start(puzzles[0].board)
        process = lanes.idle[0].workers[name].process
        assert process and loop.stdin and loop.stdout
        for pid in (process.tree()[0].pid, loop.pid):
            os.sched_setaffinity(pid, {max(os.sched_getaffinity(0))})
        table = []
        for start in range(0, len(puzzles), block):
            some = puzzles[start : start + block]
            print(*some, file=loop.stdin, flush=True)
            table.append((float(loop.stdout.readline()), engine(lanes, some, 1)[0]))
    bare = median(bare for bare, _ in table)
    error, share = median(r - b for b, r in table), median(r / b - 1 for b, r in table)
    print(f"{name}: bare loop {duration(bare)}, reported {error * 1e6:+.2f} µs ({share:+.1%})")


def overhead(name: str, puzzles: list[Puzzle], rounds: int) -> None:
    with contextlib.closing(Lanes(Setup([parse_spec(name)], Settings()))) as lanes:
        engine(lanes, puzzles, 2)  # loads both lanes
        table = [(*engine(lanes, puzzles, 1), engine(lanes, puzzles, 2)[1]) for _ in range(rounds)]
    added, share = median(t - r for r, t, _ in table), median(t / r - 1 for r, t, _ in table)
    gain = median(one / two for _, one, two in table)
    print(f"{name}: all else {added * 1e6:.1f} µs a solve ({share:.1%}); two jobs {gain:.2f}x")


def in_company() -> None:
    """A quick solver that takes turns with slow ones starts each turn with cold caches."""
    puzzles, solver = puzzles_of("17hint", 200), registry.adapter("bitboard").solver()
    for rival in ("cpsat", "python-constraint"):
        errors = []
        for _ in range(5):
            run = compare.run("17hint", [], ["bitboard", rival])
            gc.freeze()  # as in a worker: this process holds much that is not the solver's
            bare_loop(solver, puzzles_of("17hint"))
            reported = run.summary.set_index("solver")["mean_s"]["bitboard"]
            errors.append(reported - bare_loop(solver, puzzles))
        print(f"bitboard beside {rival}: reported {median(errors) * 1e6:+.2f} µs")
    loaded = run.study.solvers["bitboard"][0].loaded
    print(f"a solver that does nothing: {duration(loaded.floor_s) if loaded else '?'}")


if __name__ == "__main__":
    with scratch():
        every = puzzles_of("17hint-all")
        accuracy("bitboard", every * 2, 4000)
        accuracy("tuples", every * 2, 4000)
        accuracy("cpsat", every[::10], 40)
        overhead("bitboard", every, 5)
        overhead("tuples", every[::2], 3)
        overhead("cpsat", every[::50], 5)
        in_company()
