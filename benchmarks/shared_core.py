"""Are times and limits each solver's own on a shared core? python benchmarks/shared_core.py

Two solvers each compute for 0.3 s of a limit of 0.5 s, which takes the two of them 0.6 s. A third
sleeps for 0.1 s, and a fourth hangs. They should get 0.3 s, 0.3 s, 0.1 s and a timeout.
Then one that computes in a thread runs alone, and should count as parallel. Linux only.
"""

import contextlib
import os
import time
from concurrent.futures import ThreadPoolExecutor

from solvers import Board, Puzzle

Rows = list[list[int]]


def is_real(rows: Rows) -> bool:
    """The puzzle that is measured has one blank, and those of the warm-up have more."""
    return sum(row.count(0) for row in rows) == 1


def fill(rows: Rows) -> Rows:
    return [[digit or 45 - sum(row) for digit in row] for row in rows]


def computes(rows: Rows) -> Rows:
    until = time.process_time() + 0.3
    while is_real(rows) and time.process_time() < until:
        pass
    return fill(rows)


def computes_in_a_thread(rows: Rows) -> Rows:
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(computes, rows).result()


def sleeps(rows: Rows, seconds: float) -> Rows:
    if is_real(rows):
        time.sleep(seconds)
    return fill(rows)


def measure(solvers: dict[str, str], timeout: float, at_once: bool) -> None:
    # The workers load this file too, and need none of these.
    from compare.engine.lane import Lane, Setup
    from compare.engine.settings import Settings
    from compare.engine.specs import labelled
    from compare.readers.entry import Entry

    specs = [labelled(label, f"{__file__}:{function}") for label, function in solvers.items()]
    board = Board.of_size(9)
    with contextlib.closing(Lane(Setup(specs, Settings(timeout=timeout)))) as lane:
        lane.start(board)
        if at_once:
            lane.use_cores({min(os.sched_getaffinity(0))}, at_once=True)
        for row in lane.solve(Entry(Puzzle(board, board.plain_solution()).with_given(40, 0))):
            seconds, parallel = row.reply.wall_s, row.reply.parallel
            print(f"{row.solver}: {row.status} after {seconds:.3f} s; {parallel=}")


if __name__ == "__main__":
    sharing = {
        "computes": "computes",
        "computes too": "computes",
        "sleeps": "sleeps:seconds=0.1",
        "hangs": "sleeps:seconds=1000",
    }
    measure(sharing, timeout=0.5, at_once=True)
    measure({"threaded": "computes_in_a_thread"}, timeout=60, at_once=False)
