"""Having MiniZinc verify solutions, against the model's own text.

MiniZinc gets a solution as data, so its compiler mostly just evaluates the constraints. If the
solution gives some variables no value, a solver searches for those values. The solution is then
valid if it can be completed in a way that gives the objective value that it claims.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

from compare.readers.flatzinc.compiler import (
    MAX_SECONDS,
    Compiler,
    CompilerError,
    with_any_library,
)
from compare.text import one_line
from compare.verify.fault import Fault, FaultKind
from solvers.interop.importers.lines import SourceLine
from solvers.minizinc.outputs import INCONSISTENT, OBJECTIVE, SECTION, Output, Value, Values, words
from solvers.minizinc.program import Message

# The tolerance for a float. It is relative if the float's magnitude is above 1, and otherwise
# absolute.
TOLERANCE = 1e-6
BATCH = 200  # the number of solutions that one run of MiniZinc checks
BATCH_SECONDS = 5


class Verifier:
    def __init__(self, compiler: Compiler, outputs: Sequence[Output], has_objective: bool) -> None:
        self.compiler = compiler
        self.outputs = outputs
        self.has_objective = has_objective

    def faults(self, solutions: Sequence[Values]) -> list[Fault | None]:
        """For each solution, its fault or None. Raises CompilerError if MiniZinc cannot tell."""
        accepted: set[Values] = set()
        if not self.has_objective:
            for start in range(1, len(solutions), BATCH):
                accepted |= self.accepted_together(solutions[start : start + BATCH])
        return [None if solution in accepted else self.fault(solution) for solution in solutions]

    def fault(self, solution: Values) -> Fault | None:
        lines = [f"{equation};\n" for equation in self.equations(solution)]
        lines += [f"constraint {condition};\n" for condition in self.other_conditions(solution)]
        items = "".join(lines)
        return with_any_library(lambda library: self.fault_with(library, items))

    def fault_with(self, library: list[str], items: str) -> Fault | None:
        options = [*library, "--allow-multiple-assignments"]
        remainder, messages = self.compiler.flattened(options, items)
        if INCONSISTENT in remainder:
            causes = [each for each in messages if "inconsistency" in str(each.get("message"))]
            return self.rejection(causes[0] if causes else {})
        if not re.search(r"(?m)^(var|constraint) ", remainder):
            return None
        return None if self.has_a_solution(library, remainder) else self.rejection({})

    def has_a_solution(self, library: list[str], flatzinc: str) -> bool:
        """Whether the FlatZinc that remains after a solution's values are put in can be satisfied.
        The objective's value is already fixed, so there is no need to optimise.
        """
        items, _, goal = flatzinc.rpartition("\nsolve ")
        goal = re.sub(r"\b(minimize|maximize) [^;()]*;\s*$", "satisfy;", goal)
        # Calls such as array1d are removed from the search annotation. MiniZinc 2.6 leaves them in,
        # and Gecode crashes on them.
        goal = re.sub(r"array\dd\([^\[]*(\[[^\]]*\])\)", r"\1", goal)
        file = self.compiler.folder / "remainder.fzn"
        file.write_text(f"{items}\nsolve {goal}", "utf-8")
        for message in list(
            self.compiler.run([*library, "--time-limit", str(1000 * MAX_SECONDS), str(file)])
        ):
            if message["type"] == "solution":
                return True
            if message.get("status") == "UNSATISFIABLE":
                return False
        raise CompilerError(f"MiniZinc could not complete the solution in {MAX_SECONDS} s")

    def rejection(self, inconsistency: Message) -> Fault:
        file, line = self.compiler.place_of(inconsistency)
        if not file:
            return Fault((), "MiniZinc finds no solution with these values", FaultKind.BAD_SOLUTION)
        place = f"{file}, line {line}"
        text = (self.compiler.own / file).read_text("utf-8").split("\n")[line - 1]
        reason = f"MiniZinc finds that it breaks {place}: {one_line(text.strip(), 120)}"
        source = SourceLine(file, line, one_line(text, 200))
        return Fault((), reason, FaultKind.BAD_SOLUTION, place, source=source)

    def accepted_together(self, solutions: Sequence[Values]) -> set[Values]:
        """Check many solutions in one run of MiniZinc, and return those that it accepts. This only
        saves time, since any solution that is not returned is then checked by itself.
        """
        lines = [
            f"var 0..{len(solutions) - 1}: compare_which;",
            f'output :: "{SECTION}" [show(compare_which)];',
        ]
        for number, solution in enumerate(solutions):
            conditions = ", ".join(
                ["true", *self.equations(solution), *self.other_conditions(solution)]
            )
            lines.append(f"constraint compare_which = {number} -> forall([{conditions}]);")
        accepted: set[Values] = set()
        deadline = time.monotonic() + BATCH_SECONDS

        def attempt(library: list[str]) -> None:
            if time.monotonic() > deadline:
                return
            options = [*library, "--all-solutions", "--time-limit", str(1000 * BATCH_SECONDS)]
            with closing(self.compiler.messages(options, last="\n".join(lines))) as messages:
                for message in messages:
                    if message["type"] == "solution":
                        accepted.add(solutions[int(message["output"][SECTION])])
                    if len(accepted) == len(solutions):
                        return

        with suppress(CompilerError):
            with_any_library(attempt)
        return accepted

    def equations(self, solution: Values) -> Iterator[str]:
        """Yield `name = value` for each output that can be assigned as a whole. Each equation is
        valid both as MiniZinc data and as a constraint.
        """
        for output, values in self.split(solution):
            if output.kind == "set":
                yield _equation(output, list(_sets(output, values)))
            elif not _is_given_by_item(output):
                yield _equation(output, values)

    def other_conditions(self, solution: Values) -> Iterator[str]:
        """The conditions that fix the objective, and the outputs that `equations` leaves out."""
        for output, values in self.split(solution):
            if _is_given_by_item(output):
                for place, value in enumerate(values, 1):
                    yield _holding(f"{output.listed}[{place}]", value)
        if self.has_objective:
            yield _holding(OBJECTIVE, solution[-1])

    def split(self, solution: Values) -> Iterator[tuple[Output, list[Value]]]:
        values = iter(solution)
        for output in self.outputs:
            if output.length:
                yield output, list(islice(values, output.size))


def _is_given_by_item(output: Output) -> bool:
    """Whether an output must be fixed item by item. Floats need a tolerance, and MiniZinc has no
    literal for an array whose items are all absent.
    """
    return output.kind == "float" or output.optional


def _equation(output: Output, values: Sequence[Value]) -> str:
    if not output.axes:
        return f"{output.quoted} = {values[0]}"
    ranges = ", ".join(f"{axis[0]}..{axis[-1]}" for axis in output.axes)
    return f"{output.quoted} = array{len(output.axes)}d({ranges}, [{', '.join(map(str, values))}])"


def _holding(variable: str, value: Value) -> str:
    """The condition that a variable has a value. A float gets a tolerance, as solvers print it
    rounded.
    """
    if not isinstance(value, float):
        return f"{variable} = {value}"
    margin = TOLERANCE * max(1, abs(value))
    return rf"({variable} >= {value - margin:.17e} /\ {variable} <= {value + margin:.17e})"


def _sets(output: Output, truths: Sequence[Value]) -> Iterator[str]:
    members = words(output.members)
    for place in range(output.length):
        own = truths[place * len(members) : (place + 1) * len(members)]
        held = [str(member) for member, truth in zip(members, own, strict=True) if truth == "true"]
        yield f"{{{', '.join(held)}}}"
