import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import ClassVar, NamedTuple

from solvers import Answer, Model, Modeller, Option
from solvers.contract import BadOption, Pass, Report
from solvers.interop.writers import minizinc as format
from solvers.minizinc.program import (
    FIXED_SEED,
    MENDED_GECODE,
    STANDARD_LIBRARY,
    MiniZincProgram,
    find_solver,
    is_old_gecode,
    required_executable,
    short_name,
)
from solvers.minizinc.running import MiniZincProcess, RunningSearch
from solvers.minizinc.stating import MiniZincInput, engine_in, state_model, state_original
from solvers.problems.expression import Node
from solvers.problems.original import Original

MENDED = "Gecode's library fails on this model as installed, and was mended"
DECOMPOSED = "Gecode's library fails on this model, so MiniZinc decomposed its global constraints"
# If MiniZinc compiles a model for this long without an error, the library of constraints that it
# was given is taken to work.
TRIAL_SECONDS = 20


class Prepared(NamedTuple):
    """An original whose files are written, with the library that it is compiled with."""

    original: Original
    statement: MiniZincInput
    library: list[str]
    caveats: list[str]


class MiniZinc(Modeller):
    """Any solver that the MiniZinc program knows, such as Gecode or Chuffed."""

    engine = "gecode"
    library = MiniZincProgram("MiniZinc")
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option("gecode", "its name, id or tag in MiniZinc, or an .msc file"),
        "free": Option(False, "free search: it may ignore the model's search annotations"),
        "decompose": Option(False, "MiniZinc's decompositions in place of its global constraints"),
        "threads": Option(1, "search threads, for a solver that takes -p", minimum=1),
    }
    boards = "any"
    forms = ("model",)
    languages = ("minizinc", "flatzinc")
    other_settings = ("decompose=true", "decompose=false")
    switches = ("decompose=true", "free=true")
    globals = format.GLOBALS
    passes = (Pass.DECOMPOSITION, Pass.PORTABLE, Pass.GUARDS)
    optimises = True
    # The counters cannot be compared between solves, because a search that we stop at the last
    # wanted solution reports none.
    deterministic = False

    def __init__(
        self, solver: str = "gecode", free: bool = False, decompose: bool = False, threads: int = 1
    ) -> None:
        required_executable()
        chosen = find_solver(solver)
        flags = chosen.get("stdFlags", ())
        if free and "-f" not in flags:
            raise BadOption(f"{chosen['name']} has no free search.")
        if threads > 1 and "-p" not in flags:
            raise BadOption(f"{chosen['name']} has no parallel search.")
        program = Path(str(chosen.get("executable", ""))).name
        known_engine = engine_in(f"{chosen['id']} {chosen['name']} {program}")
        self.engine = known_engine or short_name(chosen).lower()
        self.library = MiniZincProgram("MiniZinc", solver=f"{chosen['name']} {chosen['version']}")
        self.counts = "-a" in flags
        self.takes_seed = "-r" in flags
        self.prints_improvements = "-a" in flags or "-i" in flags
        self.free = free
        self.threads = threads
        self.needs_mending = is_old_gecode(chosen) and not decompose
        self.choice = ["--solver", chosen["selector"]]
        if decompose:
            self.choice += STANDARD_LIBRARY
        self.prepared: Prepared | None = None

    def takes(self, constraint: Node) -> bool:
        return format.takes(constraint)

    def caveats(self, problem: Model | Original) -> list[str]:
        caveats = ["its time includes starting MiniZinc and compiling"]
        if isinstance(problem, Original):
            caveats += self.prepare(problem).caveats
        return caveats

    def before_solve(self, problem: Model | Original) -> Model | Prepared:
        if not isinstance(problem, Original):
            return problem
        prepared, self.prepared = self.prepare(problem), None
        return prepared

    def prepare(self, original: Original) -> Prepared:
        """Write an original's files, and choose the library of constraints to compile it with.

        The result is cached, since `caveats` and `before_solve` both need it.
        """
        if self.prepared is None or self.prepared.original is not original:
            statement = state_original(original)
            library: list[str] = []
            caveats: list[str] = []
            if self.needs_mending and original.language == "minizinc":
                library, caveats = self.working_library(statement)
            self.prepared = Prepared(original, statement, library, caveats)
        return self.prepared

    def working_library(self, statement: MiniZincInput) -> tuple[list[str], list[str]]:
        """The flags and caveats for the first library of constraints that compiles this model.

        The installed library is tried first, so that the search is the same as the user would get.
        """
        nowhere = ["--compile", "--fzn", os.devnull, "--no-output-ozn"]
        nowhere += ["--time-limit", str(1000 * TRIAL_SECONDS)]
        for library, caveats in ([], []), (MENDED_GECODE, [MENDED]):
            arguments = [*self.choice, *library, *nowhere, *statement.arguments]
            with closing(MiniZincProcess(arguments, statement.text)) as process:
                errors = [message for message in process.messages if message["type"] == "error"]
                if all(error.get("what") == "time out" for error in errors):
                    return library, caveats
        return STANDARD_LIBRARY, [DECOMPOSED]

    def build_for(self, problem: Model | Prepared, limit: int) -> RunningSearch:
        """Start MiniZinc, which compiles and then searches. Return when compilation has ended."""
        if isinstance(problem, Prepared):
            statement, library = problem.statement, problem.library
            has_objective = bool(problem.original.sense)
        else:
            statement = state_model(problem, self.engine)
            library = MENDED_GECODE if self.needs_mending else []
            has_objective = bool(problem.objective)
        # Without --verbose-compilation, MiniZinc delays the compiler's statistics.
        flags = ["--statistics", "--verbose-compilation"]
        if has_objective and self.prints_improvements:
            flags.append("--intermediate")
        if not has_objective and limit > 1:
            flags.append("--all-solutions")
        if self.free:
            flags.append("-f")
        if self.threads > 1:
            flags += ["-p", str(self.threads)]
        if self.solver_seed and FIXED_SEED[0] not in statement.arguments:
            flags += ["--random-seed", str(self.solver_seed)]
        arguments = [*self.choice, *library, *flags, *statement.arguments]
        process = MiniZincProcess(arguments, statement.text)
        process.wait_for(lambda message: message["type"] in ("statistics", "solution"))
        return RunningSearch(process, statement.read_solution, isinstance(problem, Prepared))

    def build(self, problem: Model | Prepared) -> RunningSearch:
        return self.build_for(problem, 1)

    def search(self, built: RunningSearch, limit: int) -> Answer:
        with closing(built):
            return built.find(limit)

    def search_best(self, built: RunningSearch, report: Report) -> Answer:
        with closing(built):
            return built.optimise(report)
