"""Finding the bounds that constraints imply, for variables with no bounds or very wide ones.

This is bounds propagation. The bounds of each part of a constraint are computed from the bounds of
its variables. The range that the constraint allows is then passed back down to narrow the
variables. No solution is lost.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf, isqrt
from typing import Any

from solvers.passes.sums import difference
from solvers.problems.checking import MAX_VALUE, Checker
from solvers.problems.constraints import GLOBALS
from solvers.problems.declarations import MAX_DOMAIN, Domain
from solvers.problems.expression import Node, Tree, bounds, conjuncts, scope

# A domain that ends at one of these limits is taken to have no bound on that side.
UNBOUNDED = range(-MAX_VALUE, MAX_VALUE + 1)
# The limit on narrowing steps for each variable. Without one, `x < y` and `y < x` would keep
# raising each other's bounds by 1.
MAX_STEPS = 30

Interval = tuple[Any, Any]  # both ends are included, and each is an int or infinite
Narrowings = Iterator[tuple[str, Interval]]

# For each comparison, the range that it allows for its left side minus its right side.
_DIFFERENCES = {"==": (0, 0), "<=": (-inf, 0), "<": (-inf, -1), ">=": (0, inf), ">": (1, inf)}


def size(domain: Collection[int]) -> int:
    """The number of values in a domain. Unlike `len`, this works for a range of any length."""
    if isinstance(domain, range):
        return domain.stop - domain.start
    return len(domain)


def is_wide(domain: Domain) -> bool:
    """Whether a domain has too many values for the solvers that list every value."""
    return size(domain) > MAX_DOMAIN


def implied_domains(domains: Mapping[str, Domain], trees: Sequence[Tree]) -> dict[str, Domain]:
    """Narrower domains for the variables that have too many values, as far as the constraints imply
    them. An empty domain in the result means that there is no solution.
    """
    wide = {name for name, domain in domains.items() if is_wide(domain)}
    if not wide:
        return {}
    conditions = [part for tree in trees for part in conjuncts(tree)]
    watchers = defaultdict(list)
    for place, condition in enumerate(conditions):
        for name in wide.intersection(scope(condition)):
            watchers[name].append(place)

    intervals = Intervals(domains)
    waiting = {place for places in watchers.values() for place in places}
    queue = deque(sorted(waiting))
    steps: Counter[str] = Counter()
    while queue:
        place = queue.popleft()
        waiting.remove(place)
        for name, (low, high) in list(intervals.demanded_by(conditions[place])):
            old = intervals.ends[name]
            new = _within_limits(max(low, old[0]), min(high, old[1]))
            if name not in wide or new == old:
                continue
            if new[0] > new[1]:
                return {name: range(0)}
            intervals.ends[name] = new
            steps[name] += 1
            is_first_bound = _infinite_ends(new) < _infinite_ends(old)
            if is_first_bound or steps[name] <= MAX_STEPS:
                queue.extend(other for other in watchers[name] if other not in waiting)
                waiting.update(watchers[name])
    return {name: _as_range(intervals.ends[name]) for name in steps}


class Intervals:
    """Interval arithmetic on trees, in which an end may be infinite."""

    def __init__(self, domains: Mapping[str, Domain]) -> None:
        self.ends = {name: _within_limits(each[0], each[-1]) for name, each in domains.items()}

    def of(self, tree: Tree) -> Interval:
        if isinstance(tree, int):
            return tree, tree
        if isinstance(tree, str):
            return self.ends[tree]
        if tree.op in GLOBALS:
            return self.of_global(tree)
        args = [self.of(arg) for arg in tree.args]
        if tree.op == "*":
            corners = [_times(a, b) for a in args[0] for b in args[1]]
            return min(corners), max(corners)
        if tree.op == "//" and any(map(_infinite_ends, args)):
            most = _magnitude(args[0])
            if args[0][0] >= 0 and args[1][0] >= 0:
                return 0, most
            return -most, most
        return bounds(tree.op, args)

    def of_global(self, tree: Node) -> Interval:
        ends = {name: self.ends[name] for name in scope(tree)}
        if not ends or any(map(_infinite_ends, ends.values())):
            return -inf, inf
        try:
            return Checker(ends).bounds(tree)
        # The expression is past a limit. The model will report that if it matters.
        except ValueError:
            return -inf, inf

    def demanded_by(self, condition: Tree) -> Narrowings:
        """The intervals that variables must be in, for a condition to hold."""
        if not isinstance(condition, Node):
            return
        if condition.op in _DIFFERENCES:
            terms, constant = difference(condition)
            low, high = _DIFFERENCES[condition.op]
            yield from self.narrow_sum(list(terms.items()), low - constant, high - constant)
        elif condition.op == "in" and condition.rows:
            columns = zip(*condition.rows, strict=True)
            for item, column in zip(condition.args, columns, strict=True):
                yield from self.narrow(item, min(column), max(column))
        elif condition.op == "cardinality":
            items, _, counts = map(_items, condition.args)
            for each in counts:
                yield from self.narrow(each, 0, len(items))
        elif condition.op == "bin_packing":
            bins, sizes, loads = map(_items, condition.args)
            most = sum(_magnitude(self.of(each)) for each in sizes)
            for each in bins:
                yield from self.narrow(each, 0, len(loads) - 1)
            for each in loads:
                yield from self.narrow(each, -most, most)
        elif condition.op in ("circuit", "subcircuit", "inverse"):
            for successors in map(_items, condition.args):
                for each in successors:
                    yield from self.narrow(each, 0, len(successors) - 1)

    def narrow(self, tree: Tree, low: Any, high: Any) -> Narrowings:
        """The intervals that variables must be in, for a tree to have a value from low to high."""
        match tree:
            case str():
                yield tree, (low, high)
            case Node("sum", terms):
                yield from self.narrow_sum([(term, 1) for term in terms], low, high)
            case Node("abs", (inner,)):
                yield from self.narrow(inner, -high, high)
            case Node("max", items):
                for item in items:
                    yield from self.narrow(item, -inf, high)
            case Node("min", items):
                for item in items:
                    yield from self.narrow(item, low, inf)
            case Node("element", (index, *items)):
                yield from self.narrow(index, 0, len(items) - 1)
            case Node("*", (left, right)) if left == right and 0 <= high < inf:
                yield from self.narrow(left, -isqrt(high), isqrt(high))
            case Node("*", (left, right)):
                most = _magnitude((low, high))
                for factor, other in ((left, right), (right, left)):
                    # A factor is no larger than the product, unless the other one can be 0.
                    if _excludes_zero((low, high)) or _excludes_zero(self.of(other)):
                        yield from self.narrow(factor, -most, most)

    def narrow_sum(self, terms: Sequence[tuple[Tree, int]], low: Any, high: Any) -> Narrowings:
        """Narrow each weighted term to the range of the sum, minus what the other terms can add."""
        scaled = [sorted(weight * end for end in self.of(term)) for term, weight in terms]
        least = _sums_of_others([ends[0] for ends in scaled], -inf)
        most = _sums_of_others([ends[1] for ends in scaled], inf)
        for (term, weight), others_least, others_most in zip(terms, least, most, strict=True):
            start, end = low - others_most, high - others_least
            if weight < 0:
                start, end = -end, -start
            yield from self.narrow(term, -_floor(-start, abs(weight)), _floor(end, abs(weight)))


def _items(packed: Tree) -> tuple[Tree, ...]:
    assert isinstance(packed, Node)
    return packed.args


def _sums_of_others(ends: Sequence[Any], infinity: float) -> list[Any]:
    """For each item of `ends`, the sum of all the other items. Some may be infinite."""
    infinite = ends.count(infinity)
    finite_sum = sum(end for end in ends if end != infinity)
    if infinite == 0:
        return [finite_sum - end for end in ends]
    return [finite_sum if infinite == 1 and end == infinity else infinity for end in ends]


def _floor(end: Any, divisor: int) -> Any:
    return end if abs(end) == inf else end // divisor


def _times(a: Any, b: Any) -> Any:
    return a * b if a and b else 0  # This avoids 0 times infinity, which is NaN.


def _magnitude(interval: Interval) -> Any:
    return max(-interval[0], interval[1])


def _excludes_zero(interval: Interval) -> bool:
    return bool(interval[0] > 0 or interval[1] < 0)


def _infinite_ends(interval: Interval) -> int:
    return int(interval[0] == -inf) + int(interval[1] == inf)


def _within_limits(low: Any, high: Any) -> Interval:
    """Make an interval's end infinite if it reaches the limit on a model's values on its own side.
    An end that is past the opposite limit is moved back to that limit.
    """
    low = -inf if low <= -MAX_VALUE else min(low, MAX_VALUE)
    high = inf if high >= MAX_VALUE else max(high, -MAX_VALUE)
    return low, high


def _as_range(interval: Interval) -> range:
    return range(max(interval[0], -MAX_VALUE), min(interval[1], MAX_VALUE) + 1)
