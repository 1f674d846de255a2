"""The values of an objective, and how they are compared.

A *cost* is an objective value, negated if it is to be maximised, so that less is always better.
"""

import math
from typing import Literal

Sense = Literal["minimize", "maximize", ""]  # "" where there is no objective
Value = int | float  # a float only where the objective can have fractions

# Libraries prove a fractional optimum only to within these tolerances. The absolute one is CP-SAT's
# default.
ABSOLUTE_TOLERANCE = 1e-4
RELATIVE_TOLERANCE = 1e-6


def sign_of(sense: str) -> int:
    """The factor that turns an objective value into a cost, and a cost back into a value."""
    return -1 if sense == "maximize" else 1


def beats(cost: Value, other: Value) -> bool:
    """Whether a cost is less than another. Fractions must differ by more than the tolerances."""
    if isinstance(cost, int) and isinstance(other, int):
        return cost < other
    if math.isclose(cost, other, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE):
        return False
    return cost < other
