"""One `--solver` that stands for many, by a glob in a file's place."""

import glob
import re
from collections.abc import Callable
from pathlib import Path

from compare.errors import BadInput
from compare.sweeps import check_count
from compare.text import listing

_WILDCARD = re.compile(r"[*?]+|\[[^]/]+\]")


def is_glob(place: str, folder: str) -> bool:
    return bool(_WILDCARD.search(place)) and not glob.glob(glob.escape(place), root_dir=folder)  # noqa: PTH207


def matches(pattern: str, folder: str, warn: Callable[[str], None]) -> dict[str, str]:
    """The files that a glob names, by the part from its first wildcard to its last.

    That part does not depend on the other files, so a late submission changes nobody's label.
    """
    pattern = str(Path(pattern).expanduser())
    files = _glob(pattern, folder)
    if not files:
        raise BadInput(f"--solver: no file matches {pattern}")
    check_count(pattern, len(files))
    head, *_, tail = _WILDCARD.split(pattern)
    if "/" in tail and "**" not in pattern:  # somebody may have given the file another name
        homes = _glob(pattern.removesuffix(tail) + tail[: tail.index("/") + 1], folder)
        filled = {file.removesuffix(tail[tail.index("/") + 1 :]) for file in files}
        if empty := [home for home in homes if home not in filled and "/__" not in f"/{home}"]:
            warn(f"there is no {tail.partition('/')[2]} in {listing(empty)}")
    return {file.removesuffix(tail).removeprefix(head) or file: file for file in files}


def _glob(pattern: str, folder: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207 (it may be absolute)
