"""Variables and constraints, without the limits and the checks of a `Model`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from compare.diagnosis.diff.normal_form import Domains, NormalForm, fixed, sides_of
from solvers.problems.building import all_of, member, negation, relation
from solvers.problems.expression import Node, Tree, scope

Assignment = dict[str, int]

MAX_PASSES = 12  # `narrowed` stops after this many passes, and leaves the rest to a solver.
FEW_VALUES = 64  # A domain up to this size is narrowed by trying each of its values.


class System:
    def __init__(self, domains: Domains, trees: Sequence[Tree]) -> None:
        self.domains = domains
        self.trees = trees

    @cached_property
    def normal(self) -> NormalForm:
        return NormalForm(self.domains)

    @cached_property
    def rules(self) -> list[list[Tree]]:
        """Each constraint in normal form."""
        return list(map(self.normal.rules, self.trees))

    @cached_property
    def atoms(self) -> list[list[Tree]]:
        """The atoms of each constraint."""
        split = self.normal.atoms_of_rule
        return [[atom for rule in rules for atom in split(rule)] for rules in self.rules]

    def with_constraints(self, *trees: Tree) -> "System":
        return System(self.domains, [*self.trees, *trees])

    def narrowed(self, values: Mapping[str, int]) -> "System":
        """The system that is left when some variables get these values. Each constraint on a single
        variable is used to narrow that variable's domain. If a contradiction turns up, the result's
        only constraint is 0, which is false.
        """
        impossible = System(self.domains, [0])
        if any(value not in self.domains[name] for name, value in values.items()):
            return impossible
        domains = {**self.domains, **fixed(values)}
        trees = list(self.trees)
        for _ in range(MAX_PASSES):
            normal = NormalForm(domains)
            trees = list(dict.fromkeys(rule for tree in trees for rule in normal.rules(tree)))
            if 0 in trees:
                return impossible
            before = dict(domains)
            for tree in trees:
                name, *others = scope(tree)
                if not others:
                    domains[name] = _allowed(name, domains[name], tree)
                    if not domains[name]:
                        return impossible
            if domains == before:
                break
        return System(domains, trees)


def _allowed(name: str, domain: Sequence[int], rule: Tree) -> Sequence[int]:
    """The values that a rule on one variable allows. A large domain may be returned unchanged."""
    if isinstance(rule, Node) and rule.op in ("<=", "==") and isinstance(domain, range):
        terms, number = sides_of(rule)
        if terms == {name: -1}:
            return range(max(domain.start, -number), domain.stop)
        if terms == {name: 1}:
            least = max(domain.start, number) if rule.op == "==" else domain.start
            return range(least, min(domain.stop, number + 1))
    if is_larger_than(domain, FEW_VALUES):
        return domain
    values = [value for value in domain if value_of(rule, {name: value})]
    return values if len(values) < len(domain) else domain


def is_larger_than(domain: Sequence[int], size: int) -> bool:
    """Whether a domain has more values than this. `len` would overflow on a very wide range."""
    return bool(domain[size:])


def value_of(tree: Tree, values: Mapping[str, int]) -> int:
    """The value of a tree that is defined everywhere, such as one in normal form."""
    value = NormalForm(fixed({name: values[name] for name in scope(tree)})).number(tree)
    assert isinstance(value, int)
    return value


def within(tree: Tree, domain: Sequence[int]) -> Tree:
    """The condition that a tree's value lies in a domain."""
    low, high = domain[0], domain[-1]
    conditions = [relation(tree, ">=", low), relation(tree, "<=", high)]
    if not isinstance(domain, range):
        if high - low < 2 * len(domain):
            conditions.append(negation(member(tree, set(range(low, high)).difference(domain))))
        else:
            conditions.append(member(tree, domain))
    return all_of(conditions)


class Indexed(NamedTuple):
    """Distinct trees, with the variables of each tree, and the places of the trees in which each
    variable occurs.
    """

    trees: list[Tree]
    scopes: list[tuple[str, ...]]
    places: Mapping[str, list[int]]

    @staticmethod
    def of(trees: Iterable[Tree]) -> "Indexed":
        distinct = list(dict.fromkeys(trees))
        scopes = list(map(scope, distinct))
        places: dict[str, list[int]] = defaultdict(list)
        for place, names in enumerate(scopes):
            for name in names:
                places[name].append(place)
        return Indexed(distinct, scopes, places)
