"""Forking a child that dies with its parent, and passing on how a child has ended."""

import contextlib
import ctypes
import os
import signal
import sys
from typing import NoReturn

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def fork() -> int:
    """As `os.fork`, but on Linux the child does not outlive its parent."""
    if (child := os.fork()) == 0:
        ask_linux(PR_SET_PDEATHSIG, signal.SIGKILL)
    return child


def ask_linux(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def end_as(wait_status: int) -> NoReturn:
    """Exit with the same status or signal as a child did, so that the engine can report it."""
    status = os.waitstatus_to_exitcode(wait_status)
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
