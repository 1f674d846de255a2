"""Expands a glob in `--solver`, such as `submissions/*/sudoku.py:solve`, into its files."""

import glob
import re
from collections.abc import Callable
from pathlib import Path

from compare.errors import BadInput
from compare.sweeps import check_count
from compare.text import listing

_WILDCARD = re.compile(r"[*?]+|\[[^]/]+\]")


def is_glob(place: str, folder: str) -> bool:
    """Whether a path is a glob: it has a wildcard, and no file has exactly that name."""
    return bool(_WILDCARD.search(place)) and not _glob(glob.escape(place), folder)


def matches(pattern: str, folder: str, warn: Callable[[str], None]) -> dict[str, str]:
    """Map a label to each file that a glob matches. The label is the part of the file's path from
    the first wildcard to the last.

    A label does not depend on the other files, so a late submission changes nobody's label.
    """
    pattern = str(Path(pattern).expanduser())
    files = _glob(pattern, folder)
    if not files:
        raise BadInput(f"--solver: no file matches {pattern}")
    check_count(pattern, len(files))
    head, *_, tail = _WILDCARD.split(pattern)
    if "/" in tail and "**" not in pattern:
        _warn_of_folders_without(tail.partition("/")[2], pattern, files, folder, warn)
    return {file.removesuffix(tail).removeprefix(head) or file: file for file in files}


def _warn_of_folders_without(
    name: str, pattern: str, files: list[str], folder: str, warn: Callable[[str], None]
) -> None:
    """Warn of the matching folders that lack the file `name`. A student may have misnamed it."""
    with_the_file = {file.removesuffix(name) for file in files}
    lacking = [
        matched
        for matched in _glob(pattern.removesuffix(name), folder)
        # This skips folders such as __pycache__.
        if matched not in with_the_file and "/__" not in f"/{matched}"
    ]
    if lacking:
        warn(f"there is no {name} in {listing(lacking)}")


def _glob(pattern: str, folder: str) -> list[str]:
    # This uses `glob.glob`, because `Path.glob` takes no absolute pattern.
    return sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
