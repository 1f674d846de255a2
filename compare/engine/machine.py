"""The machine that a run is made on."""

import contextlib
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from solvers.contract import EVERY_CORE


@dataclass(frozen=True)
class Machine:
    cpu: str
    cores: int
    memory_gb: float
    system: str
    python: str

    @staticmethod
    def this() -> "Machine":
        cpu = platform.machine()
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            if sys.platform == "darwin":
                brand = ["sysctl", "-n", "machdep.cpu.brand_string"]
                cpu = subprocess.check_output(brand, text=True).strip()
            else:
                cpu = processor_name(Path("/proc/cpuinfo").read_text()) or cpu
        memory = round(psutil.virtual_memory().total / 2**30, 1)
        system = f"{platform.system()} {platform.machine()}"
        return Machine(cpu, cores(), memory, system, platform.python_version())

    def is_like(self, other: "Machine") -> bool:
        """Whether times from the two machines can be compared. The yardstick runs in Python, so the
        Python versions must match too."""
        return (self.cpu, self.system, self.python.split(".")[:2]) == (
            other.cpu,
            other.system,
            other.python.split(".")[:2],
        )

    def __str__(self) -> str:
        return (
            f"{self.cpu}, {self.cores} cores, {self.memory_gb:g} GB, {self.system}, "
            f"Python {self.python}"
        )


def processor_name(cpuinfo: str) -> str:
    """The processor's name, from the text of /proc/cpuinfo. For ARM that text has no name, so the
    numbers of the maker and of each kind of core are used."""
    values: dict[str, set[str]] = {}
    for line in cpuinfo.splitlines():
        key, _, value = line.partition(":")
        values.setdefault(key.strip(), set()).add(value.strip())
    words = {key: "+".join(sorted(found)) for key, found in values.items()}
    if "CPU part" in words:
        return f"ARM implementer {words.get('CPU implementer', '?')} part {words['CPU part']}"
    return words.get("model name") or words.get("cpu", "")


def cores() -> int:
    """The physical cores that this process may use."""
    counts = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    # A container may be limited to a share of the processors.
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        counts.append(max(1, quota // period))
    return min(counts)


def jobs_that_fit(jobs: int, threads: int, cores: int) -> int:
    """How many of `jobs` solves may run at once on a machine, if each has this many threads.

    One solve always runs. Solves with a single thread are not held back, since a user who asks for
    more jobs than cores may have solvers that mostly wait.
    """
    if threads == 1:
        return jobs
    if threads == EVERY_CORE:
        return 1
    return max(1, min(jobs, cores // threads))
