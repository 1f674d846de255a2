"""Restates the two models as systems whose constraints can be mixed.

A shared variable has the same name in both systems, and the same numbers for its values. The
auxiliary variables of the two have different names.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from compare.diagnosis.diff.completion import with_sums_written_out
from compare.diagnosis.diff.pairing import Pairing
from compare.diagnosis.diff.system import Assignment, System, is_larger_than
from compare.diagnosis.diff.variables import Declared, Meaning, NamedVariables
from solvers import Solution
from solvers.contract import Unsupported
from solvers.passes.decomposition import Decomposition
from solvers.passes.guards import guard
from solvers.problems.building import product
from solvers.problems.expression import Node, Tree, substituted
from solvers.problems.objective import sign_of

# These globals have no value for some arguments, and `guard` does not cover them. So they are
# decomposed into operators that it does cover.
_PARTIAL_GLOBALS = frozenset({"power", "matrix_element"})
# A variable may have at most this many values if the two models number them differently.
MAX_RENUMBERED = 100_000


class Side:
    """One of the two models. A *label* is the user's name for a variable, and a *name* is ours."""

    def __init__(
        self,
        variables: NamedVariables,
        prefix: str,
        shared: Mapping[str, str],
        numbers: Mapping[str, Mapping[int, int]],
    ) -> None:
        """`shared` maps the user's name of each compared variable to the system's name. If the two
        models number a variable's values differently, `numbers` maps this model's numbers for them
        to the system's.
        """
        self.variables = variables
        self.problem = variables.problem
        self.model = variables.translation.model
        self.shared = shared
        # The user's name for each of the system's variables that has one.
        self.labels = {name: label for label, name in shared.items()}
        self.renamed: dict[str, str] = {}  # the system's name for each of the model's variables
        # For each of the system's constraints, this has the index of the model's constraint that it
        # came from, or -1 if there is none.
        self.origins: list[int] = []
        self.objective: Tree = 0  # the objective over the model's variables, or 0 if there is none
        self.system = self._restated(prefix, numbers)

    def _restated(self, prefix: str, numbers: Mapping[str, Mapping[int, int]]) -> System:
        domains: dict[str, Sequence[int]] = {}
        for label, name in self.shared.items():
            declared = self.variables.declared(label)
            if label in numbers:
                domains[name] = tuple(sorted(numbers[label].values()))
            else:
                domains[name] = declared.domain
                self.renamed[declared.name] = name

        decomposition = Decomposition(self.model, lambda node: node.op not in _PARTIAL_GLOBALS)
        stated = list(self._constraints(decomposition))
        user_names = {name: label for label, name in self.variables.by_label.items()}
        of_the_user = set(self.variables.labels)
        for place, (own, domain) in enumerate(decomposition.variables.items()):
            if own not in self.renamed:
                name = self.renamed[own] = f"{prefix}{place}"
                domains[name] = domain
                if user_names.get(own) in of_the_user:
                    self.labels[name] = user_names[own]

        self.origins = [origin for origin, _ in stated]
        trees = [substituted(tree, self.renamed) for _, tree in stated]
        for label, table in numbers.items():
            own = self.variables.declared(label).name
            if own in self.renamed:
                link = Node("in", (self.renamed[own], self.shared[label]), frozenset(table.items()))
                trees.append(link)
                self.origins.append(-1)
        return System(domains, trees)

    def _constraints(self, decomposition: Decomposition) -> Iterator[tuple[int, Tree]]:
        """The model's constraints with their indexes. This also sets `objective`."""
        must_rewrite = bool(self.model.globals & _PARTIAL_GLOBALS)
        for place, tree in enumerate(self.model.trees):
            for part in decomposition.constraint(tree) if must_rewrite else [tree]:
                yield place, part
        if self.model.objective:
            self.objective = decomposition.subexpression(self.model.objective.tree)
            is_defined = guard(self.objective, decomposition.bounds)
            if is_defined != 1:
                yield -1, is_defined
        for definition in decomposition.definitions:
            yield -1, definition

    @cached_property
    def cost(self) -> Tree:
        """The objective, negated if it is maximised. One step of this cost is worth `unit`."""
        cost = product(sign_of(self.model.sense), substituted(self.objective, self.renamed))
        shared = set(self.shared.values())
        return with_sums_written_out(self.system.normal.number(cost), self.system, shared)

    @property
    def unit(self) -> Fraction:
        return self.variables.translation.unit

    @cached_property
    def lines(self) -> list[str]:
        """Where each of the system's constraints was stated, as in "a.py:7", or "" if unknown."""
        known = self.model.lines
        return [known[origin] if known and origin >= 0 else "" for origin in self.origins]

    def solution_of(self, values: Assignment) -> Solution:
        """Turn values of the system's variables into a solution of the user's own problem."""
        ours = tuple(values[self.renamed[name]] for name in self.model.variables)
        return self.variables.translation.lift(ours)

    def shown(self, name: str, values: Assignment) -> Meaning:
        """The value of one of the variables that have a label, as the user would write it."""
        declared = self.variables.declared(self.labels[name])
        return declared.meaning(values[self.renamed.get(declared.name, name)])


def make_sides(
    reference: NamedVariables, other: NamedVariables, pairing: Pairing
) -> tuple[Side, Side]:
    """Restate both problems as sides. Raises Unsupported if either has no translation."""
    ours = {label: f"s{place}" for place, label in enumerate(pairing.names)}
    theirs = {pairing.names[label]: name for label, name in ours.items()}
    numbers = {}
    for label, their_label in pairing.names.items():
        renumbered = _renumbered(reference.declared(label), other.declared(their_label))
        if renumbered:
            numbers[their_label] = renumbered
    return Side(reference, "a", ours, {}), Side(other, "b", theirs, numbers)


def _renumbered(ours: Declared, theirs: Declared) -> dict[int, int]:
    """Map each value of the other model's variable to the reference's number with the same meaning,
    or to a new number if the reference has none. The map is empty if the two variables already
    number their values alike.
    """
    if _is_numeric(ours) and _is_numeric(theirs):
        return {}
    if _is_numeric(ours):
        meanings = map(theirs.meaning, theirs.domain)
        known: dict[Meaning, int] = {each: each for each in meanings if isinstance(each, int)}
    else:
        known = {ours.meaning(number): number for number in ours.domain}
    unused = max([ours.domain[-1], *known.values()]) + 1
    if is_larger_than(theirs.domain, MAX_RENUMBERED):
        raise Unsupported(f"{theirs.name} holds words in one model, and wide numbers in the other")
    numbers = {
        number: known.get(theirs.meaning(number), unused + place)
        for place, number in enumerate(theirs.domain)
    }
    return numbers if any(old != new for old, new in numbers.items()) else {}


def _is_numeric(variable: Declared) -> bool:
    """Whether each of the variable's values stands for itself, and not for a word."""
    return not variable.words or all(variable.meaning(n) == n for n in variable.domain)
