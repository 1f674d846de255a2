"""The parent of a worker, whose one job is that nothing outlives the engine.

A worker stuck in C cannot notice that the engine is gone. Its guardian can: its standard input
is a pipe from the engine, which closes when the engine wants the worker dead, or dies itself.
"""

import contextlib
import ctypes
import os
import resource
import shutil
import signal
import sys
import tempfile
import threading
import time

from solvers.worker.serve import serve
from solvers.worker.usage import descendants

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def main(requests: int, replies: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _ask_linux(PR_SET_CHILD_SUBREAPER, 1)  # orphans become our children, whatever their session
    scratch = tempfile.mkdtemp(prefix="compare-")
    worker = os.fork()
    if worker == 0:
        _ask_linux(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.set_inheritable(requests, False)
        os.set_inheritable(replies, False)
        serve(requests, replies, scratch)
        os._exit(0)

    def watch_engine() -> None:
        os.read(0, 1)
        _kill(worker)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: _kill(worker))
    threading.Thread(target=watch_engine, daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    _kill(-worker)
    _kill_the_rest()
    shutil.rmtree(scratch, ignore_errors=True)

    # End as the worker did, so that the engine can say how.
    status = os.waitstatus_to_exitcode(ended[1])
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _ask_linux(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _kill_the_rest() -> None:
    with contextlib.suppress(ChildProcessError):  # raised once there is no child left
        while True:
            for pid in descendants(os.getpid()):
                _kill(pid)
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.001)


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
