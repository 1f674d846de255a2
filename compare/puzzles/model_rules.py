"""Checking values against a model's domains and constraints, many solutions at once.

This reads the constraints from their text, and not from the trees that the solvers get, so that
a slip in our parser shows as a wrong answer. Nothing is executed: `Evaluation` walks the syntax.
A model keeps every part of a constraint far within 64 bits, so numpy's arithmetic is exact.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compare.puzzles.fault import Fault
from compare.text import one_line
from solvers import Model, Solution

Numbers = NDArray[np.int64]  # one for each solution, in the last axis
Truths = NDArray[np.bool_]
Table = frozenset[tuple[int, ...]]

OPEN, TOO_LARGE = -(2**63), 2**63 - 1  # no domain holds these
_COMPARISONS: Mapping[type[ast.cmpop], np.ufunc] = {
    **{ast.Eq: np.equal, ast.Lt: np.less, ast.LtE: np.less_equal},
    **{ast.NotEq: np.not_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
}
# A long table would take Python's parser seconds, so it is handed over as a string.
_TABLE = re.compile(r"\bin\s*\[((?:[\s,()]*+-?\d++)++)[\s,()]*+\]")


def stacked(solutions: Sequence[Solution]) -> Numbers:
    """By variable and solution."""
    try:
        values = np.array(solutions, np.int64)
    except (TypeError, OverflowError):
        rows = [
            [OPEN if v is None else v if OPEN < v < TOO_LARGE else TOO_LARGE for v in solution]
            for solution in solutions
        ]
        values = np.array(rows, np.int64)
    return np.ascontiguousarray(values.T)


class Evaluation:
    """The constraints of a model, on each of many solutions."""

    def __init__(self, model: Model, values: Numbers) -> None:
        self.places = {name: place for place, name in enumerate(model.variables)}
        self.open = values == OPEN
        self.in_domain = np.array(list(map(_within, values, model.variables.values())))
        least = np.array([[domain[0]] for domain in model.variables.values()])
        self.values = np.where(self.in_domain, values, least)
        self.count, self.all_in_domain = values.shape[1], self.in_domain.all()
        self.tables: dict[tuple[str, int], Table] = {}
        # Of the constraint in hand:
        self.scope: dict[int, None] = {}  # the places of its variables
        self.undefined = np.zeros(self.count, bool)  # it divided by zero, or left its list

    def holds(self, constraint: str) -> Truths:
        """A constraint on a variable that has no proper value is not broken yet."""
        text = _TABLE.sub(lambda table: f"in '{' '.join(table[1].split())}'", constraint.strip())
        self.scope, self.undefined = {}, np.zeros(self.count, bool)
        value = self.value(ast.parse(text, mode="eval").body, np.ones(self.count, bool))
        holds: Truths = (value != 0) & ~self.undefined
        return holds if self.all_in_domain else holds | ~self.in_domain[list(self.scope)].all(0)

    def value(self, syntax: ast.expr, reached: Truths) -> Any:
        """`reached` tells in which solutions Python would evaluate this part at all."""
        match syntax:
            case ast.Name(name):
                self.scope[place := self.places[name]] = None
                return self.values[place]
            case ast.Constant(int(number)):
                return np.full(self.count, number, np.int64)
            case ast.BinOp():
                return self.arithmetic(syntax, reached)
            case ast.Compare():
                return self.comparison(syntax, reached).astype(np.int64)
            case ast.Call(ast.Name(name), arguments):
                return self.call(name, arguments, reached).astype(np.int64)
            case ast.UnaryOp(ast.Not(), operand):
                return (self.value(operand, reached) == 0).astype(np.int64)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand, reached)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand, reached)
            case ast.BoolOp(op, [first, *others]):
                result = self.value(first, reached)
                for other in others:
                    goes_on = result != 0 if isinstance(op, ast.And) else result == 0
                    result = np.where(goes_on, self.value(other, reached & goes_on), result)
                return result
            case ast.IfExp(test, body, otherwise):
                chosen = self.value(test, reached) != 0
                then = self.value(body, reached & chosen)
                return np.where(chosen, then, self.value(otherwise, reached & ~chosen))
            case ast.Subscript(listed, position):
                items, index = self.each(_items(listed), reached), self.value(position, reached)
                inside = (index >= 0) & (index < len(items))
                self.undefined |= reached & ~inside
                return items[np.where(inside, index, 0), np.arange(self.count)]
        raise ValueError(f"the notation does not have {ast.unparse(syntax):.60}")

    def each(self, items: Sequence[ast.expr], reached: Truths) -> Numbers:
        rows = [self.value(item, reached) for item in items]
        return np.array(rows, np.int64).reshape(len(items), self.count)

    def arithmetic(self, syntax: ast.expr, reached: Truths) -> Any:
        steps = []
        while isinstance(syntax, ast.BinOp):  # a long sum is nested too deeply for recursion
            steps.append(syntax)
            syntax = syntax.left
        result = self.value(syntax, reached)
        for step in reversed(steps):
            right = self.value(step.right, reached)
            match step.op:
                case ast.Add():
                    result = result + right
                case ast.Sub():
                    result = result - right
                case ast.Mult():
                    result = result * right
                case ast.FloorDiv() | ast.Mod():
                    self.undefined |= reached & (right == 0)
                    divide = np.floor_divide if isinstance(step.op, ast.FloorDiv) else np.mod
                    result = divide(result, np.where(right == 0, 1, right))
                case _:
                    raise ValueError(f"the notation does not have {type(step.op).__name__}")
        return result

    def comparison(self, syntax: ast.Compare, reached: Truths) -> Truths:
        holds, left = np.ones(self.count, bool), syntax.left
        for op, right in zip(syntax.ops, syntax.comparators, strict=True):
            here = reached & holds
            if isinstance(op, ast.In | ast.NotIn):
                rows = self.each(_items(left), here)
                table = self.table(right, len(rows))
                listed = np.array([tuple(row) in table for row in rows.T.tolist()])
                holds &= listed == isinstance(op, ast.In)
            else:
                holds &= _COMPARISONS[type(op)](self.value(left, here), self.value(right, here))
            left = right
        return holds

    def table(self, syntax: ast.expr, width: int) -> Table:
        if not (isinstance(syntax, ast.Constant) and isinstance(text := syntax.value, str)):
            nowhere = np.zeros(self.count, bool)
            return frozenset(
                tuple(self.each(_items(row), nowhere)[:, 0].tolist()) for row in _items(syntax)
            )
        if (text, width) not in self.tables:
            numbers = map(int, re.findall(r"-?\d+", text))
            self.tables[text, width] = frozenset(zip(*[numbers] * width, strict=True))
        return self.tables[text, width]

    def call(self, name: str, arguments: list[ast.expr], reached: Truths) -> Any:
        if name == "count":
            items = self.each(_items(arguments[0]), reached)
            return (items == self.value(arguments[1], reached)).sum(axis=0)
        items = self.each(_items(arguments[0]) if len(arguments) == 1 else arguments, reached)
        match name:
            case "abs":
                return abs(items[0])
            case "sum":
                return items.sum(axis=0)
            case "min":
                return items.min(axis=0)
            case "max":
                return items.max(axis=0)
            case "all_different":
                items.sort(axis=0)
                return (items[1:] != items[:-1]).all(axis=0)
        raise ValueError(f"the notation has no function {name}")


def _items(syntax: ast.expr) -> list[ast.expr]:
    return syntax.elts if isinstance(syntax, ast.List | ast.Tuple) else [syntax]


def _within(values: Numbers, domain: Sequence[int]) -> Truths:
    if domain[-1] - domain[0] + 1 == len(domain):
        return (values >= domain[0]) & (values <= domain[-1])
    return np.isin(values, domain)


def obey_model(model: Model, values: Numbers, blanks_allowed: bool) -> Truths:
    evaluation = Evaluation(model, values)
    given = np.array([[len(domain) == 1] for domain in model.variables.values()])
    good: Truths = (evaluation.in_domain | (evaluation.open & ~given & blanks_allowed)).all(axis=0)
    for constraint in model.constraints:
        good &= evaluation.holds(constraint)
    return good


def model_faults(model: Model, solution: Solution, blanks_allowed: bool) -> Iterator[Fault]:
    """What `obey_model` objects to, in words."""
    evaluation, names = Evaluation(model, stacked([solution])), list(model.variables)
    for place in np.flatnonzero(~evaluation.in_domain[:, 0]).tolist():
        name, value = names[place], solution[place]
        if len(domain := model.variables[name]) == 1:
            yield Fault((place,), f"the given {domain[0]} of {name} was changed", "changed given")
        elif value is not None:
            yield Fault((place,), f"{name}={_short(value)} is outside its domain", "bad solution")
        elif not blanks_allowed:
            yield Fault((place,), f"{name} has no value", "bad solution")
    for number, constraint in enumerate(model.constraints, 1):
        if not evaluation.holds(constraint)[0]:
            scope, rule = tuple(evaluation.scope), f"constraint {number}"
            held = one_line(" ".join(f"{names[place]}={solution[place]}" for place in scope), 200)
            how = "divides by zero or leaves its list" if evaluation.undefined[0] else "is false"
            reason = f"{rule}, {one_line(constraint, 120)}, {how}{held and ' with '}{held}"
            yield Fault(scope, reason, "bad solution", rule)


def _short(value: int) -> str:
    return str(value) if OPEN < value < TOO_LARGE else "a huge number"
