"""What a worker and its children have used, and how fast the machine is just now."""

import contextlib
import os
import resource
import sys
import time
import zlib
from pathlib import Path

_TICK = 1 / os.sysconf("SC_CLK_TCK")
_SAMPLE = bytes(pow(i, 3, 251) % 16 for i in range(5000))


def descendants(pid: int) -> list[int]:
    """Every process below this one. Empty on systems without Linux's /proc."""
    found = []
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 (Path is slow)
            for child in map(int, _read(f"/proc/{pid}/task/{thread}/children").split()):
                found += [child, *descendants(child)]
    return found


def children_cpu() -> float:
    """CPU seconds of all that this worker started: ended, running, or orphaned."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = ended.ru_utime + ended.ru_stime
    guardian, worker = os.getppid(), os.getpid()
    for pid in [guardian, *descendants(guardian)]:
        if pid != worker:
            with contextlib.suppress(OSError, IndexError):
                fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
                total += (int(fields[13]) + int(fields[14])) * _TICK  # the children it has reaped
                if pid != guardian:
                    total += time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid does
    return total


def queued() -> float:
    """Seconds that this worker has been ready to run while others had the processor."""
    fields = _read("/proc/self/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def sleeps() -> int:
    """How often this worker has given up the processor of its own accord."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def peak_memory() -> int:
    """The most bytes that this worker, or one ended child, has held."""
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return peak if sys.platform == "darwin" else peak * 1024


def yardstick() -> float:
    """CPU seconds for a fixed piece of work, part interpreted and part compiled.

    A machine's speed drifts, and a solver's time divided by this one drifts far less. Stored runs
    are compared by it, so the work must never change.
    """
    for _ in range(2):  # the first round only fills the caches
        start = time.thread_time()
        counts: dict[int, int] = {}
        for byte in _SAMPLE[:1500]:
            counts[byte] = counts.get(byte, 0) + (byte * byte >> 1)
        middle = time.thread_time()
        zlib.compress(_SAMPLE, 6)
        end = time.thread_time()
    return float(((middle - start) * (end - middle)) ** 0.5)


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""
