"""A model's constraints, rewritten to mean the same in any constraint language.

Languages differ in how they round a negative quotient, in what a division by zero or an index out
of range does, and in whether a number may stand for a truth value. None of those is left here:

- `//` and `%` have a dividend of 0 or more and a divisor of 1 or more, and an index is in range;
- the trees, and the arguments of `and`, `or`, `not` and the first of `if`, are conditions;
- every basic node has a variable below it, and no tree is an `and`.

Global constraints must have been through `decomposed`. Those that it kept stay as they are.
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
    tree: Tree
    low: int
    high: int


def portable(model: Model) -> Iterator[Node]:
    """Conditions on the model's own variables that have exactly its solutions."""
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
                yield Node("<", (name, values[0]))  # not every language has a word for false


def portable_objective(model: Model) -> Tree:
    """It has the objective's value in every solution. It may be a lone number."""
    assert model.objective
    return _rewritten(model.objective.tree, Checker(model.variables)).tree


def _number(value: int) -> Bounded:
    return Bounded(int(value), int(value), int(value))


FALSE, TRUE = ZERO, ONE = _number(0), _number(1)


def _rewritten(tree: Tree, checker: Checker) -> Bounded:
    """Where Python would give it no value, it gets any: the guard rules that out."""
    if not isinstance(tree, Node):
        return _number(tree) if isinstance(tree, int) else Bounded(tree, *checker.ends[tree])
    args = [_rewritten(arg, checker) for arg in tree.args]
    match op := tree.op:
        case "and" | "or":
            return _short_circuit(op, args)
        case "if":
            return _if(_truth(args[0]), args[1], args[2])
        case "not":
            return _not(_truth(args[0]))
        case "//" | "%":
            return _divided(op, *args)
        case "element":
            index, last = args[0], _number(len(args) - 2)
            index = _node("max", [index, ZERO]) if index.low < 0 else index
            index = _node("min", [index, last]) if index.high > last.high else index
            return args[1 + index.low] if index.low == index.high else _node(op, [index, *args[1:]])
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
            is_number = op in GLOBALS and not is_condition(node)
            return Bounded(node, *(checker.bounds(tree) if is_number else (0, 1)))
    return _node(op, args, tree.rows)


def _short_circuit(op: str, args: list[Bounded]) -> Bounded:
    """Python stops at the first decisive argument, and gives that argument's value."""
    if all(arg.low >= 0 and arg.high <= 1 for arg in args):
        decisive, idle = (TRUE, FALSE) if op == "or" else (FALSE, TRUE)
        tests = [test for arg in args if (test := _truth(arg)) != idle]
        if decisive in tests:
            return decisive
        return _node(op, tests) if len(tests) > 1 else (tests or [idle])[0]
    value = args[-1]
    for arg in args[-2::-1]:
        value = _if(_truth(arg), arg, value) if op == "or" else _if(_truth(arg), value, ZERO)
    return value


def _divided(op: str, dividend: Bounded, divisor: Bounded) -> Bounded:
    """No value on the way is larger than the operands, so nothing overflows that they do not."""
    flipped = _is_negative(divisor)
    dividend = _if(flipped, _node("neg", [dividend]), dividend)  # a // b is -a // -b
    if divisor.low < 1:
        divisor = _node("max", [_node("abs", [divisor]), ONE])
    # With b above 0 and a below, a // b is -1 - (-1 - a) // b, and a % b is b - 1 - (-1 - a) % b.
    below = _is_negative(dividend)
    if dividend.low < 0:
        dividend = _node("max", [dividend, _mirrored(dividend), ZERO])
    result = _node(op, [dividend, divisor])
    if op == "//":
        return _if(below, _mirrored(result), result)
    result = _if(below, _node("sum", [divisor, _mirrored(result)]), result)
    return _if(flipped, _node("neg", [result]), result)


def _is_negative(value: Bounded) -> Bounded:
    return FALSE if value.low >= 0 else TRUE if value.high < 0 else _node("<", [value, ZERO])


def _mirrored(value: Bounded) -> Bounded:
    return _node("sum", [_node("neg", [value]), _number(-1)])


def _node(op: str, args: Sequence[Bounded], rows: Rows = frozenset()) -> Bounded:
    node = Node(op, tuple([arg.tree for arg in args]), rows)
    if all(isinstance(arg, int) for arg in node.args):
        return _number(evaluator(node)({}))
    low, high = bounds(op, [arg[1:] for arg in args])
    return _number(low) if low == high else Bounded(node, low, high)


def _truth(value: Bounded) -> Bounded:
    if value.low > 0 or value.high < 0:
        return TRUE
    tree = value.tree
    return value if isinstance(tree, Node) and is_condition(tree) else _node("!=", [value, ZERO])


def is_condition(node: Node) -> bool:
    """Of a portable tree."""
    if node.op in GLOBALS:
        return not issubclass(GLOBALS[node.op], GlobalNumber)
    return node.op in CONDITIONS or node.op in ("and", "or")


def _not(test: Bounded) -> Bounded:
    return _node("not", [test])


def _if(test: Bounded, then: Bounded, otherwise: Bounded) -> Bounded:
    if isinstance(test.tree, int):
        return then if test.tree else otherwise
    return _node("if", [test, then, otherwise])
