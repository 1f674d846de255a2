"""The adapter for Z3, which gets each problem as SMT-LIB text."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from solvers import Answer, Library, Model, Modeller, Puzzle
from solvers.contract import Pass
from solvers.passes.placements import Placements
from solvers.smt.translation import declarations, numeral

# A function that reads the text of Z3's model. It returns the solution, and SMT-LIB terms that
# together hold only for that solution.
Decode = Callable[[str], tuple[Sequence[int], str]]
DEFINITION = re.compile(r"\(define-fun v(\d+) \(\) Int\s+\(?(-?) ?(\d+)")


class Smt(Modeller):
    """Z3: its finite-domain solver on Booleans for Sudoku, and integers for a model."""

    engine = "z3"
    library = Library("z3-solver", extra="smt")
    passes = (Pass.PLACEMENTS, Pass.PORTABLE, Pass.GUARDS)
    forms = ("classic", "units", "model")

    def __init__(self) -> None:
        import z3

        self.z3 = z3

    def build(self, problem: Puzzle | Model) -> tuple[Any, Decode]:
        # Each problem gets a new context, so that none of Z3's terms is kept for the next problem.
        context = self.z3.Context()
        if isinstance(problem, Model):
            # Z3's finite-domain solver gives up on some sums, so a model gets the general one.
            solver = self.z3.SimpleSolver(context)
            text, decode = state_model(problem)
        else:
            solver = self.z3.SolverFor("QF_FD", context)
            text, decode = state_puzzle(problem)
        solver.from_string(text)  # Z3 parses text far faster than its Python layer builds terms
        return solver, decode

    def search(self, built: tuple[Any, Decode], limit: int) -> Answer:
        solver, decode = built
        solutions: list[Sequence[int]] = []
        while len(solutions) < limit:
            status = solver.check()
            if status == self.z3.unsat:
                break
            if status != self.z3.sat:
                raise RuntimeError(f"Z3 gave up: {solver.reason_unknown()}")
            solution, only_this = decode(solver.model().sexpr())
            solutions.append(solution)
            if len(solutions) < limit:
                solver.from_string(f"(assert (not (and true {only_this})))")
        work = dict(list(solver.statistics()))
        counters = {
            "guesses": work.get("sat decisions", work.get("decisions", 0)),
            "conflicts": work.get("sat conflicts", work.get("conflicts", 0)),
        }
        return Answer(solutions, len(solutions) < limit, counters)


def state_puzzle(puzzle: Puzzle) -> tuple[str, Decode]:
    """A Sudoku as SMT-LIB text, with the Booleans p0, p1... for its placements."""
    placements = Placements(puzzle)
    lines = [f"(declare-const p{i} Bool)" for i in range(len(placements.options))]
    for group in placements.groups:
        names = " ".join(f"p{placement}" for placement in group)
        lines.append(f"(assert (or {names}))(assert ((_ at-most 1) {names}))")

    def decode(text: str) -> tuple[Sequence[int], str]:
        # The model reads "(define-fun p12 () Bool true)" for each variable.
        chosen = [int(part.split()[0]) for part in text.split("(define-fun p") if "true" in part]
        return placements.grid(chosen), " ".join(f"p{placement}" for placement in chosen)

    if placements.impossible:
        return "(assert false)", decode
    return "".join(lines), decode


def state_model(model: Model) -> tuple[str, Decode]:
    def decode(text: str) -> tuple[Sequence[int], str]:
        found = {int(i): int(sign + digits) for i, sign, digits in DEFINITION.findall(text)}
        values = [found[place] for place in range(len(model.variables))]
        return values, " ".join(f"(= v{i} {numeral(value)})" for i, value in enumerate(values))

    return declarations(model), decode
