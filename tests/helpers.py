"""What many tests share."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import pandas as pd
import psutil
import pytest

from compare.cli import main

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
FAULTY = Path(__file__).with_name("faulty")
EVERYTHING = bool(os.environ.get("COMPARE_TEST_EVERYTHING"))
COMPARE = [sys.executable, "-m", "compare"]

# The first four of the set `graded`.
EASY = "3.1.6.......1..3..9...82..78.....2.1........4...857...65....7..2....58.3.38...6.."
MEDIUM = ".1.53...97.........6...4...69..8....4.8....1..7.....5...4.932.....64.....5.2...3."
HARD = ".89..2...7.6..1.3.51............5..11..7..4..3.5.........34.59....8.9.......1...4"
EVIL = ".4.6....2.......13.......9.....2..5.3.9....7..86..7.....149.5......1....93.26...."

public_data = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data is not in ../shared")
installs = pytest.mark.skipif(
    not EVERYTHING, reason="it installs packages; set COMPARE_TEST_EVERYTHING=1"
)


def needs(program):
    missing = not (EVERYTHING or shutil.which(program))
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


def cli(*words, code=0, stdin="", program=COMPARE, **more):
    """Run the real command line, and insist on its exit code and on no traceback."""
    done = subprocess.run(
        [*program, *map(str, words)], input=stdin, capture_output=True, text=True, **more
    )
    return _checked(done, code)


def cli_here(*words, code=0):
    """As `cli`, but in the process of the test, which saves a second of imports. Use `cli` to test
    start-up, signals, standard input or the environment.
    """
    arguments = ["compare", *map(str, words)]
    with contextlib.ExitStack() as stack:
        out = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
        err = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
        # `main` replaces the streams and the handlers of these signals, so they are put back.
        stack.enter_context(mock.patch.multiple(sys, argv=arguments, stdout=out, stderr=err))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.getsignal(number))
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        out.seek(0)
        err.seek(0)
        done = subprocess.CompletedProcess(arguments, ended.value.code, out.read(), err.read())
    return _checked(done, code)


def _checked(done, code):
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stdout + done.stderr
    return done


def start(*words):
    return subprocess.Popen(
        [*COMPARE, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    )


def write_puzzles(*lines, name="puzzles.txt"):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def results(folder):
    table = pd.read_csv(Path(folder, "results.csv"), keep_default_na=False)
    return table.sort_values(["set", "index", "shuffle", "repeat", "solver"], ignore_index=True)


def outcomes(folder):
    """A run's rows, without what timing changes."""
    columns = ["set", "index", "shuffle", "repeat", "solver", "status", "solutions", "answer"]
    return results(folder)[columns].to_numpy().tolist()


def rows_on_disk(folder):
    path = Path(folder, "results.csv")
    return path.read_bytes().count(b"\n") - 1 if path.exists() else -1


def wait_until(condition, seconds=60):
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, "waited in vain"
        time.sleep(0.01)
    return value


def strays():
    """The live processes that this test has started, however far they have run from it."""
    mark = os.environ["COMPARE_TEST_MARK"]
    return [
        process
        for process in psutil.process_iter(["environ", "cmdline"])
        if (process.info["environ"] or {}).get("COMPARE_TEST_MARK") == mark
        and "resource_tracker" not in " ".join(process.info["cmdline"] or [])
    ]
