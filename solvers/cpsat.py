from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from solvers import Answer, Grid, Library, Option, Puzzle, Solver
from solvers.placements import Placements

Decode = Callable[[Sequence[int]], Grid]


class CpSat(Solver):
    """OR-Tools CP-SAT."""

    library = Library("ortools")
    options: ClassVar[Mapping[str, Option]] = {
        "model": Option("boolean", "exactly-one Booleans, or the textbook", ("boolean", "alldiff")),
        "workers": Option(1, "search threads, 0 for every core; counting solutions uses one"),
        "tuned": Option(True, "false keeps the library's presolve, probing, symmetry and LP"),
    }

    def __init__(self, model: str = "boolean", workers: int = 1, tuned: bool = True) -> None:
        from ortools.sat.python import cp_model

        self.cp = cp_model
        self.state = state_boolean if model == "boolean" else state_alldiff
        self.deterministic = workers == 1
        self.parameters = {"num_workers": workers, "catch_sigint_signal": False}
        if tuned:  # on a model this small, each of these costs more than it saves
            self.parameters |= {
                "cp_model_presolve": False,
                "cp_model_probing_level": 0,
                "symmetry_level": 0,
                "linearization_level": 0,
                "use_sat_inprocessing": False,
            }

    def solve(self, puzzle: Puzzle, limit: int) -> Answer:
        model = self.cp.CpModel()
        decode = self.state(model, puzzle)
        solver = self.cp.CpSolver()
        for name, value in self.parameters.items():
            setattr(solver.parameters, name, value)
        grids: list[Grid] = []
        if limit == 1:
            status = solver.Solve(model)
            if status == self.cp.OPTIMAL:
                grids.append(decode(list(solver.ResponseProto().solution)))
        else:
            solver.parameters.enumerate_all_solutions = True
            solver.parameters.num_workers = 1  # several repeat some solutions, and miss others
            status = solver.Solve(model, self.collector(grids, decode, limit))
        finished = status in (self.cp.OPTIMAL, self.cp.INFEASIBLE)
        if not finished and len(grids) < limit:
            raise RuntimeError(f"CP-SAT ended with {solver.StatusName(status)}")
        counters = {"guesses": solver.NumBranches(), "conflicts": solver.NumConflicts()}
        return Answer(grids, len(grids) < limit, counters)

    def collector(self, grids: list[Grid], decode: Decode, limit: int) -> Any:
        class Collector(self.cp.CpSolverSolutionCallback):  # type: ignore[name-defined,misc]
            def on_solution_callback(self) -> None:
                grids.append(decode(list(self.Response().solution)))
                if len(grids) == limit:
                    self.StopSearch()

        return Collector()


def state_alldiff(model: Any, puzzle: Puzzle) -> Decode:
    size = puzzle.board.size
    cells = [model.NewIntVar(given or 1, given or size, "") for given in puzzle.givens]
    for unit in puzzle.board.units:
        model.AddAllDifferent([cells[cell] for cell in unit])
    return bytes


def state_boolean(model: Any, puzzle: Puzzle) -> Decode:
    # Written straight into the model's proto: an object per variable costs as much as the search.
    placements = Placements(puzzle)
    proto = model.Proto()
    add_constraint = proto.constraints.add
    spare = type(proto)()
    boolean = spare.variables.add()
    boolean.domain.extend((0, 1))
    proto.variables.extend([boolean] * len(placements.options))  # each is copied
    if placements.impossible:
        model.AddBoolOr([])
    else:
        for group in placements.groups:
            add_constraint().exactly_one.literals.extend(group)
    return lambda values: placements.grid(i for i, value in enumerate(values) if value)
