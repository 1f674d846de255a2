"""What the engine makes: one row per solve."""

from typing import NamedTuple

from compare.puzzles.entry import Entry
from compare.puzzles.fault import Fault
from solvers import Solution
from solvers.worker.wire import Reply

STATUSES = ("solved", "unsolvable", "stuck", "timeout", "memory", "error", "unsupported", "wrong")
ANSWERED = STATUSES[:2]


class Row(NamedTuple):
    entry: Entry
    repeat: int
    solver: str
    status: str
    answer: Solution  # the first solution, the offending one, or a partial one; b"" if none
    detail: str
    reply: Reply
    host: str
    fault: Fault | None = None  # why it is wrong, or that its claim is unconfirmed
