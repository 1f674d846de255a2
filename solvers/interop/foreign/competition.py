"""A program from the XCSP3 competitions as a solver: a file in, `s` and `v` lines out."""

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

CLEAN_EXITS = (0, 10, 20, 30)  # the last three are the SAT competitions' for its verdicts
INSTANTIATION = re.compile(r"<list[^<>]*>([^<>]*)</list>\s*<values[^<>]*>([^<>]*)</values>")
UNLIMITED = 2**31 - 1  # solutions, as `{limit}` where there is an objective
AT_ONCE = 20  # of the values or solutions that arrive together, only the last so many are read
ANNOUNCED = "values that it prints without a solution are not verified, but its best is"
LARGEST = 2**31 - 12  # value; ACE keeps the last few for itself
SOLUTIONS_OF_PROBE = 20
PROBE = Model({"a": "1..5", "b": "1..5"}, ["a != b"])


class Variables(NamedTuple):
    """What it takes to read the solutions of the file that a program was given."""

    domains: Mapping[str, Domain]  # by their ids, in the order of a solution
    sizes: Mapping[str, Sequence[int]]  # of everything that the file declares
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
        """The competitions have no word for "that is all", so find out whether it lists all."""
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
        self.limit, words = limit, self.filled(limit=limit, file=question)
        return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)

    def optimise(self, question: str, report: Report) -> Answer:
        """Its lines are read as they come, and none is kept longer than it is needed."""
        words, pipe = self.filled(limit=UNLIMITED, file=question), subprocess.PIPE
        verdict, unread, last, found, up_to_date = "", "", "", False, False
        with (
            subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as program,
            ThreadPoolExecutor(1) as beside,
        ):
            assert program.stdout and program.stderr
            complaints = beside.submit(deque[bytes], program.stderr, 5)
            try:
                for last in _whole_lines(program.stdout.fileno()):
                    verdict = _verdict(last) or verdict
                    for value in re.findall(r"(?m)^o +([-+]?\d{1,1000})(?![\d.])", last)[-AT_ONCE:]:
                        report(objective=int(value))
                        up_to_date = False
                    unread += "".join(re.findall(r"(?m)^v\b(.*\n)", last))
                    *printed, unread = unread.split("</values>")
                    for text in printed[-AT_ONCE:]:
                        for solution in islice(_solutions(self.variables, f"{text}</values>"), 1):
                            report(solution)
                            found = up_to_date = True
            except BaseException:
                program.kill()
                raise
        status = program.returncode
        if not found:
            return _without_solution(verdict, status, _text(b"".join(complaints.result())), last)
        if status not in CLEAN_EXITS and not (verdict and up_to_date):
            raise SolverFault(f"{ending(status)} before it had finished")
        return Answer([], verdict == "OPTIMUM")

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
    if verdict == "UNSATISFIABLE":
        return Answer([], True)
    if verdict == "UNKNOWN":
        return Answer([], False, note="the program gave up")
    if verdict == "UNSUPPORTED":
        raise Unsupported("the program said s UNSUPPORTED")
    if verdict:
        raise SolverFault(f"it said s {verdict}, and gave no solution in v lines")
    last_words = " ".join((complaints.strip() or output.strip() or "(nothing)").split())[-200:]
    raise SolverFault(f"{ending(status)} without an s line; it said: {last_words}")


def _verdict(output: str) -> str:
    return str((re.findall(r"^s +(\w+)", output, re.MULTILINE) or [""])[-1])


def _whole_lines(pipe: int) -> Iterator[str]:
    """All that have come since the last time."""
    torn = b""
    while data := os.read(pipe, 1 << 16):
        lines, newline, torn = (torn + data).rpartition(b"\n")
        if newline:
            yield _text(lines + newline)
    if torn:
        yield _text(torn + b"\n")


def _text(output: bytes) -> str:
    return uncoloured(output.decode(errors="replace"))


def _solutions(variables: Variables, output: str) -> Iterator[tuple[int, ...]]:
    printed = INSTANTIATION.findall(re.sub(r"(?m)^(v\b|c\b.*)", "", output))
    found = [_values(variables, names, values) for names, values in printed]
    if found and found[-1] in found[:-1]:  # programs give one solution again with their verdict
        found.pop()
    for values in found:
        # A variable that is left out, or is *, may take any value.
        yield from product(*(values.get(id) or domain for id, domain in variables.domains.items()))


def _values(variables: Variables, listed: str, text: str) -> dict[str, tuple[int, ...]]:
    ids = [id for word in listed.split() for id in variables.cells(word)]
    values: list[tuple[int, ...]] = []
    for word in text.split():
        word = str(variables.symbols.get(word, word))
        if not (parts := re.fullmatch(r"(\*|[-+]?\d+)(?:x(\d{1,7}))?", word)):  # 0x3 is 0 0 0
            raise SolverFault(f"its solution has {word[:40]!r} for a value")
        values += [() if parts[1] == "*" else (int(parts[1]),)] * int(parts[2] or 1)
    if len(values) != len(ids):
        raise SolverFault(f"its solution has {len(values)} values for {len(ids)} variables")
    return dict(zip(ids, values, strict=True))
