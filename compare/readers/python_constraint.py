"""A python-constraint `Problem` as its user built it.

Its constraints are the user's code, which a run folder cannot hold. So the folder names the script,
and stores the variables and the translation. In a solution, each of the user's values is
represented by the integer that we gave it.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from compare.readers.builder import ScriptFailed, replies_to
from compare.text import one_line
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import Translation, Unverifiable, VerifiableOriginal
from solvers import Model, Solution, problem_of, sources
from solvers.contract import Unsupported
from solvers.interop.importers.lines import SourceLine
from solvers.interop.importers.running import ScriptCall
from solvers.interop.importers.users_problem import PICKLE
from solvers.problems.problem import Outline

VARIABLES, TRANSLATION = "variables.json", "translation.json"
_OF_THE_SCRIPT = ("call", "place", "digest")  # the keys of `about` that describe the script


class PythonConstraintOriginal(VerifiableOriginal):
    LANGUAGE = "python-constraint"
    own_solver = "python-constraint"
    # The environment variables with which the script is run again, or None to use our own. In a
    # gate, they make an old version of the script import that version's files.
    environment: dict[str, str] | None = None

    @property
    def call(self) -> ScriptCall | None:
        return ScriptCall(*self.about["call"]) if "call" in self.about else None

    @property
    def has_code(self) -> bool:
        return PICKLE in self.files or "call" in self.about

    def as_data(self) -> "PythonConstraintOriginal":
        files = {name: content for name, content in self.files.items() if name != PICKLE}
        about = {key: value for key, value in self.about.items() if key not in _OF_THE_SCRIPT}
        data = PythonConstraintOriginal(files, "", about)
        data.stored_in = self.stored_in
        return data

    def source_words(self) -> list[str]:
        return list(self.about.get("flags", super().source_words()))

    def check_unchanged(self) -> None:
        if self.call and script_digest(self.call) not in ("", self.about["digest"]):
            raise ValueError(f"the script {self.call.place} has changed")

    @cached_property
    def variables(self) -> Model:
        """A model that has the variables and domains, but no constraints."""
        return problem_of(self.files[VARIABLES].decode()).as_model()

    @cached_property
    def content(self) -> str:
        return self._digest(self.files.keys() & {TRANSLATION}, self.about["fingerprint"])

    @property
    def names(self) -> Sequence[str]:
        return self.variables.names

    @property
    def clues(self) -> int:
        return self.variables.clues

    def answer_text(self, solution: Sequence[Any]) -> str:
        return self.variables.answer_text(solution)

    def read_answer(self, text: str) -> Solution:
        return self.variables.read_answer(text)

    def value_text(self, place: int, value: Any) -> tuple[str, str]:
        return self.variables.value_text(place, value)

    def outline(self, variables: int, constraints: int) -> Outline:
        model = self.as_model() if self.is_translatable() else self.variables
        return model.outline(variables, constraints)

    def translate(self) -> Translation:
        if TRANSLATION not in self.files:
            raise Unsupported(self.about["untranslated"])
        return Translation(problem_of(self.files[TRANSLATION].decode()).as_model(), tuple, tuple)

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        faults = rules.first_faults(self.variables, solutions)
        proper = [solution for solution, fault in zip(solutions, faults, strict=True) if not fault]
        found = iter(self.constraint_faults(proper) if proper else ())
        return [fault or next(found) for fault in faults]

    def constraint_faults(self, solutions: list[Solution]) -> list[Fault | None]:
        """Verify solutions by running the user's own constraints. If those cannot be run, verify
        the solutions against the translation.
        """
        cause = "a run folder's script is not run"
        if self.has_code:
            request = "verify", self.files, self.about, solutions
            python = self.call.python if self.call else ""
            try:
                (found,) = replies_to([request], python, self.environment)
                return list(map(self.fault, solutions, found))
            except ScriptFailed as failure:
                cause = str(failure)
        if not self.is_translatable():
            raise Unverifiable(cause)
        return rules.first_faults(self.as_model(), solutions)

    def fault(self, solution: Solution, broken: Any) -> Fault | None:
        if not broken:
            return None
        number, line, places = broken
        rule = said = f"constraint {number}"
        source = SourceLine(*line) if line else None
        if source:
            said += f", {source}: {one_line(source.text, 120)},"
        values = " ".join("=".join(self.value_text(place, solution[place])) for place in places)
        reason = f"{said} is false with {one_line(values, 200)}"
        return Fault(tuple(places), reason, FaultKind.BAD_SOLUTION, rule, source=source)


def script_digest(call: ScriptCall) -> str:
    """A digest of a script and the files beside it that it imports, or "" if it does not exist."""
    path = Path(call.folder, Path(call.place).expanduser())
    return sources.digest(sources.with_imports(path, [path.parent])) if path.is_file() else ""
