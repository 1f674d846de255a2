"""At least one of some literals holds.

When all but one are false, that one is made true, since nothing else can satisfy the clause. This
is unit propagation, and is arc consistency if the literals are about different variables.
"""

from collections.abc import Iterable

from solvers.mac.literals import FALSE, TRUE, UNKNOWN, make_true, truth
from solvers.mac.native import propagator
from solvers.mac.network import Network
from solvers.mac.store import Store, retire


def post(network: Network, literals: Iterable[int]) -> None:
    left = [literal for literal in dict.fromkeys(literals) if literal != FALSE]
    if TRUE not in left:
        network.add(propagate, [len(left), *left], network.watch(*left), idempotent=True)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, first = s.cells, p + 1
    undecided = 0
    for at in range(first, first + cells[p]):
        state = truth(s, cells[at])
        if state == TRUE:
            return retire(s, p)
        # Move an undecided literal to the front, where the next run will find it at once.
        if state == UNKNOWN:
            cells[at], cells[first + undecided] = cells[first + undecided], cells[at]
            undecided += 1
            if undecided == 2:
                return True
    return undecided == 1 and make_true(s, cells[first])
