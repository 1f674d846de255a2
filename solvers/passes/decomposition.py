"""Produces a *decomposed model*: one that has only the global constraints that a solver takes.

Every other global is replaced by basic operators, perhaps over new variables. Those are determined
by the model's own, so the number of solutions is kept. In a decomposed model:

- each global is taken by the solver, and has ordinary arguments (see `Global.is_ordinary`);
- each global is a number or a whole constraint, so no such condition is under `not`, `or` or `if`;
- the objective has only basic operators.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

from solvers.contract import Unsupported
from solvers.passes.guards import guard, guarded
from solvers.problems.building import all_of, choice
from solvers.problems.checking import Checker
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.base import GlobalNumber
from solvers.problems.expression import Node, Tree, conjuncts, unpacked, walk
from solvers.problems.model import MAX_CONSTRAINTS, Model

UNDEFINED = Node("//", (1, 0))
# For each global, the caveat of a solve in which it was decomposed. results.csv stores these.
DECOMPOSITION_CAVEATS = {name: f"{name} decomposed" for name in GLOBALS}


class Decomposed(NamedTuple):
    """A decomposed model. Any new variables are declared after those of the given model."""

    model: Model
    names: tuple[str, ...]  # the names of the globals that were decomposed


def decomposed(model: Model, takes: Callable[[Node], bool] = lambda node: False) -> Decomposed:
    """Decompose the globals that `takes` does not accept."""
    if not model.globals:
        return Decomposed(model, ())
    decomposition = Decomposition(model, takes)
    try:
        result = decomposition.rewrite(model)
    except ValueError as error:
        names = ", ".join(sorted(decomposition.names))
        raise Unsupported(f"with {names} decomposed, {error}") from None
    return Decomposed(result, tuple(sorted(decomposition.names)))


def _check_size(conditions: Iterable[Tree]) -> list[Tree]:
    """List the conditions, or raise ValueError as soon as they pass the limit.

    They are not all generated first, since there may be billions of them.
    """
    some = list(islice(conditions, MAX_CONSTRAINTS + 1))
    if len(some) > MAX_CONSTRAINTS:
        raise ValueError(f"it is past the limit of {MAX_CONSTRAINTS:,} constraints")
    return some


class Decomposition:
    """Decomposes one model. It also serves as the `Context` that each global is given."""

    def __init__(self, model: Model, takes: Callable[[Node], bool]) -> None:
        self.variables = dict(model.variables)
        self.takes = takes
        self.checker = Checker(self.variables)
        self.bounds = self.checker.bounds
        candidates = (f"helper{number}" for number in count(1))
        self.unused_names = (name for name in candidates if name not in model.variables)
        self.definitions: list[Tree] = []  # the constraints that define the new variables
        self.names: set[str] = set()  # the names of the globals that have been decomposed

    def rewrite(self, model: Model) -> Model:
        """The decomposed model. It is the given one if nothing had to change."""
        parts = (part for tree in model.trees for part in self.constraint(tree))
        trees = _check_size(part for part in parts if part != 1)
        goal: dict[str, Any] = {}
        if model.objective:
            goal[model.objective.sense] = self.objective(model.objective.tree)
        if not self.names and not self.definitions:
            return model
        helpers = list(model.helpers)
        if helpers:
            # A new variable may depend on an auxiliary one, so it must be auxiliary too.
            helpers += [name for name in self.variables if name not in model.variables]
        return Model(self.variables, trees + self.definitions, model.id, helpers=helpers, **goal)

    def domain(self, tree: Tree) -> Sequence[int]:
        low, high = self.bounds(tree)
        return self.variables[tree] if isinstance(tree, str) else range(low, high + 1)

    def new_variable(self, values: Sequence[int]) -> str:
        name = next(self.unused_names)
        self.variables[name] = values
        self.checker.ends[name] = values[0], values[-1]
        return name

    def require(self, condition: Tree) -> None:
        self.definitions.append(condition)

    def constraint(self, tree: Tree) -> Iterator[Tree]:
        """Rewrite a top-level constraint. A global that is a condition can be kept only here."""
        for part in conjuncts(tree):
            if isinstance(part, Node) and part.op in GLOBALS and not _is_number(part):
                node = self.with_arguments_rewritten(part)
                if self.keeps(node):
                    yield node
                else:
                    yield guard(node, self.bounds)
                    yield from self.conditions(node)
            else:
                yield self.subexpression(part)

    def subexpression(self, tree: Tree) -> Tree:
        """Rewrite a tree whose value is used. The only globals that it can keep are numbers."""
        if not isinstance(tree, Node):
            return tree
        node = self.with_arguments_rewritten(tree)
        if node.op not in GLOBALS:
            return node
        is_defined = guard(node, self.bounds)
        if _is_number(node) and is_defined == 1 and self.keeps(node):
            return node
        parts = _check_size(self.conditions(node))
        value = parts[0] if _is_number(node) else all_of(parts)
        return choice(is_defined, value, UNDEFINED)

    def objective(self, tree: Tree) -> Tree:
        """Rewrite the objective without globals, so that a worker can evaluate it on a solution."""
        tree = self.subexpression(tree)
        if not any(isinstance(part, Node) and part.op in GLOBALS for part in walk(tree)):
            return tree
        low, high = self.bounds(tree)
        name = self.new_variable(range(low, high + 1))
        self.require(Node("==", (tree, name)))
        return name

    def with_arguments_rewritten(self, node: Node) -> Node:
        return Node(node.op, tuple(map(self.subexpression, node.args)), node.rows)

    def keeps(self, node: Node) -> bool:
        return self.takes(node) and GLOBALS[node.op](self).is_ordinary(*map(unpacked, node.args))

    def conditions(self, node: Node) -> Iterable[Tree]:
        """The decomposition of one global. For a `GlobalNumber` it is one tree, its value."""
        self.names.add(node.op)
        kind = GLOBALS[node.op](self)
        args = [unpacked(self.always_defined(arg)) for arg in node.args]
        if isinstance(kind, GlobalNumber):
            return [kind.value(*args)]
        return kind.decompose(*args)

    def always_defined(self, arg: Tree) -> Tree:
        """Rewrite an argument so that it is always defined, as `Global.decompose` assumes."""
        if not isinstance(arg, Node) or arg.op == "table":
            return arg
        if arg.op == "list":
            return Node("list", tuple(map(self.always_defined, arg.args)))
        return guarded(arg, self.bounds)


def _is_number(node: Node) -> bool:
    return issubclass(GLOBALS[node.op], GlobalNumber)
