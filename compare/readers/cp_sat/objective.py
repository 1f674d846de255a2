"""The objective of a CP-SAT model, scaled and offset to give the values that its user sees."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from compare.readers.cp_sat.terms import variable_of
from solvers.problems.objective import Sense, Value


class ProtoObjective:
    """The objective of a proto, which has either integer or float weights. The integer kind is
    always minimised, and its value is multiplied by a factor for display.
    """

    def __init__(self, proto: Any) -> None:
        self.sense: Sense = ""
        if proto.HasField("floating_point_objective"):
            stated, factor = proto.floating_point_objective, 1.0
            self.sense = "maximize" if stated.maximize else "minimize"
        else:
            stated, factor = proto.objective, proto.objective.scaling_factor or 1.0
            if proto.HasField("objective"):
                self.sense = "maximize" if factor < 0 else "minimize"
        self.factor = _exact(factor)
        self.offset = _exact(stated.offset)
        self.variables: list[int] = []
        self.weights: list[Value] = []
        for reference, weight in zip(stated.vars, stated.coeffs, strict=True):
            self.variables.append(variable_of(reference))
            self.weights.append(_exact(weight if reference >= 0 else -weight))

    @cached_property
    def is_fractional(self) -> bool:
        return float in map(type, [self.factor, self.offset, *self.weights])

    def value(self, solution: Sequence[int]) -> Value:
        terms = map(operator.mul, self.weights, map(solution.__getitem__, self.variables))
        if not self.is_fractional:
            return self.factor * (sum(terms) + self.offset)
        # The value is rounded to 13 digits, since rounding errors could make equal values differ.
        return float(f"{self.factor * math.fsum([*terms, self.offset]):.13g}")

    def in_whole_units(self) -> tuple[list[int], int, Fraction]:
        """Return the weights and the offset as whole multiples of a common unit, and that unit."""
        fractions = []
        for number in [*self.weights, self.offset]:
            exact = Fraction(self.factor) * Fraction(number)
            fractions.append(exact.limit_denominator(10**6))
            if not math.isclose(fractions[-1], exact, rel_tol=1e-13):
                raise ValueError(f"its objective has {float(exact)!r}, which is no short decimal")
        scale = math.lcm(*[fraction.denominator for fraction in fractions])
        *weights, offset = [int(fraction * scale) for fraction in fractions]
        return weights, offset, Fraction(1, scale)


def _exact(number: Value) -> Value:
    """The number as an int if it is whole, and otherwise unchanged."""
    return int(number) if number % 1 == 0 else number
