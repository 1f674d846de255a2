"""Asks solvers whether a system has a solution, within one time limit for all questions.

As in a run, a solution is verified, and "there is none" is a claim. It counts only if a second
engine confirms it, or if the system is so small that the verifier can try every assignment.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from compare.diagnosis.diff.system import Assignment, System
from compare.engine.curves import trajectory_of
from compare.engine.reference import BRUTE_FORCE, Reference, Search, references_for
from compare.engine.settings import Settings
from compare.engine.worker import Say
from compare.verify import rules
from solvers import Model, Problem, Solution
from solvers.problems.expression import Tree, scope
from solvers.worker.wire import Reply

FIRST = "cpsat"
PROPAGATION = "propagation"
OUT_OF_TIME = "the time ran out"
LEAST_S = 0.05  # No solver is asked with less time than this.
FIRST_TRY_S = 2.0  # smt gets this long before mac is loaded, which may first have to be compiled.


class Found(NamedTuple):
    values: Assignment


class Proved(NamedTuple):
    """A proof that there is no solution, or no counterexample."""

    by: tuple[str, ...]  # the solvers, or our own methods, that showed it


class Unconfirmed(NamedTuple):
    """One solver's claim that a system has no solution."""

    system: System
    model: Model
    claimant: str


class Open(NamedTuple):
    """A question that could not be settled."""

    reason: str


class Decider:
    """The solvers of one or more comparisons. Each gets a worker when it is first asked."""

    def __init__(self, say: Say = lambda text: None) -> None:
        self.references = Reference(Settings(), threading.Event(), say)
        self.loaded: set[str] = set()
        self.loading_s = 0.0  # The time for loading a solver does not count towards any limit.
        self.deadline = float("inf")

    def close(self) -> None:
        self.references.close()

    def now(self) -> float:
        return time.monotonic() - self.loading_s

    @property
    def seconds_left(self) -> float:
        return self.deadline - self.now()

    def has_time(self) -> bool:
        return self.seconds_left > LEAST_S

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        """Within this block, the time runs out after so many seconds at the latest."""
        outer = self.deadline
        self.deadline = min(outer, self.now() + seconds)
        try:
            yield
        finally:
            self.deadline = outer

    def decide(self, system: System) -> Found | Proved | Open:
        """Find a solution, or prove that there is none."""
        answer = self.solve(system)
        return self.confirm(answer) if isinstance(answer, Unconfirmed) else answer

    def solve(self, system: System) -> Found | Proved | Unconfirmed | Open:
        """Ask the best solver that takes the system."""
        if 0 in system.trees:
            return Proved((PROPAGATION,))
        if not self.has_time():
            return Open(OUT_OF_TIME)
        try:
            model = _model_of(system)
        except ValueError as error:
            return Open(f"the question is too large for our notation: {error}")
        failures = []
        for name in references_for(model):
            if not self.has_time():
                break
            search = self.search(name, model, 1, self.seconds_left)
            if search.solutions:
                return Found(_assignment(system, model, search.solutions[0]))
            if search.all_of_them:
                return Proved((name,)) if name == BRUTE_FORCE else Unconfirmed(system, model, name)
            failures.append(search.failure)
        return Open("; ".join(failures) if self.has_time() else OUT_OF_TIME)

    def confirm(self, claim: Unconfirmed) -> Found | Proved | Open:
        """Have another engine search too. It may find a solution, and so refute the claim."""
        system, model, claimant = claim
        for name, seconds in self.confirmers(model):
            if name != claimant and seconds > LEAST_S:
                search = self.search(name, model, 1, seconds)
                if search.solutions:
                    return Found(_assignment(system, model, search.solutions[0]))
                if search.all_of_them:
                    return Proved((claimant, name))
        return Open(f"{claimant} found no counterexample, but no second engine confirmed that")

    def confirmers(self, model: Model) -> Iterator[tuple[str, float]]:
        """Yield the solvers to ask for a confirmation, each with its time limit in seconds. The two
        solvers have different engines.
        """
        if "smt" not in references_for(model):
            yield "mac", self.seconds_left
            return
        yield "smt", min(self.seconds_left, FIRST_TRY_S)
        if self.seconds_left > FIRST_TRY_S:
            yield "mac", 0.4 * self.seconds_left
            yield "smt", self.seconds_left

    def minimise(self, system: System, cost: Tree) -> tuple[Assignment | None, bool]:
        """The best solution that is found in time, and whether the solver calls it optimal."""
        try:
            model = _model_of(system, cost)
        except ValueError:
            return None, False
        if rules.is_tiny(model):
            solutions = rules.brute_force(model)
            if not solutions:
                return None, False
            costs = rules.objective_values(model, solutions)
            return _assignment(system, model, solutions[costs.index(min(costs))]), True
        if not self.has_time():
            return None, False
        reply = self.ask(FIRST, model, 1, self.seconds_left)
        incumbent = trajectory_of(model, reply).incumbent
        if not incumbent:
            return None, False
        return _assignment(system, model, incumbent), reply.exhausted

    def search(self, name: str, problem: Problem, limit: int, seconds: float) -> Search:
        reply = self.ask(name, problem, limit, seconds)
        return self.references.verified(name, [problem], [reply], limit)[0]

    def ask(self, name: str, problem: Problem, limit: int, seconds: float) -> Reply:
        began = time.monotonic()
        (reply,) = self.references.ask(name, [problem], limit, round(max(seconds, LEAST_S), 2))
        if name != BRUTE_FORCE and name not in self.loaded:
            self.loaded.add(name)
            self.loading_s += time.monotonic() - began - reply.wall_s
        return reply


def _model_of(system: System, cost: Tree | None = None) -> Model:
    """The system as a model, without the variables that nothing mentions."""
    trees = [*system.trees] if cost is None else [*system.trees, cost]
    used = {name for tree in trees for name in scope(tree)}
    domains = {name: domain for name, domain in system.domains.items() if name in used}
    return Model(domains or {"none": [0]}, system.trees, minimize=cost)


def _assignment(system: System, model: Model, solution: Solution) -> Assignment:
    found = dict(zip(model.variables, solution, strict=True))
    return {name: found.get(name, domain[0]) for name, domain in system.domains.items()}
