import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from subprocess import PIPE
from typing import ClassVar

from solvers import Answer, Model, Modeller, Option
from solvers.contract import BadOption, Report, SolverFault, Unsupported
from solvers.foreign.programs import ending
from solvers.formats import minizinc as format
from solvers.minizinc.program import (
    INSTALL,
    MiniZincProgram,
    error_text,
    message_of,
    short_name,
    usable,
)
from solvers.problems.expression import Node

ENGINES = {"or-?tools|cp-?sat": "ortools", "gecode": "gecode", "choco": "choco", "highs": "highs"}
SMALL_INTEGERS = {"gecode": 2**31 - 2, "chuffed": 500_000_000}  # the most that each can hold
ENDS = ("ALL_SOLUTIONS", "OPTIMAL_SOLUTION", "UNSATISFIABLE")  # statuses of a finished search
ASIDES = ("text", "comment", "warning")
COUNTERS = ("nodes", "failures", "propagations", "restarts")
# Gecode 6.2's library is older than Debian's MiniZinc. It fails on globals.mzn, which our models do
# not include, and MiniZinc overlooks some of its constraints, which `gecode/` names again.
OLD_GECODE = ["-I", str(Path(__file__).with_name("gecode"))]


class MiniZinc(Modeller):
    """Any solver that the MiniZinc program knows, such as Gecode or Chuffed."""

    engine = "gecode"
    library = MiniZincProgram("MiniZinc")
    options: ClassVar[Mapping[str, Option]] = {
        "solver": Option("gecode", "its name, id or tag in MiniZinc"),
    }
    boards = "any"
    forms = ("model",)
    globals = format.GLOBALS
    optimises = True
    deterministic = False  # a search that is stopped at its last solution gives no counters

    def __init__(self, solver: str = "gecode") -> None:
        if not self.library.version():
            raise SolverFault(f"the minizinc program is missing: {INSTALL}")
        named = [s for s in usable() if solver.lower() in (s["id"].lower(), short_name(s).lower())]
        tagged = [s for s in usable() if solver.lower() in (s["name"].lower(), *s.get("tags", ()))]
        if not (named or tagged):
            known = ", ".join(map(short_name, usable())) or "none"
            raise BadOption(f"MiniZinc has no solver {solver!r} that it can run. Known: {known}.")
        chosen = (named or tagged)[0]
        about = f"{chosen['id']} {chosen['name']} {Path(chosen.get('executable', '')).name}".lower()
        engines = (engine for pattern, engine in ENGINES.items() if re.search(pattern, about))
        self.engine = next(engines, short_name(chosen).lower())
        self.library = MiniZincProgram("MiniZinc", solver=f"{chosen['name']} {chosen['version']}")
        self.counts = "-a" in chosen.get("stdFlags", ())
        self.takes_seed = "-r" in chosen.get("stdFlags", ())
        self.words = ["minizinc", "--solver", f"{chosen['id']}@{chosen['version']}", "--statistics"]
        self.words += ["--input-from-stdin", "--json-stream", "--output-mode", "json"]
        self.words += ["--verbose-compilation"]  # or it holds the compiler's report back
        if self.engine == "gecode" and re.match(r"6\.[0-2]\.", chosen["version"]):
            self.words += OLD_GECODE

    def takes(self, constraint: Node) -> bool:
        return format.takes(constraint)

    def caveats(self, problem: Model) -> list[str]:
        return ["its time includes starting MiniZinc and compiling"]

    def build_for(self, problem: Model, limit: int) -> "Running":
        """One process compiles and then searches. It is built once the compiler has reported."""
        if problem.magnitude > (most := SMALL_INTEGERS.get(self.engine, problem.magnitude)):
            raise Unsupported(f"{self.engine} has no integers past {most:,}")
        names = {name: f"v{place}" for place, name in enumerate(problem.variables)}
        text = format.ModelWriter(problem, names).document(set(names))
        flags = ["--intermediate"] if problem.objective else ["--all-solutions"] * (limit > 1)
        flags += ["--random-seed", str(self.solver_seed)] if self.solver_seed else []
        return Running([*self.words, *flags], text, list(names.values()))

    def build(self, problem: Model) -> "Running":
        return self.build_for(problem, 1)

    def search(self, built: "Running", limit: int) -> Answer:
        # MiniZinc leaves out repeats, but the solver would count them towards a limit of its own.
        with closing(built):
            found = list(islice(built.solutions(), None if limit == 1 else limit))
        return built.answer(found[:limit], len(found) < limit)

    def search_best(self, built: "Running", report: Report) -> Answer:
        with closing(built):
            for solution in built.solutions():
                report(solution)
        return built.answer([], True)


class Running:
    """The program at work on one model."""

    def __init__(self, words: list[str], model: str, names: list[str]) -> None:
        self.names, self.status, self.errors = names, "", list[str]()
        self.counters: dict[str, int] = {}
        self.complaints = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            words, stdin=PIPE, stdout=PIPE, stderr=self.complaints, text=True, errors="replace",
            cwd=Path(__file__).parent,  # or it would include a user's own circuit.mzn
        )  # fmt: skip
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError), self.process.stdin:  # then it has said why
            self.process.stdin.write(model)
        messages = (m for m in map(message_of, self.process.stdout) if m["type"] not in ASIDES)
        self.messages = chain(list(islice(messages, 1)), messages)

    def solutions(self) -> Iterator[list[int]]:
        for message in self.messages:
            if message["type"] == "solution":
                values = message["output"]["json"]
                yield [values[name] for name in self.names]
            elif message["type"] == "status":
                self.status = message["status"]
            elif message["type"] == "error":
                self.errors.append(error_text(message))
            elif message["type"] == "statistics":
                said = message["statistics"]
                self.counters |= {key: int(said[key]) for key in COUNTERS if key in said}
        if self.process.wait() or self.errors or self.status == "ERROR":
            self.complaints.seek(0)
            log = self.complaints.read().rpartition("SOLVING PHASE")[2]
            said = " ".join(self.errors) or " ".join(log.split())[-300:]
            raise SolverFault(f"MiniZinc {ending(self.process.returncode)}: {said}")

    def answer(self, found: list[list[int]], wanted_more: bool) -> Answer:
        gave_up = wanted_more and self.status not in ENDS
        note = f"it ended with {self.status or 'no status'}" * gave_up
        return Answer(found, wanted_more and not gave_up, self.counters, note=note)

    def close(self) -> None:
        self.process.terminate()  # which it passes on to the solver
        assert self.process.stdout
        with self.process, self.complaints:
            self.process.stdout.read()
