"""Time and memory of large runs, large files and a large report."""

import shutil
import time
from itertools import islice
from pathlib import Path
from random import Random

from common import puzzles_of, scratch, seconds_for, watched
from playwright.sync_api import sync_playwright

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


def large_report() -> None:
    solvers = [word for name in ("bitboard", "mrv", "dlx", "tuples") for word in ("--solver", name)]
    seconds_for("run", "--set", "17hint-all", "--all", *solvers, "--out", "large")
    page_file = Path("large/report.html").absolute()
    built, size = seconds_for("report", "large"), page_file.stat().st_size / 1e6
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, start = browser.new_page(), time.perf_counter()
        page.goto(page_file.as_uri())
        loaded = time.perf_counter() - start
        page.wait_for_selector("body[data-drawn]", state="attached")
        drawn = time.perf_counter() - start
        painted = page.evaluate("performance.getEntriesByType('paint').at(-1).startTime") / 1e3
    print(f"report of 49,158 x 4: {size:.1f} MB, built in {built:.1f} s")
    print(
        f"  text after {painted:.1f} s, loaded after {loaded:.1f} s, all plots after {drawn:.1f} s"
    )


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
        large_report()
