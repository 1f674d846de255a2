"""Stating a `Model` to python-constraint, in the library's own constraint classes.

A variable is known by its position, since the library breaks ties by comparing them.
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

SIGNED_SUMS = (2, 9)  # 1.4 and 2.4 lose solutions of a sum that has a negative term


class Translator:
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
        names = scope(node)
        holds = checker(node, {name: place for place, name in enumerate(names)})
        return self.library.FunctionConstraint(lambda *values: holds(values)), names

    def own(self, node: Node, domains: Domains) -> Stated | None:
        """The library's class for this condition, if it has one."""
        match node:
            case Node("all_different", items):
                return self.library.AllDifferentConstraint(), scope(node)
            case Node("==" | ">=" | ">", [Node("count", [int(value), *items]), int(times)]):
                if are_variables(items) and (least := times + (node.op == ">")) > 0:
                    some = self.library.SomeInSetConstraint({value}, least, node.op == "==")
                    return some, scope(node)
            case Node("==" | "<=" | "<" | ">=" | ">"):
                return self.sum(node, domains)
        return None

    def sum(self, node: Node, domains: Domains) -> Stated | None:
        terms, constant = difference(node)
        # On two variables a function is stronger: the library strikes all that it rules out.
        if len(terms) < 3 or not are_variables(list(terms)):
            return None
        names, weights = list(map(str, terms)), list(terms.values())
        if not self.signed and min(*weights, *(domains[name][0] for name in names)) < 0:
            return None
        op, total = {"<": ("<=", -1), ">": (">=", 1)}.get(node.op, (node.op, 0))
        return self.sums[op](total - constant, weights), names


class GuardedSum:
    """The library's sums raise ValueError if an earlier one has left a domain empty."""

    def preProcess(self, variables: Sequence[int], domains: Any, *others: Any) -> None:
        if all(domains[variable] for variable in variables):
            super().preProcess(variables, domains, *others)  # type: ignore[misc]


def _version() -> tuple[int, ...]:
    try:
        return tuple(map(int, metadata.version("python-constraint2").split(".")[:2]))
    except metadata.PackageNotFoundError:  # 1.x has another name
        return (1,)


def are_variables(trees: Sequence[Tree]) -> bool:
    return all(isinstance(tree, str) for tree in trees) and len(set(trees)) == len(trees)


def split(node: Node) -> Iterator[Node]:
    """AllDifferent takes only variables, so that of expressions is stated pair by pair."""
    if node.op == "all_different" and not are_variables(node.args):
        # Two numbers make no node, and `portable` leaves no two that are equal.
        yield from (pair for pair in differences(node.args) if isinstance(pair, Node))
    else:
        yield node


def narrow(domains: dict[str, list[int]], conditions: list[Node]) -> list[Node]:
    """Apply the conditions on one variable, and take givens from their peers. Returns the others.

    The library picks a variable by its number of constraints first, so a given may come late.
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
        if taken := {givens[name] for name in group if name in givens}:
            for name in set(group).difference(givens):
                domains[name] = [value for value in domains[name] if value not in taken]
    return others
