"""The messages between the engine and a worker, and how they cross the pipe.

The engine first sends a `Recipe`, and gets `Loaded` or `LoadFailed`. Then it sends a `Request` for
each turn, and gets a `Reply` for each problem as it is finished, and last an `EndOfTurn`. While a
solve lasts, the worker may also send a `Clock`, `Caveats`, a `Point` or a `HeldPoint`.

On the pipe, a message is its length followed by a marshalled plain value. Only `encode` and
`decode` know those values. The values must not change, because the old side of a gate on compare's
own solvers runs the worker of an older commit.
"""

import marshal
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

from solvers import Board, Original, Problem, Puzzle, Solution, problem_of
from solvers.problems.objective import Value

# If this environment variable is set, the solver gets no untimed calls after its warm-up.
TIME_EVERY_CALL = "COMPARE_TIME_EVERY_CALL"
# These are the values of `Reply.given`. They say whether a solver got an original or its
# translation.
ORIGINAL, TRANSLATED = "original", "translated"
# The engine sends this in place of a request, to ask for a fresh fork of the loaded worker.
COPY = "copy"
# Sent with a dict of texts in place of a request, this asks the worker to make its solver anew,
# with those options on top of the recipe's. The answer is `Loaded` or `LoadFailed`.
CHANGE_OPTIONS = "options"

# A problem as it crosses the pipe. It is a board's key with the givens, a model's key with None, or
# an original's language with its files, sense and `about`.
Packed = tuple[str, bytes | tuple[Any, ...] | None]


class Loaded(NamedTuple):
    info: dict[str, Any]  # the fields of the engine's `SolverInfo`


class LoadFailed(NamedTuple):
    reason: str
    error_type: str  # the name of the exception's class


class Request(NamedTuple):
    """One turn: some problems to solve, one after the other."""

    limit: int  # how many solutions to find for each problem; 0 means a warm-up
    seconds: float  # After this many seconds the worker starts no further problem.
    problems: list[Packed]
    timeout: float  # the time limit of one solve, which the engine enforces
    seed: int | None


class Clock(Enum):
    """Stops or restarts the engine's clock. The time limit applies only to the solver, so the
    worker stops the clock for slow work of its own, such as reading a large model."""

    OFF = "off"
    ON = "on"


class Caveats(NamedTuple):
    """Notes on how the solver is tuned or the problem rewritten, for the solves that follow."""

    text: str


class Point(NamedTuple):
    """One thing that an optimising solver has reported, not yet verified."""

    time_s: float
    solution: Solution | None = None
    bound: Value | None = None
    objective: Value | None = None  # the value that the solver itself gives


class HeldPoint(NamedTuple):
    """A file in which the worker keeps the latest `Point` that it has not sent yet."""

    path: str


class Reply(NamedTuple):
    """One solve, timed but not yet judged."""

    failure: str  # "", or one of the statuses timeout, memory, error and unsupported
    wall_s: float
    cpu_s: float
    wait_s: float = 0.0
    yardsticks: tuple[float, float, float] = (0.0, 0.0, 0.0)  # the plain, cold and warm times
    solutions: tuple[Solution, ...] = ()
    exhausted: bool = False
    partial: Solution | None = None
    counters: dict[str, int] | None = None
    note: str = ""
    # The peak memory of the worker or of one ended child process, or 0 if it was not measured.
    peak_bytes: int = 0
    build_s: float = 0.0  # the part of wall_s spent stating the model; 0 if not known
    peak_mb: float = 0.0  # the most memory held during the solve; 0 if not known
    parallel: bool = False  # whether the solver had work for more than one core
    caveats: str = ""  # what was tuned or rewritten for this solver
    points: tuple[Point, ...] = ()  # the solutions and bounds of a problem with an objective
    given: str = ""  # For an original, the engine sets this to ORIGINAL or TRANSLATED.
    # If the solver's own code raised an exception: its type and place, without its message.
    raised: str = ""
    core: tuple[int, ...] = ()  # as in `Answer`


class EndOfTurn(NamedTuple):
    """Says that the worker is idle again, and what it has learned about its solver."""

    has_background_work: bool  # the solver has left a thread or a process running
    found: dict[str, str]  # facts about the solver, such as the shape of grid that a function takes
    counts: bool


Message = Loaded | LoadFailed | Reply | Clock | Caveats | Point | HeldPoint | EndOfTurn
Send = Callable[[Message], None]


def encode(message: Message) -> object:
    # Nearly all messages are replies, so this case comes first and has no tag.
    if type(message) is Reply:
        return tuple(message)
    match message:
        case Loaded(info):
            return "ready", info
        case LoadFailed(reason, error_type):
            return "failed", reason, error_type
        case Clock():
            return message.value
        case Caveats(text):
            return ["caveats", text]
        case Point():
            return ["point", tuple(message)]
        case HeldPoint(path):
            return ["shelf", path]
        case EndOfTurn(has_background_work, found, counts):
            return {"company": has_background_work, "found": found, "counts": counts}
    raise TypeError(f"{message!r:.80} is no message")


def decode(plain: Any) -> Message:
    """The inverse of `encode`. Anything else, such as a solver's stray output, raises
    ValueError.
    """
    if type(plain) is tuple and len(plain) > 3:
        return Reply(*plain)
    match plain:
        case "ready", info:
            return Loaded(info)
        case "failed", reason, error_type:
            return LoadFailed(reason, error_type)
        case str():
            return Clock(plain)
        case "caveats", text:
            return Caveats(text)
        case "point", fields:
            return Point(*fields)
        case "shelf", path:
            return HeldPoint(path)
        case {"company": has_background_work, "found": found, "counts": counts}:
            return EndOfTurn(has_background_work, found, counts)
    raise ValueError(f"{plain!r:.80} is no message")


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


def pack(plain: Any) -> bytes:
    body = marshal.dumps(plain, 2)  # Version 2 of marshal's format is the quickest.
    return len(body).to_bytes(4, "little") + body


def unpack(buffer: bytearray) -> list[Any]:
    """Take the whole messages off the front of a buffer."""
    messages, start = [], 0
    while True:
        end = start + 4 + int.from_bytes(buffer[start : start + 4], "little")
        if end > len(buffer):
            break
        messages.append(marshal.loads(buffer[start + 4 : end]))
        start = end
    del buffer[:start]
    return messages
