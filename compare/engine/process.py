"""The engine's handle on one worker process: it sends and receives messages, measures what the
process uses, and ends it."""

import contextlib
import fcntl
import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import psutil

import solvers
from compare.engine.launch import Launch
from solvers.interop.foreign.programs import ending
from solvers.worker.family import REAPED_FAULTS, Family, read, stat
from solvers.worker.wire import Message, Reply, decode, pack, unpack

# This program starts a worker. Our own folder is on the import path only while `solvers` is
# imported, and an adapter's folder comes last, so that neither hides the library of a pinned
# environment. When a gate is run on compare itself, the old side imports `solvers` from its
# checkout, including the worker's code.
BOOT = """
import os, sys
ours, theirs, requests, replies = sys.argv[1:]
startup = sys.modules.get("sitecustomize")
if "COMPARE_CHECKOUT" in os.environ:
    ours = startup.moved(ours, os.environ["COMPARE_WORK_TREE"], os.environ["COMPARE_CHECKOUT"])
sys.path.insert(0, ours)
import solvers
del sys.path[0]
sys.path += filter(None, [theirs])
from solvers.worker.guardian import main
if "COMPARE_PROFILE" in os.environ:
    from solvers.worker.bench import Bench
    Bench.solve = startup.profiled(Bench.solve)
main(int(requests), int(replies))
"""
ROOT = str(Path(solvers.__file__).parents[1])


class Usage(NamedTuple):
    """The memory and CPU time used by a worker and all the processes that it has started."""

    resident: int  # the bytes in memory; a shared page counts once for each process
    largest: int  # the resident bytes of the largest process
    cpu_s: float
    queued_s: float = 0.0  # the seconds spent ready to run, but waiting for a core

    def queued_since(self, before: "Usage", seconds: float) -> float:
        """How much of the `seconds` since `before` the solver spent waiting for the core. Time in
        which another of its processes was running does not count."""
        idle = seconds - (self.cpu_s - before.cpu_s)
        return max(0.0, min(self.queued_s - before.queued_s, idle))


def without_queueing(reply: Reply) -> Reply:
    """Remove from a reply's times the time that the solver spent waiting for a shared core."""
    own = reply.cpu_s + reply.wait_s
    if not 0 < own < reply.wall_s:
        return reply
    return reply._replace(wall_s=own, build_s=reply.build_s * own / reply.wall_s)


