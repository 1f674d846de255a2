"""What the engine makes: one row for each solve."""

from typing import NamedTuple

from compare.readers.entry import Entry
from compare.verify.fault import Fault
from compare.verify.status import Status
from solvers import Solution
from solvers.problems.objective import Value
from solvers.worker.wire import Reply


class Improvement(NamedTuple):
    """A point of a solve's curve: a better solution, or a tighter bound."""

    time_s: float
    objective: Value | None
    bound: Value | None = None


class Row(NamedTuple):
    """One solve, timed and judged."""

    entry: Entry
    repeat: int
    solver: str
    status: Status
    # This is the first or best solution, the wrong solution, or a partial solution. It is b"" if
    # there is none.
    answer: Solution
    detail: str  # the fault or the error in words, and any note from the solver
    reply: Reply
    host: str
    fault: Fault | None = None  # why the answer is wrong, or why its claim is unconfirmed
    curve: tuple[Improvement, ...] = ()
    solver_seed: int | None = None
