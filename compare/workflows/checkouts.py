"""Commits of the user's repository, each in a folder of its own, and building them."""

import subprocess
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from compare.engine.launch import Launch
from compare.engine.specs import Spec, labelled
from compare.errors import BadInput, CannotRun
from solvers.foreign.programs import ending


class Commit(NamedTuple):
    id: str
    short: str
    subject: str


class BuildFailed(CannotRun):
    pass


class Repository:
    """The one around the current folder. Nothing in it is changed."""

    def __init__(self, flag: str) -> None:
        self.flag, self.root = flag, Path.cwd()
        self.root = Path(self.git("rev-parse", "--show-toplevel")).resolve()
        self.here = Path.cwd().resolve().relative_to(self.root)

    def git(self, *words: str | Path) -> str:
        try:
            done = subprocess.run(
                ["git", *words], cwd=self.root, capture_output=True, text=True, errors="replace"
            )
        except FileNotFoundError:
            raise CannotRun(f"{self.flag} needs git, which is not installed") from None
        if done.returncode:
            said = (done.stderr.strip() or "git failed").splitlines()[0].removeprefix("fatal: ")
            raise BadInput(f"{self.flag}: {said}")
        return done.stdout.strip("\n")

    def commit(self, revision: str) -> Commit:
        try:
            found = self.git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except BadInput:
            hint = "; a shallow clone may need `git fetch` first"
            raise BadInput(f"{self.flag}: {self.root} has no commit {revision!r}{hint}") from None
        return self.log("-1", found)[0]

    def span(self, revisions: str) -> list[Commit]:
        """A, and each commit up to B. A merged branch counts as one commit."""
        first, dots, last = revisions.partition("..")
        if not (first and dots) or last.startswith("."):
            raise BadInput(f"{self.flag} is written A..B, such as v1.0..HEAD, not {revisions!r}")
        start, end = self.commit(first), self.commit(last or "HEAD")
        later = self.log("--first-parent", "--reverse", f"{start.id}..{end.id}")
        if not later or self.git("merge-base", start.id, end.id) != start.id:
            raise BadInput(f"{self.flag}: {last or 'HEAD'} does not come after {first}")
        return [start, *later]

    def log(self, *words: str) -> list[Commit]:
        lines = self.git("log", "--no-show-signature", "--format=%H %h %s", *words, "--")
        return [Commit(*line.split(" ", 2)) for line in lines.split("\n") if line]

    def work_tree(self) -> str:
        """Its commit, marked if tracked files have changed since."""
        changed = self.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
        return self.commit("HEAD").id + ("-dirty" if changed else "")

    def check_out(self, commit: Commit, spec: Spec, label: str, under: Path) -> tuple[Spec, Launch]:
        """The solver as that commit has it, in a new folder."""
        checkout = under.resolve() / commit.id
        self.git("clone", "--quiet", "--shared", "--no-checkout", self.root, checkout)
        self.git("-C", checkout, "checkout", "--quiet", "--detach", commit.id)
        (folder := checkout / self.here).mkdir(parents=True, exist_ok=True)
        # An absolute path would lead back to the work tree. An interpreter stays where it is.
        text = spec.text.replace(f"@{spec.python}", "", bool(spec.python))
        moved = labelled(label, text.replace(f"{self.root}/", f"{checkout}/"), str(folder))
        python = spec.python and (str(Path(spec.python).absolute()) if "/" in spec.python else "")
        moved = replace(moved, text=spec.text, folder=str(folder), python=python or spec.python)
        return moved, Launch(work_tree=str(self.root), checkout=str(checkout))


def run_build(command: str, folder: str) -> None:
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        lines = done.stdout.strip().splitlines() or ["(nothing)"]
        telling = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise BuildFailed(f"the build {ending(done.returncode)}; it said: {telling}")
