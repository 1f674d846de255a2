"""States a `Model` in CPMpy's expressions."""

import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import compress, product
from math import prod
from typing import Any

from solvers import Model
from solvers.passes.portable import portable, portable_objective
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import (
    COMPARISONS,
    Node,
    Rows,
    Tree,
    checker,
    scope,
    unpacked,
    walk,
)
from solvers.problems.printing import ordered

OPERATORS: Mapping[str, Callable[..., Any]] = {
    **COMPARISONS,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "neg": operator.neg,
    "not": operator.invert,
}
ALL = sys.maxsize
FEW_ROWS = 10_000  # the most assignments that are tried to turn a constraint into a table
SPARSE = 100  # a domain is sparse if its span is more than this many times its number of values
# For each operator, how many of its first arguments at least one back end requires to be variables.
PLAIN_ARGUMENTS = {"if": 1, "element": 1, "//": 1, "%": 1, "in": ALL, "all_different": ALL}
# CPMpy accepts plain numbers for these parameters of global constraints. A number given for any
# other parameter is turned into a variable.
DATA = ("values", "counts", "start", "finals", "lengths", "demands", "capacity", "exponent", "rows")


def _regular(cp: Any, xs: list[Any], rows: Rows, start: int, finals: list[int]) -> Any:
    """Build `Regular` with its values shifted to be at least 0, as Choco's automata require."""
    lift = -min(0, *[x.lb for x in xs], *[value for _, value, _ in rows])
    moves = [(state, value + lift, target) for state, value, target in sorted(rows)]
    return cp.Regular([x + lift for x in xs], moves, start, sorted(set(finals)))


# For each global that CPMpy has, a function that builds it from the library and the arguments.
NATIVE: Mapping[str, Callable[..., Any]] = {
    "all_different_except": lambda cp, xs, values: cp.AllDifferentExceptN(xs, values),
    "all_equal": lambda cp, xs: cp.AllEqual(xs),
    "n_values": lambda cp, xs: cp.NValue(xs),
    "cardinality": lambda cp, xs, values, counts: cp.GlobalCardinalityCount(xs, values, counts),
    "lex_less": lambda cp, xs, ys: cp.LexLess(xs, ys),
    "lex_less_equal": lambda cp, xs, ys: cp.LexLessEq(xs, ys),
    "inverse": lambda cp, xs, ys: cp.Inverse(xs, ys),
    "circuit": lambda cp, xs: cp.Circuit(xs),
    "regular": _regular,
    "no_overlap": lambda cp, starts, lengths: cp.NoOverlap(starts, lengths),
    "cumulative": lambda cp, xs, lengths, *use: cp.Cumulative(xs, lengths, None, *use),
    "short_table": lambda cp, xs, rows: cp.ShortTable(
        xs, [["*" if value is None else value for value in row] for row in ordered(rows)]
    ),
    "matrix_element": lambda cp, rows, row, column: cp.cpm_array(rows)[row, column],
    "power": lambda cp, base, exponent: base**exponent,
}


def is_native(constraint: Node, back_end: str) -> bool:
    """Whether CPMpy and its back end can state this global constraint with our meaning."""
    match constraint.op, list(map(unpacked, constraint.args)):
        case "cardinality", [_, values, _]:
            return all(isinstance(v, int) for v in values) and len(set(values)) == len(values)
        case "power", [_, exponent]:
            return isinstance(exponent, int) and exponent > 1
        # CPMpy 1.1 and pychoco 0.4 disagree on short tables.
        case "short_table", _ if back_end == "choco":
            return False
        case "no_overlap" | "cumulative", [_, lengths, *use] if back_end in ("choco", "pumpkin"):
            # These back ends lose solutions if a task has length 0, and Pumpkin takes only constant
            # sizes.
            sizes = [*lengths, *use[0], use[1]] if use else lengths
            return all(isinstance(size, int) and size > 0 for size in sizes)
    return constraint.op in NATIVE


