"""The cheap part of all different: the value of a fixed term is removed from all the others.

A term is a variable plus a number. This propagator removes the values that a `!=` between each pair
would, and `matching` removes the rest. Terms that have been dealt with are swapped to the front, so
backtracking needs to restore only their count.
"""

from collections.abc import Sequence

from solvers.mac.domains import fixed, low, remove
from solvers.mac.native import propagator
from solvers.mac.network import Network, check_size
from solvers.mac.store import FIXED, Store, write

DONE, LENGTH, ANY_WIDE, TERMS = 0, 1, 2, 3
TERM = 3  # A term has three cells: its variable, its offset, and its last match in `matching`.


def post(network: Network, terms: Sequence[tuple[int, int]]) -> int:
    check_size(max(abs(offset) for _, offset in terms))
    arguments = [0, len(terms), not all(network.is_narrow(x) for x, _ in terms)]
    for x, offset in terms:
        arguments += x, offset, 0
    return network.add(propagate, arguments, [(x, FIXED) for x, _ in terms], idempotent=True)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, first = s.cells, p + TERMS
    done, length = cells[p + DONE], cells[p + LENGTH]
    term = done
    while term < length:
        at, front = first + TERM * term, first + TERM * done
        term += 1
        if fixed(s, cells[at]):
            value = low(s, cells[at]) + cells[at + 1]
            for cell in range(TERM):
                cells[at + cell], cells[front + cell] = cells[front + cell], cells[at + cell]
            # A term with a wide domain may still have the value of a term that was dealt with
            # earlier, so then the earlier terms are checked too.
            for other in range(0 if cells[p + ANY_WIDE] else done + 1, length):
                at = first + TERM * other
                if other != done and not remove(s, cells[at], value - cells[at + 1]):
                    return False
            term = done = done + 1
    write(s, p + DONE, done)
    return True
