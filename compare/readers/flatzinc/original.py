"""A MiniZinc model with its data, or a FlatZinc file, as the user has it.

For both, the dict `about` has the `title`, the files that are `given` to MiniZinc, and the
`outputs`. For a model, the dict also has `is_random`. For FlatZinc, it says where the `objective`
is printed, and it lists the `unprinted` variables, whose values solvers are asked for as well.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from compare.readers.flatzinc import naming, source
from compare.readers.flatzinc.compiler import Compiler, CompilerError
from compare.readers.flatzinc.lowering import Lowering
from compare.readers.flatzinc.verifying import Verifier
from compare.readers.streams import Unreadable
from compare.verify import rules
from compare.verify.fault import Fault, FaultKind
from compare.verify.originals import Translation, Unverifiable, VerifiableOriginal
from solvers import Model, Solution
from solvers.contract import SolverFault, Unsupported
from solvers.minizinc.outputs import (
    INCONSISTENT,
    OBJECTIVE,
    Output,
    Value,
    Values,
    outputs_of,
    value_of,
    with_outputs,
)
from solvers.problems.objective import Sense

FALSE = 0  # a constraint that never holds
# This is put before each name in a FlatZinc file when MiniZinc is given that file as a model.
PREFIX = "v_"


class ZincOriginal(VerifiableOriginal):
    """The base class of MiniZinc and FlatZinc originals. The form of their solutions is described
    in `solvers.minizinc.outputs`.
    """

    own_solver = "minizinc"
    starts_a_program = True
    is_slow_to_verify = True

    def __init__(self, files: Mapping[str, bytes], sense: Sense, about: Mapping[str, Any]) -> None:
        """Refuse any given file that is not a model or data. The original may come from someone
        else's run folder, and MiniZinc would obey a configuration file such as an .mpc.
        """
        super().__init__(files, sense, about)
        for name in about.get("given") or [""]:
            if name not in files or not name.endswith((".mzn", ".dzn", ".json", ".fzn")):
                raise ValueError(f"{name!r:.80} is no model or data file of this problem")

    @cached_property
    def outputs(self) -> list[Output]:
        return outputs_of(self.about)

    @cached_property
    def names(self) -> list[str]:
        names = [label for output in self.outputs for label in output.labels()]
        return [*names, OBJECTIVE] if self.sense else names

    def objective_values(self, solutions: Sequence[Solution]) -> list[int | float]:
        return [solution[-1] for solution in solutions]

    def lowered(self) -> Model:
        raise NotImplementedError

    def verify_by_minizinc(self, solutions: Sequence[Values]) -> list[Fault | None]:
        raise NotImplementedError

    def translate(self) -> Translation:
        for output in self.outputs:
            if output.kind not in ("int", "bool", "set") and output.size:
                limit = "compare's own models have only integers, Booleans and sets"
                raise Unsupported(f"{output.name} is a {output.kind} variable, and {limit}")
        try:
            model = self.lowered()
        except (CompilerError, Unreadable, SolverFault) as error:
            raise Unsupported(str(error)) from None
        except ValueError as error:
            raise Unsupported(f"in our notation, {error}") from None
        labels = Labels(model, self.outputs)
        return Translation(model, labels.lift, labels.project)

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        try:
            faults = self.verify_by_minizinc(list(map(tuple, solutions)))
        except (CompilerError, SolverFault) as error:
            raise Unverifiable(str(error)) from None
        pairs = zip(solutions, faults, strict=True)
        return [fault and self.explained(solution, fault) for solution, fault in pairs]

    def explained(self, solution: Solution, fault: Fault) -> Fault:
        """Add detail to a fault for which MiniZinc names no line, by verifying on the
        translation.
        """
        if fault.rule or self.is_large or not self.is_translatable():
            return fault
        model, _, project, _ = self.translation
        ours = rules.faults(model, project(solution), blanks_allowed=True)
        if not ours:
            return fault
        return fault._replace(reason=f"{fault.reason}; in its translation, {ours[0].reason}")


class MiniZincOriginal(ZincOriginal):
    LANGUAGE = "minizinc"

    def compiler(self) -> Compiler:
        return Compiler(self.files, self.about["given"], self.about["is_random"])

    def lowered(self) -> Model:
        with self.compiler() as compiler:
            text, _ = compiler.flattened(compiler.our_library(), naming.showing_items(self.outputs))
        # If the compiler finds the model inconsistent, it drops all else, even the objective.
        if INCONSISTENT in text:
            goal: dict[str, Any] = {self.sense: "none"} if self.sense else {}
            return Model({"none": [0]}, [FALSE], self.about["title"], **goal)
        # The objective is included so that the set is never empty. Given no names, `Lowering` would
        # use the file's own output annotations.
        names = {OBJECTIVE, *(output.name for output in self.outputs)}
        return Lowering(text, names).model(self.about["title"])

    def verify_by_minizinc(self, solutions: Sequence[Values]) -> list[Fault | None]:
        with self.compiler() as compiler:
            return Verifier(compiler, self.outputs, bool(self.sense)).faults(solutions)


class FlatZincOriginal(ZincOriginal):
    LANGUAGE = "flatzinc"

    @property
    def text(self) -> str:
        return self.files[self.about["given"][0]].decode()

    def lowered(self) -> Model:
        answered = {output.name for output in self.outputs}
        unprinted = {name: n for name, n in self.about["unprinted"].items() if name in answered}
        return Lowering(with_outputs(self.text, unprinted)).model(self.about["title"])

    def translate(self) -> Translation:
        translation = super().translate()

        def lift(solution: Solution) -> Solution:
            lifted = translation.lift(solution)
            self.lifted_from[lifted] = solution
            return lifted

        return translation._replace(lift=lift) if translation.model.helpers else translation

    @cached_property
    def lifted_from(self) -> dict[Solution, Solution]:
        """A cache that maps each of the original's solutions to the translation's solution that it
        came from. The latter has the helpers' values, which our verifier needs if MiniZinc cannot
        verify.
        """
        return {}

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        """Verify solutions with MiniZinc. If MiniZinc is missing or does not know a predicate,
        verify them against the translation with our own verifier.
        """
        try:
            return super().verify(solutions)
        except Unverifiable:
            if not self.is_translatable():
                raise
            model, lift, project, _ = self.translation
            whole = [self.lifted_from.get(each) or project(each) for each in solutions]
            if any(None in each for each in whole):
                raise
        faults = rules.first_faults(model, whole)
        for place, fault in enumerate(faults):
            if fault:
                faults[place] = fault._replace(cells=())
            elif lift(whole[place]) != solutions[place]:
                faults[place] = Fault((), "its objective has another value", FaultKind.BAD_SOLUTION)
        return faults

    def verify_by_minizinc(self, solutions: Sequence[Values]) -> list[Fault | None]:
        outputs = []
        for output in self.outputs:
            # Every FlatZinc array has one axis, which starts at 1.
            axes = [[1, output.length]] if output.axes else []
            outputs.append(replace(output, name=PREFIX + output.name, axes=axes))
        (name,) = self.about["given"]
        model = source.flatzinc_as_model(self.text, PREFIX)
        # A solver's FlatZinc may declare a predicate fzn_NAME without defining it. Each such
        # declaration is replaced by an include of the standard library's definition.
        defined = re.sub(r"predicate +(fzn_\w+)[^;\n]*;", r'include "\1.mzn";', model)

        def verify_with(text: str) -> list[Fault | None]:
            # The text is included from a model, since MiniZinc would not compile a .fzn file that
            # is named on its command line.
            include = f"include {json.dumps(name, ensure_ascii=False)};"
            files = {name: text.encode(), "model.mzn": include.encode()}
            with Compiler(files, ["model.mzn"]) as compiler:
                return Verifier(compiler, outputs, bool(self.sense)).faults(solutions)

        if defined != model:
            with suppress(CompilerError):
                return verify_with(defined)
        return verify_with(model)


class Labels:
    """Converts solutions between an original and its translation, matching values by label."""

    def __init__(self, model: Model, outputs: Sequence[Output]) -> None:
        self.model = model
        places = {}
        # For each variable whose values are not shown as numbers, this maps the variable's index to
        # the value that each of its numbers stands for.
        self.words: dict[int, dict[int, Value]] = {}
        helpers = set(model.helpers)
        for place, (variable, domain) in enumerate(model.variables.items()):
            shown = model.shown.json.get(variable, {})
            if variable not in helpers:
                places[shown.get("name", variable)] = place
            if "values" in shown:
                self.words[place] = dict(zip(domain, map(value_of, shown["values"]), strict=True))
        self.numbers = {
            place: {word: number for number, word in words.items()}
            for place, words in self.words.items()
        }
        # For each value in a solution of the original, the index of its variable in the model. The
        # index is None for a member that its set can never hold.
        self.places: list[int | None] = []
        for output in outputs:
            for label in output.labels():
                if label not in places and output.kind != "set" and FALSE not in model.trees:
                    raise Unsupported(f"{label} has too many values")
                self.places.append(places.get(label))

    def lift(self, solution: Solution) -> Solution:
        values: list[Value] = []
        for place in self.places:
            if place is None:
                values.append("false")
            else:
                values.append(self.words.get(place, {}).get(solution[place], solution[place]))
        if self.model.objective:
            values += rules.objective_values(self.model, [solution])
        return tuple(values)

    def project(self, solution: Solution) -> Solution:
        numbers: list[Value | None] = list(self.model.known)
        for place, value in zip(self.places, solution, strict=False):
            if place in self.numbers:
                # A value that the translation has ruled out becomes a number outside the domain.
                numbers[place] = self.numbers[place].get(value, max(self.words[place]) + 1)
            elif place is not None:
                numbers[place] = value
        return tuple(numbers)
