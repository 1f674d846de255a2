"""A model's constraints, rewritten to mean the same in any constraint language.

Languages differ in how they round a negative quotient, in what a division by zero or an index out
of range does, and in whether a number may stand for a truth value. None of those is left here:

- `//` and `%` have a dividend of 0 or more and a divisor of 1 or more, and an index is in range;
- the trees, and the arguments of `and`, `or`, `not` and the first of `if`, are conditions;
- every node has a variable below it, and no tree is an `and`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solvers.problems.expression import COMPARISONS, CONDITIONS, Node, Rows, Tree, bounds, evaluator
from solvers.problems.model import Model


class Bounded(NamedTuple):
    tree: Tree
    low: int
    high: int


def portable(model: Model) -> Iterator[Node]:
    """Conditions on the model's own variables that have exactly its solutions."""
    variables = {name: Bounded(name, d[0], d[-1]) for name, d in model.variables.items()}

    def rewrite(tree: Tree) -> tuple[Bounded, Bounded]:
        """The tree's value, and the condition under which Python gets as far as a value."""
        if not isinstance(tree, Node):
            return (_number(tree) if isinstance(tree, int) else variables[tree]), TRUE
        parts = [rewrite(arg) for arg in tree.args]
        return _rewritten(tree, [value for value, _ in parts], [safe for _, safe in parts])

    for constraint in (part for tree in model.trees for part in _conjuncts(tree)):
        value, safe = rewrite(constraint)
        for condition in _conjuncts(_logic("and", [safe, value]).tree):
            if isinstance(condition, Node):
                yield condition
            elif not condition:
                first = next(iter(variables.values()))
                yield Node("<", (first.tree, first.low))  # not every language has a word for false


def _conjuncts(tree: Tree) -> Iterator[Tree]:
    if isinstance(tree, Node) and tree.op == "and":
        for arg in tree.args:
            yield from _conjuncts(arg)
    else:
        yield tree


def _number(value: int) -> Bounded:
    return Bounded(int(value), int(value), int(value))


FALSE, TRUE = ZERO, ONE = _number(0), _number(1)


def _rewritten(node: Node, args: list[Bounded], safe: list[Bounded]) -> tuple[Bounded, Bounded]:
    match node.op:
        case "and" | "or":
            return _short_circuit(node.op, args, safe)
        case "if":
            test = _truth(args[0])
            guards = [safe[0], _logic("or", [_not(test), safe[1]]), _logic("or", [test, safe[2]])]
            return _if(test, args[1], args[2]), _logic("and", guards)
        case "not":
            value = _not(_truth(args[0]))
        case "//" | "%":
            value = _divided(node.op, *args)
            safe.append(_truth(args[1]))
        case "element":
            index, last = args[0], _number(len(args) - 2)
            if index.low < 0:
                safe.append(_node(">=", [index, ZERO]))
                index = _node("max", [index, ZERO])
            if index.high > last.high:
                safe.append(_node("<=", [index, last]))
                index = _node("min", [index, last])
            fixed = index.low == index.high
            value = args[1 + index.low] if fixed else _node("element", [index, *args[1:]])
        case "sum" | "min" | "max" if len(args) == 1:
            value = args[0]
        case "all_different" if len(args) < 2:
            value = TRUE
        case "all_different" if len(set(args)) < len(args):
            value = FALSE
        case op if op in COMPARISONS and args[0] == args[1]:
            value = _node(op, [ZERO, ZERO])
        case "in" if not node.rows:
            value = FALSE
        case _:
            value = _node(node.op, args, node.rows)
    return value, _logic("and", safe)


def _short_circuit(op: str, args: list[Bounded], safe: list[Bounded]) -> tuple[Bounded, Bounded]:
    """Python stops at the first decisive argument, and gives that argument's value."""
    tests = [_truth(arg) for arg in args]
    stops = tests if op == "or" else [_not(test) for test in tests]
    guards = [_logic("or", [*stops[:n], guard]) for n, guard in enumerate(safe) if guard != TRUE]
    if all(arg.low >= 0 and arg.high <= 1 for arg in args):
        return _logic(op, tests), _logic("and", guards)
    value = args[-1]
    for stop, arg in zip(stops[-2::-1], args[-2::-1], strict=True):
        value = _if(stop, arg, value)
    return value, _logic("and", guards)


def _divided(op: str, dividend: Bounded, divisor: Bounded) -> Bounded:
    flipped = FALSE if divisor.low >= 0 else _node("<", [divisor, ZERO])
    dividend = _if(flipped, _node("neg", [dividend]), dividend)  # a // b is -a // -b
    if divisor.low < 1:
        divisor = _node("max", [_node("abs", [divisor]), ONE])
    lift = _number(max(0, -(dividend.low // divisor.low)))  # divisors that make it 0 or more
    if lift.high:
        dividend = _node("sum", [dividend, _node("*", [lift, divisor])])
    result = _node(op, [dividend, divisor])
    if op == "%":
        return _if(flipped, _node("neg", [result]), result)
    return _node("sum", [result, _number(-lift.high)]) if lift.high else result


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
    if isinstance(tree, Node) and (tree.op in CONDITIONS or tree.op in ("and", "or")):
        return value
    return _node("!=", [value, ZERO])


def _not(test: Bounded) -> Bounded:
    return _node("not", [test])


def _if(test: Bounded, then: Bounded, otherwise: Bounded) -> Bounded:
    if isinstance(test.tree, int):
        return then if test.tree else otherwise
    return _node("if", [test, then, otherwise])


def _logic(op: str, args: Sequence[Bounded]) -> Bounded:
    decisive, idle = (TRUE, FALSE) if op == "or" else (FALSE, TRUE)
    tests = [test for arg in args if arg is not idle and (test := _truth(arg)) != idle]
    if decisive in tests:
        return decisive
    return _node(op, tests) if len(tests) > 1 else (tests or [idle])[0]
