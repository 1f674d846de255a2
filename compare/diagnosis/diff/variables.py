"""The variables of a problem in any language: which have names, and what their values stand for."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.flatzinc.original import ZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.xcsp3.original import Xcsp3Original
from compare.verify.originals import Translation, VerifiableOriginal
from solvers import Model, Problem
from solvers.minizinc.outputs import OBJECTIVE

# CPMpy and MiniZinc number the variables that have no name. Such a number says nothing about the
# variable's meaning, so these variables are never paired.
_NUMBERED = re.compile(r"[BI]V\d+|X_INTRODUCED_.*")
_INTEGER = re.compile(r"-?\d{1,30}(\.0)?")
_TRUTHS = {"true": 1, "True": 1, "false": 0, "False": 0}

Meaning = int | str  # a value in terms that two languages have in common


class Declared(NamedTuple):
    """A variable of a translation."""

    name: str
    domain: Sequence[int]
    words: Mapping[int, str]  # what its values stand for; empty if they stand for themselves

    def meaning(self, number: int) -> Meaning:
        return meaning_of(self.words.get(number, number))


def meaning_of(value: Any) -> Meaning:
    text = str(value)
    if _INTEGER.fullmatch(text):
        return int(text.removesuffix(".0"))
    return _TRUTHS.get(text, text)


class NamedVariables:
    def __init__(self, problem: Problem) -> None:
        # A grid is compared as the model that states its rules.
        self.problem = problem.as_model().restricted() if problem.is_grid else problem

    @cached_property
    def translation(self) -> Translation:
        """The problem's translation to a `Model`. Raises Unsupported if it has none."""
        if isinstance(self.problem, VerifiableOriginal):
            return self.problem.translation
        return Translation(self.problem.as_model(), tuple, tuple)

    @cached_property
    def labels(self) -> list[str]:
        """The user's name for each place of a solution."""
        problem = self.problem
        if isinstance(problem, Xcsp3Original):
            return list(problem.about["variables"])
        if isinstance(problem, PythonConstraintOriginal):
            problem = problem.variables
        if isinstance(problem, Model):
            return list(_by_label(problem))
        return list(problem.names)

    @cached_property
    def places(self) -> dict[str, int]:
        """The place in a solution of each variable that has a name of its own."""
        labels = self.labels
        places = {name: n for n, name in enumerate(labels) if not _NUMBERED.fullmatch(name)}
        if isinstance(self.problem, CpSatOriginal):
            own = [variable.name for variable in self.problem.proto.variables]
            return {name: place for name, place in places.items() if own[place] == name}
        if isinstance(self.problem, ZincOriginal):
            places.pop(OBJECTIVE, None)
        return places

    @cached_property
    def names(self) -> list[str]:
        """The names by which variables can be paired. Declared helpers are not among them."""
        if isinstance(self.problem, Xcsp3Original):
            # A variable that no constraint uses is no part of a solution, but it is still declared.
            return list(self.problem.instance.declared.names)
        if isinstance(self.problem, Model):
            helpers = set(self.problem.helpers)
            own = self.problem.names
            return [name for name, place in self.places.items() if own[place] not in helpers]
        return list(self.places)

    @property
    def unnamed(self) -> int:
        if isinstance(self.problem, CpSatOriginal):
            return len(self.labels) - len(self.places) - len(self.problem.constants)
        return sum(1 for name in self.labels if _NUMBERED.fullmatch(name))

    @property
    def unconstrained(self) -> Sequence[str]:
        """The names that a CPMpy script declares, and that CPMpy has dropped from the model."""
        if not isinstance(self.problem, CpSatOriginal):
            return ()
        return list(self.problem.about.get("unconstrained", ()))

    @cached_property
    def by_label(self) -> dict[str, str]:
        """The translation's name for each variable, by the name that the user gave it."""
        if isinstance(self.problem, Xcsp3Original):
            return self.problem.instance.declared.names
        return _by_label(self.translation.model)

    def declared(self, label: str) -> Declared:
        model = self.translation.model
        name = self.by_label.get(label)
        if name is None:
            # The translation lacks this variable. MiniZinc leaves out a member that a set can never
            # hold, and leaves out all variables if it finds that the model has no solution.
            return Declared(label, range(1), {})
        if isinstance(self.problem, Xcsp3Original):
            declarations = self.problem.instance.declared
            words = {}
            if label.partition("[")[0] in declarations.symbolic:
                words = {number: word for word, number in declarations.symbols.items()}
            return Declared(name, declarations.domains[name], words)
        return Declared(name, model.variables[name], _words(model, name))

    def meaning_at(self, place: int, value: Any) -> Meaning:
        """What a value in a solution of the problem stands for."""
        problem = self.problem
        if isinstance(problem, PythonConstraintOriginal):
            model = problem.variables
            return meaning_of(_words(model, model.names[place]).get(value, value))
        if isinstance(problem, Model | Xcsp3Original):
            return self.declared(self.labels[place]).meaning(value)
        return meaning_of(value)


def _by_label(model: Model) -> dict[str, str]:
    shown = model.shown.json
    return {shown.get(name, {}).get("name", name): name for name in model.variables}


def _words(model: Model, name: str) -> dict[int, str]:
    texts = model.shown.json.get(name, {}).get("values")
    return dict(zip(model.variables[name], texts, strict=True)) if texts else {}
