"""What the engine makes: one row per solve."""

from typing import NamedTuple

from compare.readers.entry import Entry
from compare.verify.fault import Fault
from solvers import Solution
from solvers.problems.objective import Value
from solvers.worker.wire import Reply


class Improvement(NamedTuple):
    """A point of a solve's curve: a better solution, a tighter bound, or both."""

    time_s: float
    objective: Value | None
    bound: Value | None = None


class Row(NamedTuple):
    entry: Entry
    repeat: int
    solver: str
    status: str
    answer: Solution  # the first or best solution, the offending one, or a partial one; b"" if none
    detail: str
    reply: Reply
    host: str
    fault: Fault | None = None  # why it is wrong, or that its claim is unconfirmed
    curve: tuple[Improvement, ...] = ()
    solver_seed: int | None = None
