"""A problem as textbooks give it to `solve(variables, domains, constraints)`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from solvers.passes.listing import listable
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import COMPARISONS, Node, Tree, checker, conjuncts, scope
from solvers.problems.model import Model

PAIRED = "all_different is given pair by pair"


class Constraint(NamedTuple):
    """A constraint in the textbook's form."""

    variables: tuple[str, ...]
    # The function takes a value for each variable, and says whether the constraint holds.
    function: Callable[..., bool]


def as_textbook(model: Model) -> tuple[list[str], dict[str, list[int]], list[Constraint]]:
    """The model's variables, domains and constraints."""
    domains = {name: list(values) for name, values in listable(model).items()}
    names = list(domains)
    return names, domains, [_constraint(part, names[0]) for part in _parts(model) if part != 1]


def has_all_different(model: Model) -> bool:
    return any(_is_all_different(part) for tree in model.trees for part in conjuncts(tree))


def _is_all_different(tree: Tree) -> bool:
    return isinstance(tree, Node) and tree.op == "all_different"


def _parts(model: Model) -> Iterator[Tree]:
    """The constraints, split as finely as can be.

    A function can be called only when all its variables have values, so a constraint on fewer
    variables prunes sooner.
    """
    for tree in model.trees:
        for part in conjuncts(tree):
            if isinstance(part, Node) and _is_all_different(part):
                yield from differences(part.args)
            else:
                yield part


def _constraint(tree: Tree, any_variable: str) -> Constraint:
    # A solver might never test a constraint that has no variables, so it is given one.
    names = scope(tree) or (any_variable,)
    if isinstance(tree, Node) and tree.op in COMPARISONS and tree.args == names:
        return Constraint(names, COMPARISONS[tree.op])
    holds = checker(tree, {name: place for place, name in enumerate(names)})
    return Constraint(names, lambda *values: holds(values))
