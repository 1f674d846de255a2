"""result == max(items), or result == min(items) if `sign` is -1.

The result lies between the greatest of the items' lower bounds and the greatest of their upper
bounds. No item may be above the result. Some item must equal the result, so if only one item can,
it is made to. This is bounds consistency.
"""

from collections.abc import Sequence

from solvers.mac.domains import high, low, within
from solvers.mac.native import inlined, propagator
from solvers.mac.network import LIMIT, Network
from solvers.mac.store import BOUNDS, CHEAP, MEDIUM, Store


def post(network: Network, items: Sequence[int], result: int, sign: int = 1) -> None:
    watches = [(x, BOUNDS) for x in (result, *items)]
    cost = MEDIUM if len(items) > 3 else CHEAP
    network.add(propagate, [sign, result, len(items), *items], watches, cost)


@inlined
def _ends(s: Store, x: int, sign: int) -> tuple[int, int]:
    return (low(s, x), high(s, x)) if sign > 0 else (-high(s, x), -low(s, x))


@inlined
def _within(s: Store, x: int, sign: int, least: int, most: int) -> bool:
    return within(s, x, least if sign > 0 else -most, most if sign > 0 else -least)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    sign, result, first, end = cells[p], cells[p + 1], p + 3, p + 3 + cells[p + 2]
    floor, ceiling = _ends(s, result, sign)
    least = most = -LIMIT
    reaching = candidate = 0
    for at in range(first, end):
        if not _within(s, cells[at], sign, -LIMIT, ceiling):
            return False
        bottom, top = _ends(s, cells[at], sign)
        least, most = max(least, bottom), max(most, top)
        if top >= floor:
            reaching, candidate = reaching + 1, cells[at]
    if reaching == 1 and not _within(s, candidate, sign, floor, ceiling):
        return False
    return _within(s, result, sign, least, most)
