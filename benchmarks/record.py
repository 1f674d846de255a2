"""Judging, writing and loading a million rows, side by side with another version of compare.

Usage: python benchmarks/record.py OTHER_PYTHON [ROWS]

Each step runs in a fresh process of each interpreter, on a folder in that version's own format.
"""

import contextlib
import resource
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from common import puzzles_of, scratch

import compare
from compare.engine.judge import Judge
from compare.engine.plan import Job
from compare.engine.reference import Reference
from compare.readers.entry import Entry
from compare.runs.audit import audit
from compare.runs.record import load_record
from compare.runs.writer import Writer
from solvers.bitboard import Bitboard
from solvers.worker.wire import Reply

BATCH = 2000


def write(folder: Path, rows: int) -> list[float]:
    """The CPU time of judging, and of writing, the rows of a microsecond solver."""
    run = compare.run("17hint", [], "bitboard", sample=1)
    manifest, solver = replace(load_record(run.folder).manifest, puzzles=rows), Bitboard()
    puzzles = puzzles_of("17hint")[:BATCH]
    replies = [
        Reply("", 3.21e-6, 3.45e-6, 0.0, (3e-5, 5e-5, 2e-5), (grid,), counters={"guesses": 0})
        for puzzle in puzzles
        for grid in map(bytes, solver.solve(puzzle, 1).solutions)
    ]
    if hasattr(Reply, "peak_mb"):
        replies = [reply._replace(peak_mb=101.5) for reply in replies]
    entries = [Entry(puzzles[i % BATCH], "set", i + 1) for i in range(rows)]
    judge, judging = Judge(1, Reference(manifest.settings, threading.Event()), {}), 0.0
    with contextlib.closing(Writer(folder)) as writer:
        start = time.process_time()
        writer.begin(manifest, entries)
        writing = time.process_time() - start
        for first in range(0, rows, BATCH):
            pairs = zip(entries[first : first + BATCH], replies, strict=False)
            jobs = [Job(entry, 1, ["bitboard"], {"bitboard": r}, "host") for entry, r in pairs]
            start = time.process_time()
            judged, middle = judge.rows(jobs), time.process_time()
            writer.append(judged)
            judging, writing = judging + middle - start, writing + time.process_time() - middle
    return [judging, writing]


def load(folder: Path, rows: int) -> list[float]:
    """The CPU time of loading and verifying, and the process's peak in MB."""
    start = time.process_time()
    audit(record := load_record(folder))
    assert (record.results["status"] == "solved").sum() == rows
    return [time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]


def measure(python: str, folder: str, rows: int) -> list[float]:
    commands = ([python, __file__, step, folder, str(rows)] for step in ("write", "load"))
    return [
        float(word) for command in commands for word in subprocess.check_output(command).split()
    ]


if __name__ == "__main__":
    if sys.argv[1] in ("write", "load"):
        print(*(write if sys.argv[1] == "write" else load)(Path(sys.argv[2]), int(sys.argv[3])))
        sys.exit()
    other, rows = str(Path(sys.argv[1]).absolute()), int(sys.argv[2]) if sys.argv[2:] else 1_000_000
    with scratch():
        rounds = [
            (measure(other, f"other{n}", rows), measure(sys.executable, f"this{n}", rows))
            for n in range(2)
        ]
    for place, name in enumerate(("judging, s", "writing, s", "loading, s", "loading, MB")):
        before, now = (median(pair[side][place] for pair in rounds) for side in (0, 1))
        print(f"{name}: {before:.2f} there, {now:.2f} here ({now / before:.2f} times)")
