"""result == items[index], where the index is known to be in range.

An index is removed if its item shares no value with the result. The result keeps the values of the
items at the indexes that are left. An item is pruned only when the index is fixed, since until then
another item could be chosen. This propagator is arc consistent.
"""

from collections.abc import Sequence

from solvers.mac.domains import after, at_most, fixed, high, keep, low, remove, window, within
from solvers.mac.native import propagator
from solvers.mac.network import LIMIT, WIDE, Domain, Network, has
from solvers.mac.propagators.equal import can_equal, follow
from solvers.mac.store import CHEAP, DOMAIN, MEDIUM, Store


def post(
    network: Network, items: Sequence[int], index: int, result: int, cost: int = MEDIUM
) -> None:
    network.clip(index, 0, len(items) - 1)
    changing = [x for x in items if len(network.domains[x]) > 1]
    watches = [(x, DOMAIN) for x in (index, result, *changing)]
    narrow = all(network.is_narrow(x) for x, _ in watches)
    arguments = [index, result, *items]
    network.add(propagate, arguments, watches, cost, idempotent=narrow, scratch=WIDE // 64)


def rank(network: Network, x: int, values: Domain, cost: int = MEDIUM) -> int:
    """A new variable that holds the position of x's value in `values`."""
    index = network.variable(range(len(values)), narrow=True)
    post(network, [network.constant(value) for value in values], index, x, cost)
    return index


def one_of(network: Network, x: int, values: Domain) -> None:
    """Restrict x to the values, even if it is too wide to have holes."""
    values = [value for value in values if has(network.domains[x], value)]
    if network.is_narrow(x) or not values or values[-1] - values[0] < len(values):
        network.restrict(x, values)
    else:
        # The propagator is marked as cheap so that it runs first. Otherwise other propagators would
        # move a bound through a gap one value at a time.
        rank(network, x, values, CHEAP)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, offered = s.cells, s.scratch
    index, result, items = cells[p], cells[p + 1], p + 2
    if not fixed(s, index):
        start, span = low(s, result), high(s, result) - low(s, result)
        words = (span >> 6) + 1 if span < WIDE else 0
        for word in range(words):
            offered[word] = 0
        least, most, position, latest = LIMIT, -LIMIT, low(s, index), 0
        while position <= high(s, index):
            item = cells[items + position]
            if can_equal(s, result, item, 0):
                least, most = min(least, low(s, item)), max(most, high(s, item))
                latest = position
                last = min(words - 1, (high(s, item) - start) >> 6)
                for word in range(max(0, (low(s, item) - start) >> 6), last + 1):
                    offered[word] |= window(s, item, start + 64 * word)
            elif not remove(s, index, position):
                return False
            position = after(s, index, position)
        if not (at_most(s, index, latest) and within(s, result, least, most)):
            return False
        for word in range(words):
            if not keep(s, result, start + 64 * word, offered[word]):
                return False
        if not fixed(s, index):
            return True
    item = cells[items + low(s, index)]
    return follow(s, result, item, 0) and follow(s, item, result, 0)
