"""What a worker and its children have used."""

import contextlib
import os
import resource
import sys
import time

from solvers.worker.family import REAPED_TICKS, THREADS, Family, read, stat

_TICK = 1 / os.sysconf("SC_CLK_TCK")
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Meter:
    """Measures what this worker uses besides its own CPU time, such as memory and its children's
    time. It is read often, so it makes few system calls unless the solver has started a process."""

    def __init__(self, guardian: int) -> None:
        self.family, self.ours = Family(guardian), {os.getpid(), os.getppid()}
        self.schedstat = self.clear_refs = -1
        with contextlib.suppress(OSError):
            self.schedstat = os.open("/proc/self/schedstat", os.O_RDONLY)
        with contextlib.suppress(OSError):
            self.clear_refs = os.open("/proc/self/clear_refs", os.O_WRONLY)
        self.reaped = self.children_cpu = self.queued = self.threads_cpu = 0.0
        self.sleeps = self.child_threads = 0
        # These three describe the interval between the last two calls of `read`.
        self.peak_bytes, self.peak_mb, self.parallel = 0, 0.0, False
        self.read(0, 0)

    def read(self, wall: float, cpu: float) -> tuple[float, float]:
        """Return the last solve's CPU time, including its child processes, and its time asleep."""
        own = resource.getrusage(resource.RUSAGE_SELF)
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        threads_cpu = time.process_time() - time.thread_time()
        reaped = ended.ru_utime + ended.ru_stime
        queued = int(os.pread(self.schedstat, 99, 0).split()[1]) / 1e9 if self.schedstat >= 0 else 0
        alone = not (self.child_threads or reaped != self.reaped or _has_child())
        if not alone:
            running_cpu, running_queued = self.look_at_children()
            cpu += max(0.0, reaped + running_cpu - self.children_cpu)
            queued += running_queued
            self.reaped, self.children_cpu = reaped, reaped + running_cpu

        # Time that is neither computing nor queueing for a processor is sleep.
        slept = own.ru_nvcsw > self.sleeps
        wait = max(0.0, wall - cpu - max(0.0, queued - self.queued)) if slept else 0.0
        # A solve is parallel if its CPU time exceeds its wall time. On a busy machine it may get no
        # second core, so it also counts as parallel if other threads have done much work.
        beside = max(cpu - wall, threads_cpu - self.threads_cpu)
        self.parallel = beside > wall / 4 + 1e-4 or self.child_threads > 1
        self.queued, self.sleeps, self.threads_cpu = queued, own.ru_nvcsw, threads_cpu

        self.peak_bytes, self.peak_mb = max(own.ru_maxrss, ended.ru_maxrss) * _RSS_UNIT, 0.0
        if self.clear_refs >= 0:
            os.write(self.clear_refs, b"5")  # This makes Linux reset the process's peak memory.
            self.peak_mb = own.ru_maxrss / 1024 if alone else 0.0
        return cpu, wait

    def look_at_children(self) -> tuple[float, float]:
        """Return the CPU seconds of the running and orphaned child processes, and the seconds that
        they have waited for a core."""
        guardian = self.family.guardian
        cpu, queued, self.child_threads = _reaped_by(stat(guardian)), 0.0, 0
        for pid in set(self.family.members()) - self.ours:
            with contextlib.suppress(OSError, IndexError):
                fields = stat(pid)
                # `~pid << 3 | 2` is Linux's id for the CPU clock of that process.
                cpu += _reaped_by(fields) + time.clock_gettime(~pid << 3 | 2)
                self.child_threads += int(fields[THREADS])
                queued += int(read(f"/proc/{pid}/schedstat").split()[1]) / 1e9
        return cpu, queued

    def has_background_work(self) -> bool:
        """Whether the solver has left a thread or a process running. Without /proc we assume so."""
        try:
            threads = os.stat("/proc/self/task").st_nlink - 2  # noqa: PTH116
        except OSError:
            return True
        return threads > 1 or self.child_threads > 0 or _has_child()


def _reaped_by(fields: list[bytes]) -> float:
    return sum(map(int, fields[REAPED_TICKS])) * _TICK


def _has_child() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # macOS may have no waitid
        return False
    return True
