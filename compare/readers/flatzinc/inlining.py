"""Putting back the expressions that MiniZinc's compiler took apart.

FlatZinc names every intermediate value. A solver that branches on those, or that checks a
constraint only once its variables have values, does far better without them.
"""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from compare.readers.flatzinc.bounding import is_wide, size
from compare.readers.flatzinc.predicates import weighted
from solvers.passes.guards import guard
from solvers.passes.sums import difference
from solvers.problems.building import between
from solvers.problems.checking import Checker
from solvers.problems.constraints import GLOBALS
from solvers.problems.declarations import MAX_RANGE, Domain
from solvers.problems.expression import Node, Tree, scope, substituted, walk

SMALL = 4  # An expression of up to this many parts is inlined however often it is used.
LARGE = 2000  # An expression of more parts than this is never inlined.
DEEP = 20  # An expression that nests more definitions than this is never inlined.


def inlined(
    domains: dict[str, Domain],
    declared: Mapping[str, Domain],
    trees: Sequence[Tree],
    objective: Tree,
    definitions: Mapping[str, int],
    own: Container[str],
    shown: Container[str],
) -> tuple[list[Tree], Tree]:
    """Replace variables by their definitions, and return the new constraints and objective.

    The replaced variables are removed from `domains`. Those domains may be narrower than the ones
    in `declared`, because of what the constraints imply. `definitions` gives the index of the tree
    that defines each variable. A variable in `own`, which the user declared, is replaced only if
    its domain is wide. A variable that is `shown` in answers is replaced only if it has too many
    values for any model.
    """
    trees = list(trees)
    if not domains:
        return trees, objective
    checker = Checker(domains)
    values: dict[str, Tree] = {}  # the expression that replaces each inlined variable
    uses = Counter(part for tree in [*trees, objective] for part in scope(tree))
    depths: Counter[str] = Counter()
    # The variables that an inlined definition uses are not inlined later. This breaks any cycle of
    # definitions.
    staying: set[str] = set()
    for name in [name for name in domains if name in definitions]:
        flat = solved_for(name, trees[definitions[name]])
        if flat is None:
            continue
        value = substituted(flat, values)
        domain = declared[name]
        try:
            low, high = checker.bounds(value)
        # The expression is past a limit. The model will report that if it matters.
        except ValueError:
            continue
        parts = checker.parts
        depth = 1 + max([depths[part] for part in scope(flat)], default=0)
        # The definition can be dropped if the expression always lies within the domain, and is
        # always defined. Otherwise, inlining it under an `or` would lose one of those conditions.
        is_implied = (
            isinstance(domain, range)
            and domain[0] <= low <= high <= domain[-1]
            and guard(value, checker.bounds) == 1
            and not _has_global(value)
        )
        gains = is_implied and name not in own and (uses[name] <= 2 or parts <= SMALL)
        if name in shown:
            is_too_wide = size(domains[name]) > MAX_RANGE
        else:
            is_too_wide = is_wide(domains[name]) and isinstance(domain, range)
        if (gains or is_too_wide) and name not in staying and parts <= LARGE and depth <= DEEP:
            kept = between(domains[name][0], value, domains[name][-1])
            trees[definitions[name]] = 1 if is_implied else kept
            values[name] = value
            depths[name] = depth
            staying.update(scope(flat))
            del domains[name]
    left = [substituted(tree, values) for tree in trees if tree != 1]
    return left, substituted(objective, values)


def solved_for(name: str, tree: Tree) -> Tree | None:
    """Solve an equation for the variable `name`, and return the expression that it equals. Returns
    None if the tree is no equation, or if the variable cannot be isolated without a division.
    """
    if not (isinstance(tree, Node) and tree.op == "=="):
        return None
    terms, constant = difference(tree)
    sign = terms.pop(name, 0)
    if sign not in (1, -1):
        return None
    value = weighted(
        [*((-sign * weight, term) for term, weight in terms.items()), (-sign, constant)]
    )
    return None if name in scope(value) else value


def _has_global(tree: Tree) -> bool:
    return any(isinstance(part, Node) and part.op in GLOBALS for part in walk(tree))
