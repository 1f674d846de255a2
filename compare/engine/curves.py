"""From what an optimising solver reported to its curve: verified solutions, each better.

A *cost* is the objective, negated if it is to be maximised, so that less is always better. An
optimum, a bound and "there is no solution" are then one claim: no solution costs less than a
*floor*, which is the solver's best cost, its bound, or infinity.
"""

import math
from typing import NamedTuple

from compare.engine.rows import Improvement
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from solvers import Problem, Solution
from solvers.problems.objective import beats, sign_of
from solvers.worker.wire import Point, Reply


class Course(NamedTuple):
    """How one solve went."""

    curve: tuple[Improvement, ...]
    best: Solution  # b"" if it has none
    cost: float  # of that; an int unless it is infinite or fractional, and so is the floor
    floor: float
    invalid: Solution | None  # the first that it reported and that is no solution


def course_of(problem: Problem, reply: Reply) -> Course:
    sign = sign_of(problem.sense)
    solutions = [point.solution for point in reply.points if point.solution is not None]
    checked = list(
        zip(solutions, rules.are_solutions([(problem, s) for s in solutions]), strict=True)
    )
    valid = [solution for solution, is_valid in checked if is_valid]
    values = dict(zip(valid, rules.objective_values(problem, valid) if valid else [], strict=True))
    best = min(values, key=lambda solution: sign * values[solution], default=b"")
    cost = sign * values[best] if best else math.inf

    # A program prints values as it goes, and a solution only at the end. They count if that one
    # bears them out, and as far as it does.
    announced_costs = [sign * p.objective for p in reply.points if p.objective is not None]
    borne_out = any(not (beats(each, cost) or beats(cost, each)) for each in announced_costs)
    proof = [Point(reply.wall_s, bound=values[best])] if reply.exhausted and best else []
    curve, least, floor = [], math.inf, -math.inf
    for time_s, solution, bound, announced in (*reply.points, *proof):
        value = values.get(solution or b"", announced if borne_out else None)
        if value is not None and cost <= sign * value < least:
            least = sign * value
            curve.append(Improvement(time_s, value))
        if bound is not None and sign * bound > floor:
            floor = sign * bound
            curve.append(Improvement(time_s, None, bound))
    invalid = next((solution for solution, is_valid in checked if not is_valid), None)
    floor = math.inf if reply.exhausted and not best else floor
    return Course(tuple(curve), best, cost, floor, invalid)


def refuted(problem: Problem, floor: float, cost: float, witness: Solution, finder: str) -> Fault:
    """The fault of a solve with this floor and best cost, given a solution below the floor."""
    value, text = rules.objective_value(problem, witness), problem.answer_text(witness)
    if floor == math.inf:
        return Fault((), f"{finder} has {text}", FaultKind.FALSE_NONE, witness=witness)
    kind = FaultKind.FALSE_OPTIMUM if floor == cost else FaultKind.FALSE_BOUND
    reason = f"{value} beats {sign_of(problem.sense) * floor}: {finder} has {text}"
    return Fault((), reason, kind, witness=witness)
