"""The adapter for a program that follows the XCSP3 competitions' protocol.

The program reads a file. It prints an `o` line with the objective value at each improvement, an `s`
line with its verdict, and `v` lines with a solution.
"""

import os
import re
import subprocess
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from solvers.contract import Answer, Pass, Report, SolverFault, Unsupported
from solvers.interop.foreign.printed import uncoloured
from solvers.interop.foreign.programs import Program, ending
from solvers.interop.writers.names import allowed_names
from solvers.interop.writers.xcsp3 import DERIVED, RESERVED, takes, to_xcsp3
from solvers.problems.declarations import Domain, read_variables
from solvers.problems.model import Model
from solvers.problems.original import Original

# In the SAT competitions, the exit codes 10, 20 and 30 stand for verdicts.
CLEAN_EXITS = (0, 10, 20, 30)
INSTANTIATION = re.compile(r"<list[^<>]*>([^<>]*)</list>\s*<values[^<>]*>([^<>]*)</values>")
UNLIMITED = 2**31 - 1  # the value of `{limit}` for a problem with an objective
# If more objective values or solutions than this arrive in one piece of output, the earlier ones
# are skipped.
AT_ONCE = 20
ANNOUNCED = "values that it prints without a solution are not verified, but its best is"
# A problem may have no larger value than this, since the solver ACE reserves the last few 32-bit
# integers.
LARGEST = 2**31 - 12
# A small problem with a known count, to find out whether a program can list all solutions.
SOLUTIONS_OF_PROBE = 20
PROBE = Model({"a": "1..5", "b": "1..5"}, ["a != b"])


class Variables(NamedTuple):
    """The variables of the file that a program was given, as needed to read its solutions."""

    domains: Mapping[str, Domain]  # each variable's domain by its id, in the order of a solution
    # the dimensions of each variable or array that the file declares
    sizes: Mapping[str, Sequence[int]]
    symbols: Mapping[str, int]  # our numbers for the values that are words

    @staticmethod
    def of_model(model: Model) -> "Variables":
        ids = allowed_names(model, RESERVED)
        domains = {ids[name]: domain for name, domain in model.variables.items()}
        return Variables(domains, dict.fromkeys(domains, ()), {})

    @staticmethod
    def of_original(original: Original) -> "Variables":
        about = original.about
        shared = read_variables(about["domains"])
        domains = {id: shared[name] for id, name in about["variables"].items()}
        return Variables(domains, about["sizes"], about["symbols"])

    def cells(self, word: str) -> list[str]:
        """The ids for which a word such as x[2][] or x[1..3] stands."""
        name, *indexes = word.replace("]", "").split("[")
        if DERIVED.fullmatch(name) and name not in self.sizes:
            return [name]
        if name not in self.sizes or len(indexes) != len(self.sizes[name]):
            raise SolverFault(f"its solution names {word[:40]}, which is not a variable")
        spans = []
        for index, size in zip(indexes, self.sizes[name], strict=True):
            first, _, last = (index or f"0..{size - 1}").partition("..")
            spans.append([f"[{i}]" for i in range(int(first), min(size, int(last or first) + 1))])
        return list(map("".join, product([name], *spans)))


class OptimiserOutput:
    """Reads an optimising program's output piece by piece, and keeps only what it still needs."""

    def __init__(self, variables: Variables, report: Report) -> None:
        self.variables = variables
        self.report = report
        self.latest = ""  # the most recent piece of output
        self.unfinished = ""  # the `v` lines of a solution whose end has not come yet
        self.verdict = ""
        self.has_solution = False
        self.has_best_solution = False  # whether a solution has followed the last `o` line

    def read(self, lines: str) -> None:
        self.latest = lines
        self.verdict = _verdict(lines) or self.verdict
        for value in re.findall(r"(?m)^o +([-+]?\d{1,1000})(?![\d.])", lines)[-AT_ONCE:]:
            self.report(objective=int(value))
            self.has_best_solution = False
        self.unfinished += "".join(re.findall(r"(?m)^v\b(.*\n)", lines))
        *finished, self.unfinished = self.unfinished.split("</values>")
        for text in finished[-AT_ONCE:]:
            for solution in islice(_solutions(self.variables, f"{text}</values>"), 1):
                self.report(solution)
                self.has_solution = self.has_best_solution = True


