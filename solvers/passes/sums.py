"""Produces the *linear form* of an expression, and the *implied sums* of a model.

A linear form is a constant and a coefficient for each term. A term is a variable, or a
subexpression that is not linear, and no coefficient is 0.

An implied sum is a short linear equation that follows from a model's sums and its all-different
constraints. Stating it loses no solution, and helps a solver to prune.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import add
from typing import NamedTuple

from solvers.problems.expression import Node, Tree

SHORT = 6  # an implied sum of more terms seldom prunes enough to pay for itself
# At most this many pairs of a region and a sum are examined, so that a large model stays quick.
MAX_WORK = 200_000


class Sum(NamedTuple):
    """A linear equation: the variables, each times its coefficient, add up to the total."""

    terms: Mapping[str, int]
    total: int


def linear_form(*trees: tuple[int, Tree]) -> tuple[dict[str | Node, int], int]:
    """The linear form of a sum of trees, each of which is given with its weight."""
    terms: dict[str | Node, int] = {}
    constant = 0
    stack = list(reversed(trees))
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
    """The linear form of a comparison's left side minus its right side."""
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


class Piece(NamedTuple):
    """One of a model's sums, such as a killer cage. No two pieces share a variable."""

    members: int  # a bit for each variable
    size: int
    total: int


class Region(NamedTuple):
    """Some variables whose total is known, such as those of two rows."""

    members: int  # a bit for each variable
    total: int
    shares: Sequence[int]  # for each piece, how many of its variables the region holds


def implied_sums(permutations: Sequence[Sum], sums: Sequence[Sum]) -> Iterator[Sum]:
    """Yield the short sums that the given ones imply: a killer Sudoku's "innies and outies".

    An all-different group that must use all its values is a permutation, so its total is known. The
    total of a *region*, which is a union of disjoint permutations, is known too. If we subtract
    from a region the sums that lie wholly or mostly in it, only a few variables may be left, and we
    know their sum.
    """
    names = list(dict.fromkeys(name for terms, _ in [*permutations, *sums] for name in terms))
    bit = {name: 1 << place for place, name in enumerate(names)}
    pieces: list[Piece] = []
    in_pieces = 0
    for terms, total in sums:
        members = sum(bit[name] for name in terms)
        if not members & in_pieces:
            pieces.append(Piece(members, len(terms), total))
            in_pieces |= members
    if len(permutations) * len(pieces) > MAX_WORK:
        return
    groups = []
    for terms, total in permutations:
        members = sum(bit[name] for name in terms)
        shares = [(members & piece.members).bit_count() for piece in pieces]
        groups.append(Region(members, total, shares))
    found = RegionSearch(pieces, in_pieces).run(groups)

    # A region and the rest of the grid give the same sum with its two sides swapped, so only one of
    # the two sums is kept.
    sides = [(ins, outs) for ins, outs in found if ins > outs or (outs, ins) not in found]
    # In a small grid nearly every region gives a sum, so only the shortest are worth stating.
    sides.sort(key=lambda pair: (pair[0] | pair[1]).bit_count())
    for inside, outside in sides[: len(names)]:
        signs = [(names[place], 1) for place in _places(inside)]
        signs += [(names[place], -1) for place in _places(outside)]
        yield Sum(dict(signs), found[inside, outside])


class RegionSearch:
    """A greedy search for regions that have few variables left once the pieces are subtracted."""

    def __init__(self, pieces: Sequence[Piece], in_pieces: int) -> None:
        self.pieces = pieces
        self.in_pieces = in_pieces  # a bit for each variable that is in some piece
        # `left_by_share[piece][n]` is how many of the piece's variables are left in a region's sum,
        # if the region holds n of them.
        self.left_by_share = [[min(n, size - n) for n in range(size + 1)] for _, size, _ in pieces]
        # For each region that has been examined, this is how many variables are left once the
        # pieces are subtracted.
        self.left: dict[int, int] = {}
        # This holds the sums found. A key is two masks: the variables left inside a region, and
        # those left outside it. The value is the sum of the first minus the sum of the second.
        self.found: dict[tuple[int, int], int] = {}

    def run(self, groups: Sequence[Region]) -> dict[tuple[int, int], int]:
        """From each group, grow a region by adding the group that leaves fewest variables."""
        empty = Region(0, 0, [0] * len(self.pieces))
        grown: set[int] = set()
        for region in groups:
            self.subtract_pieces(region, mostly=False)
            self.examine(region, empty)
            while region.members not in grown and len(self.left) * len(self.pieces) < MAX_WORK:
                grown.add(region.members)
                disjoint = [group for group in groups if not region.members & group.members]
                if disjoint:
                    region = _joined(region, min(disjoint, key=partial(self.examine, region)))
        return self.found

    def examine(self, region: Region, more: Region) -> int:
        """Count the variables left in the union of two regions once the pieces are subtracted.

        If they are few, their sum is recorded in `found`.
        """
        members = region.members | more.members
        if members not in self.left:
            shares = map(add, region.shares, more.shares)
            left_of_pieces = sum(map(list.__getitem__, self.left_by_share, shares))
            self.left[members] = left_of_pieces + (members & ~self.in_pieces).bit_count()
            if self.left[members] <= SHORT:
                self.subtract_pieces(_joined(region, more), mostly=True)
        return self.left[members]

    def subtract_pieces(self, region: Region, mostly: bool) -> None:
        """Subtract the pieces that lie in a region, and record the sum that remains.

        With `mostly`, a piece is also subtracted if more than half of it lies in the region.
        """
        covered = 0
        total = region.total
        for (members, size, value), share in zip(self.pieces, region.shares, strict=True):
            if share == size or (mostly and 2 * share > size):
                covered |= members
                total -= value
        if covered:
            self.found[region.members & ~covered, covered & ~region.members] = total


def _joined(one: Region, other: Region) -> Region:
    shares = list(map(add, one.shares, other.shares))
    return Region(one.members | other.members, one.total + other.total, shares)


def _places(bits: int) -> Iterator[int]:
    """The positions of the bits that are set, from the highest down."""
    while bits:
        place = bits.bit_length() - 1
        yield place
        bits ^= 1 << place
