"""The parts of a python-constraint `Problem`. A constraint is one call of `addConstraint`.

The usual translation folds constraints into the domains. So the script's process makes another
translation, with a tree for each constraint. A function with too many combinations of values has no
tree, and a subproblem with such a function is solved by python-constraint itself.
"""

from collections.abc import Sequence
from typing import Any

from compare.diagnosis.parts.base import Place, Relaxation, Satisfied, Subproblem, statement_at
from compare.diagnosis.parts.models import ModelParts
from compare.errors import CannotRun
from compare.readers.builder import ScriptFailed, replies_to
from compare.readers.python_constraint import TRANSLATION, PythonConstraintOriginal
from solvers import Problem, problem_of
from solvers.interop.importers.by_constraint import Separated
from solvers.interop.importers.lines import SourceLine
from solvers.problems.expression import Node, walk


class PythonConstraintParts(ModelParts):
    problem: PythonConstraintOriginal
    narrows_domains = False
    own_solver = "python-constraint:solver=backtracking"

    def __init__(self, original: PythonConstraintOriginal, file: str) -> None:
        separated = Separated(*ask_script(original, "separate", False))
        super().__init__(problem_of(separated.key).as_model(), file)
        self.problem = original
        self.source_lines = [line and SourceLine(*line) for line in separated.lines]
        self.scopes = separated.scopes
        self.untranslated = set(separated.untranslated)
        if self.untranslated:
            self.overhead = 3000  # Each solve may run the script twice.
        self.wider: dict[tuple[int, ...], Separated] = {}  # widened models, by their constraints

    def place(self, constraint: int) -> Place:
        line = self.source_lines[constraint]
        return Place(line.file, line.line) if line else Place(self.file, None)

    def source_text(self, constraint: int) -> str:
        line = self.source_lines[constraint]
        return statement_at(line) if line else f"constraint {constraint + 1}"

    def meaning(self, constraint: int) -> str:
        """The constraint in our notation, or "" if that would say less than its source line, as a
        table would.
        """
        (tree,) = self.stated[constraint]
        is_table = any(isinstance(part, Node) and part.rows for part in walk(tree))
        if is_table or constraint in self.untranslated or self.whole_model.shown.values:
            return ""
        return self.in_our_notation(constraint)

    def model(self, subproblem: Subproblem) -> Problem:
        if subproblem.widened:
            return self.with_wider_domains(subproblem)
        if self.untranslated.isdisjoint(subproblem.constraints):
            return super().model(subproblem)
        return self.original(subproblem)

    def with_wider_domains(self, subproblem: Subproblem) -> Problem:
        """A subproblem with widened domains. The tables do not cover the new values, so the script
        is run again to call the user's functions on them.
        """
        constraints = tuple(subproblem.constraints)
        if constraints not in self.wider:
            reply = ask_script(self.original(subproblem), "separate", True)
            self.wider[constraints] = Separated(*reply)
        wider = self.wider[constraints]
        if wider.untranslated:
            raise ValueError("its functions have too many combinations of values")
        domains = {
            each: wider.declared[each] for each in self.variables if each not in subproblem.widened
        }
        parts = ModelParts(problem_of(wider.key).as_model(), self.file)
        return parts.model(Subproblem(parts.constraints, domains=domains))

    def original(self, subproblem: Subproblem) -> PythonConstraintOriginal:
        """The subproblem as the user's script. Each time the script has run, the constraints that
        are not in the subproblem are removed.
        """
        files = dict(self.problem.files)
        about = self.problem.about | {"kept": list(subproblem.constraints)}
        if self.untranslated.isdisjoint(subproblem.constraints):
            translation = super().model(Subproblem(subproblem.constraints, self.variables))
            files[TRANSLATION] = translation.key.encode()
        else:
            files.pop(TRANSLATION, None)
            about["untranslated"] = "a function has too many combinations of values"
        return PythonConstraintOriginal(files, "", about)

    def are_valid(self, found: Sequence[Satisfied]) -> list[bool]:
        """Call the user's own constraints on each solution, all in one run of the script."""
        cases = []
        for constraints, problem, solution in found:
            values = dict(zip(problem.names, solution, strict=True))
            domains = self.whole_model.variables
            whole = [values.get(name, domain[0]) for name, domain in domains.items()]
            cases.append((list(constraints), whole))
        return list(ask_script(self.problem, "satisfy", cases))

    def relaxes_exactly(self, constraint: int) -> bool:
        return constraint not in self.untranslated and super().relaxes_exactly(constraint)

    def relaxation(self, constraints: Sequence[int]) -> Relaxation | None:
        if self.untranslated.isdisjoint(constraints):
            return super().relaxation(constraints)
        return None


def ask_script(original: PythonConstraintOriginal, request: str, *arguments: Any) -> Any:
    """Run the user's script again, and put one request to its Problem."""
    python = original.call.python if original.call else ""
    whole = request, original.files, original.about, *arguments
    try:
        (reply,) = replies_to([whole], python, original.environment)
    except ScriptFailed as failure:
        raise CannotRun(f"the script could not be run again: {failure}") from None
    return reply
