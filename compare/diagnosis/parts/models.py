"""The parts of a model in our own notation, or of a DIMACS file."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from compare.diagnosis.parts.base import (
    DeclaredDomain,
    Parts,
    Place,
    Relaxation,
    Subproblem,
    widened,
)
from compare.readers.dimacs import DimacsModel, read_text
from compare.text import some
from solvers import Model, Problem
from solvers.contract import Unsupported
from solvers.cpsat.loading import parse
from solvers.cpsat.native import NATIVE
from solvers.cpsat.translation import ProtoTranslation
from solvers.interop.writers.dimacs import to_dimacs
from solvers.passes.decomposition import decomposed
from solvers.problems.building import all_of, any_of, negation
from solvers.problems.constraints import GLOBALS
from solvers.problems.expression import Node, Tree, scope, substituted, walk
from solvers.problems.printing import text_of

PARTIAL = {"//", "%", "element", *GLOBALS}  # These operators can be undefined.
# These constraints get no selector. With one they would be decomposed, and so be far weaker.
KEPT_WHOLE = {"all_different", *GLOBALS}
MAX_VALUES_SHOWN = 6


class ModelParts(Parts):
    """The parts of a `Model`. If a reader has made several trees of one constraint, `stated` lists
    the trees of each constraint.
    """

    narrows_domains = True  # whether `original` can give a variable fewer values

    def __init__(
        self,
        model: Model,
        file: str,
        stated: Sequence[Sequence[Tree]] | None = None,
        lines: Sequence[int | None] = (),
    ) -> None:
        self.whole_model = model
        self.file = file
        self.lines = lines
        self.stated = [[tree] for tree in model.trees] if stated is None else list(stated)
        self.terms: Sequence[Tree] = ()
        # An assignment for which the objective is undefined is no solution. That is one more
        # constraint, which holds even where the objective itself is left out.
        self.defined_objective: int | None = None
        if model.objective:
            goal = model.objective.tree
            self.terms = goal.args if isinstance(goal, Node) and goal.op == "sum" else [goal]
            if _has_any(goal, PARTIAL):
                self.defined_objective = len(self.stated)
                self.stated.append([Node("==", (goal, goal))])
        self.numbers = {name: number for number, name in enumerate(model.names)}
        super().__init__(model, len(self.stated), len(model.names), len(self.terms))

    def place(self, constraint: int) -> Place:
        return Place(self.file, self.lines[constraint] if constraint < len(self.lines) else None)

    def text(self, constraint: int) -> str:
        if constraint == self.defined_objective:
            return "the objective must be defined"
        return self.source_text(constraint)

    def source_text(self, constraint: int) -> str:
        return self.whole_model.statements[constraint]

    def in_our_notation(self, constraint: int) -> str:
        """A constraint with the user's own names for its variables."""
        names = self.whole_model.names
        labels = {names[each]: self.name(each) or names[each] for each in self.scope(constraint)}
        return text_of(substituted(all_of(self.stated[constraint]), labels))

    @cached_property
    def scopes(self) -> list[list[int]]:
        return [self.variables_in(Node("and", tuple(trees))) for trees in self.stated]

    def variables_in(self, tree: Tree) -> list[int]:
        return [self.numbers[name] for name in scope(tree)]

    def scope(self, constraint: int) -> Sequence[int]:
        return self.scopes[constraint]

    def scope_of_extra(self, extra: int) -> Sequence[int]:
        return self.variables_in(self.terms[extra])

    def name(self, variable: int) -> str:
        return self.whole_model.shown.name(self.whole_model.names[variable])

    def domain(self, variable: int) -> DeclaredDomain | None:
        model = self.whole_model
        name, values = model.names[variable], self.declared(variable)
        if values == range(2) and name not in model.shown.values:
            return None
        if isinstance(values, range) and name not in model.shown.values:
            return DeclaredDomain(f"{values[0]}..{values[-1]}")
        words = [model.shown.value(name, value) for value in values]
        if len(words) > MAX_VALUES_SHOWN:
            return DeclaredDomain(f"{{{some(words, MAX_VALUES_SHOWN)}}}")
        return DeclaredDomain(f"{{{', '.join(words)}}}")

    def declared(self, variable: int) -> Sequence[int]:
        return self.whole_model.variables[self.whole_model.names[variable]]

    def values(self, variable: int) -> Sequence[int]:
        return self.declared(variable) if self.narrows_domains else ()

    def domains(self, subproblem: Subproblem) -> dict[str, Sequence[int]]:
        domains = {}
        for variable in self.present(subproblem):
            values = subproblem.domains.get(variable) or self.declared(variable)
            if variable in subproblem.widened:
                values = widened(values[0], values[-1])
            domains[self.whole_model.names[variable]] = values
        return domains

    def model(self, subproblem: Subproblem) -> Problem:
        whole = self.whole_model
        domains = self.domains(subproblem)
        trees = [tree for each in subproblem.constraints for tree in self.stated[each]]
        goal: dict[str, Any] = {}
        terms = tuple(self.terms[each] for each in subproblem.extras)
        if terms:
            goal[whole.sense] = terms[0] if len(terms) == 1 else Node("sum", terms)
        shown = {
            name: entry
            for name, entry in whole.shown.json.items()
            if domains.get(name) == whole.variables[name]
        }
        helpers = [name for name in whole.helpers if name in domains]
        return Model(domains, trees, whole.id, helpers=helpers, shown=shown, **goal)

    def relaxes_exactly(self, constraint: int) -> bool:
        return not any(_has_any(tree, KEPT_WHOLE) for tree in self.stated[constraint])

    def relaxation(self, constraints: Sequence[int]) -> Relaxation | None:
        domains = self.domains(Subproblem(constraints))
        selectors = {}
        trees: list[Tree] = []
        for constraint in constraints:
            if not self.relaxes_exactly(constraint):
                trees += self.stated[constraint]
                continue
            selector = f"selector{constraint}"
            while selector in domains:
                selector += "_"
            domains[selector] = range(2)
            selectors[constraint] = selector
            trees += [any_of([negation(selector), tree]) for tree in self.stated[constraint]]
        try:
            return relaxation_of(Model(domains, trees), selectors)
        except (ValueError, Unsupported):  # The selectors take the model past some limit.
            return None


