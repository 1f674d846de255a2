"""What the engine and a worker say to each other: plain values, marshalled, behind a length.

The engine sends a `Recipe`, and gets ("ready", facts) or ("failed", reason). Then it sends
requests, (limit, seconds, [problem, ...]), and gets a `Reply` for each problem as it is finished,
then a dict that ends the request. Once the seconds are over, the worker starts no further problem
of the request. A request with limit 0 is a warm-up, and `COPY` asks for a fresh copy of the worker.
Where a problem has an objective, the request ends with the time limit; with a seed, with both.
"""

import marshal
from collections.abc import Callable
from typing import Any, NamedTuple

from solvers import Board, Original, Problem, Puzzle, Solution, problem_of
from solvers.problems.objective import Value

COPY = "copy"
# An environment variable. If it is set, the solver is not called off the clock after its warm-up.
TIME_EVERY_CALL = "COMPARE_TIME_EVERY_CALL"
# Around work of ours that can take long, such as reading a large model: the limit is the solver's.
OFF_THE_CLOCK, ON_THE_CLOCK = "off", "on"
# Said in passing, as [kind, content]: the caveats of the solves that follow, a `Point`, and the
# path of a file that holds a further point.
CAVEATS, POINT, SHELF = "caveats", "point", "shelf"

# How a solver was given an original.
ORIGINAL, TRANSLATED = "original", "translated"

Send = Callable[[object], None]
# A board's key and the givens, a model's key and None, or an original's language and the rest.
Packed = tuple[str, bytes | tuple[Any, ...] | None]


class Point(NamedTuple):
    """One thing that an optimising solver has reported, not yet verified."""

    time_s: float
    solution: Solution | None = None
    bound: Value | None = None
    objective: Value | None = None  # the solver's own word


class Reply(NamedTuple):
    """One solve, timed but not yet judged."""

    failure: str  # "", or the status: timeout, memory, error, unsupported
    wall_s: float
    cpu_s: float
    wait_s: float = 0.0
    yardsticks: tuple[float, float, float] = (0.0, 0.0, 0.0)  # plain, cold, warm
    solutions: tuple[Solution, ...] = ()
    exhausted: bool = False
    partial: Solution | None = None
    counters: dict[str, int] | None = None
    note: str = ""
    peak_bytes: int = 0  # the most that the worker or one ended child held, if it was looked at
    build_s: float = 0.0  # the part of wall_s spent stating the model; 0 if not known
    peak_mb: float = 0.0  # the most memory held during the solve; 0 if not known
    parallel: bool = False  # it had work for more than one core
    caveats: str = ""  # what was tuned or rewritten for this solver
    points: tuple[Point, ...] = ()  # these hold the solutions, where there is an objective
    given: str = ""  # the engine notes here how it was given an original


def pack_problem(problem: Problem) -> Packed:
    if type(problem) is Puzzle:
        return problem.board.key, problem.givens
    if isinstance(problem, Original):
        return problem.language, (problem.files, problem.sense, problem.about)
    return problem.key, None


def unpack_problem(key: str, rest: bytes | tuple[Any, ...] | None) -> Problem:
    if isinstance(rest, bytes):
        return Puzzle(Board.of_key(key), rest)
    return problem_of(key) if rest is None else Original(key, *rest)


def pack(message: object) -> bytes:
    body = marshal.dumps(message, 2)  # type: ignore[arg-type]  # the quickest version
    return len(body).to_bytes(4, "little") + body


def unpack(buffer: bytearray) -> list[Any]:
    """Take the whole messages off the front of a buffer."""
    messages, start = [], 0
    while (end := start + 4 + int.from_bytes(buffer[start : start + 4], "little")) <= len(buffer):
        messages.append(marshal.loads(buffer[start + 4 : end]))
        start = end
    del buffer[:start]
    return messages
