"""The machine that a run is made on."""

import contextlib
import os
import platform
from dataclasses import dataclass
from pathlib import Path

import psutil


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
        with contextlib.suppress(OSError, IndexError):
            cpu = Path("/proc/cpuinfo").read_text().split("model name")[1].split("\n")[0]
        memory = round(psutil.virtual_memory().total / 2**30, 1)
        system = f"{platform.system()} {platform.machine()}"
        return Machine(cpu.strip("\t :"), cores(), memory, system, platform.python_version())

    def is_like(self, other: "Machine") -> bool:
        """Can times be compared? The yardstick runs in Python, so its version counts too."""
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


def cores() -> int:
    """The physical cores that this process may use."""
    counts = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    with contextlib.suppress(OSError, ValueError):  # a container's share
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        counts.append(max(1, quota // period))
    return min(counts)
