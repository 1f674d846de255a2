"""Constraints on lists of successors: item i is the node to which the arc from node i leads."""

from collections.abc import Iterator

from solvers.problems.building import any_of, choice, count, element, relation
from solvers.problems.constraints.base import Global, Trees
from solvers.problems.expression import Node, Tree


class Inverse(Global):
    """`xs[i] == j` exactly if `ys[j] == i`."""

    signature = "inverse([xs], [ys])"

    def is_ordinary(self, *args: Trees) -> bool:
        return len(args[0]) == len(args[1]) > 1

    def decompose(self, xs: Trees, ys: Trees) -> Iterator[Tree]:
        yield from (self.within(x, 0, len(ys) - 1) for x in xs)
        yield from (self.within(y, 0, len(xs) - 1) for y in ys)
        for i, x in enumerate(xs):
            for j, y in enumerate(ys):
                yield relation(relation(x, "==", j), "==", relation(y, "==", i))


class Tour(Global):
    """What the decompositions of `circuit` and `subcircuit` share."""

    def permutation(self, successors: Trees) -> Iterator[Tree]:
        yield from (self.within(item, 0, len(successors) - 1) for item in successors)
        yield Node("all_different", tuple(successors))

    def walk(self, successors: Trees, start: Tree) -> list[Tree]:
        """The nodes reached from `start` after 0, 1, 2... steps, as many as the graph has."""
        positions = range(len(successors))
        arrows = [
            self.helper(choice(self.within(item, 0, positions[-1]), item, 0), positions)
            for item in successors
        ]
        stops = [self.helper(start, positions)]
        while len(stops) < len(successors):
            stops.append(self.helper(element(arrows, stops[-1]), positions))
        return stops


class Circuit(Tour):
    """The successors form one cycle through all the nodes."""

    signature = "circuit([next])"

    def decompose(self, successors: Trees) -> Iterator[Tree]:
        yield from self.permutation(successors)
        if len(successors) > 1:
            yield from (relation(item, "!=", i) for i, item in enumerate(successors))
            yield Node("all_different", tuple(self.walk(successors, 0)))


class Subcircuit(Tour):
    """The nodes that are not their own successors form one cycle, or there are none."""

    signature = "subcircuit([next])"

    def decompose(self, successors: Trees) -> Iterator[Tree]:
        yield from self.permutation(successors)
        last = len(successors) - 1
        if last > 0:
            left_out = [relation(item, "==", i) for i, item in enumerate(successors)]
            first = Node("min", tuple(choice(out, last, i) for i, out in enumerate(left_out)))
            stops = self.walk(successors, first)
            for i, out in enumerate(left_out):
                yield any_of([out, relation(count(stops, i), ">", 0)])
