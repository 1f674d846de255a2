"""If a condition holds, a weighted sum is not a given number.

While two variables are open, any value of one can be made up for by the other, so nothing is
removed. When one is open, at most one of its values makes the sum equal the number, and that value
is removed. When none is open, the sum is checked. This is arc consistent.
"""

from itertools import chain

from solvers.mac.domains import contains, fixed, low, remove
from solvers.mac.literals import FALSE, TRUE, make_true, truth
from solvers.mac.native import propagator
from solvers.mac.network import Network
from solvers.mac.propagators.linear import Terms, ends
from solvers.mac.store import FIXED, Store, retire


def post(network: Network, terms: Terms, number: int, condition: int = TRUE) -> None:
    least, most = ends(network, terms)
    if least <= number <= most:
        arguments = [condition, number, len(terms), *chain.from_iterable(terms.items())]
        watches = [(x, FIXED) for x in terms] + network.watch(condition)
        network.add(propagate, arguments, watches, idempotent=True)


@propagator
def propagate(s: Store, p: int) -> bool:
    cells = s.cells
    condition, rest = cells[p], cells[p + 1]
    state = truth(s, condition)
    if state == FALSE:
        return retire(s, p)
    last = weight = 0
    for term in range(cells[p + 2]):
        x = cells[p + 3 + 2 * term]
        if fixed(s, x):
            rest -= cells[p + 4 + 2 * term] * low(s, x)
        elif last:
            return True
        else:
            last, weight = x, cells[p + 4 + 2 * term]
    if not last:
        return rest != 0 or make_true(s, -condition)
    value = rest * weight if abs(weight) == 1 else rest // weight
    if value * weight != rest:
        return retire(s, p)
    if state == TRUE and not remove(s, last, value):
        return False
    return contains(s, last, value) or retire(s, p)
