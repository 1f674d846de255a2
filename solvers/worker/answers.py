"""Turning whatever a solver returned or raised into plain data."""

import operator
import sysconfig
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from solvers import Answer, Grid, Original, Problem, Puzzle, Solution
from solvers.contract import SolverFault

_WRAPPERS = ("contract.py", "interop/foreign")


def read_answer(
    answer: Answer, problem: Problem, taken: Problem
) -> tuple[tuple[Solution, ...], bool, Solution | None, dict[str, int], str]:
    """The fields of an answer, as plain values that can be sent to the engine.

    `taken` is the problem as the solver had it, which may have been decomposed.
    """
    if not isinstance(answer, Answer):
        raise SolverFault(f"returned {answer!r:.60}, not an Answer")
    read: Callable[[Sequence[Any], int], Solution]
    if type(problem) is Puzzle:
        read, length = _grid, len(problem.givens)
    # Only the engine knows an original's variables, so the values are passed on unchecked.
    elif isinstance(problem, Original):
        read, length = lambda values, _: tuple(values), 0
    else:
        length = len(problem.as_model().variables)
        read = partial(read_values, taken=len(taken.as_model().variables))
    return (
        tuple(map(read, answer.solutions, repeat(length))),
        bool(answer.exhausted),
        None if answer.partial is None else read(answer.partial, length),
        {str(name): int(count) for name, count in answer.counters.items()},
        str(answer.note),
    )


def read_values(values: Sequence[Any], variables: int, taken: int) -> Solution:
    """Convert a solution to integers, and keep only the values of the problem's own variables.

    The problem has `variables` variables. A decomposition appends more, which makes `taken` in all.
    A solver may return values for either number.
    """
    if len(values) not in (variables, taken):
        raise SolverFault(f"returned {len(values)} values for {taken} variables")
    values = values if len(values) == variables else list(values)[:variables]
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        return tuple([None if value is None else _whole(value) for value in values])


def _grid(digits: Sequence[Any], cells: int) -> Grid:
    if len(digits) != cells:
        raise SolverFault(f"returned a grid of {len(digits)} cells, not {cells}")
    if type(digits) is bytes:
        return digits
    try:
        return bytes(list(digits))
    except (TypeError, ValueError):
        # A number that does not fit a byte becomes 255, so that it is judged as a wrong answer and
        # not as an error.
        numbers = [0 if digit is None else _whole(digit) for digit in digits]
        return bytes(number if 0 <= number < 255 else 255 for number in numbers)


def _whole(value: Any) -> int:
    try:
        return int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
    except TypeError:
        raise SolverFault(f"returned {value!r:.30} in a cell, not an int") from None


def explain(error: BaseException) -> str:
    """Describe an error by its type and message, and the last place in the solver's own code that
    it passed through."""
    if isinstance(error, SolverFault):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({Path(error.filename or '').name}:{error.lineno})"
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    place = _solvers_place(error)
    return f"{text} ({place})" if place else text


def type_and_place(error: BaseException) -> str:
    """Name an error by its type and its place in the solver's code, as in "KeyError (mine.py:12 in
    solve)".

    The result is "" if it has no such place. It is also "" for a `SolverFault`, which only its
    message can explain.
    """
    place = "" if isinstance(error, SolverFault) else _solvers_place(error)
    return f"{type(error).__name__} ({place})" if place else ""


def _solvers_place(error: BaseException) -> str:
    ours = Path(__file__).parent
    wrappers = [str(ours.parent / name) for name in _WRAPPERS]
    not_theirs = (str(ours), *wrappers, "<frozen")
    standard = sysconfig.get_path("stdlib")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        in_standard = frame.filename.startswith(standard) and "-packages" not in frame.filename
        if not (in_standard or frame.filename.startswith(not_theirs)):
            return f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}"
    return ""
