"""The adapter for python-constraint.

A user's own Problem is solved as it is. A `Model` is translated (translation.py), and a Sudoku is
stated here, in one of two ways.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from solvers import Answer, Library, Model, Modeller, Option, Original, Problem, Puzzle
from solvers.contract import Pass, Unsupported
from solvers.passes.placements import Placements
from solvers.python_constraint.translation import Translator

Assignments = dict[int, int]
Decode = Callable[[Assignments], Sequence[int]]

CLASSES = {
    "backtracking": "BacktrackingSolver",
    "optimized": "OptimizedBacktrackingSolver",
    "recursive": "RecursiveBacktrackingSolver",
    "minconflicts": "MinConflictsSolver",
}
# These solver classes choose the next variable anew at each step.
REORDERING = ("BacktrackingSolver", "RecursiveBacktrackingSolver")
OUR_PROPAGATOR = "its model adds a propagator of our own; model=textbook is the library as it comes"
# These solver classes search the whole space, so finding nothing proves that there is no solution.
COMPLETE = (*REORDERING, "OptimizedBacktrackingSolver", "ParallelSolver")
# These solver classes can give solutions one at a time.
LAZY = ("BacktrackingSolver", "OptimizedBacktrackingSolver")


class UsersProblem(NamedTuple):
    """A user's own Problem, with a function that turns one of its solutions into our numbers."""

    problem: Any
    numbers: Callable[[dict[Any, Any]], tuple[int, ...]]


class PythonConstraint(Modeller):
    """python-constraint: backtracking with forward checking.
    For Sudoku its dual model adds a propagator of our own.
    """

    engine = "constraint"
    library = Library("python-constraint2", former_names={"1": "python-constraint"})
    passes = (Pass.PLACEMENTS, Pass.PORTABLE, Pass.GUARDS, Pass.SUMS, Pass.LISTING)
    forms = ("classic", "units", "model")
    languages = ("python-constraint",)
    other_settings = ("solver=backtracking", "solver=optimized")
    switches = ("solver=backtracking", "solver=optimized", "solver=recursive")
    options: ClassVar[Mapping[str, Option]] = {
        "model": Option(
            "best",
            "for Sudoku: variables for digits too, or AllDifferent; best suits the solver class",
            ("best", "dual", "textbook"),
        ),
        "solver": Option(
            "backtracking",
            "the library's solver class; a user's own Problem keeps its own, unless this is given",
            (*CLASSES, *CLASSES.values()),
        ),
    }

    def __init__(self, model: str = "best", solver: str = "") -> None:
        import constraint

        self.overrides_solver = bool(solver)
        name = CLASSES.get(solver or "backtracking", solver)
        self.constraint = constraint
        self.solver_class = getattr(constraint, name)
        # The dual model is faster only with a solver class that chooses the smallest domain anew at
        # each step.
        self.is_dual = model == "dual" or (model == "best" and name in REORDERING)
        self.state = self.state_dual if self.is_dual else self.state_textbook
        # A class that is not in LAZY gives either one solution or all of them. There can be
        # astronomically many, so such a class is not used to count.
        self.counts = name in LAZY
        self.complete = self.deterministic = name != "MinConflictsSolver"
        self.channel = type("Channel", (Channel, constraint.Constraint), {})
        self.translator = Translator(constraint)

    def caveats(self, problem: Problem) -> list[str]:
        return [OUR_PROPAGATOR] if self.is_dual and isinstance(problem, Puzzle) else []

    def before_solve(self, problem: Problem) -> Problem | UsersProblem:
        """Run a user's script anew before each solve, since a search changes its Problem."""
        if not isinstance(problem, Original):
            return problem
        from solvers.interop.importers.python_constraint import Reading
        from solvers.interop.importers.users_problem import own_imports, rebuilt

        try:
            with own_imports():
                theirs = rebuilt(problem.files, problem.about)
        except (Exception, SystemExit) as error:
            raise Unsupported(f"its Problem could not be made here: {error}") from None
        if self.overrides_solver:
            theirs.setSolver(self.solver_class())
        return UsersProblem(theirs, Reading(theirs).numbers_of)

    def build(self, problem: Any) -> tuple[Any, Decode | None] | UsersProblem:
        """Return the library's Problem, and a function that decodes its solutions.

        The function is None if the problem plainly has no solution.
        """
        if isinstance(problem, UsersProblem):
            return problem
        stated = self.constraint.Problem(self.solver_class())
        if isinstance(problem, Model):
            return stated, self.translator.state(stated, problem)
        return stated, self.state(stated, problem)

    def search(self, built: tuple[Any, Decode | None] | UsersProblem, limit: int) -> Answer:
        if isinstance(built, UsersProblem):
            return search_untouched(built, limit)
        problem, decode = built
        if decode is None:
            return Answer([], True)
        if self.counts:
            found = list(islice(problem.getSolutionIter(), limit))
        else:
            solution = problem.getSolution()
            found = [solution] if solution else []
        return Answer([decode(s) for s in found], self.complete and len(found) < limit)

    def state_textbook(self, problem: Any, puzzle: Puzzle) -> Decode | None:
        """State a Sudoku with a variable for each cell, and AllDifferent for each unit."""
        for cell, digits in enumerate(puzzle.candidates()):
            if not digits:  # the library refuses an empty domain
                return None
            problem.addVariable(cell, digits)
        for unit in puzzle.board.units:
            problem.addConstraint(self.constraint.AllDifferentConstraint(), unit)
        return lambda solution: bytes(solution[cell] for cell in range(puzzle.board.cells))

    def state_dual(self, problem: Any, puzzle: Puzzle) -> Decode | None:
        """State a Sudoku with a variable for each group of placements.

        So there is a variable for "what goes in this cell", and one for "where does this digit go
        in this unit". The library takes the smallest domain first, so with this model it finds
        hidden singles too.
        """
        placements = Placements(puzzle)
        if placements.impossible:
            return None
        # The library finds no solution to a problem without variables, so we add a dummy one.
        groups = placements.groups or [[-1]]
        holders: dict[int, list[int]] = {}
        for variable, group in enumerate(groups):
            problem.addVariable(variable, group)
            for placement in group:
                holders.setdefault(placement, []).append(variable)
        # Each variable gets exactly one constraint, because the library orders variables by their
        # number of constraints before their domain size.
        for variable, group in enumerate(groups):
            problem.addConstraint(self.channel(variable, group, holders), [variable])
        return lambda solution: placements.grid(set(solution.values()) - {-1})


