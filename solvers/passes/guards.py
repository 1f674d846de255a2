"""Produces a tree's *guard*: the condition under which the tree is defined.

A tree is undefined where evaluating it reaches a division by zero or an index out of range. A guard
is always defined itself, and is the constant 1 for a tree that plainly cannot be undefined.
"""

from collections.abc import Callable

from solvers.problems.building import all_of, any_of, between, choice, negation, relation
from solvers.problems.expression import Bounds, Node, Tree


def guard(tree: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """The guard of a tree. `bounds` lets it leave out the tests that cannot fail."""
    if not isinstance(tree, Node):
        return 1
    guards = [guard(arg, bounds) for arg in tree.args]
    match tree.op, tree.args:
        case "//" | "%", [_, divisor]:
            low, high = bounds(divisor)
            if low <= 0 <= high:
                guards.append(relation(divisor, "!=", 0))
        case "element", [index, *items]:
            low, high = bounds(index)
            if not 0 <= low <= high < len(items):
                guards.append(between(0, index, len(items) - 1))
        case _ if guards.count(1) == len(guards):
            return 1
        case "if", [condition, *_]:  # only the branch that is taken must be defined
            guards[1] = any_of([negation(condition), guards[1]])
            guards[2] = any_of([condition, guards[2]])
        case "and" | "or", args:  # an argument is reached only if none before it decides
            stops = [arg if tree.op == "or" else negation(arg) for arg in args]
            guards = [any_of([*stops[:n], own]) for n, own in enumerate(guards) if own != 1]
    return all_of(guards)


def guarded(tree: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """A tree that is always defined, and that equals this tree wherever that is defined."""
    return choice(guard(tree, bounds), tree, bounds(tree)[0])
