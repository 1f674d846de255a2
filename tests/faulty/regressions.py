"""A quick solver of easy puzzles, and the ways in which its next version can be worse."""

import functools
import os
import threading
import time
import tracemalloc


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
    if sum(row.count(0) for row in rows) == 1:  # and not on the warm-up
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
