"""The variables of a CP-SAT model, and the numbers and literals that are made of them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from solvers.problems.building import all_of, any_of, member, negation, product, relation, total
from solvers.problems.declarations import MAX_DOMAIN, MAX_RANGE
from solvers.problems.expression import Bounds, Node, Tree, bounds
from solvers.problems.showing import identifiers


def runs_of(domain: Iterable[int]) -> list[Bounds]:
    """The intervals of a domain, which CP-SAT writes as a flat list of their first and
    last values.
    """
    ends = list(domain)
    return list(zip(ends[::2], ends[1::2], strict=True))


def variable_of(reference: int) -> int:
    """The variable that a reference names. CP-SAT writes the negation of variable n as -n - 1."""
    return max(reference, ~reference)


def negative(tree: Tree) -> Tree:
    if isinstance(tree, Node) and tree.op == "neg":
        return tree.args[0]
    return -tree if isinstance(tree, int) else Node("neg", (tree,))


class Task(NamedTuple):
    """One of CP-SAT's interval variables, which may be optional."""

    start: Tree
    size: Tree
    present: Tree


class Terms:
    def __init__(self, proto: Any, labels: Sequence[str], constants: Mapping[int, int]) -> None:
        self.proto = proto
        self.domains: dict[str, Sequence[int]] = {}
        self.shown: dict[str, dict[str, str]] = {}
        self.variables: list[Tree] = []
        for place, (name, label) in enumerate(zip(identifiers(labels), labels, strict=True)):
            self.variables.append(constants.get(place, name))
            if place not in constants:
                self.domains[name] = _domain(label, runs_of(proto.variables[place].domain))
                self.shown[name] = {"name": label}

    @cached_property
    def demanded(self) -> dict[Tree, int]:
        """The lower bounds that are set by unconditional constraints on a single variable."""
        found: dict[Tree, int] = {}
        for constraint in self.proto.constraints:
            linear = constraint.linear
            if linear.coeffs == [1] and linear.domain and not constraint.enforcement_literal:
                found[self.variable(linear.vars[0])] = linear.domain[0]
        return found

    def least(self, tree: Tree) -> int:
        low = self.bounds(tree)[0]
        return max(low, self.demanded.get(tree, low))

    def new_variable(self, name: str, values: Sequence[int]) -> str:
        # A name may hold a circuit node's negative number, and a minus sign is not allowed in
        # names.
        name = name.replace("-", "_")
        while name in self.domains:
            name += f"_{len(self.domains)}"
        self.domains[name] = values
        return name

    def variable(self, reference: int) -> Tree:
        return self.variables[reference] if reference >= 0 else negative(self.variables[~reference])

    def literal(self, reference: int) -> Tree:
        return self.variables[reference] if reference >= 0 else negation(self.variables[~reference])

    def weighted(self, references: Iterable[int], weights: Iterable[int], offset: int = 0) -> Tree:
        pairs = zip(map(self.variable, references), weights, strict=True)
        terms = [negative(x) if weight == -1 else product(weight, x) for x, weight in pairs]
        return total([*terms, offset])

    def number(self, expression: Any) -> Tree:
        return self.weighted(expression.vars, expression.coeffs, expression.offset)

    def numbers(self, stated: Any) -> list[Tree]:
        """A constraint's operands. Older models have variables where newer ones have
        expressions.
        """
        older = getattr(stated, "vars", ())
        return [*map(self.number, getattr(stated, "exprs", ())), *map(self.variable, older)]

    def bounds(self, tree: Tree) -> Bounds:
        if isinstance(tree, Node):
            return bounds(tree.op, list(map(self.bounds, tree.args)))
        values = [tree] if isinstance(tree, int) else self.domains[tree]
        return values[0], values[-1]

    def within(self, tree: Tree, runs: Iterable[Bounds]) -> Tree:
        least, most = self.bounds(tree)
        runs = [(max(a, least), min(b, most)) for a, b in runs if a <= most and b >= least]
        match runs:
            case [(low, before), (after, high)] if (low, before + 2, high) == (least, after, most):
                return relation(tree, "!=", before + 1)
            case [_, _, *_] if sum(high - low for low, high in runs) < 100:
                return member(tree, [v for low, high in runs for v in range(low, high + 1)])
        return any_of(
            relation(tree, "==", low)
            if low == high
            else all_of(
                relation(tree, sign, end)
                for sign, end, anyway in ((">=", low, least), ("<=", high, most))
                if end != anyway
            )
            for low, high in runs
        )

    def task(self, place: int) -> Task:
        constraint = self.proto.constraints[place]
        own, present = (
            constraint.interval,
            all_of(map(self.literal, constraint.enforcement_literal)),
        )
        return Task(self.number(own.start), self.number(own.size), present)


def _domain(label: str, runs: list[Bounds]) -> Sequence[int]:
    limit = MAX_DOMAIN if runs[1:] else MAX_RANGE
    if (size := sum(high - low + 1 for low, high in runs)) > limit:
        raise ValueError(
            f"the variable {label} has {size:,} values, and our notation's limit is {limit:,}"
        )
    parts = [range(low, high + 1) for low, high in runs]
    return [value for part in parts for value in part] if parts[1:] else parts[0]
