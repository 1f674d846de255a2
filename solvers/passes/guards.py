"""The condition under which a tree has a value, and meets no division by zero or bad index."""

from collections.abc import Callable

from solvers.problems.building import all_of, any_of, between, choice, negation, relation
from solvers.problems.expression import Bounds, Node, Tree


def guard(tree: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """It is 1 for a tree that always has one. The guard itself always has a value."""
    if not isinstance(tree, Node):
        return 1
    guards = [guard(arg, bounds) for arg in tree.args]
    match tree.op, tree.args:
        case "//" | "%", [_, divisor]:
            low, high = bounds(divisor)
            guards.append(1 if low > 0 or high < 0 else relation(divisor, "!=", 0))
        case "element", [index, *items]:
            low, high = bounds(index)
            guards.append(1 if 0 <= low <= high < len(items) else between(0, index, len(items) - 1))
        case _ if guards.count(1) == len(guards):
            return 1
        case "if", [condition, *_]:
            ways = any_of([negation(condition), guards[1]]), any_of([condition, guards[2]])
            guards[1:] = ways
        case "and" | "or", args:  # an argument is reached only if none before it decides
            stops = [arg if tree.op == "or" else negation(arg) for arg in args]
            guards = [any_of([*stops[:n], own]) for n, own in enumerate(guards) if own != 1]
    return all_of(guards)


def guarded(tree: Tree, bounds: Callable[[Tree], Bounds]) -> Tree:
    """A tree that always has a value, which is this tree's wherever that has one."""
    return choice(guard(tree, bounds), tree, bounds(tree)[0])
