"""Records the line of the user's code at which each constraint was stated."""

import functools
import linecache
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from solvers import sources

_NOT_THE_USERS = (f"{sources.OURS}/", f"{sys.prefix}/lib", f"{sys.base_prefix}/lib", "<")
_LOG = "_compare_lines"  # the name of the attribute that we add to the library's model


class SourceLine(NamedTuple):
    """One line of a user's source file."""

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class SourceLines(NamedTuple):
    """The source lines of a model's constraints. Constraints made in a loop share a line."""

    lines: list[SourceLine]
    places: list[int]  # for each constraint, its line's index in `lines`, or -1 if unknown

    @staticmethod
    def from_json(data: Any) -> "SourceLines":
        lines, places = data
        return SourceLines([SourceLine(*line) for line in lines], places)

    def of(self, constraint: int) -> SourceLine | None:
        if constraint >= len(self.places) or self.places[constraint] < 0:
            return None
        return self.lines[self.places[constraint]]


@functools.cache
def is_the_users(file: str) -> bool:
    """Whether a source file is neither ours nor an installed library's."""
    if "/site-packages/" in file or "/dist-packages/" in file:
        return False
    return not file.startswith(_NOT_THE_USERS) and os.path.isfile(file)  # noqa: PTH113


def users_frame() -> FrameType | None:
    """The innermost call that is running in the user's own code."""
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_the_users(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def source_line(file: str, line: int) -> SourceLine:
    # A path below the current folder is relative, so that it means the same in another checkout.
    name = os.path.abspath(file).removeprefix(os.getcwd() + os.sep)  # noqa: PTH100, PTH109
    return SourceLine(name, line, linecache.getline(file, line).strip()[:200])


def logged(method: Callable[..., Any], count: Callable[[Any], int], log: str = "") -> Any:
    """Wrap a library's method that adds constraints, so that it records the user's line.

    `count` gives the number of constraints that the model has. A model with more than one list of
    constraints has a separate `log` for each.
    """

    @functools.wraps(method)
    def add(model: Any, *arguments: Any, **keywords: Any) -> Any:
        before = count(model)
        result = method(model, *arguments, **keywords)
        frame = users_frame()
        if frame:
            entry = before, count(model), frame.f_code.co_filename, frame.f_lineno
            vars(model).setdefault(_LOG + log, []).append(entry)
        return result

    return add


def forget_lines(model: Any) -> None:
    """Drop a model's recorded lines. They are wrong once its constraints have been renumbered."""
    for name in [name for name in vars(model) if name.startswith(_LOG)]:
        delattr(model, name)


def lines_of(model: Any, constraints: int, log: str = "") -> SourceLines:
    """The lines that `logged` has recorded for a model that has this many constraints."""
    places = [-1] * constraints
    numbers: dict[tuple[str, int], int] = {}
    for before, after, file, line in vars(model).get(_LOG + log, ()):
        place = numbers.setdefault((file, line), len(numbers))
        for constraint in range(before, min(after, constraints)):
            places[constraint] = place
    return SourceLines([source_line(*where) for where in numbers], places)