class Process:
    """A guardian with a worker below it. The guardian ends everything when its input closes."""

    def __init__(self, python: str, adapter_root: str, folder: str, launch: Launch) -> None:
        theirs_in, self.requests = os.pipe()
        self.replies, theirs_out = os.pipe()
        root = "" if adapter_root == ROOT else adapter_root
        arguments = [ROOT, root, theirs_in, theirs_out]
        try:
            self.guardian = subprocess.Popen(
                [python, "-P", "-c", BOOT, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=(theirs_in, theirs_out),
                cwd=folder or None,
                env=launch.environment(),
                # Only the engine should get Ctrl-C. It then stops the workers.
                start_new_session=True,
            )
        finally:
            os.close(theirs_in)
            os.close(theirs_out)
        assert self.guardian.stderr is not None
        self.stderr = self.guardian.stderr.fileno()
        os.set_blocking(self.requests, False)
        for pipe in (self.requests, self.replies):
            # On Linux, enlarge the pipes so that they hold a whole batch.
            with contextlib.suppress(OSError, AttributeError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 18)
        self.poller = select.poll()
        self.poller.register(self.replies, select.POLLIN)
        self.poller.register(self.stderr, select.POLLIN)
        self.family = Family(self.guardian.pid)
        self.paused: list[psutil.Process] = []
        self.known: dict[int, psutil.Process] = {}
        self.unsent, self.unread, self.stderr_tail = bytearray(), bytearray(), b""

    def send(self, message: object) -> None:
        self.unsent += pack(message)
        self.poller.register(self.requests, select.POLLOUT)

    def receive(self, seconds: float) -> list[Message]:
        """The messages that arrive within `seconds`. Raises EOFError once the worker is gone."""
        ready = dict(self.poller.poll(seconds * 1000))
        if self.requests in ready:
            try:
                del self.unsent[: os.write(self.requests, self.unsent)]
            except BrokenPipeError:
                self.unsent.clear()
            if not self.unsent:
                self.poller.unregister(self.requests)
        if self.stderr in ready:
            self.stderr_tail = (self.stderr_tail + os.read(self.stderr, 1 << 16))[-1000:]
        if self.replies not in ready:
            return []
        if not (data := os.read(self.replies, 1 << 18)):
            raise EOFError
        self.unread += data
        return list(map(decode, unpack(self.unread)))

    def sleep(self, seconds: float) -> None:
        """Sleep for `seconds`, but wake if the solver writes to its standard error, so that it does
        not block on a full pipe."""
        if seconds > 1e-4:
            # `select` cannot watch a file descriptor of 1024 or more.
            watched = [self.stderr] if self.stderr < 1024 else []
            select.select(watched, [], [], seconds)

    def tree(self) -> list[psutil.Process]:
        """The worker and all that it has started."""
        members = []
        with contextlib.suppress(psutil.Error):
            if sys.platform != "linux":
                return psutil.Process(self.guardian.pid).children(recursive=True)
            # psutil's `children` would read every process of the machine on each call.
            for pid in self.family.members():
                with contextlib.suppress(psutil.Error):
                    members.append(self.known.get(pid) or psutil.Process(pid))
        self.known = {member.pid: member for member in members}
        return members

    def usage(self) -> Usage:
        resident, cpu, queued = [0], 0.0, 0
        for member in self.tree():
            with contextlib.suppress(psutil.Error):
                resident.append(member.memory_info().rss)
                cpu += sum(member.cpu_times()[:4])
            queued += sum(map(int, read(f"/proc/{member.pid}/schedstat").split()[1:2]))
        return Usage(sum(resident), max(resident), cpu, queued / 1e9)

    def memory(self) -> int:
        """The bytes that the worker and its children really hold, with each shared page divided
        among the processes that share it. This is slow to measure."""
        total = 0
        for member in self.tree():
            with contextlib.suppress(psutil.Error):
                held = member.memory_full_info()
                total += getattr(held, "pss", held.uss)
        return total

    def solving(self, copied: bool) -> list[int]:
        """The ids of the processes that do the solving. If the worker is a fork (`copied`), its
        parent is left out, since that only waits."""
        pids = []
        for member in self.tree():
            with contextlib.suppress(psutil.Error):
                if not copied or member.ppid() != self.guardian.pid:
                    pids.append(member.pid)
        return pids

    def peak(self, copied: bool) -> int:
        """The largest peak memory of any solving process, in bytes. This is 0 except on Linux."""
        statuses = b"".join(read(f"/proc/{pid}/status") for pid in self.solving(copied))
        return max(map(int, re.findall(rb"VmHWM:\s*(\d+)", statuses)), default=0) << 10

    def has_waited_for_a_child(self, copied: bool) -> bool:
        """Whether the solver has started a program and waited for its end. This works on Linux."""
        return any(int(n) for pid in self.solving(copied) for n in stat(pid)[REAPED_FAULTS])

    def mapped(self) -> set[str]:
        """On Linux, the programs and libraries that are loaded, and the files that are open."""
        files = set()
        for member in self.tree() if sys.platform == "linux" else ():
            with contextlib.suppress(psutil.Error):
                files |= {each.path for each in member.memory_maps()}
                files |= {each.path for each in member.open_files() if each.mode == "r"}
        return files

    def stop_programs(self) -> bool:
        """Send SIGTERM to the programs that the solver has started, and say if there were any."""
        has_sent = False
        for member in self.tree():
            with contextlib.suppress(psutil.Error):
                # The worker and its forks have the guardian's command line, and are left alone.
                if member.cmdline() not in ([], self.guardian.args):
                    member.terminate()
                    has_sent = True
        return has_sent

    def pause(self) -> None:
        self.paused = self.tree()
        _signal(self.paused, signal.SIGSTOP)

    def resume(self) -> None:
        _signal(self.paused, signal.SIGCONT)
        self.paused = []

    def pin(self, cores: set[int]) -> None:
        for member in self.tree():
            with contextlib.suppress(psutil.Error, OSError):
                for thread in member.threads():
                    os.sched_setaffinity(thread.id, cores)

    def hang_up(self) -> None:
        """Tell the guardian to kill the worker and its children, and return without waiting."""
        assert self.guardian.stdin is not None
        self.guardian.stdin.close()

    def end(self) -> str:
        """Kill the worker and its children, if they still live, and say how the worker ended."""
        assert self.guardian.stderr is not None
        self.hang_up()
        try:
            self.guardian.wait(1)
        except subprocess.TimeoutExpired:  # The guardian may have been suspended.
            _signal(self.tree(), signal.SIGKILL)
            self.guardian.kill()
            self.guardian.wait()
        # Processes are left over only if the guardian was killed.
        _signal(self.tree(), signal.SIGKILL)
        self.guardian.stderr.close()
        os.close(self.requests)
        os.close(self.replies)
        said = self.stderr_tail.decode(errors="replace").strip().splitlines()
        return ending(self.guardian.returncode) + (f"; it said: {said[-1]}" if said else "")


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)
