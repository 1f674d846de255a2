"""The status of a solve, which is one solver's attempt at one problem."""

from enum import StrEnum


class Status(StrEnum):
    """How a solve ended. Each is stored as its value, in the column `status` of results.csv."""

    # Its solutions are verified, and nothing refutes their count. With an objective, it also claims
    # that its best solution is optimal.
    SOLVED = "solved"
    # It claims that there is no solution, and nothing refutes that.
    UNSOLVABLE = "unsolvable"
    # It stopped without an answer, and nothing refutes the cells that it had filled.
    STUCK = "stuck"
    # It was stopped at the time limit or at the memory limit, before it had a solution.
    TIMEOUT = "timeout"
    MEMORY = "memory"
    # It raised, crashed or returned something unreadable, or its answer could not be verified.
    ERROR = "error"
    # It does not take this problem.
    UNSUPPORTED = "unsupported"
    # Its answer has a fault.
    WRONG = "wrong"
    # With an objective: it has a verified solution, and does not claim that it is optimal.
    FEASIBLE = "feasible"


# The statuses of a solve that has settled its problem.
ANSWERED = (Status.SOLVED, Status.UNSOLVABLE)
# All the others. Of a solver's repeats, the report's page shows the one that comes first here.
WORST_FIRST = (
    Status.WRONG, Status.ERROR, Status.MEMORY, Status.TIMEOUT, Status.STUCK, Status.UNSUPPORTED,
    Status.FEASIBLE,
)  # fmt: skip
# The statuses that come with a verified solution.
FOUND = (Status.SOLVED, Status.FEASIBLE)
# The statuses as plain strings, for use as column names.
STATUSES = tuple(status.value for status in Status)
