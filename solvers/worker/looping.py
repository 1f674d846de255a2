"""Loops that optimise or count for a solver, by solving again with an added constraint."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from solvers.contract import Answer, Report, SolverFault
from solvers.problems.expression import Node, evaluator
from solvers.problems.model import Model
from solvers.worker.answers import read_answer

LOOPED = "optimised by our loop, which demands a better solution and solves from the start"
MERGED = "counted by our loop, which merges solutions that differ only in helpers"

Solve = Callable[[Model, int], Any]


def objective_of(model: Model) -> Callable[[Any], int]:
    """The objective's value, as a function of a solution."""
    assert model.objective
    places = {name: place for place, name in enumerate(model.variables)}
    return evaluator(model.objective.tree, places)


def _solve(solve: Solve, model: Model, limit: int, counters: Counter[str]) -> Answer:
    solutions, exhausted, partial, counted, note = read_answer(solve(model, limit), model, model)
    counters.update(counted)
    return Answer(solutions, exhausted and len(solutions) < limit, counters, partial, note)


def optimise(solve: Solve, model: Model, report: Report) -> Answer:
    """Optimise by solving repeatedly, each time demanding a better value than the last."""
    assert model.objective
    value_of, best, counters = objective_of(model), None, Counter[str]()
    while (answer := _solve(solve, model.better_than(best), 1, counters)).solutions:
        report(answer.solutions[0])
        value = value_of(answer.solutions[0])
        if best is not None and (value <= best if model.objective.maximize else value >= best):
            raise SolverFault(f"it was asked to beat {best}, and gave a solution with {value}")
        best = value
    return answer


def count(
    solve: Solve, stated: Model, merging: Callable[[], None], model: Model, limit: int
) -> Answer:
    """Find up to `limit` solutions that differ in more than their helpers.

    `stated` is the problem, and `model` is the form in which the solver gets it. After each solve,
    the solutions so far are forbidden. `merging` is called if the solver returns two solutions that
    differ only in helpers.
    """
    names = tuple(name for name in stated.variables if name not in stated.helpers)
    found: dict[tuple[int, ...], Any] = {}
    rest, counters = model, Counter[str]()
    while True:
        answer, before = _solve(solve, rest, limit, counters), len(found)
        if len(set(answer.solutions)) < len(answer.solutions):
            return answer  # A repeated solution is a fault, which the judge must see.
        found |= {stated.projection(solution): solution for solution in answer.solutions}
        if len(found) - before < len(answer.solutions):
            merging()
        exhausted = answer.exhausted or bool(found and not names)
        if exhausted or not before < len(found) < limit or len(answer.solutions) < limit:
            solutions = list(found.values())[:limit]
            return Answer(solutions, exhausted, counters, answer.partial, answer.note)
        rest = model.restricted(Node("not", (Node("in", names, frozenset(found)),)))
