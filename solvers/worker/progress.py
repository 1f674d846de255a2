"""Sends an optimising solver's reports to the engine at once, without slowing the solver much."""

import math
import operator
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from time import perf_counter
from typing import Any

from solvers import Original, Problem
from solvers.problems.checking import MAX_VALUE
from solvers.problems.objective import sign_of
from solvers.worker.answers import read_values
from solvers.worker.looping import objective_of
from solvers.worker.thinning import Thinner
from solvers.worker.wire import Point, Send


class Progress:
    """The `Report` callback for one solve. `taken` is the problem in the form that the
    solver got.
    """

    def __init__(
        self, problem: Problem, taken: Problem, send: Send, scratch: str, timeout: float
    ) -> None:
        self.problem = problem
        self.taken = taken
        self.sign = sign_of(problem.sense)
        self.is_fractional = isinstance(problem, Original) and problem.is_fractional
        self.lock = threading.Lock()
        self.is_over = False
        self.solutions = Thinner(self.cost, send, scratch, timeout)
        self.bounds = Thinner(lambda bound: -self.sign * bound, send, scratch, timeout)
        self.values = Thinner(lambda announced: self.sign * announced, send, scratch, timeout)
        self.start = perf_counter()

    def __call__(
        self,
        solution: Sequence[Any] | None = None,
        bound: float | None = None,
        objective: Any = None,
    ) -> None:
        with self.lock:
            if self.is_over:  # The call comes from a thread that the solver has left running.
                return
            now = perf_counter() - self.start
            if objective is not None:
                objective = float(objective) if self.is_fractional else operator.index(objective)
            if solution is not None:
                self.solutions.add(self.point(now, solution, objective), (solution, objective))
            elif objective is not None:
                self.values.add(Point(now, objective=objective), objective)
            if bound is not None and abs(bound) <= MAX_VALUE:  # A larger bound stands for infinity.
                bound = self.rounded(bound)
                self.bounds.add(Point(now, bound=bound), bound)

    def point(self, now: float, solution: Sequence[Any], objective: Any) -> Point:
        if isinstance(self.problem, Original):
            return Point(now, tuple(solution), objective=objective)
        return Point(now, read_values(solution, len(self.problem.names), len(self.taken.names)))

    def rounded(self, bound: float) -> float:
        """Round a bound, since a library's bounds have floating-point errors. If the objective is
        an integer, the bound is rounded in the direction that makes it weaker."""
        if self.is_fractional:
            return float(f"{bound:.13g}")
        return self.sign * math.floor(self.sign * bound)

    def cost(self, reported: tuple[Sequence[Any], Any]) -> Any:
        """The cost of a reported solution. The worker cannot evaluate an original's objective, so
        for an original it uses the value that the solver gave."""
        solution, objective = reported
        if not isinstance(self.taken, Original):
            objective = self.objective_value(solution)
        return self.sign * objective

    @cached_property
    def objective_value(self) -> Callable[[Any], int]:
        return objective_of(self.taken.as_model())

    def close(self) -> None:
        with self.lock:
            self.is_over = True
            for thinner in (self.solutions, self.bounds, self.values):
                thinner.close()
