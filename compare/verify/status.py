"""The status of a solve, which is one solver's attempt at one problem."""

from enum import StrEnum


class Status(StrEnum):
    """How a solve ended. Each is stored as its value, in the column `status` of results.csv."""

    # The solver's solutions are verified, and nothing refutes their count. With an objective, the
    # solver also claims that its best solution is optimal.
    SOLVED = "solved"
    # The solver claims that there is no solution, and nothing refutes that.
    UNSOLVABLE = "unsolvable"
    # The solver stopped without an answer, and nothing refutes the cells that it had filled.
    STUCK = "stuck"
    # The solver was stopped at the time limit or at the memory limit, before it had a solution.
    TIMEOUT = "timeout"
    MEMORY = "memory"
    # The solver raised an exception, crashed or returned something unreadable, or its answer could
    # not be verified.
    ERROR = "error"
    # The solver does not accept this problem.
    UNSUPPORTED = "unsupported"
    # The solver's answer has a fault.
    WRONG = "wrong"
    # The problem has an objective, and the solver has a verified solution that it does not claim to
    # be optimal.
    FEASIBLE = "feasible"


# The statuses of a solve that has settled its problem.
ANSWERED = (Status.SOLVED, Status.UNSOLVABLE)
# The statuses that are not in ANSWERED, worst first. If a solver's repeats differ in status, the
# report's page shows the worst.
WORST_FIRST = (
    Status.WRONG, Status.ERROR, Status.MEMORY, Status.TIMEOUT, Status.STUCK, Status.UNSUPPORTED,
    Status.FEASIBLE,
)  # fmt: skip
# The statuses that come with a verified solution.
FOUND = (Status.SOLVED, Status.FEASIBLE)
# The statuses as plain strings, for use as column names.
STATUSES = tuple(status.value for status in Status)
