"""What each global constraint means, on plain numbers and lists. No solver uses this.

A function returns None where its value is undefined, as for an index that is out of range.
"""

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import combinations
from typing import Any

List = list[int]
Rows = frozenset[tuple[Any, ...]]

DEFINITIONS: dict[str, Callable[..., int | None]] = {
    "lex_less": operator.lt,
    "lex_less_equal": operator.le,
    "lex_equal": operator.eq,
}


def _defines(function: Callable[..., int | None]) -> Callable[..., int | None]:
    return DEFINITIONS.setdefault(function.__name__, function)


def _are_positions(items: Iterable[int], of: List) -> bool:
    return all(0 <= item < len(of) for item in items)


@_defines
def all_different_except(xs: List, values: List) -> bool:
    others = [x for x in xs if x not in values]
    return len(set(others)) == len(others)


@_defines
def all_equal(xs: List) -> bool:
    return len(set(xs)) <= 1


@_defines
def n_values(xs: List) -> int:
    return len(set(xs))


@_defines
def cardinality(xs: List, values: List, counts: List) -> bool:
    return [xs.count(value) for value in values] == counts


@_defines
def bin_packing(bins: List, sizes: List, loads: List) -> bool:
    items = list(zip(bins, sizes, strict=True))
    sums = [sum(size for chosen, size in items if chosen == b) for b in range(len(loads))]
    return _are_positions(bins, loads) and sums == loads


@_defines
def inverse(xs: List, ys: List) -> bool:
    arrows = set(enumerate(xs))
    backwards = {(y, j) for j, y in enumerate(ys)}
    return _are_positions(xs, ys) and _are_positions(ys, xs) and arrows == backwards


def _is_one_circuit(successors: List, members: List) -> bool:
    """Whether following the successors from the first member visits each member once, and then
    returns to the first.
    """
    if not _are_positions(successors, successors):
        return False
    stops = members[:1]
    for _ in members:
        stops.append(successors[stops[-1]])
    return sorted(stops[1:]) == members and stops[:1] == stops[-1:]


@_defines
def circuit(successors: List) -> bool:
    return _is_one_circuit(successors, list(range(len(successors))))


@_defines
def subcircuit(successors: List) -> bool:
    return _is_one_circuit(successors, [i for i, item in enumerate(successors) if item != i])


@lru_cache(64)
def _moves(rows: Rows) -> dict[tuple[int, int], List]:
    moves: dict[tuple[int, int], List] = {}
    for state, value, target in rows:
        moves.setdefault((state, value), []).append(target)
    return moves


@_defines
def regular(xs: List, rows: Rows, start: int, finals: List) -> bool:
    states, moves = {start}, _moves(rows)
    for x in xs:
        states = {target for state in states for target in moves.get((state, x), ())}
    return not states.isdisjoint(finals)


def _meet(start: int, length: int, other_start: int, other_length: int) -> bool:
    return max(start, other_start) < min(start + length, other_start + other_length)


@_defines
def no_overlap(starts: List, lengths: List) -> bool:
    pairs = combinations(zip(starts, lengths, strict=True), 2)
    return min(lengths, default=0) >= 0 and not any(_meet(*a, *b) for a, b in pairs)


@_defines
def no_overlap_2d(xs: List, ys: List, widths: List, heights: List) -> bool:
    return min(widths + heights, default=0) >= 0 and not any(
        _meet(xs[i], widths[i], xs[j], widths[j]) and _meet(ys[i], heights[i], ys[j], heights[j])
        for i, j in combinations(range(len(xs)), 2)
    )


@_defines
def cumulative(starts: List, lengths: List, demands: List, capacity: int) -> bool:
    """Whether the total demand of the running tasks never exceeds the capacity, and no length or
    demand is negative.

    The total is 0 before the first task, and changes only when a task starts or ends. So only those
    moments are checked.
    """
    tasks = [(s, s + n, demand) for s, n, demand in zip(starts, lengths, demands, strict=True)]
    moments = {moment for start, end, _ in tasks for moment in (start, end)}
    used = [sum(demand for start, end, demand in tasks if start <= t < end) for t in moments]
    return min(lengths + demands, default=0) >= 0 and max([0, *used]) <= capacity


@lru_cache(64)
def _wildcards(rows: Rows) -> set[tuple[bool, ...]]:
    return {tuple(value is None for value in row) for row in rows}


@_defines
def short_table(xs: List, rows: Rows) -> bool:
    return any(
        tuple(None if is_any else x for x, is_any in zip(xs, pattern, strict=True)) in rows
        for pattern in _wildcards(rows)
    )


@_defines
def matrix_element(rows: list[List], row: int, column: int) -> int | None:
    return rows[row][column] if 0 <= row < len(rows) and 0 <= column < len(rows[row]) else None


@_defines
def power(base: int, exponent: int) -> int | None:
    return base**exponent if exponent >= 0 else None
