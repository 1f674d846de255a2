"""What the harness adds: to the time that it reports, to each solve, and to a whole command."""

import contextlib
import time
from pathlib import Path
from statistics import median

from common import puzzles_of, scratch, seconds_for

import compare
from compare.engine import registry
from compare.engine.dispatch import Here, execute
from compare.engine.lane import Lanes, Setup
from compare.engine.plan import Plan
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.puzzles.entry import Entry
from compare.runs.writer import Writer
from compare.text import duration
from solvers import Puzzle, Solver


def bare_loop(solver: Solver, puzzles: list[Puzzle]) -> float:
    start = time.perf_counter()
    for puzzle in puzzles:
        solver.solve(puzzle, 1)
    return (time.perf_counter() - start) / len(puzzles)


def engine(lanes: Lanes, puzzles: list[Puzzle], jobs: int) -> tuple[float, float]:
    """For each solve: the time reported, and all the time taken from plan to rows on the disk."""
    entries = [Entry(puzzle, "set", index) for index, puzzle in enumerate(puzzles)]
    place, reported = Here(lanes, jobs), 0.0
    with contextlib.closing(Writer(Path("rows"))) as writer, place.threads:
        start = time.perf_counter()
        for rows in execute(Plan(entries, [lanes.setup.specs[0].label], Settings()), place):
            writer.append(rows)
            reported += sum([row.reply.wall_s for row in rows])
        return reported / len(puzzles), (time.perf_counter() - start) / len(puzzles)


def against_a_bare_loop(name: str, puzzles: list[Puzzle], rounds: int) -> None:
    """By turns, so that the machine's drift hits both; each figure is a median over the rounds."""
    solver = registry.adapter(name).solver()
    with contextlib.closing(Lanes(Setup([parse_spec(name)], Settings()))) as lanes:
        bare_loop(solver, puzzles[:20])
        engine(lanes, puzzles[:200], 2)
        table = [
            (bare_loop(solver, puzzles), *engine(lanes, puzzles, 1), engine(lanes, puzzles, 2)[1])
            for _ in range(rounds)
        ]
    error = median(reported - bare for bare, reported, _, _ in table)
    added = median(total - reported for _, reported, total, _ in table)
    print(
        f"{name}: bare loop {duration(median(row[0] for row in table))}; "
        f"reported {error * 1e6:+.2f} µs ({median(r / b - 1 for b, r, _, _ in table):+.1%}); "
        f"all else {added * 1e6:.1f} µs a solve ({median(t / r - 1 for _, r, t, _ in table):.1%}); "
        f"two jobs {median(one / two for _, _, one, two in table):.2f} times as fast as one"
    )


def in_company() -> None:
    """A quick solver that takes turns with slow ones starts each turn with cold caches."""
    puzzles, solver = puzzles_of("17hint", 200), registry.adapter("bitboard").solver()
    bare_loop(solver, puzzles_of("17hint"))
    bare = bare_loop(solver, puzzles)
    for rival in ("cpsat", "python-constraint"):
        run = compare.run("17hint", [], ["bitboard", rival])
        reported = run.summary.set_index("solver")["mean_s"]["bitboard"]
        print(f"bitboard beside {rival}: reported {(reported - bare) * 1e6:+.2f} µs")
    loaded = run.study.solvers["bitboard"][0].loaded
    print(f"a solver that does nothing: {duration(loaded.floor_s) if loaded else '?'}")


def commands() -> None:
    for words in (
        ["--help"],
        ["solve", "--set", "17hint", "--index", "1"],
        ["run", "--set", "17hint-all", "--all", "--solver", "bitboard"],
    ):
        print(
            f"compare {' '.join(words)}: {duration(median(seconds_for(*words) for _ in range(5)))}"
        )


if __name__ == "__main__":
    with scratch():
        every = puzzles_of("17hint-all")
        against_a_bare_loop("bitboard", every, 7)
        against_a_bare_loop("tuples", every[::4], 7)
        against_a_bare_loop("cpsat", every[::50], 11)
        in_company()
        commands()
