"""Sums in a model: their linear form, and the sums that others imply."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from solvers.expression import Node, Tree

SHORT = 6  # an implied sum of more terms seldom prunes enough to pay for itself
MAX_REGIONS = 2_000  # looked at for implied sums, so that stating a large model stays quick


class Sum(NamedTuple):
    """The terms, each times its coefficient, make the total."""

    terms: Mapping[str, int]
    total: int


def linear_form(*trees: tuple[int, Tree]) -> tuple[dict[str | Node, int], int]:
    """A weighted sum of trees, as coefficients of the parts that are not linear, and a constant."""
    terms: dict[str | Node, int] = {}
    constant, stack = 0, list(reversed(trees))
    while stack:
        weight, tree = stack.pop()
        if isinstance(tree, int):
            constant += weight * tree
        elif isinstance(tree, str):
            terms[tree] = terms.get(tree, 0) + weight
        elif tree.op == "sum":
            stack += [(weight, arg) for arg in reversed(tree.args)]
        elif tree.op == "neg":
            stack.append((-weight, tree.args[0]))
        elif tree.op == "*" and isinstance(tree.args[0], int):
            stack.append((weight * tree.args[0], tree.args[1]))
        elif tree.op == "*" and isinstance(tree.args[1], int):
            stack.append((weight * tree.args[1], tree.args[0]))
        else:
            terms[tree] = terms.get(tree, 0) + weight
    return {term: weight for term, weight in terms.items() if weight}, constant


def difference(comparison: Node) -> tuple[dict[str | Node, int], int]:
    """The linear form of the left side less the right side."""
    left, right = comparison.args
    return linear_form((1, left), (-1, right))


def plain_sum(condition: Node) -> Sum | None:
    """The condition as a `Sum`, if it says that some variables add up to a number."""
    if condition.op != "==":
        return None
    terms, constant = difference(condition)
    names = [term for term in terms if isinstance(term, str)]
    if len(names) < len(terms) or set(terms.values()) not in ({1}, {-1}):
        return None
    return Sum(dict.fromkeys(names, 1), -constant * terms[names[0]])


def implied_sums(permutations: Sequence[Sum], sums: Sequence[Sum]) -> Iterator[Sum]:
    """Short sums that follow from plain ones: in a killer, its "innies and outies".

    An all-different group that must use all its values is a permutation, so its total is known. So
    is that of a region of such groups that share no variable. Take from a region the sums that lie
    in it, wholly or mostly, and a few variables may be left. A region starts as one group, and
    grows by the group that leaves the fewest.
    """
    names = list(dict.fromkeys(name for terms, _ in [*permutations, *sums] for name in terms))
    bit = {name: 1 << place for place, name in enumerate(names)}
    groups = [(sum(map(bit.__getitem__, terms)), total) for terms, total in permutations]
    pieces: list[tuple[int, int, int]] = []  # sums that share no variable: set, size and total
    taken = 0
    for terms, total in sums:
        if not taken & (members := sum(map(bit.__getitem__, terms))):
            pieces.append((members, len(terms), total))
            taken |= members

    def remainder(region: int, total: int, mostly: bool) -> tuple[int, int, int]:
        """The variables left inside the region, those taken from outside it, and the total."""
        covered = 0
        for members, size, value in pieces:
            inside = (members & region).bit_count()
            if inside == size or (mostly and 2 * inside > size):
                covered |= members
                total -= value
        return region & ~covered, covered & ~region, total

    left: dict[int, int] = {}  # for each region looked at, how many variables are left
    found: dict[tuple[int, int], int] = {}

    def look_at(grown: tuple[int, int]) -> int:
        region, total = grown
        if region not in left:
            inside, outside, rest = remainder(region, total, mostly=True)
            left[region] = (inside | outside).bit_count()
            if left[region] <= SHORT:
                found[inside, outside] = rest
        return left[region]

    grown_from: set[int] = set()
    for region, total in groups if pieces else ():
        inside, _, rest = remainder(region, total, mostly=False)
        if inside != region:
            found[inside, 0] = rest
        look_at((region, total))
        while region not in grown_from and len(left) < MAX_REGIONS:
            grown_from.add(region)
            larger = [(region | more, total + value) for more, value in groups if not region & more]
            region, total = min(larger, key=look_at, default=(region, total))

    for (inside, outside), total in found.items():
        # The rest of the grid gives the same sum, with the sides changed.
        if inside > outside or (outside, inside) not in found:
            signs = {name: bool(inside & bit[name]) - bool(outside & bit[name]) for name in names}
            yield Sum({name: sign for name, sign in signs.items() if sign}, total)
