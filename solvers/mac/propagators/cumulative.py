"""The running tasks never demand more than the capacity. This is propagated by time-tabling.

If a task's latest start is before its earliest end, it is sure to run between those two times. That
interval is its *compulsory part*. The capacity must cover the demands of all the compulsory parts.
A task that does not fit on top of them during some stretch of time is pushed out of that stretch.
Arc consistency would be NP-hard.
"""

from collections.abc import Sequence

from solvers.mac.domains import at_least, at_most, high, low
from solvers.mac.native import propagator
from solvers.mac.network import LIMIT, Network, check_size
from solvers.mac.store import BOUNDS, COSTLY, Store

Variables = Sequence[int]


def post(
    network: Network, starts: Variables, lengths: Variables, demands: Variables, capacity: int
) -> None:
    check_size(sum(network.ends(x)[1] for x in demands))
    network.clip(capacity, 0, LIMIT)
    tasks = [x for task in zip(starts, lengths, demands, strict=True) for x in task]
    watches = [(x, BOUNDS) for x in (capacity, *tasks)]
    arguments = [capacity, len(starts), *tasks]
    network.add(propagate, arguments, watches, COSTLY, scratch=len(tasks))


@propagator
def propagate(s: Store, p: int) -> bool:
    # For each task, `parts` holds the start, the end and the demand of its compulsory part.
    cells, parts = s.cells, s.scratch
    capacity, tasks, first = cells[p], cells[p + 1], p + 2
    for task in range(tasks):
        at = 3 * task
        start, length, demand = cells[first + at], cells[first + at + 1], cells[first + at + 2]
        if low(s, length) > 0 and not at_most(s, demand, high(s, capacity)):
            return False
        parts[at], parts[at + 1] = high(s, start), low(s, start) + low(s, length)
        parts[at + 2] = low(s, demand)
    until = -2 * LIMIT
    while until < 2 * LIMIT:
        # Take the next stretch of time within which no compulsory part begins or ends.
        since, until, height = until, 2 * LIMIT, 0
        for task in range(tasks):
            begin, end = parts[3 * task], parts[3 * task + 1]
            if since < begin < end:
                until = min(until, begin)
            elif begin <= since < end:
                until, height = min(until, end), height + parts[3 * task + 2]
        if not at_least(s, capacity, height):
            return False
        for task in range(tasks if height else 0):
            at = 3 * task
            start, length = cells[first + at], low(s, cells[first + at + 1])
            fits = height + parts[at + 2] <= high(s, capacity)
            if fits or not length or parts[at] <= since < parts[at + 1]:
                continue
            if low(s, start) + length > since and not at_least(s, start, until):
                return False
            if high(s, start) < until and not at_most(s, start, since - length):
                return False
    return True
