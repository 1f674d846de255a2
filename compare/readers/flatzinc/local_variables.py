"""Giving values to the local variables of a condition that need not hold.

MiniZinc writes `product([a, b]) = 12 \\/ p` much as `(t = a /\\ t * b = 12) \\/ p`, where `t` is a
local variable with no bounds. Nothing bounds `t` when `p` holds, but then its value does not
matter. So `t = a` may as well hold always, and that bounds `t`.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from compare.readers.flatzinc.bounding import UNBOUNDED
from compare.readers.flatzinc.inlining import solved_for
from solvers.problems.declarations import Domain
from solvers.problems.expression import CONDITIONS, Node, Tree, scope, walk

# These operators have a value for all arguments, unlike a division or an index.
_TOTAL = CONDITIONS | {"sum", "neg", "abs", "*", "min", "max", "and", "or"}


def local_equations(
    domains: Mapping[str, Domain],
    trees: Sequence[Tree],
    definitions: Mapping[str, int],
    visible: Container[str],
) -> Iterator[tuple[str, Tree]]:
    """Yield local variables, each with an equation that can be added to the model to define it.

    The equations change no solution's values for the `visible` variables, which are those of the
    answer and the objective.
    """
    candidates = [
        name
        for name, domain in domains.items()
        if domain == UNBOUNDED and name not in definitions and name not in visible
    ]
    if not candidates:
        return
    graph = Graph(domains, trees, definitions, visible)
    for name in candidates:
        equation = graph.equation_for(name)
        if equation:
            graph.add(equation)
            yield name, equation


class Graph:
    """Records which variables only name an expression's value, and where each variable is used."""

    def __init__(
        self,
        domains: Mapping[str, Domain],
        trees: Sequence[Tree],
        definitions: Mapping[str, int],
        visible: Container[str],
    ) -> None:
        self.trees: list[Tree] = []
        # The expression that defines each variable, for the variables that only name a value and
        # put no restriction on it.
        self.values: dict[str, Node] = {}
        self.defined_at: dict[int, str] = {}
        order = {name: place for place, name in enumerate(domains)}
        for name, place in definitions.items():
            match trees[place]:
                case Node("==", (left, Node() as value)) if left == name and name not in visible:
                    is_condition = value.op in CONDITIONS or value.op in ("and", "or")
                    fits = domains[name] == UNBOUNDED or (
                        is_condition and domains[name] == range(2)
                    )
                    is_acyclic = all(order[part] < order[name] for part in scope(value))
                    if fits and is_acyclic and _is_total(value):
                        self.values[name], self.defined_at[place] = value, name
        self.uses: dict[str, list[int]] = defaultdict(list)
        for tree in trees:
            self.add(tree)

    def add(self, tree: Tree) -> None:
        place = len(self.trees)
        self.trees.append(tree)
        for name in scope(tree):
            if name != self.defined_at.get(place):
                self.uses[name].append(place)

    def users(self, name: str) -> list[str | None]:
        """For each tree that uses a variable, the variable that the tree defines. The item is None
        if the tree is an ordinary constraint.
        """
        return [self.defined_at.get(place) for place in self.uses[name]]

    def equation_for(self, name: str) -> Tree | None:
        """Find an equation for the variable that may be made to hold always, or return None.

        The variable must affect the constraints only through conjunctions that contain the
        equation, and making those conjunctions true must break no constraint.
        """
        for truth in filter(None, self.users(name)):
            value = solved_for(name, self.values[truth])
            if value is None:
                continue
            conjunctions = {
                user
                for user in filter(None, self.users(truth))
                if self.values[user].op == "and" and truth in self.values[user].args
            }
            affected = self.affected(name, conjunctions)
            if affected is None or not affected.isdisjoint(scope(value)):
                continue
            if all(map(self.is_positive, conjunctions)):
                return Node("==", (name, value))
        return None

    def affected(self, name: str, conjunctions: Container[str]) -> set[str] | None:
        """The variables that depend on `name` by a route that avoids the given conjunctions.
        Returns None if a constraint depends on `name` by such a route.
        """
        found, stack = {name}, [name]
        while stack:
            for user in self.users(stack.pop()):
                if user is None:
                    return None
                if user not in conjunctions and user not in found:
                    found.add(user)
                    stack.append(user)
        return found

    def is_positive(self, name: str) -> bool:
        """Whether no constraint can be broken by making this Boolean true."""
        seen, stack = {name}, [name]
        while stack:
            current = stack.pop()
            for place in self.uses[current]:
                user = self.defined_at.get(place)
                if not _grows_with(self.values[user] if user else self.trees[place], current):
                    return False
                if user and user not in seen:
                    seen.add(user)
                    stack.append(user)
        return True


def _grows_with(tree: Tree, name: str) -> bool:
    if isinstance(tree, Node) and tree.op in ("and", "or"):
        return all(_grows_with(arg, name) for arg in tree.args)
    return tree == name or name not in scope(tree)


def _is_total(tree: Tree) -> bool:
    return all(part.op in _TOTAL for part in walk(tree) if isinstance(part, Node))
