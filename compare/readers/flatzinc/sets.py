"""FlatZinc's sets of integers, each as a Boolean for every integer that it may hold."""

from collections.abc import Callable, Sequence

from solvers.problems.building import (
    all_of,
    any_of,
    between,
    call,
    choice,
    element,
    member,
    negation,
    product,
    relation,
    total,
)
from solvers.problems.declarations import MAX_VARIABLES
from solvers.problems.expression import Tree

# The most possible members that two ordered sets may have. The tree that compares them grows with
# the square of that number.
MAX_ORDERED = 300

Members = dict[int, Tree]  # a set variable: for each possible member, whether it is in the set
Set = Members | range | frozenset[int]


def members(given: Set) -> Members:
    if isinstance(given, dict):
        return given
    if isinstance(given, range) and given.stop - given.start > MAX_VARIABLES:
        raise ValueError(f"a set in it is past the limit of {MAX_VARIABLES:,} members")
    return dict.fromkeys(sorted(given), 1)


def _aligned(*sets: Set) -> list[list[Tree]]:
    """A row for each possible member of any of the sets, in ascending order. The row says for each
    set whether it has that member.
    """
    every = [members(each) for each in sets]
    universe = sorted(set[int]().union(*every))
    return [[each.get(value, 0) for each in every] for value in universe]


def contains(item: Tree, given: Set) -> Tree:
    if isinstance(given, range):
        return between(given.start, item, given.stop - 1)
    if isinstance(given, frozenset):
        return member(item, given)
    return any_of(all_of([relation(item, "==", value), held]) for value, held in given.items())


def within(given: Set, universe: range | frozenset[int]) -> Tree:
    return all_of(negation(held) for value, held in members(given).items() if value not in universe)


def cardinality(given: Set, size: Tree) -> Tree:
    return relation(size, "==", total(members(given).values()))


def memberwise(op: str, left: Set, right: Set) -> Tree:
    """Compare two sets member by member. With `==` they must be equal, and with `<=` the left one
    must be a subset of the right one.
    """
    return all_of(relation(a, op, b) for a, b in _aligned(left, right))


def combined(operation: Callable[[Tree, Tree], Tree], left: Set, right: Set, result: Set) -> Tree:
    return all_of(relation(c, "==", operation(a, b)) for a, b, c in _aligned(left, right, result))


def chosen(index: Tree, sets: Sequence[Set], result: Set) -> Tree:
    """The constraint that `result` is the set at `index` in `sets`, counting from 1."""
    if not sets:
        return 0
    place = total([index, -1])
    same = [relation(held, "==", element(row, place)) for held, *row in _aligned(result, *sets)]
    return all_of([between(1, index, len(sets)), *same])


def ordered(order: str, left: Set, right: Set) -> Tree:
    """The constraint that `left` comes before `right`. MiniZinc compares sets as sorted lists, and
    `order` is `lex_less` or `lex_less_equal`.
    """
    rows = _aligned(left, right)
    if len(rows) > MAX_ORDERED:
        raise ValueError(f"sets that are ordered may have up to {MAX_ORDERED} possible members")
    if not rows:
        return int(order == "lex_less_equal")
    return call(order, _ranks([a for a, _ in rows]), _ranks([b for _, b in rows]))


def _ranks(held: Sequence[Tree]) -> list[Tree]:
    """Encode a set so that lexicographic order agrees with MiniZinc's. Each possible member gets 1
    if the set has it, 2 if the set has only a larger one, and 0 otherwise.
    """
    return [choice(here, 1, product(2, any_of(held[n + 1 :]))) for n, here in enumerate(held)]


def differ(left: Set, right: Set) -> Tree:
    return negation(memberwise("==", left, right))
