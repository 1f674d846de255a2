"""A constraint as a small tree, and what the tree means.

A tree is an int, a variable's name, or a `Node`:

    op                 args
    sum                the terms; a - b is sum(a, neg(b))
    neg abs not        one
    * // %             two
    == != < <= > >=    two; a < b < c is and(a < b, b < c)
    and or             two or more, with Python's values and short circuit
    if                 the condition, the value if it holds, the value if not
    min max            one or more
    all_different      any number
    count              the value to look for, then the items
    element            the index, then the items
    in                 the items of a tuple, or one item; `rows` has the tuples of ints allowed

Those are the basic operators, which every solver of models takes. Any other op is a global
constraint (see `constraints/`), and its args may also be these:

    list               the items
    table              none; `rows` has tuples of ints, and None where any value will do

Only `and`, `or` and `if` leave arguments unevaluated. A constraint holds if its value is not 0. It
fails as a whole if it reaches a division by zero, or an index outside 0 to n-1.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Rows = frozenset[tuple[Any, ...]]
Bounds = tuple[int, int]  # the least and the greatest value


class Node(NamedTuple):
    """An operator applied to its arguments. Only `in` and `table` have rows."""

    op: str
    args: tuple[Tree, ...]
    rows: Rows = frozenset()


Tree = int | str | Node

COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# These operators have the value 0 or 1.
CONDITIONS = frozenset({*COMPARISONS, "not", "all_different", "in"})


def _element(values: list[int]) -> int:
    # A negative index is an error here, and does not count from the end as in Python.
    if values[0] < 0:
        raise IndexError
    return values[values[0] + 1]


_OF_ONE: Mapping[str, Callable[[int], int]] = {
    "neg": operator.neg,
    "abs": abs,
    "not": operator.not_,
}
_OF_TWO = {**COMPARISONS, "*": operator.mul, "//": operator.floordiv, "%": operator.mod}
_OF_MANY: Mapping[str, Callable[[list[int]], int]] = {
    "sum": sum,
    "min": min,
    "max": max,
    "all_different": lambda values: len(set(values)) == len(values),
    "count": lambda values: values.count(values[0]) - 1,
    "element": _element,
}


def walk(tree: Tree) -> Iterator[Tree]:
    """The tree and all its parts, from left to right."""
    stack = [tree]
    while stack:
        part = stack.pop()
        yield part
        if isinstance(part, Node):
            stack += reversed(part.args)


def scope(tree: Tree) -> tuple[str, ...]:
    """The variables that a tree names, each once."""
    return tuple(dict.fromkeys(part for part in walk(tree) if isinstance(part, str)))


def substituted(tree: Tree, replacements: Mapping[str, Tree]) -> Tree:
    """The tree with some of its variables replaced by other trees."""
    if isinstance(tree, str):
        return replacements.get(tree, tree)
    if isinstance(tree, int):
        return tree
    return Node(tree.op, tuple([substituted(arg, replacements) for arg in tree.args]), tree.rows)


def conjuncts(tree: Tree) -> Iterator[Tree]:
    """The parts of a constraint that must each hold: it is split at every top-level `and`."""
    if isinstance(tree, Node) and tree.op == "and":
        for arg in tree.args:
            yield from conjuncts(arg)
    else:
        yield tree


def unpacked(tree: Tree) -> Any:
    """An argument of a global constraint as a Python value: a list, a table's rows, or a tree."""
    if isinstance(tree, Node):
        if tree.op == "list":
            return [unpacked(item) for item in tree.args]
        if tree.op == "table":
            return tree.rows
    return tree


def checker(tree: Tree, places: Mapping[str, int] | None = None) -> Callable[[Any], bool]:
    """A function that tells whether a constraint of basic operators holds.

    It takes a mapping from names to values, or a sequence if `places` gives each name's position.
    """
    value = evaluator(tree, places)

    def holds(values: Any) -> bool:
        try:
            return value(values) != 0
        except (ZeroDivisionError, IndexError):
            return False

    return holds


def evaluator(tree: Tree, places: Mapping[str, int] | None = None) -> Callable[[Any], int]:
    """A function that computes a tree's value. It takes the variables' values as in `checker`.

    Where the value is undefined, the function raises ZeroDivisionError or IndexError.
    """
    if isinstance(tree, int):
        return lambda values: tree
    if isinstance(tree, str):
        return operator.itemgetter(tree if places is None else places[tree])
    op, rows = tree.op, tree.rows
    parts = [evaluator(arg, places) for arg in tree.args]
    if op in _OF_ONE:
        of_one = _OF_ONE[op]
        (only,) = parts
        return lambda values: of_one(only(values))
    if op in _OF_TWO:
        of_two = _OF_TWO[op]
        left, right = parts
        return lambda values: of_two(left(values), right(values))
    if op in _OF_MANY:
        of_many = _OF_MANY[op]
        return lambda values: of_many([part(values) for part in parts])
    if op == "in":
        return lambda values: tuple([part(values) for part in parts]) in rows
    if op == "if":
        condition, then, otherwise = parts
        return lambda values: then(values) if condition(values) else otherwise(values)
    if op not in ("and", "or"):
        raise ValueError(f"{op!r} is not a basic operator")
    decisive = op == "or"  # the truth value at which evaluation stops

    def first_decisive(values: Any) -> int:
        for part in parts:
            value = part(values)
            if bool(value) is decisive:
                break
        return value

    return first_decisive


def bounds(op: str, args: Sequence[Bounds]) -> Bounds:
    """Bounds on a node's value, from those of its arguments. They need not be the tightest."""
    if op in CONDITIONS:
        return 0, 1
    if op == "count":
        return 0, len(args) - 1
    lows, highs = [low for low, _ in args], [high for _, high in args]
    match op:
        case "sum":
            return sum(lows), sum(highs)
        case "neg":
            return -highs[0], -lows[0]
        case "abs":
            return max(0, lows[0], -highs[0]), max(highs[0], -lows[0])
        case "min":
            return min(lows), min(highs)
        case "max":
            return max(lows), max(highs)
        case "*":
            corners = [a * b for a in args[0] for b in args[1]]
        case "//":
            divisors = [b for b in (*args[1], -1, 1) if b and lows[1] <= b <= highs[1]]
            corners = [a // b for a in args[0] for b in divisors] or [0]
        case "%":
            corners = [min(0, lows[1] + 1), max(0, highs[1] - 1)]
        case "if" | "element":
            corners = lows[1:] + highs[1:]
        case "and" | "or":  # The value is one of the arguments.
            corners = lows + highs
        case _:
            raise ValueError(f"{op!r} is not a basic operator")
    return min(corners), max(corners)
