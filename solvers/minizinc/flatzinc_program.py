"""The adapter for a program that takes a .fzn file and prints solutions as FlatZinc specifies."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from solvers import Model
from solvers.contract import Answer, Pass, Report, Unsupported
from solvers.interop.foreign.programs import Program
from solvers.interop.writers import minizinc as format
from solvers.minizinc.outputs import INCONSISTENT
from solvers.minizinc.program import INSTALL, Message, error_text, executable
from solvers.minizinc.running import MiniZincProcess, RunningSearch, SolverProcess
from solvers.minizinc.stating import MiniZincInput, engine_in, state_model, state_original
from solvers.problems.original import Original

PROBE = "var 1..2: x :: output_var;\nsolve satisfy;\n"
COMPILED = "compiled off the clock, with MiniZinc's decompositions of global constraints"
END_OF_SOLUTION = "----------"
STATUSES = {
    "==========": "ALL_SOLUTIONS",
    "=====UNSATISFIABLE=====": "UNSATISFIABLE",
    "=====UNBOUNDED=====": "UNBOUNDED",
    "=====UNSATorUNBOUNDED=====": "UNSAT_OR_UNBOUNDED",
    "=====UNKNOWN=====": "UNKNOWN",
    "=====ERROR=====": "ERROR",
}

# MiniZinc runs SCRIPT as if it were a solver, with the .fzn file as its last argument. The script
# prints READY before it runs the real solver, and ENDED afterwards.
READY, ENDED = "% compare: ready", "% compare: ended with "
SCRIPT = """for file; do :; done
cd {folder} || exit
echo '{ready}'
read flags < /dev/fd/{pipe} || exit
{command} $flags "$file" < /dev/null
printf '\\n%s\\n' "{ended}$?"
"""
CONFIGURATION = """{"id": "compare.fzn", "name": "fzn", "version": "1", "executable": "/bin/sh",
"stdFlags": ["-a"], "supportsFzn": true, "needsSolns2Out": true}"""


class DirectProcess(SolverProcess):
    """Runs the solver directly on a .fzn file. This does not need MiniZinc."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(words)
        self.messages = _messages(self.lines)


