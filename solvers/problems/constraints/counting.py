"""Constraints on how often values occur."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from solvers.problems.building import all_of, any_of, count, member, product, relation, total
from solvers.problems.constraints.base import Global, GlobalNumber, Trees
from solvers.problems.expression import Bounds, Tree


def differences(xs: Trees) -> Iterator[Tree]:
    """`all_different` as a `!=` for each pair, for libraries that cannot take it whole."""
    return (relation(a, "!=", b) for a, b in combinations(xs, 2))


class AllDifferentExcept(Global):
    """No two items are equal, unless their value is one of `values`."""

    signature = "all_different_except([xs], [values])"
    constant = ("values",)

    def decompose(self, xs: Trees, values: Sequence[int]) -> Iterator[Tree]:
        excepted = {x: member(x, values) for x in xs}
        return (any_of([relation(a, "!=", b), excepted[a]]) for a, b in combinations(xs, 2))


class AllEqual(Global):
    """All the items have one value."""

    signature = "all_equal([xs])"

    def decompose(self, xs: Trees) -> Iterator[Tree]:
        return (relation(a, "==", b) for a, b in pairwise(xs))


class NValues(GlobalNumber):
    """The number of different values among the items."""

    signature = "n_values([xs])"

    @staticmethod
    def limits(xs: Sequence[Bounds]) -> Bounds:
        return min(1, len(xs)), len(xs)

    def value(self, xs: Trees) -> Tree:
        domains = {x: self.context.domain(x) for x in xs}
        most = 4 * len(xs)
        values: set[int] = set()
        for domain in domains.values():
            values.update(domain[: most + 1])
        if len(values) <= most:
            # The possible values are few, so count those that some item takes.
            return total(
                any_of(relation(x, "==", value) for x in domains if value in domains[x])
                for value in sorted(values)
            )
        # The possible values are many, so count the items that differ from every earlier item.
        return total(all_of(relation(x, "!=", y) for y in xs[:i]) for i, x in enumerate(xs))


class Cardinality(Global):
    """Each of `values` occurs among the items as many times as its count says."""

    signature = "cardinality([xs], [values], [counts])"
    equally_long = ("values", "counts")

    def decompose(self, xs: Trees, values: Trees, counts: Trees) -> Iterator[Tree]:
        return (relation(count(xs, v), "==", n) for v, n in zip(values, counts, strict=True))


class BinPacking(Global):
    """Item i goes into the bin `bins[i]`, and the sizes in each bin add up to its load."""

    signature = "bin_packing([bins], [sizes], [loads])"
    equally_long = ("bins", "sizes")

    def decompose(self, bins: Trees, sizes: Trees, loads: Trees) -> Iterator[Tree]:
        yield from (self.within(chosen, 0, len(loads) - 1) for chosen in bins)
        for number, load in enumerate(loads):
            inside = [relation(chosen, "==", number) for chosen in bins]
            yield relation(total(map(product, sizes, inside)), "==", load)
        yield relation(total(sizes), "==", total(loads))  # redundant, but it helps solvers prune
