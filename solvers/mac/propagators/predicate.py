"""Checks any constraint by evaluating it. Backtracking and forward checking use only this.

A constraint is checked when all its variables have been guessed. With forward checking, as soon as
only one variable is left, that variable loses the values with which the constraint would be false.

The constraint is a program for a stack machine, in which an operator follows its arguments.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from solvers.mac.domains import after, contains, high, low, remove
from solvers.mac.native import compiled, inlined, propagator
from solvers.mac.network import LIMIT, Network
from solvers.mac.store import BOUNDS, GUESSED, NARROW, Store
from solvers.problems.expression import Rows, Tree

UNDEFINED = -4 * LIMIT  # the value of a division by zero, or of an item that is not there

NAMES = "number variable sum neg abs not * // % == != < <= > >= min max all_different count element in if and or"  # noqa: E501
CODES = {name: code for code, name in enumerate(NAMES.split())}
NUMBER, VARIABLE, SUM, NEG, ABS, NOT, TIMES, DIV, MOD, EQ, NE, LT, LE, GT, GE = range(15)
MIN, MAX, DIFFERENT, COUNT, ELEMENT, IN, IF, AND, OR = range(15, 24)

# A step is an operator, its number of arguments, and its constant, variable or table if it has one.
Step = tuple[int, int, int | Rows]
FORWARD, LENGTH, STEPS, VARIABLES = 0, 1, 2, 3


def program(tree: Tree, places: Mapping[str, int]) -> list[Step]:
    """A tree as steps for the stack machine. `places` gives each variable's number."""
    if isinstance(tree, int):
        return [(NUMBER, 0, tree)]
    if isinstance(tree, str):
        return [(VARIABLE, 0, places[tree])]
    steps = [step for arg in tree.args for step in program(arg, places)]
    return [*steps, (CODES[tree.op], len(tree.args), tree.rows if tree.op == "in" else 0)]


def post(network: Network, steps: Sequence[Step], xs: Sequence[int], forward: bool) -> int:
    def table(rows: Rows) -> int:
        ordered = np.array(sorted(rows), np.int64).ravel()
        return network.put(np.concatenate([[len(rows)], ordered]))

    arguments = [forward, len(xs), len(steps), *xs]
    for op, length, detail in steps:
        if not isinstance(detail, int):
            detail = network.once(detail, lambda: table(detail))  # type: ignore[arg-type]  # noqa: B023
        arguments += op, length, detail
    watches = [(x, BOUNDS) for x in xs]
    scratch = len(xs) + len(steps) + 2
    idempotent = not forward or all(map(network.is_narrow, xs))
    return network.add(propagate, arguments, watches, idempotent=idempotent, scratch=scratch)


@inlined
def _is_row(s: Store, table: int, first: int, width: int) -> bool:
    """Whether the values on the stack from `first` are a row of a table, by binary search."""
    begin, end = 0, s.cells[table]
    while begin < end:
        middle, difference = (begin + end) >> 1, 0
        for column in range(width):
            difference = s.scratch[first + column] - s.cells[table + 1 + middle * width + column]
            if difference:
                break
        if not difference:
            return True
        begin, end = (middle + 1, end) if difference > 0 else (begin, middle)
    return False


@inlined
def _apply(s: Store, op: int, first: int, end: int, detail: int) -> int:
    """An operator's value, where its arguments are on the stack from `first` to `end`."""
    stack: list[int] = s.scratch
    a, b = stack[first], stack[first + 1]
    if op == IF:
        return a if a == UNDEFINED else b if a else stack[first + 2]
    for at in range(first, end):
        if stack[at] == UNDEFINED or op == (OR if stack[at] else AND):
            return stack[at]
    if op >= AND:
        return stack[end - 1]
    if EQ <= op <= GE:
        if a == b:
            return int(op in (EQ, LE, GE))
        return int(op in (NE, LT, LE) if a < b else op in (NE, GT, GE))
    if NEG <= op <= TIMES:
        return -a if op == NEG else abs(a) if op == ABS else int(a == 0) if op == NOT else a * b
    if DIV <= op <= MOD:
        return UNDEFINED if b == 0 else a // b if op == DIV else a % b
    if op == ELEMENT:
        return stack[first + 1 + a] if 0 <= a < end - first - 1 else UNDEFINED
    if op == IN:
        return int(_is_row(s, detail, first, end - first))
    value = 0 if op == SUM else -1 if op == COUNT else 1 if op == DIFFERENT else a
    for at in range(first, end):
        if op == SUM:
            value += stack[at]
        elif op == COUNT:
            value += stack[at] == a
        elif op == DIFFERENT:
            for other in range(first, at):
                value &= stack[other] != stack[at]
        else:
            value = min(value, stack[at]) if op == MIN else max(value, stack[at])
    return value


@compiled
def evaluate(s: Store, p: int) -> int:
    """The program's value. The scratch begins with the values of its variables."""
    cells, stack = s.cells, s.scratch
    top = cells[p + LENGTH]
    for step in range(cells[p + STEPS]):
        at = p + VARIABLES + cells[p + LENGTH] + 3 * step
        op, first, detail = cells[at], top - cells[at + 1], cells[at + 2]
        if op <= VARIABLE:
            stack[first] = detail if op == NUMBER else stack[detail]
        else:
            stack[first] = _apply(s, op, first, top, detail)
        top = first + 1
    return int(stack[top - 1])


@inlined
def _holds(s: Store, p: int) -> bool:
    value = evaluate(s, p)
    return value != 0 and value != UNDEFINED


@propagator
def propagate(s: Store, p: int) -> bool:
    cells, last = s.cells, -1
    for place in range(cells[p + LENGTH]):
        x = cells[p + VARIABLES + place]
        # A guessed variable has only one value. The objective's variable may have many, and its
        # upper bound is the value to reach.
        s.scratch[place] = high(s, x)
        if not cells[x + GUESSED]:
            if last >= 0 or not cells[p + FORWARD]:
                return True
            last = place
    if last < 0:
        return _holds(s, p)
    x = cells[p + VARIABLES + last]
    value = low(s, x)
    while contains(s, x, value):
        s.scratch[last] = value
        if not (_holds(s, p) or remove(s, x, value)):
            return False
        # Only the bounds of a wide domain can move. If one did, this propagator will run again.
        if not cells[x + NARROW]:
            break
        value = after(s, x, value)
    return True
