"""A program from the XCSP3 competitions as a solver: a file in, `s` and `v` lines out."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

from solvers.contract import Answer, SolverFault, Unsupported
from solvers.foreign.printed import uncoloured
from solvers.foreign.programs import Program, ending
from solvers.formats.xcsp3 import identifiers, to_xcsp3
from solvers.problems.model import Model

CLEAN_EXITS = (0, 10, 20, 30)  # the last three are the SAT competitions' for its verdicts
INSTANTIATION = re.compile(r"<list[^<>]*>([^<>]*)</list>\s*<values[^<>]*>([^<>]*)</values>")
SOLUTIONS_OF_PROBE = 20
PROBE = Model({"a": "1..5", "b": "1..5"}, ["a != b"])


class Competitor(Program):
    """`xcsp3:COMMAND`. The problem is in `{file}`, and `{limit}` solutions are wanted."""

    forms = ("model",)
    counts = True

    def __init__(self, command: str, scratch: str) -> None:
        super().__init__(command)
        if "{file}" not in command:
            raise SolverFault("the command needs {file}, where the problem's XCSP3 file goes")
        self.file = Path(scratch, "problem.xml")
        self.limit = 1

    def rehearse(self, puzzle: Any) -> None:
        """The competitions have no word for "that is all", so find out whether it lists all."""
        output = _text(self.solve(self.before_solve(PROBE), SOLUTIONS_OF_PROBE + 1).stdout)
        self.counts = len(set(_solutions(PROBE, output))) >= SOLUTIONS_OF_PROBE

    def before_solve(self, puzzle: Any) -> str:
        self.file.write_text(to_xcsp3(puzzle))
        return str(self.file)

    def solve(self, question: str, limit: int) -> Any:
        self.limit = limit
        words = [w.replace("{limit}", str(limit)).replace("{file}", question) for w in self.words]
        return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)

    def after_solve(self, puzzle: Any, reply: Any) -> Answer:
        output = _text(reply.stdout)
        verdict = (re.findall(r"^s +(\w+)", output, re.MULTILINE) or [""])[-1]
        solutions = list(islice(_solutions(puzzle, output), self.limit))
        if verdict == "UNSUPPORTED":
            raise Unsupported("the program said s UNSUPPORTED")
        if len(solutions) == self.limit:
            return Answer(solutions, False)
        if solutions and reply.returncode not in CLEAN_EXITS:
            raise SolverFault(f"{ending(reply.returncode)} before it had listed all solutions")
        if solutions:
            ended = not re.search(r"^d +INCOMPLETE", output, re.MULTILINE)
            return Answer(solutions, self.counts and ended and verdict == "SATISFIABLE")
        if verdict == "UNSATISFIABLE":
            return Answer([], True)
        if verdict == "UNKNOWN":
            return Answer([], False, note="the program gave up")
        if verdict:
            raise SolverFault(f"it said s {verdict}, and gave no solution in v lines")
        said = _text(reply.stderr).strip() or output.strip() or "(nothing)"
        last_words = " ".join(said.split())[-200:]
        raise SolverFault(f"{ending(reply.returncode)} without an s line; it said: {last_words}")


def _text(output: bytes) -> str:
    return uncoloured(output.decode(errors="replace"))


def _solutions(model: Model, output: str) -> Iterator[tuple[int, ...]]:
    ids = identifiers(model)
    printed = INSTANTIATION.findall(re.sub(r"(?m)^(v\b|c\b.*)", "", output))
    found = [_values(names.split(), values) for names, values in printed]
    if found and found[-1] in found[:-1]:  # programs give one solution again with their verdict
        found.pop()
    for values in found:
        if strangers := values.keys() - ids.values():
            raise SolverFault(f"its solution names {min(strangers)[:40]}, which is not a variable")
        # A variable that is left out, or is *, may take any value.
        yield from product(*(values.get(ids[n]) or domain for n, domain in model.variables.items()))


def _values(names: Sequence[str], text: str) -> dict[str, tuple[int, ...]]:
    values: list[tuple[int, ...]] = []
    for word in text.split():
        if not (parts := re.fullmatch(r"(\*|[-+]?\d+)(?:x(\d{1,7}))?", word)):  # 0x3 is 0 0 0
            raise SolverFault(f"its solution has {word[:40]!r} for a value")
        values += [() if parts[1] == "*" else (int(parts[1]),)] * int(parts[2] or 1)
    if len(values) != len(names):
        raise SolverFault(f"its solution has {len(values)} values for {len(names)} variables")
    return dict(zip(names, values, strict=True))
