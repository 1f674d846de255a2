"""A variable equals the number of items that have a given value.

The number is at least the count of items that are fixed to the value, and at most the count of
items that can still take it. If the number cannot exceed the first count, the undecided items lose
the value. If it must reach the second, they all take the value. This is arc consistent. Items that
are decided are swapped to the front, and not looked at again.
"""

from collections.abc import Sequence

from solvers.mac.domains import contains, fixed, high, low, remove, within
from solvers.mac.native import propagator
from solvers.mac.network import Network, has
from solvers.mac.store import BOUNDS, DOMAIN, MEDIUM, Store, retire, write


def post(network: Network, items: Sequence[int], value: int, number: int) -> None:
    items = [x for x in items if has(network.domains[x], value)]
    watches = [(number, BOUNDS), *[(x, DOMAIN) for x in items]]
    network.add(propagate, [value, number, len(items), 0, 0, *items], watches, MEDIUM)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    value, number, first, end = cells[p], cells[p + 1], p + 5, p + 5 + cells[p + 2]
    front, sure = first + cells[p + 3], cells[p + 4]
    for at in range(front, end):
        x = cells[at]
        if fixed(s, x) or not contains(s, x, value):
            sure += low(s, x) == value
            cells[at], cells[front] = cells[front], x
            front += 1
    write(s, p + 3, front - first)
    write(s, p + 4, sure)
    possible = sure + end - front
    if not within(s, number, sure, possible):
        return False
    if high(s, number) == sure:
        for at in range(front, end):
            if not remove(s, cells[at], value):
                return False
    elif low(s, number) == possible:
        for at in range(front, end):
            if not within(s, cells[at], value, value):
                return False
    return front < end or retire(s, p)
