"""The errors that users are meant to see, each with its exit code."""

import difflib
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


class CompareError(Exception):
    """The base class of the errors that users see. The command line prints such an error as one
    line, and exits with its `exit_code`.
    """

    exit_code = 4


class BadInput(CompareError, ValueError):
    """Bad usage or bad input."""

    exit_code = 2


class CannotRun(CompareError):
    """The job could not be done: a solver would not load, a download failed, the disk is full."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run. What was done is in `folder`, and can be resumed."""

    def __init__(self, folder: Path, command: str = "run") -> None:
        super().__init__(f"interrupted; to go on: {resume_command(folder, command)}")
        self.folder = folder


def refuse_windows() -> None:
    if sys.platform == "win32":
        raise CannotRun("compare needs Linux or macOS; on Windows, run it in WSL (wsl --install)")


def resume_command(folder: Path, command: str = "run") -> str:
    return f"compare {command} --resume {shlex.quote(str(folder))}"


def unknown(what: str, name: str, known: Iterable[str]) -> BadInput:
    """The error for a name that is not among the known ones."""
    names = list(known)
    close = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"; did you mean {close[0]!r}?" if close else "."
    return BadInput(f"unknown {what} {name!r}{hint} Known: {', '.join(names) or 'none'}.")
