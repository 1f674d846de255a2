"""What a worker and its children have used."""

import contextlib
import os
import resource
import sys
import time

_TICK = 1 / os.sysconf("SC_CLK_TCK")


def descendants(pid: int) -> list[int]:
    """Every process below this one. Empty on systems without Linux's /proc."""
    found = []
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 (Path is slow)
            for child in map(int, _read(f"/proc/{pid}/task/{thread}/children").split()):
                found += [child, *descendants(child)]
    return found


class Meter:
    """What this worker has used besides its own CPU time. It is read after many solves, so it
    keeps to a few system calls unless the solver has started a process.
    """

    def __init__(self) -> None:
        self.schedstat = -1
        with contextlib.suppress(OSError):
            self.schedstat = os.open("/proc/self/schedstat", os.O_RDONLY)
        self.reaped = self.children_cpu = self.queued = 0.0
        self.sleeps = self.peak = 0
        self.has_children = False
        self.read(0, 0)

    def read(self, wall: float, cpu: float) -> tuple[float, float, int]:
        """For the solve just ended: CPU time with the children's, time spent asleep, and the most
        bytes that the worker or one ended child has held, if that is a new record.
        """
        own = resource.getrusage(resource.RUSAGE_SELF)
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        reaped = ended.ru_utime + ended.ru_stime
        if self.has_children or reaped != self.reaped or _has_child():
            total, self.has_children = _unreaped_cpu()
            cpu += max(0.0, reaped + total - self.children_cpu)
            self.reaped, self.children_cpu = reaped, reaped + total

        # Time that is neither computing nor queueing for a processor is sleep.
        queued = int(os.pread(self.schedstat, 99, 0).split()[1]) / 1e9 if self.schedstat >= 0 else 0
        slept = own.ru_nvcsw > self.sleeps
        wait = max(0.0, wall - cpu - (queued - self.queued)) if slept else 0.0
        peak = max(own.ru_maxrss, ended.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)
        record = peak if peak > self.peak else 0
        self.queued, self.sleeps, self.peak = queued, own.ru_nvcsw, peak
        return cpu, wait, record


def _has_child() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # macOS may have no waitid
        return False
    return True


def _unreaped_cpu() -> tuple[float, bool]:
    """CPU seconds of the running and the orphaned processes that this worker has started, and
    whether any is running.
    """
    guardian, total = os.getppid(), 0.0
    running = set(descendants(guardian)) - {os.getpid()}
    for pid in [guardian, *running]:
        with contextlib.suppress(OSError, IndexError):
            fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
            total += (int(fields[13]) + int(fields[14])) * _TICK  # the children it has reaped
            if pid != guardian:
                total += time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid does
    return total, bool(running)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except OSError:
        return b""
