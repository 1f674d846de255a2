"""The guardian: a worker's parent process, which makes sure that no solver outlives the engine.

A worker that is stuck in C code cannot notice that the engine is gone, but its guardian can. The
guardian's standard input is a pipe from the engine. The pipe closes when the engine dies or wants
the worker killed.
"""

import contextlib
import os
import resource
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable

from solvers.worker.family import Family
from solvers.worker.forking import PR_SET_CHILD_SUBREAPER, ask_linux, end_as, fork
from solvers.worker.serve import serve


def main(requests: int, replies: int) -> None:
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)
    guard(lambda scratch: serve(requests, replies, scratch))


def guard(work: Callable[[str], object]) -> None:
    """Run `work` in a child process, and give it a temporary folder that is deleted afterwards."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # This makes orphaned descendants our children, so that we can still find and kill them.
    ask_linux(PR_SET_CHILD_SUBREAPER, 1)
    scratch = tempfile.mkdtemp(prefix="compare-")
    worker = fork()
    if worker == 0:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        work(scratch)
        os._exit(0)

    def watch_engine() -> None:
        os.read(0, 1)
        _kill(worker)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: _kill(worker))
    threading.Thread(target=watch_engine, daemon=True).start()
    ended, status = os.wait()
    while ended != worker:  # The process that ended was an adopted orphan.
        ended, status = os.wait()
    _kill(-worker)
    _kill_descendants()
    shutil.rmtree(scratch, ignore_errors=True)
    end_as(status)


def _kill_descendants() -> None:
    family = Family(os.getpid())
    with contextlib.suppress(ChildProcessError):  # `waitpid` raises this once no child is left.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                family.signal(signal.SIGKILL)
                time.sleep(0.001)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
