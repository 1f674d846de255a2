"""Proves single constraints from the few premises that share a variable with them.

What follows from some of a model's constraints follows from the model. Such a question is small, so
even a weak second engine can confirm the answer. And a line in a loop makes many questions that
differ only in the names of their variables, of which one is enough.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from compare.diagnosis.diff.decider import Decider, Proved
from compare.diagnosis.diff.normal_form import NormalForm, substituted
from compare.diagnosis.diff.system import Indexed, System
from solvers.problems.building import any_of
from solvers.problems.expression import Node, Tree, scope

MAX_PREMISES = (
    2_000  # A constraint with more neighbours is left to the question on the whole model.
)
BATCH = 50  # So many constraints are put to a solver in one question.


class Entailment(NamedTuple):
    goal: Tree
    premises: list[Tree]


class LocalProver:
    def __init__(
        self,
        decider: Decider,
        normal: NormalForm,
        definitions: Mapping[str, Tree],
        visible: Collection[str],
    ) -> None:
        """`visible` are the variables that the goals' model has too. Any other is an auxiliary one
        of the premises' model, and all its premises are needed to give it a meaning.
        """
        self.decider = decider
        self.normal = normal
        self.definitions = definitions
        self.visible = visible
        self.proved_by: dict[str, None] = {}

    def proves(self, goals: Sequence[Tree], premises: Indexed) -> bool:
        """Whether all the goals were shown to follow from the premises."""
        distinct: dict[Hashable, Entailment] = {}
        for goal in goals:
            question = self.question(goal, premises)
            if question is None or not self.decider.has_time():
                return False
            distinct.setdefault(self.up_to_names(question), question)
        questions = list(distinct.values())
        for start in range(0, len(questions), BATCH):
            batch = questions[start : start + BATCH]
            trees = dict.fromkeys(tree for question in batch for tree in question.premises)
            some_goal_fails = any_of(self.normal.negated(question.goal) for question in batch)
            answer = self.decider.decide(System(self.normal.domains, [*trees, some_goal_fails]))
            if not isinstance(answer, Proved):
                return False
            self.proved_by |= dict.fromkeys(answer.by)
        return True

    def question(self, goal: Tree, premises: Indexed) -> Entailment | None:
        names = list(scope(goal))
        seen = set(names)
        places: set[int] = set()
        definitions: list[Tree] = []
        for name in names:  # The list grows as it is read.
            reached: list[str] = []
            if name in self.definitions:
                definitions.append(Node("==", (name, self.definitions[name])))
                reached += scope(self.definitions[name])
            for place in premises.places[name]:
                if place not in places:
                    places.add(place)
                    reached += [each for each in premises.scopes[place] if each not in self.visible]
            names += [each for each in dict.fromkeys(reached) if each not in seen]
            seen.update(reached)
            if len(places) + len(definitions) > MAX_PREMISES:
                return None
        return Entailment(
            goal, [*definitions, *[premises.trees[place] for place in sorted(places)]]
        )

    def up_to_names(self, question: Entailment) -> Hashable:
        """A key that two questions share only if renaming variables turns one into the other."""
        whole = Node("list", (*question.premises, question.goal))
        names = scope(whole)
        numbered = {name: str(number) for number, name in enumerate(names)}
        return substituted(whole, numbered), tuple(self.normal.domains[name] for name in names)
