"""No two tasks run at the same time.

Each task is taken at its least length, which is sound for any greater length. There are two rules.
If one task cannot end before another must start, it comes after that other task. If a task and a
set of others cannot all be done by the set's deadline, the task ends last, and so starts after the
whole set (edge finding). Both rules also run with time reversed. Arc consistency would be NP-hard.
"""

from collections.abc import Sequence

from solvers.mac.domains import at_least, at_most, high, low
from solvers.mac.native import inlined, propagator
from solvers.mac.network import LIMIT, Network, check_size
from solvers.mac.store import BOUNDS, COSTLY, Store

# These are the fields of a task in the scratch, and TASK is their number. BETTER is the improved
# release time. SET_END is the earliest time by which this task and the later ones can be done,
# counting only the tasks that are due by the deadline in question.
START, LENGTH, RELEASE, DEADLINE, BETTER, SET_END, TASK = range(7)


def post(network: Network, starts: Sequence[int], lengths: Sequence[int]) -> None:
    check_size(sum(network.ends(x)[1] for x in lengths))
    watches = [(x, BOUNDS) for x in (*starts, *lengths)]
    arguments = [len(starts), *starts, *lengths]
    network.add(propagate, arguments, watches, COSTLY, scratch=TASK * len(starts))


@inlined
def _by_release(s: Store, p: int, forwards: bool) -> int:
    """Copy the tasks of positive length to the scratch, sorted by release. Return their count."""
    cells, work, tasks = s.cells, s.scratch, 0
    for at in range(p + 1, p + 1 + cells[p]):
        x, length = cells[at], low(s, cells[at + cells[p]])
        if length > 0:
            release = low(s, x) if forwards else -high(s, x) - length
            task = TASK * tasks
            while task and work[task - TASK + RELEASE] > release:
                for cell in range(task, task + TASK):
                    work[cell] = work[cell - TASK]
                task -= TASK
            work[task + START], work[task + LENGTH] = x, length
            work[task + RELEASE] = work[task + BETTER] = release
            work[task + DEADLINE] = release + high(s, x) - low(s, x) + length
            tasks += 1
    return tasks


@inlined
def _come_after(s: Store, tasks: int, last: int) -> bool:
    """Delay the tasks that must follow the task `last`, or the tasks due by its deadline.

    Returns False if the tasks that are due by that deadline cannot all meet it.
    """
    work = s.scratch
    deadline, total, set_end = work[last + DEADLINE], 0, -2 * LIMIT
    for number in range(tasks - 1, -1, -1):
        task = TASK * number
        if work[task + DEADLINE] <= deadline:
            total += work[task + LENGTH]
            set_end = max(set_end, work[task + RELEASE] + total)
        work[task + SET_END] = set_end
    if set_end > deadline:
        return False
    # This is the earliest time by which the due tasks can be done, like `set_end`. It counts only
    # the sets of tasks that begin with a task before the current one.
    earlier_end = -2 * LIMIT
    for number in range(tasks):
        task = TASK * number
        release, length, better = work[task + RELEASE], work[task + LENGTH], work[task + BETTER]
        if task != last and release + length > deadline - work[last + LENGTH]:
            better = max(better, work[last + RELEASE] + work[last + LENGTH])
        if work[task + DEADLINE] <= deadline:
            earlier_end = max(earlier_end, release + total)
            total -= length
        elif earlier_end + length > deadline:
            better = max(better, set_end)
        elif release + total + length > deadline:
            better = max(better, work[task + SET_END])
        work[task + BETTER] = better
    return True


@propagator
def propagate(s: Store, p: int) -> bool:
    work = s.scratch
    for forwards in (True, False):
        tasks = _by_release(s, p, forwards)
        for number in range(tasks):
            if not _come_after(s, tasks, TASK * number):
                return False
        for number in range(tasks):
            task = TASK * number
            x, release, length = work[task + START], work[task + BETTER], work[task + LENGTH]
            if not (at_least(s, x, release) if forwards else at_most(s, x, -release - length)):
                return False
    return True
