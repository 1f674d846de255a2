"""Two literals are both true or both false. Once one is decided, the other is made to agree."""

from solvers.mac.literals import UNKNOWN, make_true, truth
from solvers.mac.native import propagator
from solvers.mac.network import Network
from solvers.mac.store import Store, retire


def post(network: Network, one: int, other: int) -> None:
    network.add(propagate, [one, other], network.watch(one, other), idempotent=True)


@propagator
def propagate(s: Store, p: int) -> bool:
    known, other = s.cells[p], s.cells[p + 1]
    state = truth(s, known)
    if state == UNKNOWN:
        state, other = truth(s, other), known
        if state == UNKNOWN:
            return True
    return make_true(s, state * other) and (truth(s, other) == UNKNOWN or retire(s, p))
