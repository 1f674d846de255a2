"""Turns an optimising solver's reports into a curve of verified, ever better solutions.

A *cost* is an objective value, negated if it is to be maximised, so that less is always better.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from compare.engine.rows import Improvement
from compare.verify import rules
from compare.verify.claims import BoundClaim
from solvers import Problem, Solution
from solvers.problems.objective import Value, beats, sign_of
from solvers.worker.wire import Point, Reply


class Trajectory(NamedTuple):
    """The verified progress of one optimising solve, and what the solver claims at its end."""

    curve: tuple[Improvement, ...]
    incumbent: Solution  # the best verified solution, or b"" if there is none
    cost: Value  # the incumbent's cost, or infinity if there is none
    claim: BoundClaim | None
    invalid: Solution | None  # the first reported solution that failed verification


def trajectory_of(problem: Problem, reply: Reply) -> Trajectory:
    sign = sign_of(problem.sense)
    reported = [point.solution for point in reply.points if point.solution is not None]
    verdicts = rules.are_solutions([(problem, solution) for solution in reported])
    valid = [solution for solution, is_valid in zip(reported, verdicts, strict=True) if is_valid]
    invalid = reported[verdicts.index(False)] if len(valid) < len(reported) else None
    costs: dict[Solution, Value] = {}
    if valid:
        values = rules.objective_values(problem, valid)
        costs = {solution: sign * value for solution, value in zip(valid, values, strict=True)}
    incumbent = min(costs, key=costs.__getitem__, default=b"")
    cost = costs.get(incumbent, math.inf)

    points = list(reply.points)
    # A proof of optimality counts as a final bound, equal to the incumbent's value.
    if reply.exhausted and incumbent:
        points.append(Point(reply.wall_s, bound=sign * cost))
    curve = _curve(points, costs, sign)
    bounds = [sign * point.bound for point in curve if point.bound is not None]
    claim = None
    if reply.exhausted and not incumbent:
        claim = BoundClaim(math.inf)
    elif bounds:
        claim = BoundClaim(bounds[-1], cost)
    return Trajectory(curve, incumbent, cost, claim, invalid)


def _curve(
    points: list[Point], costs: Mapping[Solution, Value], sign: int
) -> tuple[Improvement, ...]:
    """The points that improve on the value or on the bound. `costs` has the verified solutions."""
    verified = min(costs.values(), default=math.inf)
    # Some programs print objective values as they go, and a solution only at the end. Such values
    # are trusted if one of them equals the best verified cost. Any that are better than that cost
    # are ignored.
    announced = (sign * point.objective for point in points if point.objective is not None)
    trusts_announced = _has_tie(announced, verified)
    curve = []
    least_cost, dual_bound = math.inf, -math.inf
    for point in points:
        cost = costs.get(point.solution or b"")
        if cost is None and trusts_announced and point.objective is not None:
            cost = sign * point.objective
        if cost is not None and verified <= cost < least_cost:
            least_cost = cost
            curve.append(Improvement(point.time_s, sign * cost))
        if point.bound is not None and sign * point.bound > dual_bound:
            dual_bound = sign * point.bound
            curve.append(Improvement(point.time_s, None, point.bound))
    return tuple(curve)


def _has_tie(costs: Iterable[Value], cost: Value) -> bool:
    return any(not (beats(each, cost) or beats(cost, each)) for each in costs)
