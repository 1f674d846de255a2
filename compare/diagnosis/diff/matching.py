"""Guesses which auxiliary variable of one model plays the part of which in another.

Two variables are matched if they stand in the same place of constraints that look the same. The
*shape* of a constraint is a hash of it in which the unmatched variables all look alike. Each match
tells more constraints apart, and so leads to further matches.

A match is only a guess. A wrong one can make a proof fail or take longer, but cannot lead to a
false proof.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping

from compare.diagnosis.diff.system import Indexed, System
from solvers.problems.expression import Tree, substituted

UNORDERED = frozenset({"sum", "and", "or", "min", "max", "*", "all_different", "list"})
LEAST_LIKENESS = 0.2  # the share of its roles that a variable must have in common with its match

Roles = dict[str, list[int]]  # for each unmatched variable, a hash of each place where it stands


def match_auxiliaries(
    first: System,
    second: System,
    shared: Collection[str],
    namesakes: Mapping[str, str],
    has_time: Callable[[], bool],
) -> dict[str, str]:
    """For auxiliary variables of the first system, the one that each matches in the second.

    `namesakes` pairs the variables that have the same name in both models but are not compared.
    """
    ours = [name for name in first.domains if name not in shared]
    theirs = [name for name in second.domains if name not in shared]
    if not (ours and theirs):
        return {}
    if len(ours) == len(theirs):
        in_order = dict(zip(ours, theirs, strict=True))
        if {substituted(tree, in_order) for tree in first.trees} == set(second.trees):
            return in_order

    left, right = _Shapes(first, ours), _Shapes(second, theirs)
    matches: dict[str, str] = {}
    new = list(namesakes.items())
    while has_time():
        for one, other in new:
            matches[one] = other
            left.settle(one, other)
            right.settle(other, other)
        roles = left.roles(), right.roles()
        new = _by_unique_roles(*roles) or _by_all_roles(*roles)
        if not new:
            break
    return matches


class _Shapes:
    """The shapes of one system's atoms, kept up to date as its variables are matched."""

    def __init__(self, system: System, auxiliaries: list[str]) -> None:
        self.atoms = Indexed.of(atom for atoms in system.atoms for atom in atoms)
        self.unmatched = dict.fromkeys(auxiliaries)
        self.aliases: dict[str, str] = {}  # the name that a matched variable has in both systems
        self.known: dict[int, list[tuple[str, int]]] = {}  # the roles in each atom, by its place

    def settle(self, name: str, alias: str) -> None:
        del self.unmatched[name]
        self.aliases[name] = alias
        for place in self.atoms.places[name]:
            self.known.pop(place, None)

    def roles(self) -> Roles:
        found: Roles = {name: [] for name in self.unmatched}
        for place in {place for name in self.unmatched for place in self.atoms.places[name]}:
            if place not in self.known:
                self.known[place] = self.shape(self.atoms.trees[place])[1]
            for name, role in self.known[place]:
                found[name].append(role)
        return found

    def shape(self, tree: Tree) -> tuple[int, list[tuple[str, int]]]:
        """A tree's shape, and the role that each unmatched variable has in it."""
        if isinstance(tree, int):
            # A number is hashed as text, because Python gives -1 and -2 the same hash.
            return hash(str(tree)), []
        if isinstance(tree, str):
            if tree in self.unmatched:
                return 0, [(tree, 0)]
            return hash(self.aliases.get(tree, tree)), []
        parts = list(map(self.shape, tree.args))
        shapes = [shape for shape, _ in parts]
        is_unordered = tree.op in UNORDERED
        if is_unordered:
            shapes.sort()
        own = hash((tree.op, tree.rows, *shapes))
        roles = []
        for position, (_, inner) in enumerate(parts):
            place = 0 if is_unordered else position
            roles += [(name, hash((own, place, role))) for name, role in inner]
        return own, roles


def _by_unique_roles(left: Roles, right: Roles) -> list[tuple[str, str]]:
    """Match variables by votes. A role that only one variable has in each system is a vote for
    matching those two variables.
    """
    ours, theirs = _sole_holders(left), _sole_holders(right)
    votes = Counter((name, theirs[role]) for role, name in ours.items() if role in theirs)
    pairs: dict[str, str] = {}
    taken = set()
    # Ties are broken by name, since the order of the roles depends on Python's hashes.
    for one, other in sorted(votes, key=lambda pair: (-votes[pair], pair)):
        if one not in pairs and other not in taken and _are_alike(left[one], right[other]):
            pairs[one] = other
            taken.add(other)
    return list(pairs.items())


def _are_alike(ours: list[int], theirs: list[int]) -> bool:
    """Whether two variables have enough roles in common. One role alone can be a coincidence."""
    common = Counter(ours) & Counter(theirs)
    return common.total() >= LEAST_LIKENESS * max(len(ours), len(theirs))


def _sole_holders(roles: Roles) -> dict[int, str]:
    holders = defaultdict(set)
    for name, own in roles.items():
        for role in own:
            holders[role].add(name)
    return {role: names.pop() for role, names in holders.items() if len(names) == 1}


def _by_all_roles(left: Roles, right: Roles) -> list[tuple[str, str]]:
    """Match the variables whose roles are all the same. If no such match is unique, only one pair
    is matched, since that choice may decide the others.
    """
    groups: dict[tuple[int, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, roles in enumerate([left, right]):
        for name, own in roles.items():
            if own:
                groups[tuple(sorted(own))][side].append(name)
    common = [(ours, theirs) for ours, theirs in groups.values() if ours and theirs]
    certain = [(ours[0], theirs[0]) for ours, theirs in common if len(ours) == len(theirs) == 1]
    return certain or [(ours[0], theirs[0]) for ours, theirs in common[:1]]
