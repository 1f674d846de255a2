"""The adapter for CPMpy, a modelling layer through which many other solvers can be reached."""

import importlib
import inspect
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

from solvers import Answer, Library, Model, Modeller, Option
from solvers.contract import EVERY_CORE, BadOption, Pass, Report, SolverFault, Unsupported
from solvers.cpmpy.translation import NATIVE, CpmpyTranslation, is_native
from solvers.problems.expression import Node

# The largest integer that each of these back ends handles. They have 32-bit integers, or compute
# with floats.
LARGEST = {"choco": 21_474_836, "pumpkin": 2**30, "minizinc": 2**30, "highs": 10**6}
PARAMETERS: Mapping[str, Mapping[str, Any]] = {
    # Without `num_workers`, OR-Tools would use every core.
    "ortools": {"num_workers": 1, "catch_sigint_signal": False},
    # HiGHS's presolve now and then loses a solution, so it is turned off.
    "highs": {"threads": 1, "presolve": "off", "mip_rel_gap": 0.0},
}
# These back ends choose their own number of threads. The others use one thread, by default or
# because `PARAMETERS` tells them to.
PARALLEL = ("gurobi", "cplex", "cpo", "hexaly")
# The back ends that take a seed. Pumpkin gets the seed in its constructor, and the others get it
# with each solve.
SEEDED = ("ortools", "highs", "z3", "pumpkin")


class Posted(NamedTuple):
    """A translated model, and a back end that has been given its constraints."""

    stated: CpmpyTranslation
    solver: Any


class Cpmpy(Modeller):
    """Any solver that CPMpy drives, such as Choco, Pumpkin or PySAT."""

    engine = "ortools"
    library = Library("cpmpy", extra="cpmpy")
    options: ClassVar[Mapping[str, Option]] = {
        "backend": Option("ortools", "CPMpy's name for it: choco, pumpkin, pysat, z3, highs..."),
    }
    boards = "any"
    passes = (Pass.PORTABLE, Pass.GUARDS)
    forms = ("model",)
    globals = tuple(NATIVE)
    optimises = True
    # The search can vary, because CPMpy keeps variables in sets, whose order depends on their
    # names.
    deterministic = False

    def __init__(self, backend: str = "ortools") -> None:
        import cpmpy

        self.cp = cpmpy
        self.backend = backend
        known = dict(cpmpy.SolverLookup.base_solvers())
        name = backend.partition(":")[0]
        if name not in known:
            raise BadOption(f"CPMpy has no back end {name!r}. Known: {', '.join(sorted(known))}.")
        try:
            cpmpy.SolverLookup.get(backend)
            if name == "pysat":
                # CPMpy loads PySAT's encoder of sums only if an outdated package is installed too,
                # so we load the encoder for it.
                known[name]._pb = importlib.import_module("pysat.pb")
        except Exception as error:  # CPMpy's message says what to install
            raise SolverFault(f"CPMpy's back end {backend} cannot be used: {error}") from None
        self.engine = name
        self.takes_seed = name in SEEDED
        if name in PARALLEL:
            self.threads = EVERY_CORE
        self.is_linear = "alldifferent" not in known[name].supported_global_constraints
        # Whether the back end can report each solution while it optimises.
        self.streams = "display" in inspect.signature(known[name].solve).parameters
        self.found = {"back end": f"{backend} {known[name].version()}"}

    @property
    def parameters(self) -> Mapping[str, Any]:
        parameters = dict(PARAMETERS.get(self.engine, {}))
        if self.solver_seed and self.engine != "pumpkin":
            parameters["random_seed"] = self.solver_seed
        return parameters

    def takes(self, constraint: Node) -> bool:
        return is_native(constraint, self.engine)

    def caveats(self, problem: Model) -> Iterator[str]:
        if problem.objective and not self.streams:
            yield "asked for better after each solution, since CPMpy would give only its last"

    def build(self, problem: Model) -> Posted:
        self.check_range(problem.magnitude)
        stated = CpmpyTranslation(self.cp, problem, self.is_linear)
        if self.engine == "pumpkin":  # Pumpkin states a division as a product, which can overflow.
            self.check_range(stated.largest_product)
        return Posted(stated, self.post(stated))

    def check_range(self, value: int) -> None:
        largest = LARGEST.get(self.engine)
        if largest is not None and value > largest:
            raise Unsupported(f"a value can pass {largest:,}, the most that {self.engine} handles")

    def post(self, stated: CpmpyTranslation, *more: Any) -> Any:
        """Make a new back end, and give it the model's constraints and those in `more`."""
        settings = {}
        if self.solver_seed and self.engine == "pumpkin":
            settings["seed"] = self.solver_seed
        solver = self.cp.SolverLookup.get(self.backend, **settings)
        # Register every variable, including those that appear in no constraint.
        solver.user_vars.update(stated.variables.values())
        try:
            solver.add([*stated.constraints, *more])
        except self.cp.exceptions.NotSupportedError as error:
            raise Unsupported(str(error)) from None
        return solver

    def search(self, built: Posted, limit: int) -> Answer:
        stated, solver = built
        variables = list(stated.variables.values())
        found: dict[tuple[int, ...], None] = {}

        def keep() -> None:
            found[tuple([int(variable.value()) for variable in variables])] = None

        if limit == 1 and solver.solve(**self.parameters):
            keep()
        # Some back ends repeat a solution for each value of CPMpy's auxiliary variables. If that
        # leaves us short of distinct solutions, we forbid the ones found so far and search again.
        while limit > 1 and len(found) < limit:
            wanted = limit - len(found)
            if found:
                others = self.cp.NegativeTable(variables, [list(values) for values in found])
                solver = self.post(stated, others)
            settings = {"solution_limit": wanted, "call_from_model": True, **self.parameters}
            if solver.solveAll(display=keep, **settings) < wanted:
                break
        ending = solver.status().exitstatus.name
        solutions = list(map(stated.solution, found))
        if len(found) < limit and ending not in ("OPTIMAL", "UNSATISFIABLE"):
            return Answer(solutions, False, note=f"{self.backend} ended with {ending}")
        return Answer(solutions, len(found) < limit)

    def search_best(self, built: Posted, report: Report) -> Answer:
        stated, solver = built
        cost = stated.cost
        solver.user_vars.add(cost)

        def report_solution() -> None:
            report(stated.solution([int(each.value()) for each in stated.variables.values()]))

        if self.streams:
            solver.minimize(cost)
            if solver.solve(display=report_solution, **self.parameters):
                # Not every back end displays a solution that it had before the search began.
                report_solution()
        else:
            while solver.solve(**self.parameters):
                report_solution()
                solver.add(cost < cost.value())
        ending = solver.status().exitstatus.name
        if ending in ("OPTIMAL", "UNSATISFIABLE"):
            return Answer([], True)
        return Answer([], False, note=f"{self.backend} ended with {ending}")
