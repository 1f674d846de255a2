"""The operators of XCSP3's expressions, each turned into one of our expression trees."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

from solvers.problems.building import (
    all_of,
    any_of,
    between,
    member,
    negative,
    relation,
    total,
    truncated,
)
from solvers.problems.expression import Bounds, Node, Tree

RELATIONS = {"lt": "<", "le": "<=", "ge": ">=", "gt": ">", "eq": "==", "ne": "!="}
ARITIES = {
    **dict.fromkeys(["neg", "abs", "sqr", "not"], range(1, 2)),
    **dict.fromkeys(["sub", "div", "mod", "pow", "dist", "imp"], range(2, 3)),
    **dict.fromkeys(["lt", "le", "ge", "gt", "in", "notin"], range(2, 3)),
    **dict.fromkeys(["add", "mul", "min", "max", "and", "or", "xor"], range(1, 2**62)),
    **dict.fromkeys(["eq", "ne", "iff"], range(2, 2**62)),
    "if": range(3, 4),
    "set": range(2**62),
}


def operation(name: str, operands: Sequence[Tree], bounds: Callable[[Tree], Bounds]) -> Tree:
    if len(operands) not in ARITIES[name]:
        raise ValueError(f"the operator {name} cannot take {len(operands)} operands")
    if name == "set":
        return Node("list", tuple(operands))
    a, b = operands[0], operands[-1]
    match name:
        case "neg":
            return negative(a)
        case "add":
            return Node("sum", tuple(operands))
        case "sub":
            return Node("sum", (a, negative(b)))
        case "dist":
            return Node("abs", (operation("sub", operands, bounds),))
        case "sqr":
            return Node("*", (a, a))
        case "mul":
            return reduce(lambda left, right: Node("*", (left, right)), operands)
        case "div" | "mod":
            return truncated("//" if name == "div" else "%", a, b, bounds)
        case "pow" if bounds(b)[0] < 0:
            raise ValueError("pow is not supported with an exponent that can be negative")
        case "pow":
            return Node("power", (a, b))
        case "eq" | "iff":
            return all_of(Node("==", pair) for pair in pairwise(operands))
        case "ne" if len(operands) > 2:
            return Node("all_different", tuple(operands))
        case "in" | "notin":
            if not (isinstance(b, Node) and b.op == "list"):
                raise ValueError(f"{name} needs a set, as in {name}(x,set(1,2))")
            return one_of(a, b.args) if name == "in" else Node("not", (one_of(a, b.args),))
        case "xor":
            return Node("==", (Node("%", (total(operands), 2)), 1))
        case "imp":
            return Node("or", (Node("not", (a,)), b))
        case "and" | "or" if len(operands) == 1:
            return a
    return Node(RELATIONS.get(name, name), tuple(operands))


def one_of(item: Tree, values: Sequence[Tree | range]) -> Tree:
    """The condition that an item equals one of some values, or lies in one of some ranges."""
    cases = [member(item, [value for value in values if isinstance(value, int)])]
    for value in values:
        if isinstance(value, range):
            cases.append(between(value.start, item, value.stop - 1))
        elif not isinstance(value, int):
            cases.append(relation(item, "==", value))
    return any_of(cases)
