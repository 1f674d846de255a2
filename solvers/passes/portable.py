"""Produces *portable constraints*: ones that mean the same in any constraint language.

Languages differ in how they round a negative quotient, in what a division by zero or an index out
of range does, and in whether a number may stand for a truth value. In portable constraints:

- `//` and `%` have a dividend of 0 or more and a divisor of 1 or more, and an index is in range;
- the trees, and the arguments of `and`, `or`, `not` and the first of `if`, are conditions;
- every basic node has a variable below it, and no tree is an `and`.

The model must have been through `decomposed` first. The global constraints that were kept there
stay as they are.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solvers.passes.guards import guard
from solvers.problems.checking import Checker
from solvers.problems.constraints.base import GLOBALS, GlobalNumber
from solvers.problems.expression import (
    COMPARISONS,
    CONDITIONS,
    Node,
    Rows,
    Tree,
    bounds,
    conjuncts,
    evaluator,
)
from solvers.problems.model import Model


class Bounded(NamedTuple):
    """A portable tree, with bounds on its value."""

    tree: Tree
    low: int
    high: int


def portable(model: Model) -> Iterator[Node]:
    """The model's constraints in portable form, with the same variables and the same solutions."""
    checker = Checker(model.variables)
    parts = [part for tree in model.trees for part in conjuncts(tree)]
    guards = [guard(part, checker.bounds) for part in parts]
    if model.objective:
        guards.append(guard(model.objective.tree, checker.bounds))
    for part in [*(each for each in guards if each != 1), *parts]:
        for condition in conjuncts(_truth(_rewritten(part, checker)).tree):
            if isinstance(condition, Node):
                yield condition
            elif not condition:
                name, values = next(iter(model.variables.items()))
                # Not every target language has a constant for false, so we state a comparison that
                # cannot hold.
                yield Node("<", (name, values[0]))


def portable_objective(model: Model) -> Tree:
    """The objective in portable form, with the same value in every solution. It may be constant."""
    assert model.objective
    return _rewritten(model.objective.tree, Checker(model.variables)).tree


def _number(value: int) -> Bounded:
    return Bounded(int(value), int(value), int(value))


FALSE = ZERO = _number(0)
TRUE = ONE = _number(1)


def _rewritten(tree: Tree, checker: Checker) -> Bounded:
    """Rewrite a tree in portable form.

    Where the tree is undefined, the result may have any value, since the tree's guard rules those
    assignments out.
    """
    if isinstance(tree, int):
        return _number(tree)
    if isinstance(tree, str):
        return Bounded(tree, *checker.ends[tree])
    op = tree.op
    args = [_rewritten(arg, checker) for arg in tree.args]
    match op:
        case "and" | "or":
            return _short_circuit(op, args)
        case "if":
            return _if(_truth(args[0]), args[1], args[2])
        case "not":
            return _not(_truth(args[0]))
        case "//" | "%":
            return _divided(op, *args)
        case "element":
            return _element(args[0], args[1:])
        case "sum" | "min" | "max" if len(args) == 1:
            return args[0]
        case "all_different" if len(args) < 2:
            return TRUE
        case "all_different" if len(set(args)) < len(args):
            return FALSE
        case _ if op in COMPARISONS and args[0] == args[1]:
            return _node(op, [ZERO, ZERO])
        case "in" if not tree.rows:
            return FALSE
        case _ if op in GLOBALS or op in ("list", "table"):
            node = Node(op, tuple([arg.tree for arg in args]), tree.rows)
            if op in GLOBALS and not is_condition(node):
                return Bounded(node, *checker.bounds(tree))
            return Bounded(node, 0, 1)
    return _node(op, args, tree.rows)


def _element(index: Bounded, items: list[Bounded]) -> Bounded:
    """The item at an index, which is first clamped into range."""
    last = len(items) - 1
    if index.low < 0:
        index = _node("max", [index, ZERO])
    if index.high > last:
        index = _node("min", [index, _number(last)])
    if index.low == index.high:
        return items[index.low]
    return _node("element", [index, *items])


def _short_circuit(op: str, args: list[Bounded]) -> Bounded:
    """An `and` or an `or`. As in Python, its value is that of the first decisive argument."""
    if all(arg.low >= 0 and arg.high <= 1 for arg in args):
        return _connective(op, args)
    value = args[-1]
    for arg in reversed(args[:-1]):
        if_true, if_false = (arg, value) if op == "or" else (value, ZERO)
        value = _if(_truth(arg), if_true, if_false)
    return value


def _connective(op: str, args: list[Bounded]) -> Bounded:
    """An `and` or an `or` whose arguments are all 0 or 1."""
    decisive, neutral = (TRUE, FALSE) if op == "or" else (FALSE, TRUE)
    tests = [test for test in map(_truth, args) if test != neutral]
    if decisive in tests:
        return decisive
    if not tests:
        return neutral
    if len(tests) == 1:
        return tests[0]
    return _node(op, tests)


def _divided(op: str, dividend: Bounded, divisor: Bounded) -> Bounded:
    """Python's `//` or `%`, in terms of a division of numbers that are not negative.

    No intermediate value is larger than the operands, so nothing overflows unless they do.
    """
    flipped = _is_negative(divisor)
    dividend = _if(flipped, _node("neg", [dividend]), dividend)  # a // b is -a // -b
    if divisor.low < 1:
        divisor = _node("max", [_node("abs", [divisor]), ONE])
    # If b > 0 and a < 0, then a // b is -1 - (-1 - a) // b, and a % b is b - 1 - (-1 - a) % b.
    below = _is_negative(dividend)
    if dividend.low < 0:
        dividend = _node("max", [dividend, _mirrored(dividend), ZERO])
    result = _node(op, [dividend, divisor])
    if op == "//":
        return _if(below, _mirrored(result), result)
    result = _if(below, _node("sum", [divisor, _mirrored(result)]), result)
    return _if(flipped, _node("neg", [result]), result)


def _is_negative(value: Bounded) -> Bounded:
    if value.low >= 0:
        return FALSE
    if value.high < 0:
        return TRUE
    return _node("<", [value, ZERO])


def _mirrored(value: Bounded) -> Bounded:
    """The value `-1 - value`, which maps the negative numbers onto the others."""
    return _node("sum", [_node("neg", [value]), _number(-1)])


def _node(op: str, args: Sequence[Bounded], rows: Rows = frozenset()) -> Bounded:
    """A node with its bounds, or a constant if it can have only one value."""
    node = Node(op, tuple([arg.tree for arg in args]), rows)
    if all(isinstance(arg, int) for arg in node.args):
        return _number(evaluator(node)({}))
    low, high = bounds(op, [arg[1:] for arg in args])
    return _number(low) if low == high else Bounded(node, low, high)


def _truth(value: Bounded) -> Bounded:
    """The condition that a value is not 0."""
    if value.low > 0 or value.high < 0:
        return TRUE
    if isinstance(value.tree, Node) and is_condition(value.tree):
        return value
    return _node("!=", [value, ZERO])


def is_condition(node: Node) -> bool:
    """Whether a node of a portable tree is a truth value, and not a number."""
    if node.op in GLOBALS:
        return not issubclass(GLOBALS[node.op], GlobalNumber)
    return node.op in CONDITIONS or node.op in ("and", "or")


def _not(test: Bounded) -> Bounded:
    return _node("not", [test])


def _if(test: Bounded, then: Bounded, otherwise: Bounded) -> Bounded:
    if isinstance(test.tree, int):
        return then if test.tree else otherwise
    return _node("if", [test, then, otherwise])
