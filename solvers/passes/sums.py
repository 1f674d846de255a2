"""Sums in a model: their linear form, and the sums that others imply."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import add
from typing import NamedTuple

from solvers.problems.expression import Node, Tree

SHORT = 6  # an implied sum of more terms seldom prunes enough to pay for itself
MAX_WORK = 200_000  # regions times sums looked at, so that stating a large model stays quick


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


class Region(NamedTuple):
    """Some variables whose total is known."""

    members: int  # a bit for each variable
    total: int
    shares: Sequence[int]  # how many variables of each piece it holds


def implied_sums(permutations: Sequence[Sum], sums: Sequence[Sum]) -> Iterator[Sum]:
    """Short sums that follow from plain ones: in a killer, its "innies and outies".

    An all-different group that must use all its values is a permutation, so its total is known. So
    is that of a region of such groups that share no variable. Take from a region the sums that lie
    in it, wholly or mostly, and a few variables may be left. A region starts as one group, and
    grows by the group that leaves the fewest.
    """
    names = list(dict.fromkeys(name for terms, _ in [*permutations, *sums] for name in terms))
    bit = {name: 1 << place for place, name in enumerate(names)}
    pieces: list[tuple[int, int, int]] = []  # sums that share no variable: members, size and total
    taken = 0
    for terms, total in sums:
        if not taken & (members := sum(map(bit.__getitem__, terms))):
            pieces.append((members, len(terms), total))
            taken |= members
    if len(permutations) * len(pieces) > MAX_WORK:
        return
    groups = []
    for terms, total in permutations:
        members = sum(map(bit.__getitem__, terms))
        groups.append(Region(members, total, [(members & p[0]).bit_count() for p in pieces]))
    # How many of a piece's variables are left, by the share of them that is in a region.
    left_by_share = [[min(n, size - n) for n in range(size + 1)] for _, size, _ in pieces]
    left: dict[int, int] = {}  # for each region looked at, how many variables are left
    found: dict[tuple[int, int], int] = {}  # the total, by the variables left inside and outside

    def take_pieces(region: Region, mostly: bool) -> None:
        covered, total = 0, region.total
        for (members, size, value), share in zip(pieces, region.shares, strict=True):
            if share == size or (mostly and 2 * share > size):
                covered |= members
                total -= value
        if covered:
            found[region.members & ~covered, covered & ~region.members] = total

    def look_at(region: Region, more: Region) -> int:
        """How many variables are left of the two together."""
        if (members := region.members | more.members) not in left:
            shares = map(add, region.shares, more.shares)
            in_pieces = sum(map(list.__getitem__, left_by_share, shares))
            left[members] = in_pieces + (members & ~taken).bit_count()
            if left[members] <= SHORT:
                take_pieces(_joined(region, more), mostly=True)
        return left[members]

    grown_from: set[int] = set()
    for region in groups:
        take_pieces(region, mostly=False)
        look_at(region, Region(0, 0, [0] * len(pieces)))
        while region.members not in grown_from and len(left) * len(pieces) < MAX_WORK:
            grown_from.add(region.members)
            if apart := [group for group in groups if not region.members & group.members]:
                region = _joined(region, min(apart, key=partial(look_at, region)))

    # The rest of the grid gives the same sum, with the sides changed.
    sides = [(ins, outs) for ins, outs in found if ins > outs or (outs, ins) not in found]
    # In a small grid nearly every region gives one, so only the shortest are worth stating.
    sides.sort(key=lambda pair: (pair[0] | pair[1]).bit_count())
    for inside, outside in sides[: len(names)]:
        signs = [(names[place], 1) for place in _places(inside)]
        signs += [(names[place], -1) for place in _places(outside)]
        yield Sum(dict(signs), found[inside, outside])


def _joined(one: Region, other: Region) -> Region:
    shares = list(map(add, one.shares, other.shares))
    return Region(one.members | other.members, one.total + other.total, shares)


def _places(bits: int) -> Iterator[int]:
    while bits:
        yield (place := bits.bit_length() - 1)
        bits ^= 1 << place
