"""Building trees in code. What is plain from numbers alone is worked out at once.

So a part may be dropped, and its division by zero with it. Use `Node` itself where that matters.
"""

from collections.abc import Callable, Iterable
from typing import Any

from solvers.problems.expression import COMPARISONS, Bounds, Node, Tree


def call(name: str, *args: Any) -> Node:
    """A global constraint, as in `call("circuit", [a, b, c])`. A table is a frozenset of rows."""
    return Node(name, tuple(map(_packed, args)))


def _packed(arg: Any) -> Tree:
    if isinstance(arg, frozenset):
        return Node("table", (), arg)
    return arg if isinstance(arg, int | str | Node) else Node("list", tuple(map(_packed, arg)))


def relation(left: Tree, op: str, right: Tree) -> Tree:
    if isinstance(left, int) and isinstance(right, int):
        return int(COMPARISONS[op](left, right))
    return Node(op, (left, right))


def between(low: Tree, item: Tree, high: Tree) -> Tree:
    """Both ends are included."""
    return all_of([relation(low, "<=", item), relation(item, "<=", high)])


def member(item: Tree, values: Iterable[int]) -> Tree:
    rows = frozenset((value,) for value in values)
    return int((item,) in rows) if isinstance(item, int) or not rows else Node("in", (item,), rows)


def negation(condition: Tree) -> Tree:
    return int(not condition) if isinstance(condition, int) else Node("not", (condition,))


def all_of(conditions: Iterable[Tree]) -> Tree:
    """Of trees whose values are 0 or 1."""
    return _joined("and", 0, conditions)


def any_of(conditions: Iterable[Tree]) -> Tree:
    return _joined("or", 1, conditions)


def _joined(op: str, decisive: int, conditions: Iterable[Tree]) -> Tree:
    left = tuple(condition for condition in conditions if condition != 1 - decisive)
    if decisive in left:
        return decisive
    return Node(op, left) if len(left) > 1 else left[0] if left else 1 - decisive


def choice(condition: Tree, then: Tree, otherwise: Tree) -> Tree:
    if isinstance(condition, int):
        return then if condition else otherwise
    return Node("if", (condition, then, otherwise))


def total(terms: Iterable[Tree]) -> Tree:
    every = list(terms)
    left: list[Tree] = [term for term in every if not isinstance(term, int)]
    if constant := sum(term for term in every if isinstance(term, int)):
        left.append(constant)
    return Node("sum", tuple(left)) if len(left) > 1 else left[0] if left else 0


def product(left: Tree, right: Tree) -> Tree:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    if 0 in (left, right):
        return 0
    return right if left == 1 else left if right == 1 else Node("*", (left, right))


def negative(tree: Tree) -> Tree:
    return -tree if isinstance(tree, int) else Node("neg", (tree,))


def truncated(op: str, a: Tree, b: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """`//` or `%` rounding towards zero, as in XCSP3, MiniZinc and CP-SAT. Ours round down."""
    a_below, b_below = (
        1 if high < 0 else relation(x, "<", 0) if low < 0 else 0
        for x, (low, high) in ((a, bounds(a)), (b, bounds(b)))
    )
    size = Node(op, (Node("abs", (a,)) if a_below else a, Node("abs", (b,)) if b_below else b))
    below = relation(a_below, "!=", b_below) if b_below and op == "//" else a_below
    return choice(below, negative(size), size)


def element(items: Iterable[Tree], index: Tree) -> Node:
    return Node("element", (index, *items))


def count(items: Iterable[Tree], value: Tree) -> Tree:
    args = (value, *items)
    return Node("count", args) if len(args) > 1 else 0
