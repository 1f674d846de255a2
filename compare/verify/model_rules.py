"""Checking values against a model's domains and constraints, many solutions at once.

This module shares only the model's trees with the solvers. It evaluates them with its own code, and
uses `definitions` for the global constraints. numpy's arithmetic is exact here, because a model
ensures that every part of a constraint fits well within 64 bits.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compare.text import one_line
from compare.verify.definitions import DEFINITIONS
from compare.verify.fault import Fault, FaultKind
from solvers import Model, Solution
from solvers.problems.expression import Node, Tree

Numbers = NDArray[np.int64]  # An array whose last axis runs over the solutions.
Truths = NDArray[np.bool_]

# No domain contains these two numbers, so they can stand for values that an int64 array cannot
# hold.
OPEN = -(2**63)  # a variable that has no value
TOO_LARGE = 2**63 - 1  # a value beyond 64 bits

_FUNCTIONS: Mapping[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "neg": np.negative,
    "abs": np.absolute,
    "not": np.logical_not,
    "*": np.multiply,
}


def stacked(solutions: Sequence[Solution]) -> Numbers:
    """An array with a row for each variable and a column for each solution."""
    try:
        values = np.array(solutions, np.int64)
    except (TypeError, OverflowError):
        values = np.array([list(map(_in_64_bits, solution)) for solution in solutions], np.int64)
    return np.ascontiguousarray(values.T)


def _in_64_bits(value: int | None) -> int:
    if value is None:
        return OPEN
    return value if OPEN < value < TOO_LARGE else TOO_LARGE


class Evaluation:
    """Evaluates the constraints of a model on many solutions at once."""

    def __init__(self, model: Model, values: Numbers) -> None:
        self.places = {name: place for place, name in enumerate(model.variables)}
        self.open = values == OPEN
        self.in_domain = np.array(list(map(_within, values, model.variables.values())))
        least = np.array([[domain[0]] for domain in model.variables.values()])
        self.values = np.where(self.in_domain, values, least)
        self.count = values.shape[1]
        self.all_in_domain = self.in_domain.all()

        # `scope` and `undefined` describe the constraint that was evaluated last.
        self.scope: dict[int, None] = {}  # the places of its variables
        # For each solution, whether the constraint divided by zero or had an index out of range.
        self.undefined = np.zeros(self.count, bool)

    def holds(self, constraint: Tree) -> Truths:
        """Whether each solution satisfies a constraint. The constraint counts as satisfied where
        one of its variables is unassigned or outside its domain.
        """
        self.scope = {}
        self.undefined = np.zeros(self.count, bool)
        holds: Truths = (self.value(constraint, np.ones(self.count, bool)) != 0) & ~self.undefined
        if self.all_in_domain:
            return holds
        is_undecided = ~self.in_domain[list(self.scope)].all(0)
        return holds | is_undecided

    def value(self, tree: Tree, reached: Truths) -> Any:
        """The value of a tree in each solution. `reached` marks the solutions in which this part is
        evaluated at all, since `and`, `or` and `if` skip some of their arguments.
        """
        match tree:
            case str(name):
                place = self.places[name]
                self.scope[place] = None
                return self.values[place]
            case int(number):
                return np.full(self.count, number, np.int64)
            case Node("and" | "or" as op, [first, *others]):
                result = self.value(first, reached)
                for other in others:
                    goes_on = result != 0 if op == "and" else result == 0
                    result = np.where(goes_on, self.value(other, reached & goes_on), result)
                return result
            case Node("if", [test, body, otherwise]):
                chosen = self.value(test, reached) != 0
                then = self.value(body, reached & chosen)
                return np.where(chosen, then, self.value(otherwise, reached & ~chosen))
            case Node(op, args) if op in _FUNCTIONS:
                return _FUNCTIONS[op](*[self.value(arg, reached) for arg in args]).astype(np.int64)
            case Node(op, args) if op in DEFINITIONS:
                each = zip(*[self.by_solution(arg, reached) for arg in args], strict=True)
                results = [DEFINITIONS[op](*arguments) for arguments in each]
                self.undefined |= reached & np.array([result is None for result in results])
                return np.array([result or 0 for result in results], np.int64)
        return np.asarray(self.basic(tree, self.each(tree.args, reached), reached), np.int64)

    def each(self, items: Sequence[Tree], reached: Truths) -> Numbers:
        rows = [self.value(item, reached) for item in items]
        return np.array(rows, np.int64).reshape(len(items), self.count)

    def by_solution(self, tree: Tree, reached: Truths) -> list[Any]:
        """The value of a global constraint's argument in each solution, as plain Python numbers and
        lists.
        """
        if isinstance(tree, Node) and tree.op == "table":
            return [tree.rows] * self.count
        if isinstance(tree, Node) and tree.op == "list":
            items = [self.by_solution(item, reached) for item in tree.args]
            return list(map(list, zip(*items, strict=True))) or [[]] * self.count
        return list(self.value(tree, reached).tolist())

    def basic(self, node: Node, items: Numbers, reached: Truths) -> Any:
        match node.op:
            case "sum":
                return items.sum(axis=0)
            case "min":
                return items.min(axis=0)
            case "max":
                return items.max(axis=0)
            case "//" | "%":
                self.undefined |= reached & (items[1] == 0)
                divide = np.floor_divide if node.op == "//" else np.mod
                return divide(items[0], np.where(items[1] == 0, 1, items[1]))
            case "all_different":
                items.sort(axis=0)
                return (items[1:] != items[:-1]).all(axis=0)
            case "count":
                return (items[1:] == items[0]).sum(axis=0)
            case "element":
                inside = (items[0] >= 0) & (items[0] < len(items) - 1)
                self.undefined |= reached & ~inside
                return items[np.where(inside, items[0], 0) + 1, np.arange(self.count)]
            case "in":
                return [tuple(row) in node.rows for row in items.T.tolist()]
        raise ValueError(f"the verifier has no definition of {node.op!r}")


def _within(values: Numbers, domain: Sequence[int]) -> Truths:
    if domain[-1] - domain[0] + 1 == len(domain):
        return (values >= domain[0]) & (values <= domain[-1])
    return np.isin(values, domain)


def obey_model(model: Model, values: Numbers, blanks_allowed: bool) -> Truths:
    """For each solution, whether it keeps all domains and constraints."""
    evaluation = Evaluation(model, values)
    given = np.array([[len(domain) == 1] for domain in model.variables.values()])
    good: Truths = (evaluation.in_domain | (evaluation.open & ~given & blanks_allowed)).all(axis=0)
    for constraint in _demands(model):
        good &= evaluation.holds(constraint)
    return good


def _demands(model: Model) -> tuple[Tree, ...]:
    """The model's constraints, and one more that fails if the objective is undefined."""
    goal = model.objective
    return (*model.trees, Node("==", (goal.tree, goal.tree))) if goal else model.trees


