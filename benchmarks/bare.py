"""A solver in a bare loop, for harness.py.

As a program it times each line of puzzles on its standard input, in a process of its own: the
threads and the heap of the engine's would slow a library down.
"""

import gc
import pkgutil
import sys
import time

from solvers import Puzzle, Solver


def bare_loop(solver: Solver, puzzles: list[Puzzle]) -> float:
    start = time.perf_counter()
    for puzzle in puzzles:
        solver.solve(puzzle, 1)
    return (time.perf_counter() - start) / len(puzzles)


if __name__ == "__main__":
    made = pkgutil.resolve_name(sys.argv[1])()
    gc.freeze()  # once, as in a worker
    for line in sys.stdin:
        print(bare_loop(made, [Puzzle.parse(word) for word in line.split()]), flush=True)
