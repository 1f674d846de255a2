"""States the global constraints that CP-SAT has. `NATIVE` has a function for each."""

from collections.abc import Callable, Sequence
from functools import partial

from solvers.cpsat.proto import ProtoBuilder, fill, fill_each
from solvers.problems.building import all_of, choice, relation, total
from solvers.problems.constraints.base import Trees
from solvers.problems.expression import Node, Rows, Tree


def inverse(stated: ProtoBuilder, xs: Trees, ys: Trees) -> None:
    direct = [stated.out.plain_variable(stated.affine(x)) for x in xs]
    back = [stated.out.plain_variable(stated.affine(y)) for y in ys]
    constraint = stated.out.add().inverse
    constraint.f_direct.extend(direct)
    constraint.f_inverse.extend(back)


def circuit(stated: ProtoBuilder, successors: Trees, may_skip: bool = False) -> None:
    """State a circuit with a literal for each arc. A node with a true self-loop is skipped."""
    arcs: dict[tuple[int, int], int] = {}
    for tail, item in enumerate(successors):
        heads: Sequence[int] = range(len(successors))
        if isinstance(item, str) and len(stated.domains[item]) <= 2 * len(heads):
            literals = stated.choices_of(item)
        else:
            literals = {head: stated.literal(relation(item, "==", head)) for head in heads}
        arcs |= {(tail, head): literal for head, literal in literals.items() if head in heads}
        # Each node gets an arc to itself, even if its literal is false, since CP-SAT ignores a node
        # without arcs.
        arcs[tail, tail] = literals.get(tail, ~stated.true) if may_skip else ~stated.true
    constraint = stated.out.add().circuit
    constraint.tails.extend([tail for tail, _ in arcs])
    constraint.heads.extend([head for _, head in arcs])
    constraint.literals.extend(list(arcs.values()))


def regular(stated: ProtoBuilder, xs: Trees, rows: Rows, start: int, finals: Sequence[int]) -> None:
    items = list(map(stated.affine, xs))
    constraint = stated.out.add().automaton
    fill_each(constraint.exprs, items)
    constraint.starting_state = start
    constraint.final_states.extend(sorted(set(finals)))
    tails, labels, heads = zip(*sorted(rows), strict=True)
    constraint.transition_tail.extend(tails)
    constraint.transition_label.extend(labels)
    constraint.transition_head.extend(heads)


def _presence(stated: ProtoBuilder, length: Tree, least: int = 1) -> tuple[Tree, Tree]:
    """Return the condition that a task is present, and the task's length if it is.

    A task is optional if its length is written `n if condition else 0`. A task that is shorter than
    `least` counts as absent too.
    """
    present: Tree = 1
    if isinstance(length, Node) and length.op == "if" and length.args[2] == 0:
        present, length = length.args[:2]
    conditions = [present]
    if _lower_bound(stated, length) < least:
        conditions.append(relation(length, ">=", least))
    return all_of(conditions), length


def _lower_bound(stated: ProtoBuilder, tree: Tree) -> int:
    return stated.out.bounds(stated.affine(tree))[0]


def _interval(stated: ProtoBuilder, start: Tree, present: Tree, length: Tree) -> int:
    when = [] if present == 1 else [stated.literal(present)]
    parts = map(stated.affine, [start, length, total([start, length])])
    return stated.out.interval(*parts, when=when)


def _intervals(stated: ProtoBuilder, starts: Trees, lengths: Trees, least: int) -> list[int]:
    tasks = zip(starts, lengths, strict=True)
    return [_interval(stated, start, *_presence(stated, length, least)) for start, length in tasks]


def _not_negative(stated: ProtoBuilder, size: Tree) -> Tree:
    """The size with a lower bound of at least 0, which CP-SAT requires.

    This loses nothing, since a size is never negative in a solution.
    """
    if _lower_bound(stated, size) >= 0:
        return size
    return Node("max", (size, 0))


def no_overlap(stated: ProtoBuilder, starts: Trees, lengths: Trees) -> None:
    # CP-SAT does not let a task of length 0 lie inside another, but we do. So such a task is made
    # absent.
    intervals = _intervals(stated, starts, lengths, 1)
    stated.out.add().no_overlap.intervals.extend(intervals)


def no_overlap_2d(
    stated: ProtoBuilder, xs: Trees, ys: Trees, widths: Trees, heights: Trees
) -> None:
    """State that no two rectangles overlap.

    CP-SAT 9.15 loses solutions if rectangles are optional. So an empty rectangle is not made
    absent, but is moved to the left of all the others.
    """
    aside = min(_lower_bound(stated, x) for x in xs) - 1
    across, down = [], []
    for x, y, width, height in zip(xs, ys, widths, heights, strict=True):
        there = all_of(_presence(stated, side)[0] for side in (width, height))
        width = _not_negative(stated, choice(there, width, 0))
        across.append(_interval(stated, choice(there, x, aside), 1, width))
        down.append(_interval(stated, y, 1, _not_negative(stated, height)))
    constraint = stated.out.add().no_overlap_2d
    constraint.x_intervals.extend(across)
    constraint.y_intervals.extend(down)


def cumulative(
    stated: ProtoBuilder, starts: Trees, lengths: Trees, demands: Trees, capacity: Tree
) -> None:
    intervals = _intervals(stated, starts, lengths, 0)
    heights = [stated.affine(_not_negative(stated, demand)) for demand in demands]
    limit = stated.affine(capacity)
    # The capacity must not be negative, even if no task is present.
    stated.out.clause([stated.literal(relation(capacity, ">=", 0))])
    constraint = stated.out.add().cumulative
    constraint.intervals.extend(intervals)
    fill_each(constraint.demands, heights)
    fill(constraint.capacity, limit)


NATIVE: dict[str, Callable[..., None]] = {
    "inverse": inverse,
    "circuit": circuit,
    "subcircuit": partial(circuit, may_skip=True),
    "regular": regular,
    "no_overlap": no_overlap,
    "no_overlap_2d": no_overlap_2d,
    "cumulative": cumulative,
}
