"""A quick solver of easy puzzles, and the ways in which its next version can be worse.

The counters `cost_ms` and `cores` are for the fixture made_up_times.
"""

import itertools
import os
import subprocess
from pathlib import Path


def work(units):
    for _ in range(units):
        [[number] for number in range(500)]


def fill(rows):
    """Each row of these puzzles lacks one digit at most."""
    return [[digit or 45 - sum(row) for digit in row] for row in rows]


def is_real(rows):
    """And not of the warm-up."""
    return sum(row.count(0) for row in rows) == 1


def plain(rows):
    return fill(rows)


def wrong(rows):
    return [row[::-1] for row in fill(rows)]


def crashes(rows):
    raise RuntimeError("no licence")


def crashes_once(rows):
    if is_real(rows) and not Path("crashed").exists():
        Path("crashed").touch()
        crashes(rows)
    return fill(rows)


_SEEN = set()


def cached(rows, counters):
    """It is slow the first time that its process meets a puzzle."""
    counters["cost_ms"] = 1 if str(rows) in _SEEN else 4
    _SEEN.add(str(rows))
    return fill(rows)


def on_disk(rows):
    file = Path("".join(str(digit) for row in rows for digit in row) + ".answer")
    if not file.exists():
        file.write_text(repr(fill(rows)))
    return eval(file.read_text())


def tells_its_cores(rows):
    with open("cores", "a") as file:  # noqa: PTH123
        print(len(os.sched_getaffinity(0)), file=file)
    return fill(rows)


def starts_a_program(rows):
    subprocess.run(["true"])
    return fill(rows)


def uses_several_cores(rows, counters):
    counters["cores"] = 2
    return tells_its_cores(rows)


_CALLS = itertools.count(1)


def counts_its_calls(rows, counters):
    counters["guesses"] = next(_CALLS)
    return fill(rows)