def search_untouched(built: UsersProblem, limit: int) -> Answer:
    """Solve a user's own Problem by the call that they would make themselves."""
    problem, numbers = built
    name = type(problem.getSolver()).__name__
    if limit == 1 and name != "ParallelSolver":
        solutions = filter(None, [problem.getSolution()])
    elif name in COMPLETE:
        solutions = problem.getSolutionIter() if name in LAZY else problem.getSolutions()
    else:
        raise Unsupported(f"its {name} cannot look for a second solution")
    # The library repeats a solution if a domain repeats a value, so duplicates are dropped.
    found: dict[tuple[int, ...], None] = {}
    for solution in solutions:
        found[numbers(solution)] = None
        if len(found) == limit:
            break
    return Answer(list(found), name in COMPLETE and len(found) < limit)


class Channel:
    """The dual model's constraint: the variables that can take a placement all do, or none does.

    The adapter combines this class with the library's `Constraint`, once that is imported.
    """

    def __init__(self, variable: int, group: list[int], holders: dict[int, list[int]]) -> None:
        self.variable = variable
        self.group = group  # the placements in its domain
        self.holders = holders  # for each placement, the variables that can take it

    def preProcess(self, *_: object) -> None:
        """Do nothing, so that the library keeps this constraint for the search.

        By default it would fold a constraint on one variable into that variable's domain.
        """

    def __call__(
        self, variables: Any, domains: Any, assigned: Assignments, forwardcheck: Any = False
    ) -> bool:
        chosen = assigned[self.variable]
        for placement in self.group:
            taken = placement == chosen
            for other in self.holders[placement]:
                if other in assigned:
                    if (assigned[other] == placement) != taken:
                        return False
                elif forwardcheck:
                    domain = domains[other]
                    if taken:
                        for rival in [value for value in domain if value != placement]:
                            domain.hideValue(rival)
                    elif placement in domain:
                        domain.hideValue(placement)
                    if not domain:
                        return False
        return True
