"""Functions that build trees, and fold constants as they do so.

Folding can drop a subtree, and with it a division by zero that would have made the constraint fail.
Use `Node` directly where that matters.
"""

from collections.abc import Callable, Iterable
from typing import Any

from solvers.problems.expression import COMPARISONS, Bounds, Node, Tree


def call(name: str, *args: Any) -> Node:
    """A global constraint, as in `call("circuit", [a, b, c])`. A table is a frozenset of rows."""
    return Node(name, tuple(map(_packed, args)))


def _packed(arg: Any) -> Tree:
    """The reverse of `unpacked`."""
    if isinstance(arg, frozenset):
        return Node("table", (), arg)
    if isinstance(arg, int | str | Node):
        return arg
    return Node("list", tuple(map(_packed, arg)))


def relation(left: Tree, op: str, right: Tree) -> Tree:
    if isinstance(left, int) and isinstance(right, int):
        return int(COMPARISONS[op](left, right))
    return Node(op, (left, right))


def between(low: Tree, item: Tree, high: Tree) -> Tree:
    """The condition `low <= item <= high`."""
    return all_of([relation(low, "<=", item), relation(item, "<=", high)])


def member(item: Tree, values: Iterable[int]) -> Tree:
    rows = frozenset((value,) for value in values)
    if isinstance(item, int) or not rows:
        return int((item,) in rows)
    return Node("in", (item,), rows)


def negation(condition: Tree) -> Tree:
    if isinstance(condition, int):
        return int(not condition)
    return Node("not", (condition,))


def all_of(conditions: Iterable[Tree]) -> Tree:
    """The conjunction of trees whose values are 0 or 1."""
    return _joined("and", 0, conditions)


def any_of(conditions: Iterable[Tree]) -> Tree:
    """The disjunction of trees whose values are 0 or 1."""
    return _joined("or", 1, conditions)


def _joined(op: str, decisive: int, conditions: Iterable[Tree]) -> Tree:
    """Join conditions with `and` or `or`. One with the `decisive` value settles the whole."""
    neutral = 1 - decisive
    kept = tuple(condition for condition in conditions if condition != neutral)
    if decisive in kept:
        return decisive
    if not kept:
        return neutral
    if len(kept) == 1:
        return kept[0]
    return Node(op, kept)


def choice(condition: Tree, then: Tree, otherwise: Tree) -> Tree:
    if isinstance(condition, int):
        return then if condition else otherwise
    return Node("if", (condition, then, otherwise))


def total(terms: Iterable[Tree]) -> Tree:
    every = list(terms)
    kept: list[Tree] = [term for term in every if not isinstance(term, int)]
    constant = sum(term for term in every if isinstance(term, int))
    if constant or not kept:
        kept.append(constant)
    if len(kept) == 1:
        return kept[0]
    return Node("sum", tuple(kept))


def product(left: Tree, right: Tree) -> Tree:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    if 0 in (left, right):
        return 0
    if left == 1:
        return right
    if right == 1:
        return left
    return Node("*", (left, right))


def negative(tree: Tree) -> Tree:
    return -tree if isinstance(tree, int) else Node("neg", (tree,))


def truncated(op: str, a: Tree, b: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """`//` or `%` rounding towards zero, as in XCSP3, MiniZinc and CP-SAT. Ours round down."""
    a_is_negative = _is_negative(a, bounds(a))
    b_is_negative = _is_negative(b, bounds(b))
    dividend = a if a_is_negative == 0 else Node("abs", (a,))
    divisor = b if b_is_negative == 0 else Node("abs", (b,))
    magnitude = Node(op, (dividend, divisor))
    # A remainder has the sign of the dividend. A quotient is negative if the two signs differ.
    is_negative = a_is_negative
    if op == "//" and b_is_negative != 0:
        is_negative = relation(a_is_negative, "!=", b_is_negative)
    return choice(is_negative, negative(magnitude), magnitude)


def _is_negative(tree: Tree, bounds: Bounds) -> Tree:
    """The condition `tree < 0`, or 0 or 1 if the bounds decide it."""
    low, high = bounds
    if high < 0:
        return 1
    if low >= 0:
        return 0
    return relation(tree, "<", 0)


def element(items: Iterable[Tree], index: Tree) -> Node:
    return Node("element", (index, *items))


def count(items: Iterable[Tree], value: Tree) -> Tree:
    args = (value, *items)
    return Node("count", args) if len(args) > 1 else 0
