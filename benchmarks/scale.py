"""Time and memory of large runs and large files."""

from itertools import islice
from pathlib import Path
from random import Random

from common import puzzles_of, scratch, watched

from compare.puzzles.symmetry import Symmetry
from solvers import Puzzle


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


if __name__ == "__main__":
    with scratch():
        write_a_million()
        for file in ("1000000.txt", "table.csv"):
            show(f"a sample of {file}", "sets", "show", "--file", file, "--sample", 200)
        small, large = (
            show(f"{count:,} solves", "run", "--file", f"{count}.txt", "--solver", "bitboard")
            for count in (100_000, 1_000_000)
        )
        print(f"ten times the solves took {large / small:.1f} times as long")
