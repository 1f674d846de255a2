"""The share of verification and storage in a run that counts 100,000 solutions.

Usage: python benchmarks/counting.py [SOLUTIONS]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

from common import scratch

import compare
from compare.api import loading
from compare.engine.judge import Judge
from compare.runs.writer import Writer
from solvers import Cage, Model, Problem, Puzzle, Variant

ITEMS = [f"x{i}" for i in range(9)]
# Solutions that come quickly are the hard case for the verifier.
CASES: dict[str, tuple[Problem, str]] = {
    "permutations of 9": (
        Model(
            dict.fromkeys(ITEMS, "0..8"),
            [f"all_different({', '.join(ITEMS)})", *(f"{x} != {i}" for i, x in enumerate(ITEMS))],
        ),
        "cpsat python-constraint",
    ),
    "a 6x6 killer with one cage": (
        Variant(6, cages=(Cage((0, 1, 6), 9),)).problem(),
        "elimination",
    ),
    "the empty 9x9 grid": (Puzzle.parse("." * 81), "dlx"),
}
spent: list[float] = []


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments)
        spent.append(time.perf_counter() - start)
        return result

    return call


def share(name: str, problem: Problem, solver: str, solutions: int) -> None:
    spent.clear()
    start = time.perf_counter()
    run = compare.run(puzzles=[problem], solvers=solver, solutions=solutions, timeout=600)
    whole = time.perf_counter() - start
    (row,) = run.results.to_dict("records")
    assert (row["status"], row["solutions"]) == ("solved", solutions), row
    print(
        f"{name}, {solver}: the run {whole:.2f} s, solving {row['wall_s']:.2f} s, "
        f"verification and storage {sum(spent):.2f} s ({sum(spent) / whole:.1%})"
    )


if __name__ == "__main__":
    for owner, step in (
        (Judge, "rows"),
        (Writer, "begin"),
        (Writer, "append"),
        (loading, "audited"),
    ):
        setattr(owner, step, timed(getattr(owner, step)))
    with scratch():
        for name, (problem, solvers) in CASES.items():
            for solver in solvers.split():
                share(name, problem, solver, int(sys.argv[1]) if sys.argv[1:] else 100_000)
