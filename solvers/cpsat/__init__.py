"""The adapter for OR-Tools' CP-SAT.

A user's own CP-SAT model is solved as it is (loading.py). A `Model` is translated (translation.py),
and a Sudoku is stated by one of the two functions at the end of this file.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from solvers import Answer, Library, Model, Modeller, Option, Original, Problem, Puzzle
from solvers.contract import BadOption, Pass, Report, SolverFault, TuningSpace, Unsupported
from solvers.cpsat.loading import as_cp_model, parse
from solvers.cpsat.native import NATIVE
from solvers.cpsat.parameters import merge_text, read_parameter, set_parameters
from solvers.cpsat.space import space_for
from solvers.cpsat.translation import ProtoTranslation
from solvers.options import FLAGS
from solvers.passes.placements import Placements
from solvers.problems.objective import beats

# A function that turns the values of CP-SAT's variables into a solution of our problem.
Decode = Callable[[Sequence[int]], Sequence[int]]

# These features of CP-SAT are turned off for grids, where each costs more time than it saves. Other
# problems get the defaults.
TUNED = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
    "use_sat_inprocessing": False,
}


class UsersModel(NamedTuple):
    """A user's own model, with the search parameters that their script has set."""

    model: Any
    parameters: Any
    is_fractional: bool


