"""One `--solver` that stands for many: a glob in a file's place, and `{a,b}` in a value's."""

import glob
import itertools
import math
import re
from collections.abc import Callable
from pathlib import Path

from compare.errors import BadInput
from compare.text import listing

MAX_SOLVERS = 1000  # that one pattern may stand for

_CHOICE = re.compile(r"(@|[\w.]+=)\{([^{}]*)\}(?=[,:]|$)")
_WILDCARD = re.compile(r"[*?]+|\[[^]/]+\]")


def sweep(text: str) -> dict[str, str]:
    """Each combination of the values in braces, written out, by the settings that vary."""
    choices = [
        [key + value.strip() for value in values.split(",")]
        for key, values in _CHOICE.findall(text)
    ]
    _check_count(text, math.prod(map(len, choices)))
    between = _CHOICE.split(text)[::3]
    return {
        ",".join(chosen): "".join(itertools.chain(*zip(between, [*chosen, ""], strict=True)))
        for chosen in itertools.product(*choices)
    }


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
    _check_count(pattern, len(files))
    head, *_, tail = _WILDCARD.split(pattern)
    if "/" in tail and "**" not in pattern:  # somebody may have given the file another name
        homes = _glob(pattern.removesuffix(tail) + tail[: tail.index("/") + 1], folder)
        filled = {file.removesuffix(tail[tail.index("/") + 1 :]) for file in files}
        if empty := [home for home in homes if home not in filled and "/__" not in f"/{home}"]:
            warn(f"there is no {tail.partition('/')[2]} in {listing(empty)}")
    return {file.removesuffix(tail).removeprefix(head) or file: file for file in files}


def _glob(pattern: str, folder: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207 (it may be absolute)


def _check_count(pattern: str, count: int) -> None:
    if count > MAX_SOLVERS:
        raise BadInput(f"--solver {pattern} is {count:,} solvers, and the limit is {MAX_SOLVERS:,}")
