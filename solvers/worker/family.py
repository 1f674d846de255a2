"""Finding, on Linux, the processes that a solver has started. Elsewhere none is found."""

import contextlib
import os

# These are indexes into the fields that `stat` returns.
PARENT, SESSION, REAPED_TICKS, THREADS = 1, 3, slice(13, 15), 17
REAPED_FAULTS = slice(8, 9)


class Family:
    """The processes below a guardian, and those left in its session if it has been killed.

    Not every kernel lists a process's children, so this looks at every process in /proc. Each is
    read only once, since a process never leaves the family: an orphan becomes the guardian's child.
    """

    def __init__(self, guardian: int) -> None:
        self.guardian, self.newest = guardian, b""
        self.belongs: dict[int, bool] = {}

    def members(self) -> list[int]:
        """The process ids of the family, without the guardian. Some may have ended already."""
        newest = read("/proc/loadavg").rpartition(b" ")[2]  # the last pid that was handed out
        if newest != self.newest:
            self.newest = newest
            pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]  # noqa: PTH208
            self.belongs = {pid: self.belongs[pid] for pid in pids if pid in self.belongs}
            for pid in pids:
                self.is_member(pid)
        return [pid for pid, belongs in self.belongs.items() if belongs and pid != self.guardian]

    def is_member(self, pid: int) -> bool:
        if pid not in self.belongs:
            if not (fields := stat(pid)):
                return False
            in_session = int(fields[SESSION]) == self.guardian
            self.belongs[pid] = in_session or self.is_member(int(fields[PARENT]))
        return self.belongs[pid]

    def signal(self, number: int) -> None:
        for pid in self.members():
            with contextlib.suppress(OSError):
                os.kill(pid, number)


def stat(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat after the name; none if the process is gone."""
    return read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (Path is slow)
            return file.read()
    except OSError:
        return b""
