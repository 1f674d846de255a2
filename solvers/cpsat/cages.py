"""States a grid's cages to CP-SAT as an expert on killer Sudoku would.

A cage is a sum of variables that all differ. It is stated as the choice of one set of values with
that sum, which prunes far more than the sum and the all-different constraint do separately.
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from solvers.cpsat.proto import FEW_VALUES, ProtoBuilder
from solvers.passes.sums import SHORT, Sum, implied_sums, plain_sum
from solvers.problems.expression import Node

FEW_CHOICES = 2_000  # the most sets of values that are tried for one cage


def restate(stated: ProtoBuilder, conditions: list[Node]) -> list[Node]:
    """State the cages, and the sums that they imply. Returns the conditions that are left."""
    groups = _all_different_groups(stated, conditions)
    if not groups:
        return conditions
    sums: dict[Node, Sum] = {}
    for node in conditions:
        plain = plain_sum(node)
        if plain:
            sums[node] = plain
    if not sums:
        return conditions
    # For each variable, this holds the numbers of the all-different groups that contain it.
    holders: dict[str, set[int]] = {name: set() for name in stated.domains}
    permutations = []
    for number, names in enumerate(groups.values()):
        for name in names:
            holders[name].add(number)
        values = _values_of(stated, names)
        if len(values) == len(names):
            permutations.append(Sum(dict.fromkeys(names, 1), sum(values)))

    cages: set[frozenset[str]] = set()

    def as_cage(terms: Sequence[str], total: int) -> bool:
        """State a sum as a cage if one group holds all its variables. Returns whether it did."""
        shared_groups = set.intersection(*[holders[name] for name in terms])
        if not shared_groups or not _cage(stated, terms, total):
            return False
        cages.add(frozenset(terms))
        return True

    done = {node for node, (terms, total) in sums.items() if as_cage(list(terms), total)}
    for terms, total in implied_sums(permutations, list(sums.values())):
        sign, *other_sign = set(terms.values())
        if not other_sign and as_cage(list(terms), sign * total):
            continue
        if len(terms) <= SHORT:
            stated.out.within(stated.of_choices(terms), (total, total))
    done |= {node for node, names in groups.items() if frozenset(names) in cages}
    return [node for node in conditions if node not in done]


def _all_different_groups(stated: ProtoBuilder, conditions: list[Node]) -> dict[Node, list[str]]:
    """The `all_different` conditions on variables with small domains, and those variables."""
    groups = {}
    for node in conditions:
        if node.op == "all_different":
            names = [arg for arg in node.args if isinstance(arg, str)]
            are_small = all(len(stated.domains[name]) <= FEW_VALUES for name in names)
            if len(names) == len(node.args) and are_small:
                groups[node] = names
    return groups


def _values_of(stated: ProtoBuilder, names: Sequence[str]) -> list[int]:
    return sorted(set().union(*[stated.domains[name] for name in names]))


def _cage(stated: ProtoBuilder, names: Sequence[str], total: int) -> bool:
    """State a cage as the choice of one set of values. Returns False if there are too many sets."""
    values = _values_of(stated, names)
    if comb(len(values), len(names)) > FEW_CHOICES:
        return False
    sets = [chosen for chosen in combinations(values, len(names)) if sum(chosen) == total]
    if len(sets) > 2 * len(values):  # With so many possible sets, choosing one would prune little.
        return False
    picked = dict(zip(stated.out.booleans(len(sets)), sets, strict=True))
    stated.out.exactly_one(list(picked) or [~stated.true])
    choices = [stated.choices_of(name) for name in names]
    stated.caged = True
    # Each value is either unused, or is both taken by exactly one variable and in the chosen set.
    for value in values:
        unused = ~stated.out.variable()
        stated.out.exactly_one([unused, *[of[value] for of in choices if value in of]])
        stated.out.exactly_one([unused, *[lit for lit in picked if value in picked[lit]]])
    return True
