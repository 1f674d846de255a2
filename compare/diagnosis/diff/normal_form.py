"""Produces the *normal form* of a constraint, in which many ways of writing it are one tree.

In normal form:

- a comparison is `<=`, `==` or `!=` between a sum of terms and a number, with no common factor;
- a comparison of Booleans that only one assignment breaks is an `or`, as `a + b <= 1` is;
- `not` stands only before a variable, a table or a global constraint;
- arguments whose order does not matter are sorted, and whatever the domains decide is a number;
- every part has a value, even where the given tree divides by zero or leaves its list. So a
  constraint can be negated, and its parts can be moved.

An *atom* is a constraint in normal form that cannot be split into several. A normal form is right
only for values within the domains that it was made for.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import gcd

from compare.verify.definitions import DEFINITIONS
from solvers.passes.guards import guard
from solvers.passes.sums import linear_form
from solvers.problems.building import all_of, any_of, choice, product, total
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.base import GlobalNumber
from solvers.problems.expression import (
    COMPARISONS,
    CONDITIONS,
    Bounds,
    Node,
    Rows,
    Tree,
    bounds,
    conjuncts,
    evaluator,
    unpacked,
    walk,
)

Domains = Mapping[str, Sequence[int]]
Terms = dict[str | Node, int]  # the coefficient of each term of a sum

PARTIAL = frozenset({"//", "%", "element"})  # These operators have no value for some arguments.
# This is what each operator amounts to if all its arguments are 0 or 1.
ON_BOOLEANS = {"and": "and", "min": "and", "*": "and", "or": "or", "max": "or"}
MAX_DISTRIBUTED = 2_000  # An `or` is distributed over an `and` only up to this many operands.


def is_op(tree: Tree, *ops: str) -> bool:
    return isinstance(tree, Node) and tree.op in ops


def operands_of(tree: Tree, op: str) -> tuple[Tree, ...]:
    """The arguments of a tree that has this operator, and otherwise the tree alone."""
    if isinstance(tree, Node) and tree.op == op:
        return tree.args
    return (tree,)


def sides_of(comparison: Node) -> tuple[Terms, int]:
    """The terms and the number of a comparison in normal form."""
    left, right = comparison.args
    assert isinstance(right, int)
    return linear_form((1, left))[0], right


def fixed(values: Mapping[str, int]) -> dict[str, Sequence[int]]:
    """Domains that leave each variable only its given value. With such domains, the normal form of
    any tree is a number.
    """
    return {name: range(value, value + 1) for name, value in values.items()}


class NormalForm:
    """Rewrites trees over variables that have these domains."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        # Arguments are sorted by this rank. Variables come in the order of their domains, and any
        # other tree gets the next rank when it is first met.
        self.ranks: dict[Tree, int] = {name: rank for rank, name in enumerate(domains)}
        self.known_bounds: dict[Node, Bounds] = {}

    def rank(self, tree: Tree) -> int:
        return self.ranks.setdefault(tree, len(self.ranks))

    def bounds(self, tree: Tree) -> Bounds:
        if isinstance(tree, str):
            domain = self.domains[tree]
            return domain[0], domain[-1]
        if isinstance(tree, int):
            return tree, tree
        if tree.op in CONDITIONS or _is_global_condition(tree):
            return 0, 1
        if tree.op == "n_values":
            return 0, len(unpacked(tree.args[0]))
        known = self.known_bounds.get(tree)
        if known is None:
            known = self.known_bounds[tree] = bounds(tree.op, list(map(self.bounds, tree.args)))
        return known

    # Constraints

    def rules(self, constraint: Tree) -> list[Tree]:
        """Conditions in normal form that all hold exactly if the constraint does."""
        conditions = [self.condition(constraint)]
        if any(is_op(part, *PARTIAL) for part in walk(constraint)):
            conditions.insert(0, self.condition(guard(constraint, self.bounds)))
        return [rule for condition in conditions for rule in self.split(condition)]

    def atoms(self, constraint: Tree) -> list[Tree]:
        """Like `rules`, but an equation is split into two inequalities."""
        return [atom for rule in self.rules(constraint) for atom in self.atoms_of_rule(rule)]

    def atoms_of_rule(self, rule: Tree) -> list[Tree]:
        if not (isinstance(rule, Node) and rule.op == "=="):
            return [rule]
        terms, number = sides_of(rule)
        halves = [self.at_most(terms, number), self.at_most(_opposite(terms), -number)]
        return [atom for half in halves for atom in self.split(half)]

    def split(self, condition: Tree) -> Iterator[Tree]:
        """Split a condition into parts that must all hold. An `or` with exactly one `and` among its
        operands is split too, by distributing it over that `and`.
        """
        for part in conjuncts(condition):
            disjuncts = operands_of(part, "or")
            joint = [
                disjunct
                for disjunct in disjuncts
                if isinstance(disjunct, Node) and disjunct.op == "and"
            ]
            if len(joint) == 1 and len(disjuncts) * len(joint[0].args) <= MAX_DISTRIBUTED:
                others = [disjunct for disjunct in disjuncts if disjunct is not joint[0]]
                for each in joint[0].args:
                    yield from self.split(self.joined("or", [*others, each]))
            elif part != 1:
                yield part

    # Conditions

    def condition(self, tree: Tree) -> Tree:
        """The condition that a tree's value is not 0."""
        if isinstance(tree, int):
            return int(tree != 0)
        if isinstance(tree, str):
            if self.bounds(tree) == (0, 1):
                return tree
        elif tree.op == "not":
            return self.negated(self.condition(tree.args[0]))
        elif tree.op in ("and", "or"):
            return self.joined(tree.op, map(self.condition, tree.args))
        elif tree.op in COMPARISONS:
            return self.comparison(tree.op, *tree.args)
        elif tree.op == "in":
            return self.table(list(map(self.number, tree.args)), tree.rows)
        elif tree.op == "all_different":
            return self.all_different(list(map(self.number, tree.args)))
        elif _is_global_condition(tree):
            return self.of_global(tree)
        return self.comparison("!=", tree, 0)

    def negated(self, condition: Tree) -> Tree:
        """The opposite of a condition that is in normal form."""
        match condition:
            case int():
                return 1 - condition
            case Node("not", [inner]):
                return inner
            case Node("and", args):
                return self.joined("or", map(self.negated, args))
            case Node("or", args):
                return self.joined("and", map(self.negated, args))
            case Node("==", args):
                return Node("!=", args)
            case Node("!=", args):
                return Node("==", args)
            case Node("<="):
                terms, number = sides_of(condition)
                return Node("<=", (self.sum_of(_opposite(terms)), -number - 1))
        return Node("not", (condition,))

    def joined(self, op: str, conditions: Iterable[Tree]) -> Tree:
        """The `and` or the `or` of conditions that are in normal form."""
        parts = dict.fromkeys(part for each in conditions for part in operands_of(each, op))
        join = all_of if op == "and" else any_of
        for part in parts:
            if isinstance(part, Node) and part.op == "not" and part.args[0] in parts:
                return int(op == "or")
        return join(sorted(parts, key=self.rank))

    def comparison(self, op: str, left: Tree, right: Tree) -> Tree:
        if op in (">", ">="):
            left, right = right, left
        terms, constant = self.linear((1, left), (-1, right))
        if op in ("<=", ">="):
            return self.at_most(terms, -constant)
        if op in ("<", ">"):
            return self.at_most(terms, -constant - 1)
        equation = self.equal(terms, -constant)
        return equation if op == "==" else self.negated(equation)

    def at_most(self, terms: Terms, number: int) -> Tree:
        """The condition that a sum is at most a number."""
        low, high = self.bounds_of_sum(terms)
        if high <= number:
            return 1
        if low > number:
            return 0
        if all(map(self.is_boolean, terms)):
            step = min(map(abs, terms.values()))
            if high - step <= number:
                return self.joined("or", self.at_their_least(terms))
            if low + step > number:
                return self.joined("and", self.at_their_least(terms))
        factor = gcd(*terms.values())
        reduced = {term: weight // factor for term, weight in terms.items()}
        return Node("<=", (self.sum_of(reduced), number // factor))

    def at_their_least(self, terms: Terms) -> Iterator[Tree]:
        """For each Boolean term, the condition that it adds as little to the sum as it can."""
        for term, weight in terms.items():
            yield self.negated(term) if weight > 0 else term

    def equal(self, terms: Terms, number: int) -> Tree:
        """The condition that a sum equals a number."""
        low, high = self.bounds_of_sum(terms)
        if not low <= number <= high:
            return 0
        if number == 0 and len(terms) == 1 and self.has_been_kept_from_zero(*terms):
            return 0
        if number == low:
            return self.at_most(terms, number)
        if number == high:
            return self.at_most(_opposite(terms), -number)
        factor = gcd(*terms.values())
        if number % factor:
            return 0
        if terms[min(terms, key=self.rank)] < 0:
            factor = -factor
        left = self.sum_of({term: weight // factor for term, weight in terms.items()})
        if isinstance(left, str) and number // factor not in self.domains[left]:
            return 0
        return Node("==", (left, number // factor))

    def table(self, items: list[Tree], rows: Rows) -> Tree:
        """The condition that the items form one of the rows."""
        given = {column: item for column, item in enumerate(items) if isinstance(item, int)}
        columns = [column for column in range(len(items)) if column not in given]
        columns.sort(key=lambda column: self.rank(items[column]))
        if columns != list(range(len(items))):
            fitting = (row for row in rows if all(row[at] == given[at] for at in given))
            rows = frozenset(tuple([row[column] for column in columns]) for row in fitting)
            items = [items[column] for column in columns]
        if len(items) == 1:
            low, high = self.bounds(items[0])
            values = sorted(value for (value,) in rows if low <= value <= high)
            if len(values) > 1 and values[-1] - values[0] + 1 == len(values):
                ends = [Node(">=", (items[0], values[0])), Node("<=", (items[0], values[-1]))]
                return self.condition(all_of(ends))
            rows = frozenset((value,) for value in values)
        if not rows:
            return 0
        if len(rows) == 1:
            (row,) = rows
            pairs = zip(items, row, strict=True)
            return self.joined("and", [self.comparison("==", *pair) for pair in pairs])
        return Node("in", tuple(items), rows)

    def all_different(self, items: list[Tree]) -> Tree:
        if len(set(items)) < len(items):
            return 0
        if len(items) < 2 or all(isinstance(item, int) for item in items):
            return 1
        if len(items) == 2:
            return self.comparison("!=", *items)
        return Node("all_different", tuple(sorted(items, key=self.rank)))

    def of_global(self, node: Node) -> Tree:
        kind = GLOBALS[node.op]
        args = dict(zip(kind.parameters, map(self.argument, node.args), strict=True))
        if not any(isinstance(part, str) for arg in args.values() for part in walk(arg)):
            value = DEFINITIONS[node.op](*map(unpacked, args.values()))
            assert value is not None
            return int(value)
        # The lists that must be equally long describe tasks or items. The order of those does not
        # matter, so they are sorted.
        lists = [operands_of(args[name], "list") for name in kind.equally_long]
        items = sorted(zip(*lists, strict=True), key=lambda item: list(map(self.rank, item)))
        for column, name in enumerate(kind.equally_long):
            args[name] = Node("list", tuple(item[column] for item in items))
        return Node(node.op, tuple(args.values()))

    def argument(self, tree: Tree) -> Tree:
        if isinstance(tree, Node) and tree.op in ("list", "table"):
            return Node(tree.op, tuple(map(self.argument, tree.args)), tree.rows)
        return self.number(tree)

    # Numbers

    def number(self, tree: Tree) -> Tree:
        """The normal form of a numeric tree. It equals the given tree wherever that is defined."""
        terms, constant = self.linear((1, tree))
        return self.sum_of(terms, constant)

    def linear(self, *trees: tuple[int, Tree]) -> tuple[Terms, int]:
        """The linear form of a weighted sum of trees, with each term in normal form."""
        terms, constant = linear_form(*trees)
        rewritten = [(weight, self.term(term)) for term, weight in terms.items()]
        return linear_form(*rewritten, (1, constant))

    def sum_of(self, terms: Terms, constant: int = 0) -> Tree:
        ordered = sorted(terms, key=self.rank)
        return total([*[product(terms[term], term) for term in ordered], constant])

    def bounds_of_sum(self, terms: Terms) -> Bounds:
        low = high = 0
        for term, weight in terms.items():
            least, most = self.bounds(term)
            if weight < 0:
                least, most = most, least
            low += weight * least
            high += weight * most
        return low, high

    def is_boolean(self, term: Tree) -> bool:
        """Whether a term in normal form is also a condition in normal form."""
        if isinstance(term, Node):
            return term.op in CONDITIONS or term.op == "and" or _is_global_condition(term)
        return self.bounds(term) == (0, 1)

    def term(self, tree: str | Node) -> Tree:
        """The normal form of a variable, or of a tree that is not linear."""
        if isinstance(tree, str):
            domain = self.domains[tree]
            return domain[0] if domain[0] == domain[-1] else tree
        op, args = tree.op, tree.args
        if op in CONDITIONS or _is_global_condition(tree):
            return self.as_number(self.condition(tree))
        if op in GLOBALS:
            return self.of_global(tree)
        if op in ON_BOOLEANS and all(0 <= low <= high <= 1 for low, high in map(self.bounds, args)):
            return self.as_number(self.joined(ON_BOOLEANS[op], map(self.condition, args)))
        if op in ("and", "or"):
            return self.number(_as_choices(tree))
        if op == "count":
            return self.number(total(Node("==", (item, args[0])) for item in args[1:]))
        if op == "if":
            return self.chosen(self.condition(args[0]), *map(self.number, args[1:]))
        return self.function(op, list(map(self.number, args)))

    def as_number(self, condition: Tree) -> Tree:
        """A condition as a number, 0 or 1. Of two opposite conditions, one is kept as a term and
        the other becomes 1 minus that term, so that the two can cancel in a sum.
        """
        is_opposite = is_op(condition, "not", "!=", "or")
        if isinstance(condition, Node) and condition.op == "<=":
            first_weight = next(iter(sides_of(condition)[0].values()))
            is_opposite = first_weight < 0
        if is_opposite:
            return total([product(-1, self.negated(condition)), 1])
        return condition

    def chosen(self, test: Tree, then: Tree, otherwise: Tree) -> Tree:
        if then == otherwise:
            return then
        if isinstance(then, int) and isinstance(otherwise, int):
            return total([product(then - otherwise, self.as_number(test)), otherwise])
        return choice(test, then, otherwise)

    def never_zero(self, divisor: Tree) -> Tree:
        """A tree that is never 0, and that equals the divisor wherever that is not 0.

        A tree that this method has already made is returned unchanged. Otherwise it would double in
        size each time a normal form is rewritten.
        """
        low, high = self.bounds(divisor)
        if low > 0 or high < 0 or self.has_been_kept_from_zero(divisor):
            return divisor
        if low == 0:
            return self.function("max", [divisor, 1])
        if high == 0:
            return self.function("min", [divisor, -1])
        return self.chosen(self.condition(divisor), divisor, 1)

    def has_been_kept_from_zero(self, tree: Tree) -> bool:
        match tree:
            case Node("if", [test, value, 1]):
                return test == self.condition(value)
        return False

    def function(self, op: str, args: list[Tree]) -> Tree:
        """Apply an arithmetic operator to arguments in normal form. A divisor of 0, or an index out
        of range, is replaced by a valid one, so that the result always has a value.
        """
        if op in ("//", "%"):
            args[1] = self.never_zero(args[1])
        elif op == "element":
            low, high = self.bounds(args[0])
            if low < 0:
                args[0] = self.function("max", [args[0], 0])
            if high > len(args) - 2:
                args[0] = self.function("min", [args[0], len(args) - 2])
            if isinstance(args[0], int):
                return args[args[0] + 1]
        elif op == "*":
            return product(*sorted(args, key=self.rank))
        elif op in ("min", "max"):
            args = sorted(dict.fromkeys(args), key=self.rank)
            if len(args) == 1:
                return args[0]
        node = Node(op, tuple(args))
        if all(isinstance(arg, int) for arg in args):
            return evaluator(node)({})
        return node


def _is_global_condition(node: Node) -> bool:
    return node.op in GLOBALS and not issubclass(GLOBALS[node.op], GlobalNumber)


def _opposite(terms: Terms) -> Terms:
    return {term: -weight for term, weight in terms.items()}


def _as_choices(node: Node) -> Tree:
    """Restate an `and` or an `or` of numbers as nested choices. As in Python, its value is that of
    the first argument that decides the result.
    """
    value = node.args[-1]
    for arg in reversed(node.args[:-1]):
        value = choice(arg, arg, value) if node.op == "or" else choice(arg, value, 0)
    return value
