"""States a `Model` to python-constraint, in the library's own constraint classes.

In the library, each variable is named by its position in the model, since the library breaks ties
between variables by comparing their names.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import metadata
from typing import Any

from solvers.passes.listing import listable
from solvers.passes.portable import portable
from solvers.passes.sums import difference
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import Node, Tree, checker, scope
from solvers.problems.model import Model

Stated = tuple[Any, Sequence[str]]  # one of the library's constraints, and its variables
Domains = Mapping[str, list[int]]

# A sum with negative terms is stated in the library's sum classes only from this version on.
# Versions 1.4 and 2.4 lose solutions of such sums.
SIGNED_SUMS = (2, 9)


class Translator:
    """States models to the version of the library that is loaded."""

    def __init__(self, library: Any) -> None:
        self.library = library
        self.sums = {
            op: type(name, (GuardedSum, getattr(library, name)), {})
            for op, name in [
                ("==", "ExactSumConstraint"),
                ("<=", "MaxSumConstraint"),
                (">=", "MinSumConstraint"),
            ]
        }
        self.signed = _version() >= SIGNED_SUMS

    def state(self, problem: Any, model: Model) -> Callable[[Mapping[int, int]], list[int]] | None:
        """Add a model to a Problem. Return a decoder of solutions, or None if a domain is empty."""
        domains = {name: list(values) for name, values in listable(model).items()}
        conditions = narrow(domains, [part for node in portable(model) for part in split(node)])
        if not all(domains.values()):  # the library refuses an empty domain
            return None
        places = {name: place for place, name in enumerate(domains)}
        for name, values in domains.items():
            problem.addVariable(places[name], values)
        for node in conditions:
            constraint, names = self.own(node, domains) or self.function(node)
            problem.addConstraint(constraint, [places[name] for name in names])
        return lambda solution: [solution[place] for place in places.values()]

    def function(self, node: Node) -> Stated:
        """A condition as a Python function, which the library calls on values."""
        names = scope(node)
        holds = checker(node, {name: place for place, name in enumerate(names)})
        return self.library.FunctionConstraint(lambda *values: holds(values)), names

    def own(self, node: Node, domains: Domains) -> Stated | None:
        """A condition in one of the library's own classes, or None if none fits."""
        match node:
            case Node("all_different", items):
                return self.library.AllDifferentConstraint(), scope(node)
            case Node("==" | ">=" | ">", [Node("count", [int(value), *items]), int(times)]):
                least = times + 1 if node.op == ">" else times
                if are_variables(items) and least > 0:
                    some = self.library.SomeInSetConstraint({value}, least, node.op == "==")
                    return some, scope(node)
            case Node("==" | "<=" | "<" | ">=" | ">"):
                return self.sum(node, domains)
        return None

    def sum(self, node: Node, domains: Domains) -> Stated | None:
        terms, constant = difference(node)
        # A sum of two variables is left to be stated as a function. That prunes more, since forward
        # checking calls the function on every value.
        if len(terms) < 3 or not are_variables(list(terms)):
            return None
        names = list(map(str, terms))
        weights = list(terms.values())
        if not self.signed and min(*weights, *(domains[name][0] for name in names)) < 0:
            return None
        # The library has no strict inequality, so `< 0` is stated as `<= -1`.
        op, total = {"<": ("<=", -1), ">": (">=", 1)}.get(node.op, (node.op, 0))
        return self.sums[op](total - constant, weights), names


class GuardedSum:
    """A mixin that skips the preprocessing of the library's sums if a domain is already empty.

    The library would raise ValueError in that case.
    """

    def preProcess(self, variables: Sequence[int], domains: Any, *others: Any) -> None:
        if all(domains[variable] for variable in variables):
            super().preProcess(variables, domains, *others)  # type: ignore[misc]


def _version() -> tuple[int, ...]:
    try:
        return tuple(map(int, metadata.version("python-constraint2").split(".")[:2]))
    except metadata.PackageNotFoundError:  # Version 1 is distributed under another name.
        return (1,)


def are_variables(trees: Sequence[Tree]) -> bool:
    """Whether the trees are all variables, with none of them twice."""
    return all(isinstance(tree, str) for tree in trees) and len(set(trees)) == len(trees)


def split(node: Node) -> Iterator[Node]:
    """Split an `all_different` into pairs, unless its items are all distinct variables."""
    if node.op == "all_different" and not are_variables(node.args):
        # A pair of constants can be dropped, since `portable` leaves no two that are equal.
        yield from (pair for pair in differences(node.args) if isinstance(pair, Node))
    else:
        yield node


def narrow(domains: dict[str, list[int]], conditions: list[Node]) -> list[Node]:
    """Fold the conditions on one variable into its domain, and return the other conditions.

    If a variable has only one value, that value is also removed from the variables that must differ
    from it. The library assigns the variables with most constraints first, so it might otherwise
    reach the fixed variable late.
    """
    others = []
    for node in conditions:
        name, *more = scope(node)
        if more:
            others.append(node)
        else:
            holds = checker(node, {name: 0})
            domains[name] = [value for value in domains[name] if holds([value])]
    givens = {name: values[0] for name, values in domains.items() if len(values) == 1}
    for group in (scope(node) for node in others if node.op == "all_different"):
        taken = {givens[name] for name in group if name in givens}
        if taken:
            for name in set(group).difference(givens):
                domains[name] = [value for value in domains[name] if value not in taken]
    return others
