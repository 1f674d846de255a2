"""Chooses the variable to guess next, and the value to try for it.

static  the first in the model's order
mrv     the one with the fewest values left (minimum remaining values, or first-fail)
wdeg    the one with the fewest values for its weight (dom/wdeg). Its weight is the number of its
        constraints, plus the times that one of them failed while it was still open.

In a tie, the earliest variable is chosen.
"""

from solvers.mac.domains import contains, fixed, high, low, size
from solvers.mac.native import compiled, inlined
from solvers.mac.store import FAVOURITE, GUESSED, NARROW, SCOPE, WEIGHT, Store, write

STATIC, MRV, WDEG = 0, 1, 2
ORDERS = {"static": STATIC, "mrv": MRV, "wdeg": WDEG}


@inlined
def is_open(s: Store, x: int) -> bool:
    """Whether the search still has to guess this variable."""
    return not s.cells[x + GUESSED] if s.guesses_all else not fixed(s, x)


@compiled
def next_choice(s: Store) -> int:
    """The place in `choices` of the variable to guess next, or -1 if none is open."""
    first = int(s.cells[s.first_open])
    while first < s.choice_count and not is_open(s, s.choices[first]):
        first += 1
    if first == s.choice_count:
        return -1
    write(s, s.first_open, first)
    if s.order == STATIC:
        return first
    end = s.projected if first < s.projected else s.choice_count
    if 0 <= s.last_conflict < end and is_open(s, s.choices[s.last_conflict]):
        return s.last_conflict
    best, best_size, best_weight = first, 1.0, 0.0
    for place in range(first, end):
        x = s.choices[place]
        if is_open(s, x):
            values, weight = float(size(s, x)), float(s.cells[x + WEIGHT] if s.order == WDEG else 1)
            if values * best_weight < best_size * weight:
                best, best_size, best_weight = place, values, weight
    return best


@inlined
def first_values(s: Store, x: int) -> tuple[int, int]:
    """The range of values to try first, as its least and its greatest.

    That is usually one value: the variable's FAVOURITE if it is still in the domain, or else a
    bound. A wide domain is split in half instead, since propagation can rule out a whole half at
    once.
    """
    favourite, least, most = int(s.cells[x + FAVOURITE]), low(s, x), high(s, x)
    if not (s.cells[x + NARROW] or s.guesses_all):
        middle = (least + most) >> 1
        return (least, middle) if favourite <= middle else (middle + 1, most)
    if not (s.cells[x + NARROW] and contains(s, x, favourite)):
        favourite = most if favourite >= most else least
    return favourite, favourite


@compiled
def raise_weights(s: Store, p: int) -> None:
    """Add 1 to the weight of each open variable of a constraint that has failed."""
    cells = s.cells
    scope = cells[p + SCOPE]
    for at in range(scope + 1, scope + 1 + cells[scope]):
        cells[cells[at] + WEIGHT] += is_open(s, cells[at])
