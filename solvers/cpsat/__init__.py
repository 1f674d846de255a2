from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from solvers import Answer, Library, Model, Modeller, Option, Problem, Puzzle
from solvers.contract import BadOption, SolverFault
from solvers.cpsat.parameters import read_parameter, set_parameters
from solvers.cpsat.translation import Translation
from solvers.rewriting.placements import Placements

Decode = Callable[[Sequence[int]], Sequence[int]]

# On problems that take seconds or less, each of these costs more than it saves.
TUNED = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
    "use_sat_inprocessing": False,
}


class CpSat(Modeller):
    """OR-Tools CP-SAT."""

    engine = "ortools"
    library = Library("ortools")
    forms: tuple[str, ...] = ("classic", "units", "model")
    options: ClassVar[Mapping[str, Option]] = {
        "model": Option("boolean", "exactly-one Booleans, or the textbook", ("boolean", "alldiff")),
        "workers": Option(1, "search threads, 0 for every core; counting solutions uses one"),
        "tuned": Option(True, "false keeps the library's presolve, probing, symmetry and LP"),
    }
    other_options = "any of CP-SAT's parameters, such as linearization_level=2"

    def __init__(
        self, model: str = "boolean", workers: int = 1, tuned: bool = True, **parameters: Any
    ) -> None:
        from ortools.sat.python import cp_model

        self.cp, self.plain = cp_model, model == "alldiff"
        self.parameters: dict[str, Any] = {"num_workers": workers, "catch_sigint_signal": False}
        self.parameters |= TUNED if tuned else {}
        for name, text in parameters.items():
            defaults = cp_model.CpSolver().parameters
            self.parameters[name] = read_parameter(defaults, name, str(text), self.options)
        if parameters:  # the library checks their ranges only when it solves
            solver = self.new_solver()
            if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
                raise BadOption(f"CP-SAT refuses: {solver.response_proto.solution_info}")
        self.deterministic = self.parameters["num_workers"] == 1

        class Collector(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
            def __init__(self, decode: Decode, limit: int) -> None:
                super().__init__()
                self.decode, self.limit = decode, limit
                self.solutions: dict[tuple[int, ...], None] = {}

            def on_solution_callback(self) -> None:
                self.solutions[tuple(self.decode(list(self.response_proto.solution)))] = None
                if len(self.solutions) == self.limit:
                    self.stop_search()

        self.collector = Collector

    def new_solver(self) -> Any:
        solver = self.cp.CpSolver()
        set_parameters(solver.parameters, self.parameters)
        return solver

    def build(self, problem: Problem) -> tuple[Any, Decode]:
        model = self.cp.CpModel()
        if isinstance(problem, Model):
            return model, Translation(model.proto, problem, self.plain).decode
        return model, (state_alldiff if self.plain else state_boolean)(model, problem)

    def search(self, built: tuple[Any, Decode], limit: int) -> Answer:
        model, decode = built
        solver = self.new_solver()
        solutions: list[Sequence[int]] = []
        if limit == 1:
            status = solver.solve(model)
            if status in (self.cp.OPTIMAL, self.cp.FEASIBLE):
                solutions.append(decode(list(solver.response_proto.solution)))
        else:
            solver.parameters.enumerate_all_solutions = True
            solver.parameters.num_workers = 1  # several repeat some solutions, and miss others
            status = solver.solve(model, collector := self.collector(decode, limit))
            solutions += list(collector.solutions)[:limit]
        if status == self.cp.MODEL_INVALID:
            raise SolverFault(f"CP-SAT refuses the model: {solver.response_proto.solution_info}")
        counters = {"guesses": solver.num_branches, "conflicts": solver.num_conflicts}
        if len(solutions) == limit or status in (self.cp.OPTIMAL, self.cp.INFEASIBLE):
            return Answer(solutions, len(solutions) < limit, counters)
        return Answer(solutions, False, counters, note="CP-SAT stopped at a limit of its own")


def state_alldiff(model: Any, puzzle: Puzzle) -> Decode:
    size = puzzle.board.size
    cells = [model.new_int_var(given or 1, given or size, "") for given in puzzle.givens]
    for unit in puzzle.board.units:
        model.add_all_different([cells[cell] for cell in unit])
    return bytes


def state_boolean(model: Any, puzzle: Puzzle) -> Decode:
    # Written straight into the model's proto: an object per variable costs as much as the search.
    placements = Placements(puzzle)
    proto = model.proto
    add_constraint = proto.constraints.add
    spare = type(proto)()
    boolean = spare.variables.add()
    boolean.domain.extend((0, 1))
    proto.variables.extend([boolean] * len(placements.options))  # each is copied
    if placements.impossible:
        model.add_bool_or([])
    else:
        for group in placements.groups:
            add_constraint().exactly_one.literals.extend(group)
    return lambda values: placements.grid(i for i, value in enumerate(values) if value)
