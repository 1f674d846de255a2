"""Flattens nested expressions: each subexpression becomes a variable or a literal.

A propagator ties each new variable or literal to the subexpression's arguments. Every new variable
is determined by the model's own variables, so the number of solutions stays the same.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from solvers.mac.literals import FALSE, TRUE
from solvers.mac.network import WIDE, Domain, Network, check_size
from solvers.mac.propagators import (
    arithmetic,
    clause,
    count,
    element,
    equal,
    equivalence,
    linear,
    maximum,
    table,
    unequal,
)
from solvers.mac.propagators.linear import Terms
from solvers.mac.tabulating import Tabulator
from solvers.passes.sums import linear_form
from solvers.problems.building import all_of, any_of, relation
from solvers.problems.expression import COMPARISONS, CONDITIONS, Node, Tree, bounds, walk


class Flattening:
    """Flattens the expressions of one model. A common subexpression is flattened only once."""

    def __init__(self, network: Network, variables: Mapping[str, int]) -> None:
        self.network, self.tabulator = network, Tabulator(network, variables)
        self.variables: dict[Tree, int] = dict(variables.items())
        self.literals: dict[Node, int] = {}
        self.booleans: dict[int, int] = {}  # the 0/1 variable of a literal

    # Undefined expressions

    def require_defined(self, tree: Tree, reached: Sequence[int] = ()) -> None:
        """Rule out a division by zero, or an index out of range, wherever Python would reach it.

        The tree is reached if all the literals in `reached` hold. Where an undefined part is not
        reached, it is given some fixed value.
        """
        if not (isinstance(tree, Node) and _may_fail(tree)):
            return
        op, args, _ = tree
        if op == "if":
            self.require_defined(args[0], reached)
            self.require_defined(args[1], [*reached, self.literal(args[0])])
            self.require_defined(args[2], [*reached, -self.literal(args[0])])
            return
        for place, arg in enumerate(args):
            if op not in ("and", "or"):
                self.require_defined(arg, reached)
            elif _may_fail(arg):
                sign = 1 if op == "and" else -1
                self.require_defined(
                    arg, [*reached, *[sign * self.literal(a) for a in args[:place]]]
                )
        escapes = [-literal for literal in reached]
        if op in ("//", "%"):
            self.any([*escapes, -self.network.equals(self.variable(args[1]), 0)])
        elif op == "element":
            index = self.index(args[0])
            self.any([*escapes, -self.network.at_most(index, -1)])
            self.any([*escapes, self.network.at_most(index, len(args) - 2)])

    def any(self, literals: Sequence[int]) -> None:
        """Require at least one literal to hold. A lone literal is applied to its domain at once."""
        network, left = self.network, [literal for literal in literals if literal != FALSE]
        if len(left) == 1 and left != [TRUE]:
            x, value, is_equality = network.cells[abs(left[0]) : abs(left[0]) + 3]
            least, most = network.ends(x)
            if left[0] > 0:
                return network.clip(x, value if is_equality else least, value)
            if not is_equality:
                return network.clip(x, value + 1, most)
            if network.is_narrow(x):
                return network.restrict(
                    x, [other for other in network.domains[x] if other != value]
                )
        return clause.post(network, left)

    def or_else(self, x: int, is_fit: int, otherwise: int) -> int:
        """A variable that equals x if the literal `is_fit` holds, and `otherwise` if not."""
        if is_fit == TRUE:
            return x
        items = [self.network.constant(otherwise), x]
        result = self.result(self.union(items), None)
        element.post(self.network, items, self.boolean(is_fit), result)
        return result

    # Numbers

    def sum(self, *trees: tuple[int, Tree]) -> tuple[dict[int, int], int]:
        """A weighted sum of trees, as weights of variables and a constant."""
        parts, constant = linear_form(*trees)
        terms: Counter[int] = Counter()
        for part, weight in parts.items():
            if isinstance(part, Node) and is_condition(part):
                literal = self.literal(part)
                # A 0/1 variable is true when the literal `x <= 0` is false. Writing a positive
                # literal as 1 minus its negation lets the sum use such a variable directly.
                if literal > 0:
                    constant, weight, literal = constant + weight, -weight, -literal
                x = self.boolean(literal)
            else:
                x = self.variable(part)
            if len(values := self.network.domains[x]) == 1:
                constant += weight * values[0]
            else:
                terms[x] += weight
        return {x: weight for x, weight in terms.items() if weight}, constant

    def variable(self, tree: Tree, into: int | None = None) -> int:
        """A variable that has the tree's value. If `into` is given, the two are made equal."""
        if isinstance(tree, int):
            x = self.network.constant(tree)
        elif (known := self.variables.get(tree)) is not None:
            x = known
        else:
            assert isinstance(tree, Node)
            x = self.variables[tree] = self.define(tree, into)
        if into not in (None, x):
            equal.post(self.network, x, into)
        return x

    def index(self, tree: Tree) -> int:
        """A variable that has the tree's value, for use as an index.

        Unlike `variable`, this tries a table first, so that the domain of a sum such as 8 * x + y
        keeps its gaps.
        """
        if tree not in self.variables and (x := self.tabulated(tree, None)):
            self.variables[tree] = x
        return self.variable(tree)

    def result(self, values: Domain, into: int | None) -> int:
        """The variable for a result with these values: `into` if it is given, or else a new one."""
        check_size(max(-values[0], values[-1]))
        if into is None:
            return self.network.variable(values)
        self.network.clip(into, values[0], values[-1])
        return into

    def union(self, xs: Iterable[int]) -> Domain:
        domains = {self.network.domains[x] for x in xs}
        least, most = min(values[0] for values in domains), max(values[-1] for values in domains)
        return sorted(set().union(*domains)) if most - least < WIDE else range(least, most + 1)

    def tabulated(self, tree: Tree, into: int | None) -> int | None:
        """A variable tied to the tree's value by a table, or None if that would be too large."""
        if not (found := self.tabulator.table(tree, with_value=True)):
            return None
        values = self.network.once(
            ("values", found.name), lambda: np.unique(found.rows[:, -1]).tolist()
        )
        result = self.result(values, into)
        posted = table.post(self.network, [*found.variables, result], found.rows, found.name)
        return result if posted else None

    def define(self, node: Node, into: int | None) -> int:
        """Post the propagator for a node's operator, and give the variable that has its value."""
        network, (op, args, _) = self.network, node
        if is_condition(node):
            return self.boolean(self.literal(node), into)
        if is_linear(node):
            terms, constant = self.sum((1, node))
            if list(terms.values()) == [1] and not constant:
                return next(iter(terms))
            least, most = linear.ends(network, terms)
            result = self.result(range(least + constant, most + constant + 1), None)
            self.equation({**terms, result: -1}, -constant)
            return result
        if op not in ("min", "max", "count") and (x := self.tabulated(node, into)):
            return x
        if op in ("and", "or"):  # As in Python, the value of `and` or `or` is one of its arguments.
            literals = [self.literal(arg) * (1 if op == "or" else -1) for arg in args[:-1]]
            result = self.variable(args[-1])
            for literal, arg in zip(literals[::-1], args[-2::-1], strict=True):
                result = self.element([result, self.variable(arg)], self.boolean(literal), None)
            return result
        if op == "if":
            items = [self.variable(args[2]), self.variable(args[1])]
            return self.element(items, self.boolean(self.literal(args[0])), into)
        if op == "element":
            index, last = self.index(args[0]), len(args) - 2
            inside = self.every([-network.at_most(index, -1), network.at_most(index, last)])
            items = list(map(self.variable, args[1:]))
            return self.element(items, self.or_else(index, inside, 0), into)
        if op == "count" and not isinstance(args[0], int):
            return self.variable(Node("sum", tuple(Node("==", (a, args[0])) for a in args[1:])))
        xs = list(map(self.variable, args))
        if op in ("//", "%"):
            xs[1] = self.or_else(xs[1], -network.equals(xs[1], 0), 1)
        least, most = bounds(op, list(map(network.ends, xs)))
        result = self.result(range(least, most + 1), into)
        if op == "count":
            count.post(network, xs[1:], network.domains[xs[0]][0], result)
        elif op == "abs":
            maximum.post(network, [xs[0], self.variable(Node("neg", args))], result)
        elif op in ("min", "max"):
            maximum.post(network, xs, result, 1 if op == "max" else -1)
        else:
            arithmetic.post(network, op, xs[0], xs[1], result)
        return result

    def element(self, items: Sequence[int], index: int, into: int | None) -> int:
        result = self.result(self.union(items), into)
        element.post(self.network, items, index, result)
        return result

    def equation(self, terms: Terms, total: int, condition: int = TRUE) -> None:
        if sorted(terms.values()) == [-1, 1]:
            y, x = sorted(terms, key=terms.__getitem__)
            equal.post(self.network, x, y, total, condition)
        else:
            linear.post(self.network, terms, total, total, condition)

    # Conditions

    def boolean(self, literal: int, into: int | None = None) -> int:
        """The variable that is 1 if the literal holds, and 0 if not."""
        network = self.network
        if abs(literal) == TRUE:
            return network.constant(int(literal == TRUE))
        if literal not in self.booleans:
            x = network.cells[abs(literal)]
            if network.ends(x) != (0, 1) or literal != network.equals(x, 1):
                x = self.result(range(2), into)
                equivalence.post(network, network.equals(x, 1), literal)
            self.booleans[literal] = x
        return self.booleans[literal]

    def new_literal(self) -> int:
        return self.network.equals(self.network.variable(range(2)), 1)

    def every(self, literals: Iterable[int]) -> int:
        """A literal that holds exactly when all the given literals hold."""
        left = sorted(set(literals) - {TRUE})
        if FALSE in left or len(left) < 2:
            return FALSE if FALSE in left else left[0] if left else TRUE

        def conjunction() -> int:
            result = self.new_literal()
            clause.post(self.network, [result, *[-literal for literal in left]])
            for literal in left:
                clause.post(self.network, [-result, literal])
            return result

        return self.network.once(("and", *left), conjunction)

    def literal(self, tree: Tree) -> int:
        """The literal that holds if the tree's value is not 0."""
        if not (isinstance(tree, Node) and (tree.op in CONDITIONS or tree.op in ("and", "or"))):
            return -self.network.equals(self.variable(tree), 0)
        if (literal := self.literals.get(tree)) is None:
            literal = self.literals[tree] = self.reify(tree)
        return literal

    def reify(self, node: Node) -> int:
        op, args, _ = node
        if op in COMPARISONS:
            return self.comparison(*self.normal_form(node))
        if op == "not":
            return -self.literal(args[0])
        if op == "and":
            return self.every(map(self.literal, args))
        if op == "or":
            return -self.every(-self.literal(arg) for arg in args)
        if x := self.tabulated(node, None):
            return self.network.equals(x, 1)
        if op == "in":
            return self.literal(some_row(node))
        return self.every(-self.literal(Node("==", pair)) for pair in combinations(args, 2))

    def normal_form(self, comparison: Node) -> tuple[Terms, bool, int, int]:
        """A comparison as `terms == number` or `terms <= number`, perhaps negated.

        Returns the terms, whether the comparison is `==`, the number, and a sign. The sign is -1 if
        the comparison is negated, and otherwise 1.
        """
        op, (left, right), _ = comparison
        terms, constant = self.sum((1, left), (-1, right))
        is_equality, sign = op in ("==", "!="), -1 if op in ("!=", ">", ">=") else 1
        number = -constant - (op in ("<", ">="))
        # Make the first weight positive, so that x < y and y <= x share a literal.
        if terms and terms[min(terms)] < 0:
            terms = {x: -weight for x, weight in terms.items()}
            number, sign = (-number, sign) if is_equality else (-number - 1, -sign)
        return terms, is_equality, number, sign

    def comparison(self, terms: Terms, is_equality: bool, number: int, sign: int) -> int:
        """The literal of a comparison in normal form."""
        network = self.network
        if not terms:
            return sign if (number == 0 if is_equality else number >= 0) else -sign
        if len(terms) == 1:
            ((x, weight),) = terms.items()
            if not is_equality:
                return sign * network.at_most(x, number // weight)
            return sign * (FALSE if number % weight else network.equals(x, number // weight))

        def reified() -> int:
            literal = self.new_literal()
            self.compare(terms, is_equality, number, 1, literal)
            self.compare(terms, is_equality, number, -1, -literal)
            return literal

        return sign * network.once((is_equality, number, *sorted(terms.items())), reified)

    def compare(
        self, terms: Terms, is_equality: bool, number: int, sign: int, condition: int
    ) -> None:
        """Require a comparison in normal form, if the condition holds."""
        if is_equality and sign > 0:
            self.equation(terms, number, condition)
        elif is_equality:
            unequal.post(self.network, terms, number, condition)
        elif sign > 0:
            linear.post(self.network, terms, upper=number, condition=condition)
        else:
            linear.post(self.network, terms, lower=number + 1, condition=condition)


def is_linear(node: Node) -> bool:
    """Whether a node's own operator is linear. Its arguments may be anything."""
    has_number = node.op == "*" and any(isinstance(arg, int) for arg in node.args)
    return has_number or node.op in ("sum", "neg")


def is_condition(tree: Tree) -> bool:
    """Whether the tree's value is sure to be 0 or 1."""
    if not isinstance(tree, Node):
        return tree in (0, 1)
    return tree.op in CONDITIONS or (tree.op in ("and", "or") and all(map(is_condition, tree.args)))


def some_row(node: Node) -> Tree:
    """A table as an `or` of its rows, for where the table propagator cannot be used."""
    return any_of(
        all_of(relation(x, "==", v) for x, v in zip(node.args, row, strict=True) if v is not None)
        for row in sorted(node.rows, key=repr)
    )


def _may_fail(tree: Tree) -> bool:
    return any(isinstance(part, Node) and part.op in ("//", "%", "element") for part in walk(tree))