def relaxation_of(model: Model, selectors: Mapping[int, str]) -> Relaxation:
    """A model as CP-SAT gets it. `selectors` names a 0/1 variable for some constraints."""
    proto, translation = as_proto(model)
    literals = {
        constraint: translation.choices_of(name).get(1, ~translation.true)
        for constraint, name in selectors.items()
    }
    return Relaxation(proto, literals)


def as_proto(model: Model) -> tuple[Any, ProtoTranslation]:
    """The proto that the adapter `cpsat` makes of a model, and the translation that built it. This
    needs only the proto's definition, and not the solver.
    """
    proto = parse(b"")
    taken = decomposed(model, lambda node: node.op in NATIVE).model
    return proto, ProtoTranslation(proto, taken, textbook=False)


def _has_any(tree: Tree, operators: set[str]) -> bool:
    return any(isinstance(part, Node) and part.op in operators for part in walk(tree))


def lines_in_json(model: Model, file: str, first_line: int) -> list[int | None]:
    """The line of each constraint in the JSON file that a model was read from, as far as known."""
    if not (file.endswith((".json", ".jsonl")) and Path(file).is_file()):
        return []
    text = Path(file).read_text("utf-8", "replace")
    start = sum(map(len, text.splitlines(keepends=True)[: max(0, first_line - 1)]))
    # A file may hold several models, and it is not always known where this one starts.
    if text.count('"constraints"', start) > 1 and not file.endswith(".jsonl"):
        return []
    position = text.find('"constraints"', start)
    line = text.count("\n", 0, position) + 1
    lines: list[int | None] = []
    for constraint in model.constraints:
        quoted = json.dumps(constraint, ensure_ascii=False)
        found = text.find(quoted, position)
        if found < 0:
            lines.append(None)
            continue
        line += text.count("\n", position, found)
        position = found + len(quoted)
        lines.append(line)
    # If constraints share a line, no lines are given, so that each is shown by its own text.
    return lines if len(set(lines)) == len(lines) else []


class DimacsParts(ModelParts):
    narrows_domains = False

    def __init__(self, model: DimacsModel, file: str) -> None:
        super().__init__(model, file, lines=model.line_numbers)

    def source_text(self, constraint: int) -> str:
        return to_dimacs([self.whole_model.trees[constraint]], is_graph=bool(self.terms))[-1]

    def original(self, subproblem: Subproblem) -> Problem:
        """The subproblem as a DIMACS model. Only its constraints are used, since the format fixes
        the domains and the objective.
        """
        trees = [self.whole_model.trees[each] for each in subproblem.constraints]
        lines = to_dimacs(trees, is_graph=bool(self.terms), renumbers=True)
        return read_text("\n".join(lines))
