"""The definitions of those CP-SAT constraints that cannot be checked as a sum between two bounds.

Each function has the name that the constraint has in cp_model.proto, and takes Python's integers.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from math import prod

Span = tuple[int, int]  # the start and the end of an interval that is present
Arc = tuple[int, int]


def within(value: int, domain: Sequence[int]) -> bool:
    """Whether a value is in a domain, which lists the first and last value of each interval."""
    return any(low <= value <= high for low, high in zip(domain[::2], domain[1::2], strict=True))


def _quotient(dividend: int, divisor: int) -> int:
    """Integer division that rounds towards zero."""
    size = abs(dividend) // abs(divisor)
    return size if (dividend < 0) == (divisor < 0) else -size


def int_div(target: int, values: Sequence[int]) -> bool:
    dividend, divisor = values
    return divisor != 0 and target == _quotient(dividend, divisor)


def int_mod(target: int, values: Sequence[int]) -> bool:
    dividend, divisor = values
    return divisor != 0 and target == dividend - divisor * _quotient(dividend, divisor)


def int_prod(target: int, values: Sequence[int]) -> bool:
    return target == prod(values)


def lin_max(target: int, values: Sequence[int]) -> bool:
    return bool(values) and target == max(values)


def all_diff(values: Sequence[int]) -> bool:
    return len(set(values)) == len(values)


def element(index: int, target: int, values: Sequence[int]) -> bool:
    return 0 <= index < len(values) and values[index] == target


def automaton(
    word: Sequence[int], start: int, moves: Mapping[tuple[int, int], int], finals: Collection[int]
) -> bool:
    state = start
    for label in word:
        if (state, label) not in moves:
            return False
        state = moves[state, label]
    return state in finals


def inverse(direct: Sequence[int], back: Sequence[int]) -> bool:
    return all(0 <= j < len(back) and back[j] == i for i, j in enumerate(direct))


def circuit(nodes: Collection[int], arcs: Sequence[Arc]) -> bool:
    """Whether the arcs form a single cycle through all the nodes that have no arc to themselves. It
    also holds if every node has such an arc.
    """
    successor = dict(arcs)
    if not len(arcs) == len(successor) == len(set(successor.values())) == len(nodes):
        return False
    visited = [node for node in nodes if successor[node] != node]
    if not visited:
        return True
    length, node = 1, successor[visited[0]]
    while node != visited[0]:
        length, node = length + 1, successor[node]
    return length == len(visited)


def routes(nodes: Collection[int], arcs: Sequence[Arc]) -> bool:
    """Whether the arcs form routes that start and end at node 0. Every other node must lie on
    exactly one route, or have an arc to itself.
    """
    others = Counter(node for node in nodes if node != 0)
    leaving = Counter(tail for tail, _ in arcs if tail != 0)
    entering = Counter(head for _, head in arcs if head != 0)
    if not others == leaving == entering or (0, 0) in arcs:
        return False
    successor = dict(arcs)
    reached = sum(tail == head for tail, head in arcs)
    for node in [head for tail, head in arcs if tail == 0]:
        while node != 0:
            reached, node = reached + 1, successor[node]
    return reached == len(others)


def _levels(changes: Iterable[tuple[int, int]]) -> list[int]:
    """The running total of the changes, each of which is a time and an amount. The list starts with
    0, and then has the total after each distinct time.
    """
    by_time: dict[int, int] = defaultdict(int)
    for time, change in changes:
        by_time[time] += change
    return list(accumulate((by_time[time] for time in sorted(by_time)), initial=0))


def reservoir(changes: Iterable[tuple[int, int]], least: int, most: int) -> bool:
    return all(least <= level <= most for level in _levels(changes))


def no_overlap(spans: Iterable[Span]) -> bool:
    """Whether no two intervals overlap. Even an empty interval may not lie inside another."""
    return all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))


def no_overlap_2d(boxes: Iterable[tuple[Span, Span]]) -> bool:
    unfinished: list[tuple[Span, Span]] = []
    for (left, right), (bottom, top) in sorted(boxes):
        unfinished = [box for box in unfinished if box[0][1] > left]
        for (other_left, _), (other_bottom, other_top) in unfinished:
            if other_left < right and other_bottom < top and bottom < other_top:
                return False
        unfinished.append(((left, right), (bottom, top)))
    return True


def cumulative(tasks: Iterable[tuple[Span, int]], capacity: int) -> bool:
    changes = []
    for (start, end), demand in tasks:
        changes += [(start, demand), (end, -demand)]
    return max(_levels(changes)) <= capacity