class Competitor(Program):
    """`xcsp3:COMMAND`. The problem is in `{file}`, and `{limit}` solutions are wanted."""

    passes = (Pass.DECOMPOSITION, Pass.PORTABLE, Pass.GUARDS, Pass.SUMS)
    forms = ("model",)
    languages = ("xcsp3",)
    counts = optimises = True
    takes = staticmethod(takes)

    def __init__(self, command: str, scratch: str) -> None:
        super().__init__(command)
        if "{file}" not in command:
            raise SolverFault("the command needs {file}, where the problem's XCSP3 file goes")
        self.file = Path(scratch, "problem.xml")
        self.limit = 1

    def rehearse(self, puzzle: Any) -> None:
        """Test whether the program can list all solutions, which the protocol cannot tell us."""
        output = _text(self.solve(self.before_solve(PROBE), SOLUTIONS_OF_PROBE + 1).stdout)
        self.counts = len(set(_solutions(self.variables, output))) >= SOLUTIONS_OF_PROBE

    def caveats(self, problem: Model | Original) -> list[str]:
        return [ANNOUNCED] if problem.sense else []

    def before_solve(self, puzzle: Any) -> str:
        if isinstance(puzzle, Original):
            self.variables = Variables.of_original(puzzle)
            self.file.write_bytes(puzzle.files[self.file.name])
            return str(self.file)
        if puzzle.magnitude > LARGEST:
            raise Unsupported(f"a value can reach {puzzle.magnitude:,}, past its 32-bit integers")
        self.variables = Variables.of_model(puzzle)
        self.file.write_text(to_xcsp3(puzzle))
        return str(self.file)

    def solve(self, question: str, limit: int) -> Any:
        self.limit = limit
        words = self.filled(limit=limit, file=question)
        return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)

    def optimise(self, question: str, report: Report) -> Answer:
        """Run the program, and report its values and solutions as it prints them."""
        words = self.filled(limit=UNLIMITED, file=question)
        pipe = subprocess.PIPE
        output = OptimiserOutput(self.variables, report)
        with (
            subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as program,
            ThreadPoolExecutor(1) as thread,
        ):
            assert program.stdout and program.stderr
            # Standard error is drained meanwhile, or the program could block on a full pipe.
            last_errors = thread.submit(deque[bytes], program.stderr, 5)
            try:
                for lines in _whole_lines(program.stdout.fileno()):
                    output.read(lines)
            except BaseException:
                program.kill()
                raise
        status = program.returncode
        if not output.has_solution:
            complaints = _text(b"".join(last_errors.result()))
            return _without_solution(output.verdict, status, complaints, output.latest)
        if status not in CLEAN_EXITS and not (output.verdict and output.has_best_solution):
            raise SolverFault(f"{ending(status)} before it had finished")
        return Answer([], output.verdict == "OPTIMUM")

    def after_solve(self, puzzle: Any, reply: Any) -> Answer:
        if isinstance(reply, Answer):
            return reply
        output = _text(reply.stdout)
        verdict = _verdict(output)
        solutions = list(islice(_solutions(self.variables, output), self.limit))
        if not solutions:
            return _without_solution(verdict, reply.returncode, _text(reply.stderr), output)
        if len(solutions) == self.limit:
            return Answer(solutions, False)
        if reply.returncode not in CLEAN_EXITS:
            raise SolverFault(f"{ending(reply.returncode)} before it had listed all solutions")
        ended = not re.search(r"^d +INCOMPLETE", output, re.MULTILINE)
        return Answer(solutions, self.counts and ended and verdict == "SATISFIABLE")


def _without_solution(verdict: str, status: int, complaints: str, output: str) -> Answer:
    """The answer of a program that printed no solution. A failure or a refusal is raised."""
    if verdict == "UNSATISFIABLE":
        return Answer([], True)
    if verdict == "UNKNOWN":
        return Answer([], False, note="the program gave up")
    if verdict == "UNSUPPORTED":
        raise Unsupported("the program said s UNSUPPORTED")
    if verdict:
        raise SolverFault(f"it said s {verdict}, and gave no solution in v lines")
    last_output = " ".join((complaints.strip() or output.strip() or "(nothing)").split())[-200:]
    raise SolverFault(f"{ending(status)} without an s line; it said: {last_output}")


def _verdict(output: str) -> str:
    """The first word of the last `s` line, or "" if there is none."""
    words: list[str] = re.findall(r"^s +(\w+)", output, re.MULTILINE)
    return words[-1] if words else ""


def _whole_lines(pipe: int) -> Iterator[str]:
    """The output in pieces as it arrives. Each piece ends at the end of a line."""
    unfinished = b""
    while data := os.read(pipe, 1 << 16):
        lines, newline, unfinished = (unfinished + data).rpartition(b"\n")
        if newline:
            yield _text(lines + newline)
    if unfinished:
        yield _text(unfinished + b"\n")


def _text(output: bytes) -> str:
    return uncoloured(output.decode(errors="replace"))


def _solutions(variables: Variables, output: str) -> Iterator[tuple[int, ...]]:
    printed = INSTANTIATION.findall(re.sub(r"(?m)^(v\b|c\b.*)", "", output))
    found = [_values(variables, names, values) for names, values in printed]
    # Programs repeat one of their solutions when they print their verdict.
    if found and found[-1] in found[:-1]:
        found.pop()
    for values in found:
        # A variable that is left out, or is *, may take any value.
        yield from product(*(values.get(id) or domain for id, domain in variables.domains.items()))


def _values(variables: Variables, listed: str, text: str) -> dict[str, tuple[int, ...]]:
    """Each variable's value in one instantiation, as a tuple that is empty for `*`."""
    ids = [id for word in listed.split() for id in variables.cells(word)]
    values: list[tuple[int, ...]] = []
    for word in text.split():
        word = str(variables.symbols.get(word, word))
        parts = re.fullmatch(r"(\*|[-+]?\d+)(?:x(\d{1,7}))?", word)  # 0x3 stands for 0 0 0
        if not parts:
            raise SolverFault(f"its solution has {word[:40]!r} for a value")
        value = () if parts[1] == "*" else (int(parts[1]),)
        values += [value] * int(parts[2] or 1)
    if len(values) != len(ids):
        raise SolverFault(f"its solution has {len(values)} values for {len(ids)} variables")
    return dict(zip(ids, values, strict=True))
