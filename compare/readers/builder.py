"""Running users' scripts in a separate process, under limits on time and memory.

The code that runs in that process is in solvers/worker/script.py.
"""

import contextlib
import marshal
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

import solvers
from compare.text import one_line

MAX_SECONDS = 120  # the time limit of one request
MAX_GB = 8
ROOT = str(Path(solvers.__file__).parents[1])
# This code starts the script's process. Our folder is on `sys.path` only while `solvers` is
# imported, so that it cannot hide one of the user's libraries.
BOOT = """
import sys
sys.path.insert(0, sys.argv[1])
import solvers
del sys.path[0]
from solvers.worker import script
script.main(sys.argv[2])
"""
# The hash seed is fixed, since a script that loops over a set of strings would otherwise build its
# model in a different order each time. Matplotlib gets a backend without windows, since a plot's
# window would wait for a click.
VARIABLES = {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"}

Request = tuple[Any, ...]  # A request is its kind followed by its arguments.


class ScriptFailed(Exception):
    """A request to the script's process has failed. The message is a phrase that says why."""


def replies_to(
    requests: Sequence[Request], python: str = "", environment: dict[str, str] | None = None
) -> Iterator[Any]:
    """Start a script's process, and yield its reply to each request in order. Raises ScriptFailed
    on reaching a request that failed.
    """
    with tempfile.TemporaryDirectory(prefix="compare-") as name:
        folder = Path(name)
        (folder / "requests").write_bytes(marshal.dumps(list(requests), 4))
        with (
            (folder / "said").open("wb") as said,
            subprocess.Popen(
                [python or sys.executable, "-P", "-c", BOOT, ROOT, name],
                env=VARIABLES | dict(environment or os.environ),
                # When this pipe closes, the guardian ends all the script's processes.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=said,
                start_new_session=True,  # so that Ctrl-C reaches only us
            ) as process,
        ):
            failure = _watch(process, folder)
        for number in range(len(requests)):
            path = folder / f"reply{number}"
            reply = marshal.loads(path.read_bytes()) if path.exists() else failure
            if isinstance(reply, str):
                raise ScriptFailed(one_line(reply, 1000))
            yield reply


def _watch(process: subprocess.Popen[bytes], folder: Path) -> str:
    """Wait until the process ends or passes a limit. Returns the reason for any missing reply."""
    answered, since = 0, time.monotonic()
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(0.1)
            if status < 0:
                return f"its process was ended by a signal: {signal.strsignal(-status)}"
            return f"its process ended, with status {status}"
        while (folder / f"reply{answered}").exists():
            answered, since = answered + 1, time.monotonic()
        if time.monotonic() > since + MAX_SECONDS:
            return f"building the model takes longer than the limit of {MAX_SECONDS} s"
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
            if sum(each.memory_info().rss for each in family) > MAX_GB * 2**30:
                return f"building the model takes more than the limit of {MAX_GB} GB"
