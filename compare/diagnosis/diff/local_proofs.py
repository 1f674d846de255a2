"""Proves single constraints from the few premises that are near them.

What follows from some of a model's constraints follows from the whole model. A question about a few
constraints is small, so even a weak second engine can confirm the answer.

A line in a loop leads to many questions that differ only in the names of their variables. Proving
one of them proves them all, provided that the proof uses only that question's own premises.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from compare.diagnosis.diff.decider import Decider, Proved, Unconfirmed
from compare.diagnosis.diff.normal_form import NormalForm
from compare.diagnosis.diff.system import Indexed, System
from solvers.problems.building import any_of
from solvers.problems.expression import Node, Tree, scope, substituted

# A goal with more premises than this is not proved locally, but from the whole model.
MAX_PREMISES = 2_000
BATCH = 50  # the number of goals that are put to a solver in one question
# A goal with more variables than this ends its batch, so that no two such goals stand under one
# `or`. Solvers reason well about a long sum only if it is stated outright.
LONG_GOAL = 12


class Entailment(NamedTuple):
    """The question whether a goal follows from some premises."""

    goal: Tree
    premises: list[Tree]
    is_pattern: bool = False  # whether its proof must also serve for goals of the same shape


class LocalProver:
    def __init__(
        self,
        decider: Decider,
        normal: NormalForm,
        definitions: Mapping[str, Tree],
        compared: Collection[str],
        premises: Indexed,
        unshared_premises: Indexed,
    ) -> None:
        """`unshared_premises` are those of the premises that the goals' own model lacks."""
        self.decider = decider
        self.normal = normal
        self.definitions = definitions
        self.compared = compared
        self.premises = premises
        self.unshared_premises = unshared_premises

    def proofs(self, goals: Sequence[Tree]) -> list[Proved | Unconfirmed]:
        """Try to prove all the goals. Returns the solvers' answers, or an empty list on failure.

        Claims are left unconfirmed for now, since confirming them is needless if a difference is
        found later.
        """
        return (
            self.proofs_from(goals, partial(self.on_the_same_variables, through_any=False))
            or self.proofs_from(goals, partial(self.on_the_same_variables, through_any=True))
            or self.proofs_from(goals, lambda names: _touching(names, self.unshared_premises))
            or self.proofs_from(goals, lambda names: _touching(names, self.premises))
        )

    def proofs_from(
        self, goals: Sequence[Tree], neighbours: Callable[[list[str]], list[Tree]]
    ) -> list[Proved | Unconfirmed]:
        proofs: list[Proved | Unconfirmed] = []
        seen: set[Hashable] = set()
        patterns: set[Hashable] = set()
        batch = []
        for number, goal in enumerate(goals, 1):
            defined = dict(self.definitions_in(goal))
            names = list(scope(Node("list", (goal, *defined.values()))))
            premises = [Node("==", pair) for pair in defined.items()] + neighbours(names)
            if not self.decider.has_time() or not 0 < len(premises) <= MAX_PREMISES:
                return []
            key = self.up_to_names(Entailment(goal, premises))
            # A shape that comes a second time is proved as a pattern, and is skipped after that.
            if key not in patterns:
                is_pattern = number == 1 or key in seen
                if is_pattern:
                    patterns.add(key)
                seen.add(key)
                batch.append(Entailment(goal, premises, is_pattern))
            # The first goal is tried alone. If it fails, little time has been spent on the others.
            is_full = len(batch) == BATCH or len(scope(goal)) > LONG_GOAL
            if batch and (is_full or number in (1, len(goals))):
                answer = self.decider.solve(self.refutation(batch))
                if not isinstance(answer, Proved | Unconfirmed):
                    return []
                proofs.append(answer)
                batch = []
        return proofs

    def refutation(self, batch: list[Entailment]) -> System:
        """A system that has no solution only if all the goals hold.

        A pattern gets its own copy of the variables. Otherwise its proof might use the premises of
        another goal in the batch, and would then not hold for the other goals of its shape.
        """
        domains = dict(self.normal.domains)
        premises: list[Tree] = []
        failures = []
        for number, each in enumerate(batch):
            copies = {}
            if each.is_pattern:
                names = scope(Node("list", (*each.premises, each.goal)))
                copies = {name: f"{name}_{number}" for name in names}
                domains |= {copy: domains[name] for name, copy in copies.items()}
            premises += [substituted(tree, copies) for tree in each.premises]
            failures.append(substituted(self.normal.negated(each.goal), copies))
        return System(domains, [*dict.fromkeys(premises), any_of(failures)])

    def definitions_in(self, goal: Tree) -> Iterator[tuple[str, Tree]]:
        """The definitions of the completion's variables on which a goal depends."""
        names = list(scope(goal))
        seen = set(names)
        for name in names:  # The list grows as it is read.
            if name in self.definitions:
                yield name, self.definitions[name]
                new = [each for each in scope(self.definitions[name]) if each not in seen]
                names += new
                seen.update(new)

    def on_the_same_variables(self, names: list[str], through_any: bool) -> list[Tree]:
        """The premises whose compared variables are all among `names`.

        A premise may also have auxiliary variables, and then the premises on those are considered
        too. Unless `through_any` is set, only the auxiliary variables of the unshared premises are
        allowed.

        If one of the names is auxiliary, the variables of all its premises count as names too.
        """
        trees, scopes, places = self.premises
        inside = set(names)
        for name in names:
            if name not in self.compared:
                inside.update(each for place in places[name] for each in scopes[place])

        def is_link(name: str) -> bool:
            is_relevant = through_any or bool(self.unshared_premises.places[name])
            return is_relevant and name not in self.compared

        queue = sorted(inside, key=self.normal.rank)
        taken: dict[int, Tree] = {}
        for name in queue:  # The list grows as it is read.
            for place in places[name]:
                if place in taken or len(taken) > MAX_PREMISES:
                    continue
                tree = trees[place]
                new = [each for each in scopes[place] if each not in inside]
                if all(map(is_link, new)):
                    taken[place] = tree
                    queue += new
                    inside.update(new)
                elif isinstance(tree, Node) and tree.op == "all_different":
                    items = tuple(item for item in tree.args if inside.issuperset(scope(item)))
                    if len(items) > 1:
                        taken[place] = Node(tree.op, items)
        return [taken[place] for place in sorted(taken)]

    def up_to_names(self, entailment: Entailment) -> Hashable:
        """A key that two questions share only if renaming variables turns one into the other."""
        whole = Node("list", (*entailment.premises, entailment.goal))
        names = scope(whole)
        numbered = {name: str(number) for number, name in enumerate(names)}
        return substituted(whole, numbered), tuple(self.normal.domains[name] for name in names)


def _touching(names: list[str], premises: Indexed) -> list[Tree]:
    places = {place for name in names for place in premises.places[name]}
    return [premises.trees[place] for place in sorted(places)]