class CpmpyTranslation:
    """A model as CPMpy's `variables` and `constraints`, and its objective as a `cost` to minimise.

    A back end that `is_linear` would make a Boolean for every value between a variable's bounds.
    For such a back end, a variable with a sparse domain is stated as an index into that domain.
    """

    def __init__(self, cp: Any, model: Model, is_linear: bool) -> None:
        self.cp = cp
        self.domains = model.variables
        self.variables: dict[str, Any] = {}
        self.values: dict[str, Any] = {}  # an expression for the value of each variable
        self.sparse: set[str] = set()  # the variables that are stated as indexes
        self.constraints: list[Any] = []
        self.cost: Any = None
        self.largest_product = 0  # the largest product of a dividend and its divisor
        # These are cached, so that a common subexpression is stated only once.
        self.state = cache(self.new_expression)
        self.variable_for = cache(self.new_variable)
        for place, (name, domain) in enumerate(model.variables.items()):
            if is_linear and domain[-1] - domain[0] > SPARSE * len(domain):
                self.declare_index(name, f"x{place}", domain)
            else:
                self.declare(name, f"x{place}", domain)
        stated = list(map(self.constraint, portable(model)))
        self.constraints += stated
        if model.objective:
            cost = portable_objective(model)
            if model.objective.maximize and not isinstance(cost, int):
                cost = Node("neg", (cost,))
            self.cost = self.variable_for(cost)

    def declare(self, name: str, label: str, domain: Sequence[int]) -> None:
        variable = self.cp.intvar(domain[0], domain[-1], name=label)
        self.variables[name] = self.values[name] = variable
        if not isinstance(domain, range):
            self.constraints.append(self.among(variable, domain))

    def declare_index(self, name: str, label: str, domain: Sequence[int]) -> None:
        index = self.cp.intvar(0, len(domain) - 1, name=label)
        self.sparse.add(name)
        self.variables[name] = index
        terms = [value * (index == place) for place, value in enumerate(domain) if value]
        self.values[name] = self.cp.sum(terms)

    def solution(self, found: Sequence[int]) -> list[int]:
        """The model's solution, from the values that were found for `variables`."""
        pairs = zip(self.domains, found, strict=True)
        return [self.domains[name][n] if name in self.sparse else n for name, n in pairs]

    def constraint(self, tree: Node) -> Any:
        """State a constraint. If it is small and has a sparse variable, it becomes a table.

        In that table, a sparse variable's column holds indexes into its domain.
        """
        names = scope(tree) if self.sparse else ()
        domains = [self.domains[name] for name in names]
        is_small = not self.sparse.isdisjoint(names) and prod(map(len, domains)) <= FEW_ROWS
        if not is_small or any(isinstance(part, Node) and part.op in NATIVE for part in walk(tree)):
            return self.state(tree)
        holds = checker(tree, {name: place for place, name in enumerate(names)})
        codes = [
            range(len(d)) if n in self.sparse else d for n, d in zip(names, domains, strict=True)
        ]
        rows = list(compress(product(*codes), map(holds, product(*domains))))
        return self.cp.Table([self.variables[name] for name in names], rows) if rows else False

    def among(self, variable: Any, values: Sequence[int]) -> Any:
        """The constraint that a variable has one of these values.

        If the values are sparse we use a table, since CPMpy would rule out each gap separately.
        """
        if variable.ub - variable.lb < 2 * len(values):
            return self.cp.InDomain(variable, list(values))
        return self.cp.Table([variable], [[value] for value in values])

    def new_variable(self, tree: Tree) -> Any:
        if isinstance(tree, str) and hasattr(self.values[tree], "lb"):
            return self.values[tree]
        if isinstance(tree, int):
            return self.cp.intvar(tree, tree)
        helper = self.cp.intvar(*self.state(tree).get_bounds())
        self.constraints.append(helper == self.state(tree))
        return helper

    def item(self, tree: Any, may_be_data: bool = True) -> Any:
        """Convert an argument of a constraint to a CPMpy variable, or leave it as plain data.

        An argument is never left as an expression, since CPMpy may simplify that to a truth value
        and then fail on it.
        """
        if isinstance(tree, list):
            return [self.item(each, may_be_data) for each in tree]
        if may_be_data and isinstance(tree, int | frozenset):
            return tree
        return self.variable_for(tree)

    def new_expression(self, tree: Tree) -> Any:
        if not isinstance(tree, Node):
            return self.values[tree] if isinstance(tree, str) else tree
        if tree.op in NATIVE:
            given = zip(GLOBALS[tree.op].parameters, map(unpacked, tree.args), strict=True)
            return NATIVE[tree.op](self.cp, *[self.item(arg, name in DATA) for name, arg in given])
        if self.sparse and tree.op == "all_different":
            return self.cp.all(list(map(self.state, differences(tree.args))))
        plain = PLAIN_ARGUMENTS.get(tree.op, 0)
        rest = self.item if tree.op in ("if", "element", "count") else self.state
        args = [*map(self.variable_for, tree.args[:plain]), *map(rest, tree.args[plain:])]
        if tree.op in ("//", "%"):
            divisor = args[1] if isinstance(args[1], int) else args[1].get_bounds()[1]
            self.largest_product = max(self.largest_product, args[0].ub * divisor)
        return self.basic(tree, args)

    def basic(self, node: Node, args: list[Any]) -> Any:
        """A basic operator, applied to arguments that are already in CPMpy's terms."""
        cp = self.cp
        match node.op:
            case "and":
                return cp.all(args)
            case "or":
                return cp.any(args)
            case "sum" | "min" | "max":
                return getattr(cp, node.op)(args)
            case "abs":
                return cp.abs(args[0])
            case "if":
                return cp.Element([args[2], args[1]], args[0])
            case "all_different":
                return cp.AllDifferent(args)
            case "count":
                return cp.Count(args[1:], args[0])
            case "element":
                return cp.Element(args[1:], args[0])
            case "in" if len(args) == 1:
                return self.among(args[0], sorted(value for (value,) in node.rows))
            case "in":
                return cp.Table(args, [list(row) for row in sorted(node.rows)])
        return OPERATORS[node.op](*args)
