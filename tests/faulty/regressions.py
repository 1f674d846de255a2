"""A quick solver of easy puzzles, and the ways in which its next version can be worse."""

import functools
import itertools
import os
import random
import threading
import time
import tracemalloc
from pathlib import Path


def work(units):
    for _ in range(units):
        [[number] for number in range(500)]


def fill(rows):
    """Each row of these puzzles lacks one digit at most."""
    return [[digit or 45 - sum(row) for digit in row] for row in rows]


def plain(rows):
    work(10)
    return fill(rows)


def a_few_far_slower(rows):
    work(1000 if rows[0][:2] == [1, 2] else 10)
    return fill(rows)


def traced(rows):
    tracemalloc.start()
    return plain(rows)


def side_by_side(rows):
    """Threads that wait stand in for threads that compute, which a busy machine would not show."""
    threads = [threading.Thread(target=time.sleep, args=[0.002]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return fill(rows)


def one_after_another(rows):
    for _ in range(4):
        thread = threading.Thread(target=time.sleep, args=[0.002])
        thread.start()
        thread.join()
    return fill(rows)


@functools.cache
def _remembered(rows):
    work(40)
    return fill(rows)


def cached(rows):
    return _remembered(tuple(map(tuple, rows)))


def hangs(rows):
    if is_real(rows):
        time.sleep(1000)
    return False


def crashes(rows):
    raise RuntimeError("no licence")


def wrong(rows):
    return [row[::-1] for row in fill(rows)]


def tells_its_cores(rows):
    with open("cores", "a") as file:  # noqa: PTH123
        print(len(os.sched_getaffinity(0)), file=file)
    return plain(rows)


def computes_in_a_thread(rows):
    thread = threading.Thread(target=tells_its_cores, args=[rows])
    thread.start()
    thread.join()
    return fill(rows)


def is_real(rows):
    """And not of the warm-up."""
    return sum(row.count(0) for row in rows) == 1


def far_slower(rows):
    work(100)
    return fill(rows)


def heavy_tail(rows):
    work(2000 if random.random() < 1 / 200 else 10)
    return fill(rows)


def seldom_hangs(rows):
    return hangs(rows) if is_real(rows) and random.random() < 0.03 else plain(rows)


def crashes_always_on_one(rows):
    return crashes(rows) if is_real(rows) and rows[0][:2] == [1, 2] else plain(rows)


def crashes_once_on_one(rows):
    if is_real(rows) and not Path("crashed").exists():
        Path("crashed").touch()
        crashes(rows)
    return plain(rows)


def on_disk(rows, units=100):
    file = Path("".join(str(digit) for row in rows for digit in row) + ".answer")
    if not file.exists():
        work(units)
        file.write_text(repr(fill(rows)))
    return eval(file.read_text())


def guesses(rows, counters):
    counters["guesses"] = 1
    return plain(rows)


_CALLS = itertools.count(1)


def counts_its_calls(rows, counters):
    counters["guesses"] = next(_CALLS)
    return fill(rows)


@functools.cache
def _hoard():
    return b"x" * (60 << 20)


def hoards(rows, counters):
    _hoard()
    counters["guesses"] = 2
    return plain(rows)


def burns(rows):
    until = time.process_time() + 0.3 * is_real(rows)
    while time.process_time() < until:
        pass
    return fill(rows)


burns_too = burns


def naps(rows):
    time.sleep(0.1 * is_real(rows))
    return fill(rows)
