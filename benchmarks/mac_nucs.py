"""NuCS's side of mac.py, for the Python that has NuCS. It answers each flat model on its input."""

import json
import sys
import time
from typing import Any

from nucs.constants import DOMAIN_MIN
from nucs.problems.problem import Problem
from nucs.propagators import propagators as kinds
from nucs.solvers.backtrack_solver import BacktrackSolver
from nucs.solvers.solver import OPTIM_PRUNE


def linear(op: str, xs: list[int], weights: list[int], total: int) -> tuple[Any, ...]:
    """With the most specific propagator that fits. The weights are in descending order."""
    if weights == [1, -1]:
        return (kinds.ALG_ADD_C_EQ, xs, [-total]) if op == "==" else (kinds.ALG_LEQ_C, xs, [total])
    if op == "==" and set(weights) == {1}:
        return kinds.ALG_SUM_EQ_C, xs, [total]
    if op == "==" and weights == [1, 1, -1] and not total:
        return kinds.ALG_SUM_EQ, xs
    return kinds.ALG_LINEAR_EQ_C if op == "==" else kinds.ALG_LINEAR_LEQ_C, xs, [*weights, total]


def solve(flat: dict[str, Any]) -> tuple[int, float]:
    problem = Problem(list(map(tuple, flat["domains"])))
    for xs, offsets in flat["distinct"]:
        problem.add_propagator(kinds.ALG_ALLDIFFERENT, xs, offsets if any(offsets) else None)
    for constraint in flat["linear"]:
        problem.add_propagator(*linear(*constraint))
    solver = BacktrackSolver(problem, log_level="ERROR")  # the first open variable, least value
    start = time.process_time()
    if (goal := flat["minimize"]) is None:
        answer = sum(1 for _ in solver.solve())
    else:
        answer = int(solver.find_best(goal, DOMAIN_MIN, OPTIM_PRUNE)[goal])
    return answer, time.process_time() - start


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(solve(json.loads(line))), flush=True)
