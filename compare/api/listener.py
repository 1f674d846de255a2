"""How a job tells of its progress."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from compare.runs.manifest import Manifest
from compare.text import warn

Names = str | PathLike[str] | Iterable[str | PathLike[str]]


class Listener:
    """This one prints warnings and nothing else. The command line has one with a progress bar."""

    def warn(self, text: str) -> None:
        warn(text)

    def planned(self, folder: Path, manifest: Manifest, missing: int) -> None:
        """The record exists, and the solvers are about to be loaded."""

    def advanced(self, solves: int) -> None:
        """So many more rows are on the disk."""

    def rounded(self, rounds: int) -> None:
        """A gate or a history has done so many rounds, and needs more."""

    def stopped(self) -> None:
        """No solver is running any more."""


def as_list(names: Names) -> list[str]:
    """One name or several."""
    each = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return [os.fspath(name) if isinstance(name, PathLike) else str(name) for name in each]
