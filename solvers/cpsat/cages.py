"""A grid's cages, which are sums of variables that all differ, as a killer's expert states them."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from solvers.cpsat.proto import FEW_VALUES, ProtoBuilder
from solvers.passes.sums import SHORT, Sum, implied_sums, plain_sum
from solvers.problems.expression import Node

FEW_CHOICES = 2_000  # sets of values that are worth trying for a cage


def restate(stated: ProtoBuilder, conditions: list[Node]) -> list[Node]:
    """State the cages, and the sums that they imply. Returns the conditions that are left."""
    groups = {
        node: names
        for node in conditions
        if node.op == "all_different"
        and len(names := [arg for arg in node.args if isinstance(arg, str)]) == len(node.args)
        and all(len(stated.domains[name]) <= FEW_VALUES for name in names)
    }
    sums = {node: plain for node in conditions if groups and (plain := plain_sum(node))}
    if not sums:
        return conditions
    holders: dict[str, set[int]] = {name: set() for name in stated.domains}
    permutations = []
    for number, names in enumerate(groups.values()):
        for name in names:
            holders[name].add(number)
        if len(values := _values_of(stated, names)) == len(names):
            permutations.append(Sum(dict.fromkeys(names, 1), sum(values)))

    cages: set[frozenset[str]] = set()

    def as_cage(terms: Sequence[str], total: int) -> bool:
        all_differ = bool(set.intersection(*[holders[name] for name in terms]))
        if is_cage := all_differ and _cage(stated, terms, total):
            cages.add(frozenset(terms))
        return is_cage

    done = {node for node, (terms, total) in sums.items() if as_cage(list(terms), total)}
    for terms, total in implied_sums(permutations, list(sums.values())):
        sign, *other_sign = set(terms.values())
        if (other_sign or not as_cage(list(terms), sign * total)) and len(terms) <= SHORT:
            stated.out.within(stated.of_choices(terms), (total, total))
    done |= {node for node, names in groups.items() if frozenset(names) in cages}
    return [node for node in conditions if node not in done]


def _values_of(stated: ProtoBuilder, names: Sequence[str]) -> list[int]:
    return sorted(set().union(*[stated.domains[name] for name in names]))


def _cage(stated: ProtoBuilder, names: Sequence[str], total: int) -> bool:
    """State it as the choice of one set of values, unless there are too many sets."""
    values = _values_of(stated, names)
    if comb(len(values), len(names)) > FEW_CHOICES:
        return False
    sets = [chosen for chosen in combinations(values, len(names)) if sum(chosen) == total]
    if len(sets) > 2 * len(values):  # such a sum says little about which values it takes
        return False
    picked = dict(zip(stated.out.booleans(len(sets)), sets, strict=True))
    stated.out.exactly_one(list(picked) or [~stated.true])
    choices = [stated.choices_of(name) for name in names]
    stated.caged = True
    for value in values:
        unused = ~stated.out.variable()
        stated.out.exactly_one([unused, *[of[value] for of in choices if value in of]])
        stated.out.exactly_one([unused, *[lit for lit in picked if value in picked[lit]]])
    return True
