"""One direction of a constraint on two variables: the `revise` of AC-3.

A value of x is removed if it has no *support*: a value in y's domain that the constraint allows
together with it. The supports of each value are a row of bits, so one `&` tests a word of 64 of
them. The word in which a support was last found is tested first.
"""

from collections.abc import Hashable

import numpy as np

from solvers.mac.domains import high, low, take_out, window
from solvers.mac.native import Ints, lowest, propagator
from solvers.mac.network import Network
from solvers.mac.store import CHEAP, DOMAIN, Store


def post(network: Network, x: int, y: int, pairs: Ints, key: Hashable) -> None:
    """Post a propagator that keeps the values of x that have a support in y among `pairs`.

    The pairs must lie within the domains, which must be narrow. Calls with the same key share their
    rows of supports.
    """
    (x_low, x_high), (y_low, y_high) = network.ends(x), network.ends(y)
    words = (y_high - y_low) // 64 + 1

    def partners() -> int:
        # Each row begins with the number of the word in which to look for a support first.
        rows = np.zeros((x_high - x_low + 1, 1 + words), np.int64)
        places = pairs[:, 1] - y_low
        np.bitwise_or.at(rows, (pairs[:, 0] - x_low, 1 + (places >> 6)), 1 << (places & 63))
        return network.put(rows)

    arguments = [x, y, x_low, y_low, words, network.once(key, partners)]
    network.add(propagate, arguments, [(y, DOMAIN)], CHEAP, scratch=words)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, left = s.cells, s.scratch
    x, y, x_low, y_low = cells[p], cells[p + 1], cells[p + 2], cells[p + 3]
    words, rows = cells[p + 4], cells[p + 5]
    for word in range(words):
        left[word] = window(s, y, y_low + 64 * word)
    first, last = (low(s, y) - y_low) >> 6, (high(s, y) - y_low) >> 6
    start = low(s, x)
    while start <= high(s, x):
        values = unsupported = window(s, x, start)
        while values:
            row = rows + (start + lowest(values) - x_low) * (1 + words)
            word = cells[row]
            partners = cells[row + 1 + word] & left[word]
            if words > 1 and not partners:
                word = first - 1
                while word < last and not partners:
                    word += 1
                    partners = cells[row + 1 + word] & left[word]
                cells[row] = word
            unsupported ^= values & -values if partners else 0
            values &= values - 1
        if unsupported and not take_out(s, x, start, unsupported):
            return False
        start += 64
    return True
