"""A literal says `x == v` or `x <= v`, so a condition on one variable needs no 0/1 variable.

A literal is stored as the index of three cells, which hold x, v, and 1 for `==` or 0 for `<=`. The
negative of that index stands for the literal's negation.
"""

from solvers.mac.domains import at_least, at_most, contains, fixed, high, low, remove, within
from solvers.mac.native import compiled, inlined
from solvers.mac.store import Store

TRUE, UNKNOWN, FALSE = 1, 0, -1  # TRUE and FALSE are literals too


@inlined
def truth(s: Store, literal: int) -> int:
    """Whether a literal is TRUE, FALSE or still UNKNOWN under the current domains."""
    at = abs(literal)
    if at == TRUE:
        return literal
    x, value, sign = s.cells[at], s.cells[at + 1], TRUE if literal > 0 else FALSE
    if s.cells[at + 2]:
        return -sign if not contains(s, x, value) else sign if fixed(s, x) else UNKNOWN
    return sign if high(s, x) <= value else -sign if low(s, x) > value else UNKNOWN


@compiled
def make_true(s: Store, literal: int) -> bool:
    """Make a literal true. It stays UNKNOWN if it would need a hole in a wide domain."""
    at = abs(literal)
    if at == TRUE:
        return literal == TRUE
    x, value = s.cells[at], s.cells[at + 1]
    if s.cells[at + 2]:
        return within(s, x, value, value) if literal > 0 else remove(s, x, value)
    return at_most(s, x, value) if literal > 0 else at_least(s, x, value + 1)