class CpSat(Modeller):
    """OR-Tools CP-SAT."""

    engine = "ortools"
    library = Library("ortools")
    passes = (Pass.PLACEMENTS, Pass.PORTABLE, Pass.GUARDS, Pass.SUMS)
    forms: tuple[str, ...] = ("classic", "units", "model")
    languages = ("cp-sat",)
    other_settings = ("cp_model_presolve=false", "cp_model_presolve=true")
    switches = (
        "cp_model_presolve=false",
        "presolve_inclusion_work_limit=0",
        "presolve_substitution_level=0",
        "keep_all_feasible_solutions_in_presolve=true",
        "cp_model_probing_level=0",
        "symmetry_level=0",
        "linearization_level=0",
        "cut_level=0",
        "use_sat_inprocessing=false",
    )
    globals = tuple(NATIVE)
    optimises = True
    options: ClassVar[Mapping[str, Option]] = {
        "model": Option("boolean", "exactly-one Booleans, or the textbook", ("boolean", "alldiff")),
        "workers": Option(1, "search threads, 0 for every core; counting solutions uses one"),
        "tuned": Option(True, "false keeps presolve, probing, symmetry and LP on for grids too"),
    }
    other_options = "any of CP-SAT's parameters, such as linearization_level=2"

    def __init__(
        self, model: str = "boolean", workers: int = 1, tuned: bool = True, **parameters: Any
    ) -> None:
        from ortools.sat.python import cp_model

        self.cp = cp_model
        self.textbook = model == "alldiff"
        self.tuning = {name: TUNED[name] for name in TUNED if tuned and name not in parameters}
        self.parameters: dict[str, Any] = {"num_workers": workers, "catch_sigint_signal": False}
        for name, text in parameters.items():
            defaults = cp_model.CpSolver().parameters
            # `num_search_workers` is the old name of `num_workers`, and CP-SAT refuses to have both
            # set.
            name = name.replace("num_search_workers", "num_workers")
            self.parameters[name] = read_parameter(defaults, name, str(text), self.options)
        # CP-SAT checks the parameters' ranges only when it solves, so it is given an empty model.
        if parameters:
            solver = self.new_solver()
            if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
                raise BadOption(f"CP-SAT refuses: {solver.response_proto.solution_info}")
        self.takes_seed = "random_seed" not in parameters
        # A `num_workers` of 0 means every core, just as a `threads` of 0 does. The number of
        # workers that a user's script sets is never used.
        self.threads = self.parameters["num_workers"]
        self.deterministic = self.threads == 1

        class Listener(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
            """Calls `hear` with each solution's values, and stops the search if it returns True."""

            def __init__(self, hear: Callable[[Sequence[int]], bool | None]) -> None:
                super().__init__()
                self.hear = hear

            def on_solution_callback(self) -> None:
                if self.hear(list(self.response_proto.solution)):
                    self.stop_search()

        self.listener = Listener

    @classmethod
    def tuning_space(cls, problems: Sequence[Any], options: Mapping[str, str]) -> TuningSpace:
        is_tuned = FLAGS[options.get("tuned", "true")]
        return space_for(problems, options, on_grids=TUNED if is_tuned else {})

    def caveats(self, problem: Problem) -> Iterator[str]:
        if self.tuning and problem.is_grid:
            yield "tuned for grids; tuned=false is the library as it comes"
        if "killer" in problem.kind and not self.textbook:
            yield "told the sums that cages imply; model=alldiff is not"
        if isinstance(problem, Original) and (settings := self.settings_of_script(problem)):
            yield f"with the script's own {', '.join(settings).replace(': ', '=')}"

    def settings_of_script(self, original: Original) -> list[str]:
        """The parameters that the user's script set, in protobuf's text format.

        Those that the spec's options or the run's seed override are left out.
        """
        ours = set(self.parameters)
        if self.solver_seed is not None:
            ours.add("random_seed")
        return [text for name, text in original.about["parameters"].items() if name not in ours]

    def before_solve(self, problem: Problem) -> Problem | UsersModel:
        """Load an original into a `CpModel`, untimed, since the user's script has it in memory."""
        if not isinstance(problem, Original):
            return problem
        parameters = self.cp.CpSolver().parameters
        for setting in self.settings_of_script(problem):
            merge_text(parameters, setting)
        model = as_cp_model(parse(problem.files["model.pb"]))
        return UsersModel(model, parameters, problem.is_fractional)

    def new_solver(self, defaults: Any = None) -> Any:
        solver = self.cp.CpSolver()
        if defaults is not None:
            solver.parameters = defaults
        set_parameters(solver.parameters, self.parameters)
        if self.solver_seed is not None:
            solver.parameters.random_seed = self.solver_seed
        return solver

    def build(self, problem: Any) -> tuple[Any, Decode] | UsersModel:
        if isinstance(problem, UsersModel):
            return problem
        model = self.cp.CpModel()
        if isinstance(problem, Model):
            return model, ProtoTranslation(model.proto, problem, self.textbook)
        if self.textbook:
            return model, state_alldiff(model, problem)
        return model, state_boolean(model, problem)

    def search(self, built: tuple[Any, Decode] | UsersModel, limit: int) -> Answer:
        decode: Decode
        if isinstance(built, UsersModel):
            model = built.model
            decode = tuple
            solver = self.new_solver(built.parameters)
        else:
            model, decode = built
            solver = self.new_solver()
            if not isinstance(decode, ProtoTranslation) or decode.is_grid:
                set_parameters(solver.parameters, self.tuning)
        found: dict[tuple[int, ...], None] = {}

        def keep(values: Sequence[int]) -> bool:
            if len(found) < limit:
                found[tuple(decode(values))] = None
            return len(found) == limit

        if limit == 1:
            status = solver.solve(model)
            solved = status in (self.cp.OPTIMAL, self.cp.FEASIBLE)
            solutions = [decode(list(solver.response_proto.solution))] if solved else []
            return self.answer(solver, status, solutions, has_enough=solved)
        solver.parameters.enumerate_all_solutions = True
        solver.parameters.num_workers = 1  # several workers repeat some solutions, and miss others
        status = solver.solve(model, self.listener(keep))
        return self.answer(solver, status, list(found), has_enough=len(found) == limit)

    def search_best(self, built: tuple[Any, Any] | UsersModel, report: Report) -> Answer:
        if isinstance(built, UsersModel):
            model = built.model
            solver = self.new_solver(built.parameters)
            solver.best_bound_callback = lambda bound: report(bound=bound)
            listener = self.listener(report)
        else:
            model, decode = built
            solver = self.new_solver()
            solver.best_bound_callback = lambda least: report(bound=decode.bound(least))
            listener = self.listener(lambda found: report(decode(found)))
        status = solver.solve(model, listener)
        # CP-SAT also says OPTIMAL when it stops within a gap that the user allows. That does not
        # prove the optimum, so such a status is changed to FEASIBLE.
        low, high = sorted([solver.objective_value, solver.best_objective_bound])
        if isinstance(built, UsersModel) and built.is_fractional:
            has_gap = beats(low, high)
        else:
            has_gap = high - low >= 0.5
        if status == self.cp.OPTIMAL and has_gap:
            status = self.cp.FEASIBLE
        return self.answer(solver, status, [], has_enough=False)

    def answer(
        self, solver: Any, status: Any, solutions: Sequence[Sequence[int]], has_enough: bool
    ) -> Answer:
        """Turn CP-SAT's status into an `Answer`. `has_enough` says that the limit was reached."""
        if status == self.cp.MODEL_INVALID:
            cause = solver.response_proto.solution_info.partition("\n")[0][:200]
            if "overflow" in cause or "int64" in cause:
                raise Unsupported(f"it is past CP-SAT's 64-bit integers: {cause}")
            raise SolverFault(f"CP-SAT refuses the model: {cause}")
        counters = {"guesses": solver.num_branches, "conflicts": solver.num_conflicts}
        if has_enough or status in (self.cp.OPTIMAL, self.cp.INFEASIBLE):
            core = solver.response_proto.sufficient_assumptions_for_infeasibility
            return Answer(solutions, not has_enough, counters, core=tuple(core))
        return Answer(solutions, False, counters, note="CP-SAT stopped at a limit of its own")


def state_alldiff(model: Any, puzzle: Puzzle) -> Decode:
    """State a Sudoku as textbooks do: an integer for each cell, and AllDifferent for each unit."""
    size = puzzle.board.size
    cells = [model.new_int_var(given or 1, given or size, "") for given in puzzle.givens]
    for unit in puzzle.board.units:
        model.add_all_different([cells[cell] for cell in unit])
    return bytes


def state_boolean(model: Any, puzzle: Puzzle) -> Decode:
    """State a Sudoku with a Boolean for each placement, and exactly one true in each group."""
    # This writes to the proto directly, since making a Python object for each variable would take
    # as long as the search.
    placements = Placements(puzzle)
    proto = model.proto
    add_constraint = proto.constraints.add
    spare = type(proto)()
    boolean = spare.variables.add()
    boolean.domain.extend((0, 1))
    proto.variables.extend([boolean] * len(placements.options))  # `extend` copies each message.
    if placements.impossible:
        model.add_bool_or([])
    else:
        for group in placements.groups:
            add_constraint().exactly_one.literals.extend(group)
    return lambda values: placements.grid(i for i, value in enumerate(values) if value)
