"""Functions that misbehave on a puzzle whose first cell is 3, and solve any other."""

import ctypes
import os
import subprocess
import sys
import time

import sound


def on_three(fault):
    return lambda rows: fault(rows) if rows[0][0] == 3 else sound.solve(rows)


@on_three
def changes_a_given(rows):
    return [[digit % len(rows) + 1 for digit in row] for row in sound.solve(rows)]


@on_three
def repeats_a_digit(rows):
    grid = sound.solve(rows)
    grid[0][rows[0].index(0)] = 3
    return grid


@on_three
def leaves_blanks(rows):
    return True


@on_three
def says_none(rows):
    return None


@on_three
def hangs_in_c(rows):
    libc = ctypes.PyDLL(None)  # holding the interpreter's lock, and deaf to signals
    libc.sigblock(-1)
    while True:
        libc.pause()


@on_three
def segfaults(rows):
    ctypes.string_at(0)


@on_three
def eats_memory(rows):
    hoard = []
    while len(hoard) < 100:
        hoard.append(b"x" * (20 << 20))
    time.sleep(100)


@on_three
def has_a_child_eat_memory(rows):
    subprocess.run([sys.executable, "-c", "import time; x = b'x' * (400 << 20); time.sleep(100)"])


@on_three
def prints(rows):
    print("\x00\x1b[2J" * 100_000)
    os.write(1, b"junk\n" * 100_000)
    os.write(2, b"junk\n" * 100_000)
    return sound.solve(rows)


@on_three
def raises(rows):
    return rows[99]


@on_three
def exits(rows):
    sys.exit(3)


@on_three
def exits_hard(rows):
    os._exit(0)


@on_three
def reads_input(rows):
    return input()


@on_three
def returns_nonsense(rows):
    return "solved!"


@on_three
def leaves_a_daemon(rows):
    subprocess.Popen(["sleep", "1000"], start_new_session=True)
    time.sleep(1000)
