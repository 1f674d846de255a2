"""What the benchmarks share."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import compare
from compare.engine.machine import Machine
from solvers import Puzzle

HERE = Path(__file__).parent
COMPARE = [sys.executable, "-m", "compare"]


@contextlib.contextmanager
def scratch() -> Iterator[None]:
    """Name the machine, and work in a folder that is thrown away."""
    print(Machine.this(), flush=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield


def puzzles_of(name: str, sample: int | None = None) -> list[Puzzle]:
    return [Puzzle.parse(line) for line in compare.load_puzzles(name, sample=sample)["puzzle"]]


def seconds_for(*words: object) -> float:
    """The wall time of a whole command."""
    start = time.perf_counter()
    subprocess.run([*COMPARE, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - start


def watched(*words: object) -> tuple[float, list[tuple[float, float]]]:
    """A command's wall time, and ten times a second: (when, MB resident in all its processes)."""
    start, samples = time.perf_counter(), []
    process = psutil.Popen([*COMPARE, *map(str, words)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            samples.append(
                (time.perf_counter() - start, sum(p.memory_info().rss for p in tree) / 1e6)
            )
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, samples


@contextlib.contextmanager
def busy_processes(count: int = os.cpu_count() or 2) -> Iterator[None]:
    """Processes that compute and churn memory, one for each core."""
    churn = "while True: sorted(str(n) for n in range(200_000))"
    processes = [subprocess.Popen([sys.executable, "-c", churn]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()
