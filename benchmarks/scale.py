"""Time and memory of large runs and large files.

With --beside FOLDER, only the sampling is measured, in turns with the checkout in that folder.
"""

import argparse
import os
import subprocess
import time
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median

from common import COMPARE, HERE, puzzles_of, scratch, watched

from compare.puzzles.symmetry import Symmetry
from solvers import Puzzle

FILES = ("1000000.txt", "table.csv")
TURNS = 6  # of each checkout on each file


def write_a_million() -> None:
    puzzles, rng = puzzles_of("17hint"), Random(0)
    with Path("1000000.txt").open("w") as lines, Path("table.csv").open("w") as table:
        table.write("id,puzzle,rating\n")
        for copy in range(1_000_000 // len(puzzles)):
            symmetry = Symmetry.random(puzzles[0].board, rng)
            for board, givens in puzzles:
                lines.write(f"{(puzzle := Puzzle(board, symmetry.apply(givens)))}\n")
                table.write(f"{copy},{puzzle},1.5\n")
    with Path("1000000.txt").open() as lines:
        Path("100000.txt").write_text("".join(islice(lines, 100_000)))


def show(what: str, *words: object) -> float:
    seconds, samples = watched(*words)
    tenths = [f"{samples[len(samples) * n // 10][1]:.0f}" for n in range(1, 10)]
    peak = max(memory for _, memory in samples)
    print(f"{what}: {seconds:.1f} s, peak {peak:.0f} MB (at each tenth: {' '.join(tenths)})")
    return seconds


def sampled(checkout: Path, file: str) -> tuple[float, bytes]:
    """How long that checkout's command takes, and its sample."""
    command = [*COMPARE, "sets", "show", "--file", file, "--sample", "200"]
    start = time.perf_counter()
    sample = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)})
    return time.perf_counter() - start, sample


def sample_beside(other: Path) -> None:
    ours = HERE.resolve().parent
    for checkout in (ours, other):  # so that neither is timed on its first imports
        sampled(checkout, str(ours / "compare/puzzles/data/17hint.txt"))
    for file in FILES:
        times: dict[Path, list[float]] = {ours: [], other: []}
        samples = set()
        for checkout in [ours, other, other, ours] * (TURNS // 2):
            seconds, sample = sampled(checkout, file)
            times[checkout].append(seconds)
            samples.add(sample)
        assert len(samples) == 1
        ratios = [new / old for new, old in zip(times[ours], times[other], strict=True)]
        print(
            f"a sample of {file}: {median(times[other]):.1f} s there, {median(times[ours]):.1f} s "
            f"here; {median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
        )


def measure_all() -> None:
    for file in FILES:
        show(f"a sample of {file}", "sets", "show", "--file", file, "--sample", 200)
    small, large = (
        show(f"{count:,} solves", "run", "--file", f"{count}.txt", "--solver", "bitboard")
        for count in (100_000, 1_000_000)
    )
    print(f"ten times the solves took {large / small:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=lambda folder: Path(folder).resolve(), metavar="FOLDER")
    other = parser.parse_args().beside
    if other and not (other / "compare/__main__.py").is_file():
        parser.error(f"{other} is no checkout of compare")
    with scratch():
        write_a_million()
        sample_beside(other) if other else measure_all()
