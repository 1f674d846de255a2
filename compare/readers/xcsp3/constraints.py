"""Translating each constraint of XCSP3-core into trees. Global constraints are kept whole where we
have an equivalent.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, pairwise

from compare.readers.xcsp3.operators import RELATIONS, one_of, operation
from compare.readers.xcsp3.statements import Stated, equally_long, paired
from solvers.problems.building import (
    all_of,
    any_of,
    between,
    call,
    count,
    element,
    negation,
    relation,
    total,
)
from solvers.problems.expression import Node, Tree

Meaning = Callable[[Stated], Iterator[Tree]]

MEANINGS: dict[str, Meaning] = {}
# The child elements that each tag may have, in the notation of the module `outline`.
FORMS: dict[str, Sequence[str]] = {}


def reads(tag: str, *forms: str) -> Callable[[Meaning], Meaning]:
    """Register a function as the meaning of a tag, with the parts that the tag may have."""
    FORMS[tag] = forms
    return lambda meaning: MEANINGS.setdefault(tag, meaning)


def _order(stated: Stated) -> str:
    name = stated.text("operator")
    if name not in ("lt", "le", "ge", "gt"):
        raise ValueError(f"the operator must be lt, le, ge or gt, and not {name[:40]}")
    return RELATIONS[name]


def _from_zero(items: Sequence[Tree], start: int) -> list[Tree]:
    """Shift positions that count from `start`, since ours count from 0."""
    return [total([item, -start]) for item in items]


@reads("intension", "function")
def intension(stated: Stated) -> Iterator[Tree]:
    yield stated.number("function")


@reads("extension", "list supports", "list conflicts")
def extension(stated: Stated) -> Iterator[Tree]:
    scope = stated.items()
    allowed = stated.has("supports")
    text = stated.text("supports" if allowed else "conflicts")
    if len(scope) == 1 and not text.startswith("("):
        inside = stated.declared.condition(f"(in,{{{text}}})")(scope[0])
    else:
        rows, is_short = stated.declared.table(text, len(scope))
        inside = call("short_table", scope, rows) if is_short else Node("in", tuple(scope), rows)
        inside = inside if rows else 0
    yield inside if allowed else negation(inside)


@reads("regular", "list transitions start final")
def regular(stated: Stated) -> Iterator[Tree]:
    rows, states = stated.declared.automaton(stated.text("transitions"))
    start, finals = stated.text("start"), stated.text("final").split()
    if start not in states:
        raise ValueError(f"no transition has the start, {start[:40]!r}")
    ends = [states[state] for state in finals if state in states]
    yield call("regular", stated.items(), rows, states[start], ends)


@reads("mdd", "list transitions")
def mdd(stated: Stated) -> Iterator[Tree]:
    rows, _ = stated.declared.automaton(stated.text("transitions"))
    stated.declared.spend(len(rows) // 10)
    sources, targets = {row[0] for row in rows}, {row[2] for row in rows}
    roots = sources - targets
    ends = targets - sources
    if len(roots) != 1 or len(ends) != 1:
        raise ValueError("it needs one root and one terminal node")
    yield call("regular", stated.items(), rows, roots.pop(), list(ends))


@reads("allDifferent", "list+ except?", "matrix except?")
def all_different(stated: Stated) -> Iterator[Tree]:
    lines = [*chain(*stated.rows_and_columns())] if stated.has("matrix") else stated.lists()
    if stated.has("list") and len(lines) > 1:
        excepted = stated.declared.matrix(stated.text("except")) if stated.has("except") else []
        for xs, ys in combinations(lines, 2):
            stated.declared.spend(len(excepted) * len(xs))
            ways = [relation(x, "!=", y) for x, y in paired(xs, ys)]
            ways += [all_of(relation(x, "==", v) for x, v in paired(xs, row)) for row in excepted]
            yield any_of(ways)
    elif stated.has("except"):
        yield from (call("all_different_except", xs, stated.constants("except")) for xs in lines)
    else:
        yield from (Node("all_different", tuple(xs)) for xs in lines if len(xs) > 1)


@reads("allEqual", "list except?")
def all_equal(stated: Stated) -> Iterator[Tree]:
    if not stated.has("except"):
        yield call("all_equal", stated.items())
        return
    # Apart from the excepted values, the items may take only one value.
    excepted = sorted(set(stated.constants("except")))
    yield relation(call("n_values", [*stated.items(), *excepted]), "<=", len(excepted) + 1)


@reads("ordered", "list lengths? operator")
def ordered(stated: Stated) -> Iterator[Tree]:
    items = stated.items()
    order = _order(stated)
    lefts = items[:-1]
    if stated.has("lengths"):
        lefts = [total(pair) for pair in paired(lefts, stated.items("lengths"))]
    return (relation(a, order, b) for a, b in paired(lefts, items[1:]))


@reads("lex", "list+ operator", "matrix operator")
def lex(stated: Stated) -> Iterator[Tree]:
    order = _order(stated)
    for lines in stated.rows_and_columns() if stated.has("matrix") else [stated.lists()]:
        for pair in pairwise(lines[::-1] if ">" in order else lines):
            yield call("lex_less_equal" if "=" in order else "lex_less", *pair)


@reads("precedence", "list values?")
def precedence(stated: Stated) -> Iterator[Tree]:
    """State the precedence as an automaton, whose state counts the values that have appeared."""
    items = stated.items()
    domains = {stated.domain(item) for item in items}
    stated.declared.spend(sum(map(len, domains)))
    alphabet = sorted(set[int]().union(*domains))
    values = stated.constants("values") if stated.has("values") else alphabet
    ranks = {value: rank for rank, value in enumerate(values)}
    if len(ranks) < len(values):
        raise ValueError("its values must all differ")
    states = range(min(len(values), len(items)) + 1)
    stated.declared.spend(len(states) * len(alphabet))
    rows = frozenset(
        (seen, value, seen + 1 if ranks.get(value) == seen else seen)
        for seen in states
        for value in alphabet
        if ranks.get(value, -1) <= seen
    )
    covered = stated.has("values") and stated.part("values").flag("covered")
    yield call("regular", items, rows, 0, states[len(values) :] if covered else states)


@reads("sum", "list coeffs? condition")
def weighted_sum(stated: Stated) -> Iterator[Tree]:
    yield stated.condition(total(stated.weighted()))


@reads("knapsack", "list weights profits condition+")
def knapsack(stated: Stated) -> Iterator[Tree]:
    conditions = stated.texts("condition")
    if len(conditions) != 2:
        raise ValueError("it needs two <condition>: one for the weights, then one for the profits")
    for tag, text in zip(("weights", "profits"), conditions, strict=True):
        yield stated.declared.condition(text)(total(stated.weighted(tag)))


@reads("count", "list values condition")
def occurrences(stated: Stated) -> Iterator[Tree]:
    items, values = stated.items(), stated.items("values")
    stated.declared.spend(len(items) * len(values))
    found = count(items, *values) if len(values) == 1 else total(one_of(x, values) for x in items)
    yield stated.condition(found)


@reads("nValues", "list except? condition")
def n_values(stated: Stated) -> Iterator[Tree]:
    """Constrain the number of distinct values, not counting the excepted ones. Those are added to
    the list, so that each counts exactly once, and their number is then subtracted.
    """
    excepted = sorted(set(stated.constants("except"))) if stated.has("except") else []
    yield stated.condition(total([call("n_values", [*stated.items(), *excepted]), -len(excepted)]))


@reads("cardinality", "list values occurs")
def cardinality(stated: Stated) -> Iterator[Tree]:
    items, values = stated.items(), stated.items("values")
    occurs = stated.declared.values(stated.text("occurs"))
    # Our cardinality constraint takes no intervals, so each value is then counted separately.
    if any(isinstance(times, range) for times in occurs):
        for value, times in paired(values, occurs):
            span = range(times, times + 1) if isinstance(times, int) else times
            yield one_of(count(items, value), [span])
    else:
        yield call("cardinality", items, values, occurs)
    if stated.part("values").flag("closed"):
        stated.declared.spend(len(items) * len(values))
        yield from (one_of(item, values) for item in items)


@reads("minimum", "list condition")
@reads("maximum", "list condition")
def extreme(stated: Stated) -> Iterator[Tree]:
    yield stated.condition(operation(stated.tag[:3], stated.items(), stated.declared.bounds))


@reads(
    "element",
    *("list index? value", "list index? condition"),
    *("matrix index value", "matrix index condition"),
)
def lookup(stated: Stated) -> Iterator[Tree]:
    if not stated.has("index"):
        yield any_of(map(stated.condition, stated.items()))
        return
    indexes = stated.items("index")
    if len(indexes) != 1 + stated.has("matrix"):
        raise ValueError("a list needs one index, and a matrix two")
    rank = stated.part("index").get("rank", "any")
    if rank not in (("any",) if stated.has("matrix") else ("any", "first", "last")):
        raise ValueError(f'rank="{rank[:40]}" is not supported here')
    if stated.has("matrix"):
        starts = map(stated.part("matrix").number, ("startRowIndex", "startColIndex"))
        place = [total([index, -start]) for index, start in zip(indexes, starts, strict=True)]
        yield stated.condition(call("matrix_element", stated.rows_and_columns()[0], *place))
        return
    items = stated.items()
    (index,) = _from_zero(indexes, stated.part("list").number("startIndex"))
    yield stated.condition(element(items, index)) if items else 0
    for i, item in enumerate(items if rank != "any" else ()):
        no_rival = relation(index, "<=" if rank == "first" else ">=", i)
        yield any_of([no_rival, negation(stated.condition(item))])


@reads("channel", "list+", "list value")
def channel(stated: Stated) -> Iterator[Tree]:
    lists = [stated.declared.items(text) for text in stated.texts("list")]
    starts = [part.number("startIndex") for part in stated.parts["list"]]
    xs, ys = _from_zero(lists[0], starts[-1]), _from_zero(lists[-1], starts[0])
    if len(lists) > 2 or len(xs) > len(ys):
        raise ValueError("it takes two lists at most, of which the first is not the longer")
    if stated.has("value"):  # The value is the position of the only 1 in the list.
        position = stated.number("value")
        yield between(starts[0], position, starts[0] + len(xs) - 1)
        for i, item in enumerate(lists[0], starts[0]):
            yield relation(relation(item, "==", 1), "==", relation(position, "==", i))
    elif len(xs) == len(ys):
        yield call("inverse", xs, ys)
    # The first list is shorter, so the items of the second that it does not point to stay free.
    else:
        yield from (relation(element(ys, x), "==", i) for i, x in enumerate(xs))


@reads("circuit", "list size?")
def circuit(stated: Stated) -> Iterator[Tree]:
    """State that the successors form one circuit. A node may be left out by pointing at itself, but
    at least two nodes must be in the circuit.
    """
    items = stated.items()
    start = stated.part("list").number("startIndex")
    visited = [
        relation(x, "!=", i) if i in stated.domain(x) else 1 for i, x in enumerate(items, start)
    ]
    yield call("circuit" if all_of(visited) == 1 else "subcircuit", _from_zero(items, start))
    yield any_of(visited)
    if stated.has("size"):
        yield relation(total(visited), "==", stated.number("size"))


@reads("noOverlap", "origins lengths")
def no_overlap(stated: Stated) -> Iterator[Tree]:
    tags = ("origins", "lengths")
    zero_ignored = stated.element.flag("zeroIgnored", True)
    if stated.text("origins").startswith("(") or stated.text("lengths").startswith("("):
        starts, lengths = (stated.rows_and_columns(tag)[1] for tag in tags)
    else:
        starts, lengths = ([stated.items(tag)] for tag in tags)
    axes = list(paired(starts, lengths))
    equally_long([*starts, *lengths])
    if len(axes) <= 2 and stated.least([*chain(*lengths)]) >= (0 if zero_ignored else 1):
        yield call("no_overlap" if len(axes) == 1 else "no_overlap_2d", *starts, *lengths)
        return
    for pair in combinations(range(len(starts[0])), 2):
        ways = [(s[a], n[a], s[b]) for s, n in axes for a, b in (pair, pair[::-1])]
        empty = [relation(length, "==", 0) for _, length, _ in ways if zero_ignored]
        yield any_of([*empty, *(relation(total(way[:2]), "<=", way[2]) for way in ways)])


@reads("cumulative", "origins lengths ends? heights condition")
def cumulative(stated: Stated) -> Iterator[Tree]:
    starts, lengths, heights = map(stated.items, ("origins", "lengths", "heights"))
    capacity = _ceiling(stated)
    if capacity is None:
        raise ValueError(
            f"the condition {stated.text('condition')[:40]} is not supported: le and lt are"
        )
    if stated.least([*lengths, *heights]) < 0:
        raise ValueError("a length or a height that can be negative is not supported")
    yield call("cumulative", starts, lengths, heights, capacity)
    if stated.has("ends"):
        ends = [total(pair) for pair in paired(starts, lengths)]
        yield from (relation(a, "==", b) for a, b in paired(ends, stated.items("ends")))


def _ceiling(stated: Stated) -> Tree | None:
    """The upper bound that the condition sets, or None if it is another kind of condition."""
    placeholder = Node("", ())
    match stated.condition(placeholder):
        case Node("<=" | "<" as op, (left, limit)) if left == placeholder:
            return total([limit, -1]) if op == "<" else limit
    return None


@reads(
    "binPacking", *(f"list sizes {tag}" for tag in ("condition", "limits", "loads", "conditions"))
)
def bin_packing(stated: Stated) -> Iterator[Tree]:
    bins = stated.items()
    sizes = stated.items("sizes")
    declared = stated.declared
    if stated.least(sizes) < 0:
        raise ValueError("a size that can be negative is not supported")
    if stated.has("loads"):
        yield call("bin_packing", bins, sizes, stated.items("loads"))
        return
    if stated.has("limits"):
        first = 0
        texts = [f"(le,{limit})" for limit in declared.words(stated.text("limits"))]
    elif stated.has("conditions"):
        first = stated.part("conditions").number("startIndex")
        texts = re.split(r"(?<=\)) ?(?=\()", stated.text("conditions"))
    else:
        first = stated.least(bins)
        last = max((declared.bounds(b)[1] for b in bins), default=-1)
        declared.spend(last - first)
        texts = [stated.text("condition")] * (last - first + 1)
    possible = range(declared.bounds(total(sizes))[1] + 1)
    loads = [declared.helper("load", possible) for _ in texts]
    yield call("bin_packing", _from_zero(bins, first), sizes, loads)
    spares_empty = stated.has("condition") and _ceiling(stated) is None
    for number, (text, load) in enumerate(zip(texts, loads, strict=True), first):
        is_empty = relation(count(bins, number), "==", 0) if spares_empty else 0
        yield any_of([is_empty, declared.condition(text)(load)])


@reads("instantiation", "list values")
def instantiation(stated: Stated) -> Iterator[Tree]:
    for item, word in paired(stated.items(), stated.declared.words(stated.text("values"))):
        if word != "*":
            yield relation(item, "==", stated.declared.expression(word))


@reads("clause", "list")
def clause(stated: Stated) -> Iterator[Tree]:
    yield any_of(stated.items())


def objective(stated: Stated) -> Tree:
    kind = stated.element.get("type", "expression")
    match kind:
        case "expression" if not stated.has("coeffs"):
            return stated.number("list")
        case "sum":
            return total(stated.weighted())
        case "nValues":
            return call("n_values", stated.weighted())
        case "minimum" | "maximum" | "product":
            name = "mul" if kind == "product" else kind[:3]
            return operation(name, stated.weighted(), stated.declared.bounds)
    raise ValueError(f"an objective of type {kind[:40]} is not supported with these parts")
