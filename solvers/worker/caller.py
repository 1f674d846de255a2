"""How a worker calls its solver: in which form the solver gets a problem, and by which method."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

from solvers import Answer, Model, Modeller, Problem, Puzzle, Solver
from solvers.contract import Report, Unsupported
from solvers.passes.decomposition import DECOMPOSITION_CAVEATS, decomposed
from solvers.problems.expression import Node
from solvers.worker import looping

SOLVING = ("solve", "build", "search")
OPTIMISING = ("optimise", "search_best")


class Caller:
    """Calls an adapter, but only with the kinds of problem that the adapter declares. It also
    supplies what the adapter lacks, such as a loop for optimising."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.forms = self.declared_forms()
        self.languages: tuple[str, ...] = ()
        if self.declares("languages", *SOLVING, *OPTIMISING, "caveats"):
            self.languages = solver.languages
        self.takes_globals = self.declares("globals", *SOLVING) or self.declares("takes", *SOLVING)
        self.optimises = solver.optimises and self.declares("optimises", *SOLVING)
        self.build_s = 0.0  # the time that a Modeller has spent building models in this solve

        # We call a Modeller's build and search steps ourselves, so that building can be timed
        # separately.
        self.solve: Callable[[Any, int], Any] = solver.solve
        if isinstance(solver, Modeller) and type(solver).solve is Modeller.solve:
            self.solve = partial(self.build_and_search, solver)
        self.optimise: Callable[[Any, Report], Any] = solver.optimise
        if not self.optimises:
            self.optimise = partial(looping.optimise, self.solve_in_a_loop)
        elif isinstance(solver, Modeller) and type(solver).optimise is Modeller.optimise:
            self.optimise = partial(self.build_and_search_best, solver)

    def declares(self, attribute: str, *methods: str) -> bool:
        """Whether an attribute of the adapter, such as `forms`, can be trusted for these methods.

        It cannot be trusted if the adapter inherits the attribute but overrides one of the methods.
        A subclass of `cpsat` with its own `solve` may not take all that `cpsat` takes.
        """
        for owner in (self.solver, *type(self.solver).__mro__):
            if attribute in vars(owner):
                break
            if any(method in vars(owner) for method in methods):
                return False
        return True

    def declared_forms(self) -> tuple[str, ...]:
        return self.solver.forms if self.declares("forms", "solve") else Solver.forms

    def rehearse(self, puzzle: Puzzle) -> None:
        """Give the solver a trial puzzle. For a user's function, this shows which forms
        it takes.
        """
        self.solver.rehearse(puzzle)
        self.forms = self.declared_forms()

    def as_taken(self, problem: Problem, limit: int) -> tuple[Any, list[str]]:
        """The problem in a form that the solver takes, and the caveats. Raises Unsupported."""
        solver = self.solver
        if problem.form not in self.forms and problem.form not in self.languages:
            if "model" not in self.forms:
                raise Unsupported(f"no {problem.kind} problems{getattr(solver, '_advice', '')}")
            problem = problem.as_model()
        elif type(problem) is Puzzle and not solver.supports(problem.board):
            size, box = problem.board.size, problem.board.box
            shape = f"boards with {box} boxes" if problem.form == "classic" else problem.kind
            raise Unsupported(f"no {size}x{size} {shape}")
        if limit > 1 and not solver.counts:
            raise Unsupported("it cannot look for a second solution")
        if not (isinstance(problem, Model) and problem.globals):
            return problem, [*solver.caveats(problem)]
        model, names = decomposed(problem, self.takes)
        return model, [*(DECOMPOSITION_CAVEATS[name] for name in names), *solver.caveats(model)]

    def takes(self, constraint: Node) -> bool:
        return self.takes_globals and self.solver.takes(constraint)

    def build_and_search(self, modeller: Modeller, problem: Problem, limit: int) -> Answer:
        start = perf_counter()
        built = modeller.build_for(problem, limit)
        self.build_s += perf_counter() - start
        return modeller.search(built, limit)

    def build_and_search_best(self, modeller: Modeller, model: Model, report: Report) -> Answer:
        start = perf_counter()
        built = modeller.build(model)
        self.build_s += perf_counter() - start
        return modeller.search_best(built, report)

    def solve_in_a_loop(self, model: Model, limit: int) -> Any:
        """Solve once, as a step of one of our loops. The conversions of the problem and the answer
        happen here, so they count in the solver's time."""
        result = self.solve(self.solver.before_solve(model), limit)
        return self.solver.after_solve(model, result)
