"""Constraints on tasks. One with start s and length n runs at the moments s to s + n - 1."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from solvers.problems.building import all_of, any_of, negation, product, relation, total
from solvers.problems.constraints.base import Global, Trees
from solvers.problems.expression import Tree


class Tasks(Global):
    """What the scheduling constraints share. No length or demand may be negative."""

    sizes: slice  # the arguments that hold lengths and demands

    def is_ordinary(self, *args: Any) -> bool:
        return super().is_ordinary(*args) and all_of(self.not_negative(*args[self.sizes])) == 1

    def not_negative(self, *lists: Trees) -> Iterator[Tree]:
        return (self.within(size, 0) for sizes in lists for size in sizes)

    def apart(self, *axes: tuple[Trees, Trees]) -> Iterator[Tree]:
        """The conditions that no two tasks overlap.

        For each pair there must be an axis along which one task has length 0, or ends no later than
        the other starts.
        """
        yield from self.not_negative(*[lengths for _, lengths in axes])
        for i, j in combinations(range(len(axes[0][0])), 2):
            yield any_of(
                way
                for starts, lengths in axes
                for a, b in ((i, j), (j, i))
                for way in (
                    negation(self.within(lengths[a], 1)),
                    relation(total([starts[a], lengths[a]]), "<=", starts[b]),
                )
            )


class NoOverlap(Tasks):
    """No two tasks run at the same moment."""

    signature = "no_overlap([starts], [lengths])"
    equally_long = ("starts", "lengths")
    sizes = slice(1, 2)

    def decompose(self, starts: Trees, lengths: Trees) -> Iterator[Tree]:
        return self.apart((starts, lengths))


class NoOverlap2d(Tasks):
    """No two rectangles overlap."""

    signature = "no_overlap_2d([xs], [ys], [widths], [heights])"
    equally_long = ("xs", "ys", "widths", "heights")
    sizes = slice(2, 4)

    def decompose(self, xs: Trees, ys: Trees, widths: Trees, heights: Trees) -> Iterator[Tree]:
        return self.apart((xs, widths), (ys, heights))


class Cumulative(Tasks):
    """At every moment, the demands of the running tasks add up to at most the capacity."""

    signature = "cumulative([starts], [lengths], [demands], capacity)"
    equally_long = ("starts", "lengths", "demands")
    sizes = slice(1, 3)

    def decompose(
        self, starts: Trees, lengths: Trees, demands: Trees, capacity: Tree
    ) -> Iterator[Tree]:
        """Check the capacity at each task's start, since the total demand rises only there."""
        yield from self.not_negative(lengths, demands, [capacity])
        ends = [total(pair) for pair in zip(starts, lengths, strict=True)]
        for moment in starts:
            running = [
                all_of([relation(start, "<=", moment), relation(moment, "<", end)])
                for start, end in zip(starts, ends, strict=True)
            ]
            yield relation(total(map(product, demands, running)), "<=", capacity)
