"""The positions that are not their own successors form one circuit.

An all-different constraint is posted on the successors too. The successors that are fixed link the
positions into paths. A path may not be closed into a circuit while a position outside it must be
visited, since that position would need a second circuit. Once a circuit is closed, every other
position becomes its own successor. Arc consistency would be NP-hard, and this propagator claims no
level of consistency.
"""

from collections.abc import Sequence

from solvers.mac.domains import contains, fixed, low, remove, within
from solvers.mac.native import propagator
from solvers.mac.network import Network
from solvers.mac.propagators import clause, matching
from solvers.mac.store import DOMAIN, MEDIUM, Store

ENTERED, ON_PATH, ON_CIRCUIT = 1, 2, 3


def post(network: Network, successors: Sequence[int], visits_all: bool) -> None:
    for position, x in enumerate(successors):
        network.clip(x, 0, len(successors) - 1)
        if visits_all:
            clause.post(network, [-network.equals(x, position)])
    matching.post(network, [(x, 0) for x in successors])
    watches, length = [(x, DOMAIN) for x in successors], len(successors)
    network.add(propagate, [length, *successors], watches, MEDIUM, scratch=2 * length)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, marks = s.cells, s.scratch
    length, successors = cells[p], p + 1
    # From this index on, the scratch holds each position's successor if that is fixed and is
    # another position, or else -1.
    arrows = length
    needed = 0
    for position in range(length):
        marks[position] = 0
    for position in range(length):
        x = cells[successors + position]
        needed += not contains(s, x, position)
        marks[arrows + position] = -1
        if fixed(s, x) and low(s, x) != position:
            if marks[low(s, x)]:
                return False
            marks[arrows + position], marks[low(s, x)] = low(s, x), ENTERED
    for start in range(length):
        if marks[start] or marks[arrows + start] < 0:
            continue
        end, inside = start, 0
        while marks[arrows + end] >= 0:
            end, inside = marks[arrows + end], inside + 1
            marks[end] = ON_PATH
        last = cells[successors + end]
        inside += not contains(s, last, end)
        if inside < needed and not remove(s, last, start):
            return False
    for start in range(length):
        # No open path has reached this position, so it is on a closed circuit.
        if marks[start] == ENTERED:
            position = start
            while marks[position] != ON_CIRCUIT:
                marks[position] = ON_CIRCUIT
                position = marks[arrows + position]
            for position in range(length):
                x = cells[successors + position]
                if marks[position] != ON_CIRCUIT and not within(s, x, position, position):
                    return False
            break
    return True
