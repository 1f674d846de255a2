"""Propagates z == x * y, z == x // y and z == x % y, as Python means them. A divisor is never 0.

A product is greatest and least when both arguments are at their bounds, and so is a quotient whose
divisors all have one sign. These propagators reason on bounds only, and claim no level of
consistency.
"""

from solvers.mac.domains import fixed, high, low, remove, within
from solvers.mac.native import compiled, propagator
from solvers.mac.network import LIMIT, Network
from solvers.mac.store import BOUNDS, Store


def post(network: Network, op: str, x: int, y: int, z: int) -> None:
    code = {"*": product, "//": quotient, "%": remainder}[op]
    network.add(code, [x, y, z], [(x, BOUNDS), (y, BOUNDS), (z, BOUNDS)])


@compiled
def _quotients(s: Store, x: int, y: int, exact: bool) -> tuple[int, int]:
    """Bounds on x // y over all y except 0. If `exact`, they bound the integer values of x / y."""
    least, most = LIMIT, -LIMIT
    for divisor in (low(s, y), high(s, y), -1, 1):
        if divisor and low(s, y) <= divisor <= high(s, y):
            for dividend in (low(s, x), high(s, x)):
                least = min(least, -(-dividend // divisor) if exact else dividend // divisor)
                most = max(most, dividend // divisor)
    return least, most


@compiled
def _factor(s: Store, x: int, y: int, z: int) -> bool:
    """Given x * y == z, narrow x to the bounds of z / y. Do nothing if both z and y can be 0."""
    if low(s, z) > 0 or high(s, z) < 0:
        if not remove(s, x, 0):
            return False
    elif low(s, y) <= 0 <= high(s, y):
        return True
    least, most = _quotients(s, z, y, True)
    return within(s, x, least, most)


@propagator
def product(s: Store, p: int) -> bool:
    x, y, z = s.cells[p], s.cells[p + 1], s.cells[p + 2]
    a, b = low(s, x) * low(s, y), low(s, x) * high(s, y)
    c, d = high(s, x) * low(s, y), high(s, x) * high(s, y)
    if not within(s, z, min(a, b, c, d), max(a, b, c, d)):
        return False
    return _factor(s, x, y, z) and _factor(s, y, x, z)


@propagator
def quotient(s: Store, p: int) -> bool:
    x, y, z = s.cells[p], s.cells[p + 1], s.cells[p + 2]
    least, most = _quotients(s, x, y, False)
    if not within(s, z, least, most):
        return False
    if not fixed(s, y):
        return True
    divisor = low(s, y)  # x is z * y plus a remainder, which has the divisor's sign.
    if divisor > 0:
        return within(s, x, low(s, z) * divisor, (high(s, z) + 1) * divisor - 1)
    return within(s, x, (high(s, z) + 1) * divisor + 1, low(s, z) * divisor)


@propagator
def remainder(s: Store, p: int) -> bool:
    x, y, z = s.cells[p], s.cells[p + 1], s.cells[p + 2]
    if not within(s, z, min(0, low(s, y) + 1), max(0, high(s, y) - 1)):
        return False
    if not fixed(s, y):
        return True
    divisor, least, most = low(s, y), low(s, x), high(s, x)
    if not divisor:
        return False
    first, last = least % divisor, most % divisor
    # If the remainder does not wrap round within x's bounds, it lies from `first` to `last`.
    if most - least == last - first and not within(s, z, first, last):
        return False
    # Raise the lower bound to the next x whose remainder is within z's bounds.
    if not low(s, z) <= first <= high(s, z):
        least += (low(s, z) - first) % abs(divisor)
    if not low(s, z) <= last <= high(s, z):
        most -= (last - high(s, z)) % abs(divisor)
    return within(s, x, least, most)
