"""A version of a solver: where its files are, how it is built, and how it is started."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from compare.api import checkouts
from compare.api.checkouts import Commit, Repository
from compare.engine.launch import Launch, with_startup
from compare.engine.process import ROOT
from compare.engine.specs import Spec, labelled
from compare.errors import CannotRun
from solvers.interop.foreign.programs import ending
from solvers.worker.startup import sitecustomize as startup

# This program runs a shell command under a guardian: a process that ends the command and removes
# its scratch folder when compare ends, however that happens.
_GUARDED = """
import os, signal, sys
sys.path.insert(0, sys.argv[1])
from solvers.worker.guardian import guard
for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and a child would too
    signal.signal(number, signal.SIG_DFL)
shell = ["sh", "-c", sys.argv[2]]
guard(lambda scratch: os.execve("/bin/sh", shell, os.environ | {"COMPARE_SCRATCH": scratch}))
"""


class BuildFailed(CannotRun):
    """The command of --build did not succeed."""


@dataclass
class Version:
    """One version of a solver: either its current files, or a checkout of a commit."""

    spec: Spec
    variables: dict[str, str]  # its environment variables
    repository: Repository | None = None  # the checkout or the user's repository that has its files
    work_tree: Path | None = None  # the user's work tree, if this version is in a checkout
    build_began: float = 0.0
    build_ended: float = 0.0

    @classmethod
    def from_current_files(cls, spec: Spec, repository: Repository | None = None) -> "Version":
        return cls(spec, checkouts.environment() if repository else dict(os.environ), repository)

    @classmethod
    def at(cls, commit: Commit, spec: Spec, repository: Repository, under: Path) -> "Version":
        """Check out a commit into a new folder below `under`, and return that version."""
        root = repository.root
        checkout = under / commit.id
        repository.check_out(commit.id, checkout)
        folder = checkout / Path.cwd().resolve().relative_to(root)
        folder.mkdir(parents=True, exist_ok=True)
        version = cls(spec, checkouts.environment(), Repository(checkout, repository.flag), root)
        # The path of an interpreter is not redirected into the checkout, which has no virtual
        # environment.
        text, python = spec.text, spec.python
        if python:
            text = text.replace(f"@{python}", "", 1)
        if "/" in python:
            python = str(Path(python).absolute())
        there = labelled(spec.label, version.redirected(text), str(folder))
        version.spec = replace(there, text=spec.text, folder=str(folder), python=python)
        return version

    def redirected(self, command: str) -> str:
        """Rewrite a command so that its absolute paths into the work tree lead to the checkout."""
        if not (self.repository and self.work_tree):
            return command
        checkout = self.repository.root

        def move(path: re.Match[str]) -> str:
            return path[0] if in_environment(Path(path[0])) else f"{checkout}{path[1]}"

        return re.sub(re.escape(str(self.work_tree)) + r"(?![\w.-])([^\s:'\"]*)", move, command)

    def environment(self) -> dict[str, str]:
        """This version's environment variables. In a checkout, any path into the user's work tree,
        as in PATH or PYTHONPATH, is changed to the same place in the checkout.
        """
        if not (self.repository and self.work_tree):
            return self.variables
        roots = str(self.work_tree), str(self.repository.root)
        return {
            name: os.pathsep.join(
                startup.moved(part, *roots) if part.startswith("/") else part
                for part in text.split(os.pathsep)
            )
            for name, text in self.variables.items()
        }

    def launch(self, **more: str) -> Launch:
        """How to start this version's worker, with the variables in `more` added to its
        environment.
        """
        if self.repository and self.work_tree:
            more[startup.WORK_TREE] = str(self.work_tree)
            more[startup.CHECKOUT] = str(self.repository.root)
        return Launch(variables=with_startup(self.environment() | more))

    def build(self, command: str | None) -> None:
        self.build_began = self.build_ended = time.time()
        if not command:
            return
        with _guarded(self.redirected(command), self.spec.folder, self.environment()) as process:
            assert process.stdout is not None
            lines = process.stdout.read().strip().splitlines() or ["(nothing)"]
        self.build_ended = time.time()
        if process.returncode:
            quoted = next((line for line in lines if "error" in line.lower()), lines[-1])
            raise BuildFailed(f"the build {ending(process.returncode)}; it said: {quoted}")


def in_environment(path: Path) -> bool:
    """Whether a path is inside a virtual or conda environment, whose files belong to no version."""
    marks = ("pyvenv.cfg", "conda-meta")
    return any(os.path.exists(folder / mark) for folder in path.parents for mark in marks)  # noqa: PTH110


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is removed even if compare is killed."""
    with _guarded('echo "$COMPARE_SCRATCH"; exec sleep 2147483647', "", None) as process:
        assert process.stdout is not None
        said = process.stdout.readline().strip()
        if not Path(said or "?").is_dir():
            raise CannotRun("could not make a temporary folder")
        yield Path(said).resolve()


@contextlib.contextmanager
def _guarded(
    command: str, folder: str, environment: dict[str, str] | None
) -> Iterator["subprocess.Popen[str]"]:
    """Run a shell command. When the block ends, so do the command and all that it has started."""
    process = subprocess.Popen(
        [sys.executable, "-I", "-B", "-c", _GUARDED, ROOT, command],
        cwd=folder or None,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    try:
        yield process
    finally:
        process.communicate()  # Closing the guardian's input tells it to clean up.
