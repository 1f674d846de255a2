"""One worker process, seen from the engine: its pipes, what it uses, and its end."""

import contextlib
import fcntl
import os
import select
import subprocess
import sys
from pathlib import Path
from typing import Any

import psutil

import solvers
from solvers.programs import ending
from solvers.worker import usage
from solvers.worker.wire import pack, unpack

# Our folder is on the path only while `solvers` is found, and an adapter's comes last, so that
# neither hides the library of a pinned environment.
BOOT = """
import sys
ours, theirs, requests, replies = sys.argv[1:]
sys.path.insert(0, ours)
import solvers
del sys.path[0]
sys.path += filter(None, [theirs])
from solvers.worker.guardian import main
main(int(requests), int(replies))
"""
ROOT = str(Path(solvers.__file__).parents[1])
# Idle BLAS threads would count as CPU time, and a random hash seed would change a search.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


class Process:
    def __init__(self, python: str, adapter_root: str, folder: str) -> None:
        theirs_in, self.requests = os.pipe()
        self.replies, theirs_out = os.pipe()
        root = "" if adapter_root == ROOT else adapter_root
        try:
            self.guardian = subprocess.Popen(
                [python, "-P", "-c", BOOT, ROOT, root, str(theirs_in), str(theirs_out)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=(theirs_in, theirs_out),
                cwd=folder or None,
                env=ENVIRONMENT | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for the engine, which then stops the workers
            )
        finally:
            os.close(theirs_in)
            os.close(theirs_out)
        assert self.guardian.stderr is not None
        self.stderr = self.guardian.stderr.fileno()
        os.set_blocking(self.requests, False)
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError, AttributeError):  # room for a whole batch, on Linux
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 18)
        self.poller = select.poll()
        self.poller.register(self.replies, select.POLLIN)
        self.poller.register(self.stderr, select.POLLIN)
        self.known: dict[int, psutil.Process] = {}
        self.unsent, self.unread, self.last_words = b"", bytearray(), b""

    def send(self, message: object) -> None:
        self.unsent += pack(message)
        self.poller.register(self.requests, select.POLLOUT)

    def receive(self, seconds: float) -> list[Any]:
        """What has come, after waiting at most so long. EOFError once the worker is gone."""
        ready = dict(self.poller.poll(seconds * 1000))
        if self.requests in ready:
            try:
                self.unsent = self.unsent[os.write(self.requests, self.unsent) :]
            except BrokenPipeError:
                self.unsent = b""
            if not self.unsent:
                self.poller.unregister(self.requests)
        if self.stderr in ready:
            self.last_words = (self.last_words + os.read(self.stderr, 1 << 16))[-1000:]
        if self.replies not in ready:
            return []
        if not (data := os.read(self.replies, 1 << 18)):
            raise EOFError
        self.unread += data
        return unpack(self.unread)

    def nap(self, seconds: float) -> None:
        """Sleep, but not while the solver waits to write to its standard error."""
        if seconds > 1e-4:
            select.select([self.stderr] * (self.stderr < 1024), [], [], seconds)

    def tree(self) -> list[psutil.Process]:
        """The worker and all that it has started."""
        members = []
        with contextlib.suppress(psutil.Error):
            if sys.platform != "linux":
                return psutil.Process(self.guardian.pid).children(recursive=True)
            for pid in usage.descendants(self.guardian.pid):  # psutil would read all of /proc
                with contextlib.suppress(psutil.Error):
                    members.append(self.known.get(pid) or psutil.Process(pid))
        self.known = {member.pid: member for member in members}
        return members

    def usage(self) -> tuple[int, float]:
        """The resident bytes and the CPU seconds of the whole tree."""
        memory, cpu = 0, 0.0
        for member in self.tree():
            with contextlib.suppress(psutil.Error):
                memory += member.memory_info().rss
                cpu += sum(member.cpu_times()[:4])
        return memory, cpu

    def end(self) -> str:
        """Kill the tree, if it is not dead already, and say how the worker ended."""
        assert self.guardian.stdin is not None and self.guardian.stderr is not None
        self.guardian.stdin.close()
        try:
            self.guardian.wait(1)
        except subprocess.TimeoutExpired:  # the guardian itself has been stopped
            for member in self.tree():
                with contextlib.suppress(psutil.Error):
                    member.kill()
            self.guardian.kill()
            self.guardian.wait()
        self.guardian.stderr.close()
        os.close(self.requests)
        os.close(self.replies)
        said = self.last_words.decode(errors="replace").strip().splitlines()
        return ending(self.guardian.returncode) + (f"; it said: {said[-1]}" if said else "")
