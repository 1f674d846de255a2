"""Writes directly to CP-SAT's model proto, since a Python object for each variable is slow.

A variable is its number in the proto. A literal is a 0/1 variable, or `~variable` for its negation.
A domain is a flat list of the first and the last value of each interval.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from solvers.problems.expression import Bounds, Rows, Tree

BOOLEAN = (0, 1)
FEW_VALUES = 128  # a domain up to this size may get a Boolean for each value


class Linear(NamedTuple):
    """A linear expression over the proto's variables."""

    terms: dict[int, int]  # a coefficient for each variable
    offset: int = 0

    def __neg__(self) -> "Linear":
        return combine([(-1, self)])


def combine(parts: Iterable[tuple[int, Linear]], offset: int = 0) -> Linear:
    """The sum of these linear expressions, each times its weight, plus `offset`."""
    terms: dict[int, int] = {}
    for weight, part in parts:
        offset += weight * part.offset
        for variable, coefficient in part.terms.items():
            terms[variable] = terms.get(variable, 0) + weight * coefficient
    return Linear({variable: weight for variable, weight in terms.items() if weight}, offset)


def as_number(literal: int) -> Linear:
    """A literal as a linear expression whose value is 0 or 1."""
    return Linear({literal: 1}) if literal >= 0 else Linear({~literal: -1}, 1)


def intervals(values: Sequence[int]) -> list[int]:
    """The domain that has these ascending values."""
    if values[-1] - values[0] + 1 == len(values):
        return [values[0], values[-1]]
    ends: list[int] = []
    for value in values:
        if ends and ends[-1] == value - 1:
            ends[-1] = value
        else:
            ends += value, value
    return ends


def complement(domain: Sequence[int], low: int, high: int) -> list[int]:
    """The domain of the values from `low` to `high` that are not in the given one."""
    edges = [low - 1, *domain, high + 1]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return [end for before, after in gaps if after - before > 1 for end in (before + 1, after - 1)]


class Proto:
    """A proto that is being written. Constraints go in at once, and variables only at `close`."""

    def __init__(self, proto: Any) -> None:
        self.proto = proto
        self.add = proto.constraints.add
        self.domains: list[Sequence[int]] = []

    def variable(self, domain: Sequence[int] = BOOLEAN) -> int:
        self.domains.append(domain)
        return len(self.domains) - 1

    def booleans(self, count: int) -> range:
        self.domains += [BOOLEAN] * count
        return range(len(self.domains) - count, len(self.domains))

    def close(self) -> None:
        """Add the variables. For speed, consecutive ones with the same domain go in one call."""
        spare = type(self.proto)()
        for domain, run in groupby(self.domains):
            pattern = spare.variables.add()
            pattern.domain.extend(domain)
            self.proto.variables.extend([pattern] * len(list(run)))  # `extend` copies each message.

    def bounds(self, linear: Linear) -> Bounds:
        low = high = linear.offset
        for variable, weight in linear.terms.items():
            domain = self.domains[variable]
            low += weight * domain[0 if weight > 0 else -1]
            high += weight * domain[-1 if weight > 0 else 0]
        return low, high

    def clause(self, literals: Sequence[int]) -> None:
        self.add().bool_or.literals.extend(literals)

    def exactly_one(self, literals: Sequence[int]) -> None:
        self.add().exactly_one.literals.extend(literals)

    def at_most_one(self, literals: Sequence[int]) -> None:
        self.add().at_most_one.literals.extend(literals)

    def constraint(self, *when: int) -> Any:
        """A new constraint, which need hold only if all the literals `when` do."""
        constraint = self.add()
        if when:
            constraint.enforcement_literal.extend(when)
        return constraint

    def within(self, linear: Linear, domain: Sequence[int], *when: int) -> None:
        """Require an expression to lie in a domain, if all the literals `when` hold."""
        stated = self.constraint(*when).linear
        stated.vars.extend(list(linear.terms))
        stated.coeffs.extend(list(linear.terms.values()))
        stated.domain.extend([end - linear.offset for end in domain])

    def function(self, name: str, target: Linear, args: Iterable[Linear]) -> None:
        """Require the target to equal one of CP-SAT's functions, such as `lin_max`."""
        stated = getattr(self.add(), name)
        fill(stated.target, target)
        fill_each(stated.exprs, args)

    def element(self, target: Linear, index: Linear, items: Iterable[Linear]) -> None:
        stated = self.add().element
        fill(stated.linear_target, target)
        fill(stated.linear_index, index)
        fill_each(stated.exprs, items)

    def all_different(self, items: Iterable[Linear]) -> None:
        fill_each(self.add().all_diff.exprs, items)

    def table(self, items: Iterable[Linear], rows: Rows, negated: bool, *when: int) -> None:
        stated = self.constraint(*when).table
        fill_each(stated.exprs, items)
        stated.values.extend([value for row in rows for value in row])
        stated.negated = negated

    def plain_variable(self, linear: Linear) -> int:
        """A variable that equals the expression, for the constraints that take no expression."""
        if list(linear.terms.values()) == [1] and not linear.offset:
            return next(iter(linear.terms))
        variable = self.variable(self.bounds(linear))
        self.within(combine([(1, linear), (-1, Linear({variable: 1}))]), (0, 0))
        return variable

    def interval(self, *parts: Linear, when: Sequence[int]) -> int:
        """Add an interval with this start, size and end. Return its index among the constraints."""
        stated = self.constraint(*when).interval
        for expression, linear in zip((stated.start, stated.size, stated.end), parts, strict=True):
            fill(expression, linear)
        return len(self.proto.constraints) - 1


class ProtoBuilder(Protocol):
    """The part of `ProtoTranslation` that cages.py and native.py use. See translation.py."""

    out: Proto
    true: int  # a literal that always holds
    caged: bool
    domains: dict[str, Sequence[int]]

    def affine(self, tree: Tree) -> Linear: ...

    def literal(self, node: Tree) -> int: ...

    def choices_of(self, name: str) -> dict[int, int]: ...

    def of_choices(self, weights: Mapping[str, int]) -> Linear: ...


def fill(expression: Any, linear: Linear) -> None:
    """Copy a `Linear` into an expression message of the proto."""
    expression.vars.extend(list(linear.terms))
    expression.coeffs.extend(list(linear.terms.values()))
    expression.offset = linear.offset


def fill_each(expressions: Any, items: Iterable[Linear]) -> None:
    for item in items:
        fill(expressions.add(), item)
