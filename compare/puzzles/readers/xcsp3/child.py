"""The process that holds pycsp3. It forks for each file, so that each gets its own limits."""

import contextlib
import gc
import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from typing import Any, TextIO

from compare.puzzles.readers.xcsp3.outline import Outline, Refusal

MAX_MEMORY = 4 << 30

Lower = Callable[[Outline], dict[str, Any]]


def serve() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # pycsp3 prints its warnings
    try:
        from compare.puzzles.readers.xcsp3.lowering import lower
    except Exception as error:
        sys.stdin.readline()
        _reply(replies, {"failure": f"{type(error).__name__}: {error}"})
        return
    gc.disable()  # a fork is short-lived, and collecting would copy all its pages
    for request in sys.stdin:
        seconds, document = json.loads(request)
        if os.fork() == 0:
            status = 1
            try:
                _reply(replies, _read(document, lower, seconds))
                status = 0
            finally:
                os._exit(status)
        if status := os.waitstatus_to_exitcode(os.wait()[1]):
            slow = f"reading it takes longer than the limit of {seconds} s"
            cause = slow if status == -signal.SIGPROF else "pycsp3's parser crashed on it"
            _reply(replies, {"line": 1, "cause": cause})


def _read(document: str, lower: Lower, seconds: float) -> dict[str, Any]:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with contextlib.suppress(ValueError, OSError):  # a lower limit stays, and macOS has none
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        return lower(Outline(document))
    except Refusal as refusal:
        return {"line": refusal.line, "cause": str(refusal)}
    except MemoryError:
        return {"line": 1, "cause": f"reading it takes over the limit of {MAX_MEMORY >> 30} GB"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)  # never half a reply


def _reply(replies: TextIO, reply: dict[str, Any]) -> None:
    print(json.dumps(reply), file=replies, flush=True)
