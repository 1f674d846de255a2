"""Putting back the expressions that MiniZinc's compiler took apart.

FlatZinc names every intermediate value. A solver that branches on those, or that checks a
constraint only once its variables have values, does far better without them.
"""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from compare.puzzles.readers.flatzinc.predicates import weighted
from solvers.problems.building import between
from solvers.problems.checking import Checker
from solvers.problems.constraints import GLOBALS
from solvers.problems.declarations import MAX_DOMAIN, Domain
from solvers.problems.expression import Node, Tree, scope, walk
from solvers.rewriting.guards import guard
from solvers.rewriting.sums import difference

SMALL = 4  # parts; an expression of no more is written out however often it is used
LARGE = 2000  # parts
DEEP = 20  # definitions within definitions


def is_wide(domain: Domain) -> bool:
    return isinstance(domain, range) and domain.stop - domain.start > MAX_DOMAIN


def substituted(tree: Tree, values: Mapping[str, Tree]) -> Tree:
    if isinstance(tree, Node):
        return Node(tree.op, tuple([substituted(arg, values) for arg in tree.args]), tree.rows)
    return values.get(tree, tree) if isinstance(tree, str) else tree


def inlined(
    domains: dict[str, Domain],
    trees: Sequence[Tree],
    objective: Tree,
    definitions: Mapping[str, int],
    own: Container[str],
) -> tuple[list[Tree], Tree]:
    """The new constraints and objective. The variables that are gone are taken out of `domains`.

    `definitions` gives the place of the tree that defines a variable. One of the user's `own`
    goes only if it has too many values to stay.
    """
    trees = list(trees)
    if not domains:
        return trees, objective
    checker, values = Checker(domains), dict[str, Tree]()
    uses = Counter(part for tree in [*trees, objective] for part in scope(tree))
    depths: Counter[str] = Counter()
    staying: set[str] = set()  # named in a value already, which is how a cycle of them ends
    for name in [name for name in domains if name in definitions]:
        if (flat := _solved_for(name, trees[definitions[name]])) is None:
            continue
        value, domain = substituted(flat, values), domains[name]
        try:
            low, high = checker.bounds(value)
        except ValueError:  # past a limit, which the model will report if it matters
            continue
        size, depth = checker.parts, 1 + max([depths[part] for part in scope(flat)], default=0)
        if is_wide(domain):
            domain = range(max(low, domain[0]), min(high, domain[-1]) + 1) or domain[:1]
            domains[name], checker.ends[name] = domain, (domain[0], domain[-1])
        # Its domain says nothing more, and under an `or` no undefined value would go unnoticed.
        is_implied = (
            isinstance(domain, range)
            and domain[0] <= low <= high <= domain[-1]
            and guard(value, checker.bounds) == 1
            and not _has_global(value)
        )
        gains = is_implied and name not in own and (uses[name] <= 2 or size <= SMALL)
        if (gains or is_wide(domain)) and name not in staying and size <= LARGE and depth <= DEEP:
            trees[definitions[name]] = 1 if is_implied else between(domain[0], value, domain[-1])
            values[name], depths[name] = value, depth
            staying.update(scope(flat))
            del domains[name]
    left = [substituted(tree, values) for tree in trees if tree != 1]
    return left, substituted(objective, values)


def _solved_for(name: str, tree: Tree) -> Tree | None:
    if not (isinstance(tree, Node) and tree.op == "=="):
        return None
    terms, constant = difference(tree)
    if (sign := terms.pop(name, 0)) not in (1, -1):
        return None
    value = weighted(
        [*((-sign * weight, term) for term, weight in terms.items()), (-sign, constant)]
    )
    return None if name in scope(value) else value


def _has_global(tree: Tree) -> bool:
    return any(isinstance(part, Node) and part.op in GLOBALS for part in walk(tree))
