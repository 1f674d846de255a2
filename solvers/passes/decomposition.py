"""The one pass that decomposes the global constraints which a solver or a format does not take.

A global is kept only if it is taken, is ordinary (see `Global.is_ordinary`), and is either a number
or a whole constraint. So nobody has to state one under `not`, `or` or `if`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from solvers.contract import Unsupported
from solvers.passes.guards import guard, guarded
from solvers.problems.building import all_of, choice
from solvers.problems.checking import Checker
from solvers.problems.constraints.base import GLOBALS, GlobalNumber
from solvers.problems.expression import Node, Tree, conjuncts, unpacked, walk
from solvers.problems.model import MAX_CONSTRAINTS, Model

NO_VALUE = Node("//", (1, 0))


class Decomposed(NamedTuple):
    """The model may have new variables, after its own. They follow from those."""

    model: Model
    names: tuple[str, ...]  # of the globals that were decomposed


def decomposed(model: Model, takes: Callable[[Node], bool] = lambda node: False) -> Decomposed:
    """A model with as many solutions, and only globals that `takes` accepts."""
    if not model.globals:
        return Decomposed(model, ())
    work = Decomposition(model, takes)
    try:
        parts = (part for tree in model.trees for part in work.constraint(tree))
        trees = _not_too_many(part for part in parts if part != 1)
        goal = {goal.sense: work.objective(goal.tree)} if (goal := model.objective) else {}
        if work.names or work.definitions:
            trees += work.definitions
            # A new variable that follows from a helper must not tell solutions apart either.
            helpers = model.helpers and (*model.helpers, *[*work.variables][len(model.variables) :])
            model = Model(work.variables, trees, model.id, helpers=helpers, **goal)  # type: ignore[arg-type]
    except ValueError as error:
        raise Unsupported(f"with {', '.join(sorted(work.names))} decomposed, {error}") from None
    return Decomposed(model, tuple(sorted(work.names)))


def _not_too_many(conditions: Iterable[Tree]) -> list[Tree]:
    if len(some := list(islice(conditions, MAX_CONSTRAINTS + 1))) > MAX_CONSTRAINTS:
        raise ValueError(f"it is past the limit of {MAX_CONSTRAINTS:,} constraints")
    return some


class Decomposition:
    """The `Context` of each global's decomposition."""

    def __init__(self, model: Model, takes: Callable[[Node], bool]) -> None:
        self.variables, self.takes = dict(model.variables), takes
        self.checker = Checker(self.variables)
        self.bounds = self.checker.bounds
        self.fresh = (name for n in count(1) if (name := f"helper{n}") not in model.variables)
        self.definitions: list[Tree] = []
        self.names: set[str] = set()

    def domain(self, tree: Tree) -> Sequence[int]:
        low, high = self.bounds(tree)
        return self.variables[tree] if isinstance(tree, str) else range(low, high + 1)

    def new_variable(self, values: Sequence[int]) -> str:
        self.variables[name := next(self.fresh)] = values
        self.checker.ends[name] = values[0], values[-1]
        return name

    def require(self, condition: Tree) -> None:
        self.definitions.append(condition)

    def constraint(self, tree: Tree) -> Iterator[Tree]:
        for part in conjuncts(tree):
            if isinstance(part, Node) and part.op in GLOBALS and not _is_number(part):
                node = self.inside(part)
                if self.keeps(node):
                    yield node
                else:
                    yield guard(node, self.bounds)
                    yield from self.conditions(node)
            else:
                yield self.part(part)

    def part(self, tree: Tree) -> Tree:
        if not isinstance(tree, Node):
            return tree
        node = self.inside(tree)
        if node.op not in GLOBALS:
            return node
        has_value = guard(node, self.bounds)
        if _is_number(node) and has_value == 1 and self.keeps(node):
            return node
        parts = _not_too_many(self.conditions(node))
        return choice(has_value, parts[0] if _is_number(node) else all_of(parts), NO_VALUE)

    def objective(self, tree: Tree) -> Tree:
        """It has only basic operators, so that a worker can tell a solution's value."""
        tree = self.part(tree)
        if not any(isinstance(part, Node) and part.op in GLOBALS for part in walk(tree)):
            return tree
        low, high = self.bounds(tree)
        self.require(Node("==", (tree, name := self.new_variable(range(low, high + 1)))))
        return name

    def inside(self, node: Node) -> Node:
        return Node(node.op, tuple(map(self.part, node.args)), node.rows)

    def keeps(self, node: Node) -> bool:
        return self.takes(node) and GLOBALS[node.op](self).is_ordinary(*map(unpacked, node.args))

    def conditions(self, node: Node) -> Iterable[Tree]:
        """The decomposition, of arguments that always have values. A number's is its one item."""
        self.names.add(node.op)
        kind, args = GLOBALS[node.op](self), [unpacked(self.whole(arg)) for arg in node.args]
        return [kind.value(*args)] if isinstance(kind, GlobalNumber) else kind.decompose(*args)

    def whole(self, arg: Tree) -> Tree:
        if not isinstance(arg, Node) or arg.op == "table":
            return arg
        if arg.op == "list":
            return Node("list", tuple(map(self.whole, arg.args)))
        return guarded(arg, self.bounds)


def _is_number(node: Node) -> bool:
    return issubclass(GLOBALS[node.op], GlobalNumber)