def objective_values(model: Model, values: Numbers) -> list[int]:
    assert model.objective
    evaluation = Evaluation(model, values)
    return list(evaluation.value(model.objective.tree, np.ones(evaluation.count, bool)).tolist())


def model_faults(model: Model, solution: Solution, blanks_allowed: bool) -> Iterator[Fault]:
    """A fault for each domain or constraint that one solution breaks."""
    evaluation = Evaluation(model, stacked([solution]))
    for place in np.flatnonzero(~evaluation.in_domain[:, 0]).tolist():
        name, value = model.names[place], solution[place]
        domain = model.variables[name]
        if len(domain) == 1:
            reason = f"the given {domain[0]} of {name} was changed"
            yield Fault((place,), reason, FaultKind.CHANGED_GIVEN)
        elif value is not None:
            reason = f"{name}={_short(value)} is outside its domain"
            yield Fault((place,), reason, FaultKind.BAD_SOLUTION)
        elif not blanks_allowed:
            yield Fault((place,), f"{name} has no value", FaultKind.BAD_SOLUTION)
    for index, constraint in enumerate(_demands(model)):
        if not evaluation.holds(constraint)[0]:
            yield _broken_constraint(model, index, solution, evaluation)


def _broken_constraint(
    model: Model, index: int, solution: Solution, evaluation: Evaluation
) -> Fault:
    rule = reason = "the objective"
    if index < len(model.trees):
        rule = f"constraint {index + 1}"
        reason = f"{rule}, {one_line(model.statements[index], 120)},"
        if model.lines and model.lines[index]:
            reason += f" from {model.lines[index]},"
    reason += " divides by zero or leaves its list" if evaluation.undefined[0] else " is false"
    scope = tuple(evaluation.scope)
    values = model.shown.text((model.names[place], solution[place]) for place in scope)
    if values:
        reason += f" with {one_line(values, 200)}"
    return Fault(scope, reason, FaultKind.BAD_SOLUTION, rule)


def _short(value: int) -> str:
    return str(value) if OPEN < value < TOO_LARGE else "a huge number"
