"""If a condition holds, x == y + offset.

Each variable keeps only the values that match one of the other's, and 64 values are compared at a
time. If none match, the condition is false. This is arc consistent, whereas `linear` would look
only at the bounds.
"""

from solvers.mac.domains import high, keep, low, window, within
from solvers.mac.literals import FALSE, TRUE, make_true, truth
from solvers.mac.native import compiled, propagator
from solvers.mac.network import WIDE, Network, check_size
from solvers.mac.store import DOMAIN, Store, retire


def post(network: Network, x: int, y: int, offset: int = 0, condition: int = TRUE) -> None:
    check_size(offset)
    watches = [(x, DOMAIN), (y, DOMAIN), *network.watch(condition)]
    narrow = network.is_narrow(x) and network.is_narrow(y)
    network.add(propagate, [condition, x, y, offset], watches, idempotent=narrow)


@compiled
def can_equal(s: Store, x: int, y: int, offset: int) -> bool:
    start, last = max(low(s, x), low(s, y) + offset), min(high(s, x), high(s, y) + offset)
    while start <= last:
        if window(s, x, start) & window(s, y, start - offset):
            return True
        start += 64
    return False


@compiled
def follow(s: Store, x: int, y: int, offset: int) -> bool:
    """Remove the values of x that y + offset cannot have."""
    if not within(s, x, low(s, y) + offset, high(s, y) + offset):
        return False
    start = low(s, x)
    while start <= high(s, x) < start + WIDE:
        if not keep(s, x, start, window(s, y, start - offset)):
            return False
        start += 64
    return True


@propagator
def propagate(s: Store, p: int) -> bool:
    condition, x, y, offset = s.cells[p], s.cells[p + 1], s.cells[p + 2], s.cells[p + 3]
    state = truth(s, condition)
    if state == TRUE:
        return follow(s, x, y, offset) and follow(s, y, x, -offset)
    if state == FALSE:
        return retire(s, p)
    return can_equal(s, x, y, offset) or make_true(s, -condition)
