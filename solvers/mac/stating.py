"""Turns a model's constraints into propagators, for each kind of inference."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from solvers.mac.flattening import Flattening, is_condition, is_linear, some_row
from solvers.mac.literals import TRUE
from solvers.mac.native import Ints
from solvers.mac.network import Network
from solvers.mac.propagators import (
    circuit,
    cumulative,
    element,
    equivalence,
    lex,
    matching,
    no_overlap,
    predicate,
    table,
)
from solvers.mac.store import GUESSED, WEIGHT
from solvers.passes.sums import difference
from solvers.problems.expression import COMPARISONS, Node, Rows, Tree, conjuncts, scope, unpacked
from solvers.problems.model import Model

# This names the objective's variable. The space keeps it apart from the model's own names.
GOAL = " goal"


class NetworkBuilder:
    """Builds a model's network. Each kind of inference has a subclass, which adds propagators."""

    def __init__(self, model: Model) -> None:
        self.network = network = Network()
        self.first_open = network.put([0])
        self.objective = 0
        self.variables = {
            name: network.variable(values) for name, values in model.variables.items()
        }
        for x, values in zip(self.variables.values(), model.variables.values(), strict=True):
            if len(values) < len(network.domains[x]):
                element.one_of(network, x, values)

    def begin(self, names: Iterable[str]) -> None:
        """Start a constraint on these variables. The propagators added next belong to it."""
        xs = [self.variables[name] for name in names]
        self.network.scope = self.network.put([len(xs), *xs])
        for x in xs:
            self.network.cells[x + WEIGHT] += len(xs) > 1


class Checks(NetworkBuilder):
    """Builds the network for backtracking or forward checking: a predicate for each constraint."""

    def __init__(self, model: Model, goal: Tree | None, forward: bool) -> None:
        super().__init__(model)
        trees = [part for tree in model.trees for part in _pairwise(tree)]
        # The objective's variable is never guessed. The search only lowers its upper bound.
        if goal is not None:
            self.objective = self.network.variable(range(-model.magnitude, model.magnitude + 1))
            self.network.cells[self.objective + GUESSED] = 1
            trees.append(Node("<=", (goal, GOAL)))
        variables = self.variables | {GOAL: self.objective}
        for tree in trees:
            names = scope(tree)
            self.begin(name for name in names if name != GOAL)
            steps = predicate.program(tree, {name: place for place, name in enumerate(names)})
            predicate.post(self.network, steps, [variables[name] for name in names], forward)


def _pairwise(tree: Tree) -> Iterator[Tree]:
    """Split a constraint into conjuncts, and all different into pairs, as textbooks do."""
    for part in conjuncts(tree):
        if isinstance(part, Node) and part.op == "all_different" and len(part.args) > 2:
            yield from (Node("!=", pair) for pair in combinations(part.args, 2))
        else:
            yield part


