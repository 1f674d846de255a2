"""One list comes before another in lexicographic order or, unless `strict`, equals it.

Only the first place where the lists can differ is pruned. There, the first list's item x cannot be
above the second list's item y. Nor can x equal y, if the later places are sure to put the lists in
the wrong order. This propagator is arc consistent.
"""

from collections.abc import Sequence

from solvers.mac.domains import at_least, at_most, high, low
from solvers.mac.native import propagator
from solvers.mac.network import Network
from solvers.mac.store import BOUNDS, MEDIUM, Store, retire


def post(network: Network, xs: Sequence[int], ys: Sequence[int], strict: bool) -> None:
    watches = [(x, BOUNDS) for x in (*xs, *ys)]
    network.add(propagate, [strict, len(xs), *xs, *ys], watches, MEDIUM)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    strict, length = cells[p], cells[p + 1]
    end = p + 2 + length
    for at in range(p + 2, end):
        x, y = cells[at], cells[at + length]
        if high(s, x) < low(s, y):
            return retire(s, p)
        if low(s, x) == high(s, x) == low(s, y) == high(s, y):
            continue
        gap = strict
        for later in range(at + 1, end):
            lead = low(s, cells[later]) - high(s, cells[later + length])
            if lead:
                gap = 1 if lead > 0 else 0
                break
        return at_most(s, x, high(s, y) - gap) and at_least(s, y, low(s, x) + gap)
    return not strict