class WaitingProcess(MiniZincProcess):
    """A MiniZinc process that has compiled a model, and whose solver waits until `start`.

    MiniZinc keeps running, to put the solver's output back into the model's own terms. A second
    MiniZinc process could do that from an .ozn file, but version 2.6 then loses enums and fails on
    optional variables.
    """

    def __init__(self, command: Sequence[str], statement: MiniZincInput, scratch: Path) -> None:
        theirs, ours = os.pipe()
        self.pipe = os.fdopen(ours, "w")
        self.solver_status: int | None = None
        script, configuration = scratch / "solver.sh", scratch / "solver.msc"
        configuration.write_text(CONFIGURATION)
        script.write_text(
            SCRIPT.format(
                folder=shlex.quote(str(Path.cwd())),
                command=shlex.join(command),
                pipe=theirs,
                ready=READY,
                ended=ENDED,
            )
        )
        arguments = ["--solver", str(configuration), "--fzn-flag", str(script), "--all-solutions"]
        super().__init__([*arguments, *statement.arguments], statement.text, pass_fds=[theirs])
        os.close(theirs)
        early = self.wait_for(_is_ready)
        self.is_inconsistent = any(message.get("status") == "UNSATISFIABLE" for message in early)
        if not (self.is_inconsistent or any(map(_is_ready, early))):
            errors = [error_text(message) for message in early if message["type"] == "error"]
            cause = " ".join(errors) or self.stderr_tail()
            self.close()
            raise Unsupported(f"MiniZinc cannot compile it with its standard library: {cause}")

    def start(self, flags: Sequence[str]) -> None:
        print(*flags, file=self.pipe, flush=True)
        self.messages = self.until_the_solver_ends(self.messages)

    def until_the_solver_ends(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            if message.get("comment", "").startswith(ENDED):
                self.name = SolverProcess.name
                self.solver_status = int(message["comment"].removeprefix(ENDED))
                return
            yield message

    def exit_status(self) -> int:
        if self.solver_status is None:
            return super().exit_status()
        # A shell reports death by a signal as 128 plus the signal's number.
        if self.solver_status > 128:
            return 128 - self.solver_status
        return self.solver_status

    def close(self) -> None:
        self.pipe.close()
        super().close()


class CompiledProblem(NamedTuple):
    statement: MiniZincInput
    waiting: WaitingProcess | None  # none if the statement is FlatZinc already
    is_original: bool


class FlatZincProgram(Program):
    """`fzn:COMMAND`. The command gets the standard flags, and then the file."""

    forms = ("model",)
    languages = ("minizinc", "flatzinc")
    counts = optimises = True
    passes = (Pass.DECOMPOSITION, Pass.PORTABLE, Pass.GUARDS)
    takes = staticmethod(format.takes)

    def __init__(self, command: str, scratch: str) -> None:
        super().__init__(command)
        self.scratch = Path(scratch)
        self.engine = engine_in(Path(self.words[0]).name)
        # The number of threads may be declared with FlatZinc's standard flag -p, in place of
        # `threads=N`.
        parallel = re.search(r" -p ?(\d+)( |$)", shlex.join(self.words))
        if parallel:
            self.threads = int(parallel[1])
        self.has_own_seed = self.takes_seed
        self.takes_seed = True
        self.gives_statistics = True
        self.current: RunningSearch | None = None
        os.environ["TMPDIR"] = scratch  # MiniZinc leaves its files there if it is killed

    def rehearse(self, puzzle: Any) -> None:
        """Test whether the solver accepts -s, for statistics. If not, the flag is left out."""
        file = self.scratch / "probe.fzn"
        file.write_text(PROBE)
        words = [*self.filled(), "-s", str(file)]
        reply = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
        self.gives_statistics = END_OF_SOLUTION.encode() in reply.stdout

    def caveats(self, problem: Model | Original) -> list[str]:
        if isinstance(problem, Original) and problem.language == "flatzinc":
            return []
        return [COMPILED]

    def before_solve(self, problem: Model | Original) -> CompiledProblem:
        self.end_search()
        is_original = isinstance(problem, Original)
        if isinstance(problem, Original):
            statement = state_original(problem)
            if problem.language == "flatzinc":
                return CompiledProblem(statement, None, is_original)
        else:
            statement = state_model(problem, self.engine)
        if executable() is None:
            raise Unsupported(f"compiling it to FlatZinc needs the minizinc program: {INSTALL}")
        waiting = WaitingProcess(self.filled(), statement, self.scratch)
        # If the compiler has found that there is no solution, MiniZinc would say so without running
        # the solver. So the solver gets a trivially unsatisfiable file.
        if waiting.is_inconsistent:
            waiting.close()
            file = self.scratch / "inconsistent.fzn"
            file.write_text(f"{INCONSISTENT}\nsolve satisfy;\n")
            return CompiledProblem(MiniZincInput([str(file)], "", lambda printed: ()), None, False)
        return CompiledProblem(statement, waiting, is_original)

    def solve(self, question: CompiledProblem, limit: int) -> Answer:
        return self.start(question, all_solutions=limit > 1).find(limit)

    def optimise(self, question: CompiledProblem, report: Report) -> Answer:
        return self.start(question, all_solutions=True).optimise(report)

    def after_solve(self, problem: Any, result: Answer) -> Answer:
        self.end_search()
        return result

    def start(self, question: CompiledProblem, all_solutions: bool) -> RunningSearch:
        flags = []
        if all_solutions:
            flags.append("-a")
        if self.gives_statistics:
            flags.append("-s")
        if self.solver_seed and not self.has_own_seed:
            flags += ["-r", str(self.solver_seed)]
        process: SolverProcess
        if question.waiting:
            question.waiting.start(flags)
            process = question.waiting
        else:
            process = DirectProcess([*self.filled(), *flags, *question.statement.arguments])
        self.current = RunningSearch(
            process, question.statement.read_solution, question.is_original
        )
        return self.current

    def end_search(self) -> None:
        """Close the last search. This is done outside the solver's measured time."""
        if self.current:
            self.current.close()
            self.current = None


def _is_ready(message: Message) -> bool:
    return bool(message.get("comment", "").startswith(READY))


def _messages(lines: Iterable[str]) -> Iterator[Message]:
    """What a FlatZinc solver prints, as the messages that MiniZinc would make of it."""
    assignments: list[str] = []
    for line in map(str.strip, lines):
        statistic = re.fullmatch(r"%%%mzn-stat:?\s*(\w+)\s*=\s*(.*)", line)
        if statistic:
            yield {"type": "statistics", "statistics": {statistic[1]: statistic[2]}}
        elif line in STATUSES:
            yield {"type": "status", "status": STATUSES[line]}
        elif line == END_OF_SOLUTION:
            yield {"type": "solution", "output": {"dzn": "\n".join(assignments)}}
            assignments = []
        else:
            assignments.append(line.partition("%")[0])