class Propagators(NetworkBuilder):
    """Builds the network for arc consistency, with the strongest propagator for each constraint."""

    def __init__(self, model: Model, goal: Tree | None) -> None:
        super().__init__(model)
        self.parts = Flattening(self.network, self.variables)
        scopes = [(part, scope(part)) for tree in model.trees for part in conjuncts(tree)]
        # Constraints on one variable go first, as they shrink the domains that others start from.
        for tree, names in sorted(scopes, key=lambda pair: len(pair[1]) > 1):
            self.begin(names)
            self.require(tree)
        if goal is not None:
            self.begin(scope(goal))
            self.parts.require_defined(goal)
            self.objective = self.parts.variable(goal)

    def require(self, tree: Tree) -> None:
        parts = self.parts
        if not isinstance(tree, Node):
            return parts.any([parts.literal(tree)])
        if not _has_propagator(tree) and self.as_table(tree):
            return None
        parts.require_defined(tree)
        if tree.op in COMPARISONS:
            return self.comparison(tree)
        if tree.op in ("in", "short_table"):
            return self.table(tree)
        if tree.op == "all_different":
            return self.all_different(tree.args)
        if tree.op in GLOBALS:
            lists = [self.each(arg) for arg in map(unpacked, tree.args)]
            return GLOBALS[tree.op](self.network, *lists)  # type: ignore[no-any-return,operator]
        return parts.any(list(map(parts.literal, tree.args if tree.op == "or" else [tree])))

    def each(self, trees: Tree | list[Tree]) -> int | list[int]:
        variable = self.parts.variable
        return list(map(variable, trees)) if isinstance(trees, list) else variable(trees)

    def as_table(self, node: Node) -> bool:
        """State a constraint as a table if it is small enough. Returns whether it was."""
        # For a negated table, listing the allowed rows takes little more room than the forbidden
        # rows do, so the limit on the size is raised.
        forbidden = node.args[0].rows if node.op == "not" and isinstance(node.args[0], Node) else ()
        found = self.parts.tabulator.table(node, with_value=False, at_least=64 * len(forbidden))
        return found is not None and table.post(self.network, *found)

    def comparison(self, node: Node) -> None:
        parts = self.parts
        if node.op == "==":
            left, right = node.args
            if is_condition(left) and is_condition(right):
                return equivalence.post(self.network, parts.literal(left), parts.literal(right))
            if definition := _definition(node):
                parts.variable(definition[0], into=parts.variable(definition[1]))
                return None
        terms, is_equality, number, sign = parts.normal_form(node)
        if len(terms) < 2:
            return parts.any([parts.comparison(terms, is_equality, number, sign)])
        is_pair = len(terms) == 2 and sorted(terms.values()) != [-1, 1]
        # A table removes values from inside the domains, which reasoning on bounds would miss.
        if node.op == "==" and is_pair and self.as_table(node):
            return None
        return parts.compare(terms, is_equality, number, sign, TRUE)

    def all_different(self, trees: Sequence[Tree]) -> None:
        terms = []
        for tree in trees:
            match tree:
                case Node("sum", [item, int(offset)]) | Node("sum", [int(offset), item]):
                    terms.append((self.parts.variable(item), offset))
                case Node("sum", [item, Node("neg", [int(offset)])]):
                    terms.append((self.parts.variable(item), -offset))
                case _:
                    terms.append((self.parts.variable(tree), 0))
        if len(terms) > 1:
            matching.post(self.network, terms)

    def table(self, node: Node) -> None:
        if node.op == "short_table":
            node = Node("in", tuple(unpacked(node.args[0])), unpacked(node.args[1]))
        if node.args and node.rows:
            rows = self.network.once(("rows", node.rows), lambda: _array(node.rows))
            if table.post(self.network, list(map(self.parts.index, node.args)), rows, node.rows):
                return
        self.parts.any([self.parts.literal(some_row(node))])


GLOBALS = {
    "circuit": lambda network, successors: circuit.post(network, successors, visits_all=True),
    "subcircuit": lambda network, successors: circuit.post(network, successors, visits_all=False),
    "no_overlap": no_overlap.post,
    "cumulative": cumulative.post,
    "lex_less": lambda network, xs, ys: lex.post(network, xs, ys, strict=True),
    "lex_less_equal": lambda network, xs, ys: lex.post(network, xs, ys, strict=False),
}


def _array(rows: Rows) -> Ints:
    """A table as an array. It is sorted, so that the rows that survive a guess lie in few words."""
    cells = [table.ANY if value is None else value for row in rows for value in row]
    unordered = np.array(cells, np.int64).reshape(len(rows), -1)
    return unordered[np.lexsort(unordered.T[::-1])]


def _definition(node: Node) -> tuple[Node, Tree] | None:
    """Return f(...) and y if the node is `y == f(...)` and f is not linear, or else None.

    The value of f can then go straight into y, and needs no variable of its own.
    """
    for function, result in (node.args, node.args[::-1]):
        if isinstance(function, Node) and not is_linear(function) and not isinstance(result, Node):
            return function, result
    return None


def _is_plain(tree: Tree, most: int) -> bool:
    """Whether a tree is a linear comparison of at most `most` variables."""
    if not isinstance(tree, Node):
        return True
    if tree.op == "not":
        return _is_plain(tree.args[0], most)
    if tree.op not in COMPARISONS:
        return False
    terms, _ = difference(tree)
    return len(terms) <= most and all(isinstance(term, str) for term in terms)


def _has_propagator(node: Node) -> bool:
    """Whether a constraint's own propagator is quicker than a table, and about as strong."""
    op, args, _ = node
    if op in ("in", "all_different"):
        names = [name for arg in args for name in scope(arg)]
        return all(not isinstance(arg, Node) for arg in args) or len(set(names)) > 2
    if op == "or":
        return all(_is_plain(arg, 1) for arg in args) and len(scope(node)) == len(args)
    if op == "==" and all(is_condition(arg) and _is_plain(arg, 1) for arg in args):
        return len(scope(node)) == 2
    if op in COMPARISONS:
        if any(isinstance(arg, Node) and arg.op in ("count", "min", "max") for arg in args):
            return len(scope(node)) > 2
        return _is_plain(node, len(scope(node)))
    return op in GLOBALS or op == "short_table"
