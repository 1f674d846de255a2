"""Shuffles the order of a model's variables and constraints.

A search is lucky under some orders and unlucky under others. A gate that compares two models gives
each pass a fresh order, so that such luck shows as noise, and not as a change of speed.

One seed gives two similar models orders that are as alike as possible. A variable's new place
depends on its old place, and a constraint's new place depends on its content. Neither depends on a
name.
"""

import hashlib
from random import Random
from typing import Any, NamedTuple

from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.cp_sat.reordering import lists_named, move_variables, places_in, rearrange
from solvers import Model, Original, Problem, Solution
from solvers.cpsat.loading import parse
from solvers.problems.expression import Node, Tree, walk
from solvers.worker.wire import Reply

# The fields of a CP-SAT proto that hold a list of intervals.
_TO_INTERVALS = {"intervals", "x_intervals", "y_intervals"}


class Reordered(NamedTuple):
    """A problem in its new order, with what is needed to put its answers back in the old one."""

    problem: Problem
    places: list[int] | None = None  # the new place of each variable; None if nothing has moved

    def restored(self, reply: Reply) -> Reply:
        """The reply, with each solution in the order of the problem as it was stated."""
        points = [point._replace(solution=self.solution(point.solution)) for point in reply.points]
        return reply._replace(
            solutions=tuple(map(self.solution, reply.solutions)),
            partial=self.solution(reply.partial),
            points=tuple(points),
        )

    def solution(self, values: Any) -> Any:
        # An answer of the wrong length is left as it is, for the judge to refuse.
        if self.places is None or values is None or len(values) != len(self.places):
            return values
        restored: Solution = tuple(values[place] for place in self.places)
        return restored


def can_be_reordered(problem: Problem) -> bool:
    """Whether the problem is a CP-SAT model, or a model in our notation that is not a grid."""
    return isinstance(problem, CpSatOriginal | Model) and not problem.is_grid


def reordered(problem: Problem, seed: str) -> Reordered:
    """The problem in the order that the seed gives, or as it is if it cannot be reordered."""
    if not can_be_reordered(problem):
        return Reordered(problem)
    if isinstance(problem, CpSatOriginal):
        return _of_cp_sat(problem, seed)
    return _of_model(problem.as_model(), seed)


def _order_of_variables(count: int, seed: str) -> list[int]:
    rng = Random(seed)
    draws = [rng.random() for _ in range(count)]
    return sorted(range(count), key=draws.__getitem__)


def _lot(seed: str, content: bytes) -> bytes:
    """A pseudo-random sort key for a constraint, made from the seed and its content."""
    return hashlib.sha1(seed.encode() + content, usedforsecurity=False).digest()


def _of_model(model: Model, seed: str) -> Reordered:
    order = _order_of_variables(len(model.names), seed)
    names = [model.names[place] for place in order]
    numbers = {name: place for place, name in enumerate(names)}

    def word(part: Tree) -> str:
        if isinstance(part, Node):
            return part.op
        return f"#{numbers[part]}" if isinstance(part, str) else str(part)

    trees = sorted(model.trees, key=lambda t: _lot(seed, " ".join(map(word, walk(t))).encode()))
    goal: dict[str, Any] = {model.sense: model.objective.tree} if model.objective else {}
    variables = {name: model.variables[name] for name in names}
    other = Model(variables, trees, model.id, helpers=model.helpers, shown=model.shown.json, **goal)
    return Reordered(other, places_in(order))


def _of_cp_sat(original: CpSatOriginal, seed: str) -> Reordered:
    proto = parse(original.files[PROTO])
    order = _order_of_variables(len(proto.variables), seed)
    move_variables(proto, order)
    for constraint in proto.constraints:
        constraint.ClearField("name")

    def by_lot(place: int) -> bytes:
        return _lot(seed, proto.constraints[place].SerializeToString())

    # Other constraints refer to intervals by index, so the intervals are given their places first.
    every = range(len(proto.constraints))
    intervals = sorted((n for n in every if proto.constraints[n].HasField("interval")), key=by_lot)
    interval_places = {old: new for new, old in enumerate(intervals)}
    if intervals:
        for references in lists_named(proto, _TO_INTERVALS):
            references[:] = [interval_places[old] for old in references]
    others = sorted((n for n in every if n not in interval_places), key=by_lot)

    rearrange(proto, "constraints", intervals + others)
    files = {PROTO: proto.SerializeToString()}
    other = Original(original.language, files, original.sense, original.about)
    return Reordered(other, places_in(order))
