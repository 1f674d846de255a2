"""If a condition holds, a weighted sum lies between two numbers.

The sum is least when every term is at its least. The distance from there to the upper limit is the
slack, and no term can rise by more than the slack. The lower limit is treated likewise. This is
bounds consistency over the reals, and for one inequality it is arc consistency. If the sum cannot
fit, the condition is false. Two of these propagators with opposite conditions make a reified
constraint.
"""

from collections.abc import Mapping
from itertools import chain
from math import gcd

from solvers.mac.domains import high, low, within
from solvers.mac.literals import FALSE, TRUE, make_true, truth
from solvers.mac.native import propagator
from solvers.mac.network import LIMIT, Network, check_size
from solvers.mac.store import BOUNDS, CHEAP, MEDIUM, Store, retire

Terms = Mapping[int, int]  # each variable's weight, which is not 0


def ends(network: Network, terms: Terms) -> tuple[int, int]:
    """The least and the greatest value that a weighted sum can have."""
    pairs = [sorted(weight * end for end in network.ends(x)) for x, weight in terms.items()]
    check_size(sum(max(-least, most) for least, most in pairs))
    return sum(least for least, _ in pairs), sum(most for _, most in pairs)


def post(
    network: Network, terms: Terms, lower: int = -LIMIT, upper: int = LIMIT, condition: int = TRUE
) -> None:
    least, most = ends(network, terms)
    if lower <= least and most <= upper:
        return
    lower, upper = min(max(lower, least), most + 1), max(min(upper, most), least - 1)
    # The weights are divided by their common factor. Otherwise 2x - 2y == 1 would be refuted only
    # one value at a time.
    factor = gcd(*terms.values()) or 1
    pairs = chain.from_iterable((x, weight // factor) for x, weight in terms.items())
    arguments = [condition, -(-lower // factor), upper // factor, len(terms), *pairs]
    watches = [(x, BOUNDS) for x in terms] + network.watch(condition)
    network.add(propagate, arguments, watches, MEDIUM if len(terms) > 3 else CHEAP, idempotent=True)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    condition, lower, upper = cells[p], cells[p + 1], cells[p + 2]
    first, end = p + 4, p + 4 + 2 * cells[p + 3]
    state = truth(s, condition)
    if state == FALSE:
        return retire(s, p)
    while True:
        least = most = widest = 0
        at = first
        while at < end:
            x, weight = cells[at], cells[at + 1]
            one, other = weight * low(s, x), weight * high(s, x)
            least += min(one, other)
            most += max(one, other)
            widest = max(widest, abs(other - one))
            at += 2
        rise, fall = upper - least, most - lower
        if rise < 0 or fall < 0 or lower > upper:
            return make_true(s, -condition)
        if lower <= least and most <= upper:
            return retire(s, p)
        if state != TRUE or widest <= min(rise, fall):
            return True
        at = first
        while at < end:
            x, weight = cells[at], cells[at + 1]
            up, down = (rise, fall) if weight > 0 else (fall, rise)
            if abs(weight) * (high(s, x) - low(s, x)) > min(up, down):
                if abs(weight) > 1:
                    up, down = up // abs(weight), down // abs(weight)
                if not within(s, x, high(s, x) - down, low(s, x) + up):
                    return False
            at += 2
