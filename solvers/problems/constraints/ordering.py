"""Comparing lists as Python does: by the first place where they differ, or else by length."""

from collections.abc import Iterator

from solvers.problems.building import all_of, any_of, relation
from solvers.problems.constraints.base import Global, Trees
from solvers.problems.expression import Tree

SHORT = 8  # `_ordered` splits the lists in two if each half has more items than this.


def _ordered(xs: Trees, ys: Trees, may_tie: bool) -> Iterator[Tree]:
    """Yield the conditions that put `xs` before `ys` in lexicographic order.

    At each position, x <= y must hold unless an earlier position has decided the order.
    """
    half = min(len(xs), len(ys)) // 2
    if half > SHORT:  # without this split, the decomposition would be quadratic in size
        yield from _ordered(xs[:half], ys[:half], may_tie=True)
        differ = [relation(x, "!=", y) for x, y in zip(xs[:half], ys[:half], strict=True)]
        yield any_of([*differ, all_of(_ordered(xs[half:], ys[half:], may_tie))])
        return
    decided: list[Tree] = []
    for x, y in zip(xs, ys, strict=False):
        yield any_of([*decided, relation(x, "<=", y)])
        decided.append(relation(x, "<", y))
    if not may_tie:
        yield any_of(decided)


class Lexicographic(Global):
    """A comparison of two lists. Libraries take it only for lists of one length."""

    def is_ordinary(self, *args: Trees) -> bool:
        return len(args[0]) == len(args[1]) > 1


class LexLess(Lexicographic):
    """`xs` comes before `ys` in lexicographic order."""

    signature = "lex_less([xs], [ys])"
    spelling = "{} < {}"

    def decompose(self, xs: Trees, ys: Trees) -> Iterator[Tree]:
        return _ordered(xs, ys, may_tie=len(xs) < len(ys))


class LexLessEqual(Lexicographic):
    """`xs` comes before `ys` in lexicographic order, or equals it."""

    signature = "lex_less_equal([xs], [ys])"
    spelling = "{} <= {}"

    def decompose(self, xs: Trees, ys: Trees) -> Iterator[Tree]:
        return _ordered(xs, ys, may_tie=len(xs) <= len(ys))


class LexEqual(Lexicographic):
    """The two lists are equal."""

    signature = "lex_equal([xs], [ys])"
    spelling = "{} == {}"

    def decompose(self, xs: Trees, ys: Trees) -> Iterator[Tree]:
        yield int(len(xs) == len(ys))
        yield from (relation(x, "==", y) for x, y in zip(xs, ys, strict=False))
