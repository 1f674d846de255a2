"""The candidates of a model's variables, and the elimination that narrows them.

A variable with one candidate is *filled*, and any other is an *unknown*. A constraint with one
unknown left removes that unknown's impossible values, as in forward checking. `all_different`
counts as a `!=` between each two of its terms, so a filled term removes its value from the others,
as a filled cell does from its peers.
"""

from collections import deque
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field

from solvers.passes.listing import listable
from solvers.problems.expression import Node, Tree, checker, evaluator, scope
from solvers.problems.model import Model

Variable = int  # A variable is its position in the order of declaration.


@dataclass(eq=False, slots=True)
class PlainConstraint:
    """A constraint as a function that tests the values of all variables."""

    number: int  # its position in the model
    unknowns: set[Variable]
    holds: Callable[[list[int]], bool]


@dataclass(eq=False, slots=True)
class Term:
    """One argument of an `all_different`."""

    group: "DistinctGroup"
    unknowns: set[Variable]
    evaluate: Callable[[list[int]], int]
    is_variable: bool

    @property
    def unknown(self) -> Variable:
        (only,) = self.unknowns
        return only

    def value(self, values: list[int]) -> int | None:
        """The term's value, or None if it is undefined, as after a division by zero."""
        try:
            return self.evaluate(values)
        except (ZeroDivisionError, IndexError):
            return None


@dataclass(eq=False, slots=True)
class DistinctGroup:
    """An `all_different` constraint."""

    number: int
    terms: list[Term] = field(default_factory=list)
    # These are the values of the group's filled terms. None, which stands for an undefined value,
    # is there from the start so that no term can have it.
    taken: set[int | None] = field(default_factory=lambda: {None})
    changes: int = 0  # how often a variable in the group has been narrowed or filled

    def open_terms(self) -> list[Term]:
        """The terms with one unknown left."""
        return [term for term in self.terms if len(term.unknowns) == 1]


class NoCandidate(Exception):
    """A variable has lost its last candidate."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


class Broken(Exception):
    """The constraint with this number cannot hold."""

    def __init__(self, number: int) -> None:
        self.number = number


class PlainNetwork:
    """A model's constraints with the current candidates of its variables.

    Every method that removes candidates raises `NoCandidate` or `Broken` on a contradiction.
    """

    def __init__(self, model: Model) -> None:
        places = {name: place for place, name in enumerate(model.variables)}
        self.candidates: list[Sequence[int]] = list(listable(model).values())
        self.values = [0] * len(places)  # for an unknown, this is just the last value tried
        self.filled = [False] * len(places)
        self.deduced = 0  # the number of variables that elimination has filled
        self.constraints: list[PlainConstraint] = []
        self.groups: list[DistinctGroup] = []
        self.constraints_of: list[list[PlainConstraint]] = [[] for _ in places]
        self.terms_of: list[list[Term]] = [[] for _ in places]
        self.singles: deque[Variable] = deque()  # the unfilled variables that have one candidate
        # The constraints that have at most one unknown, and have not been applied yet.
        self.due: deque[PlainConstraint] = deque()

        def variables(tree: Tree) -> set[Variable]:
            return {places[tree]} if isinstance(tree, str) else {places[n] for n in scope(tree)}

        for number, tree in enumerate(model.trees):
            if isinstance(tree, Node) and tree.op == "all_different":
                group = DistinctGroup(number)
                self.groups.append(group)
                for arg in tree.args:
                    term = Term(group, variables(arg), evaluator(arg, places), isinstance(arg, str))
                    group.terms.append(term)
                    for variable in term.unknowns:
                        self.terms_of[variable].append(term)
                named = [variable for term in group.terms for variable in term.unknowns]
                # If a variable is in two terms, the constraint must also be tested as a whole.
                if len(named) == len(set(named)):
                    continue
            constraint = PlainConstraint(number, variables(tree), checker(tree, places))
            self.constraints.append(constraint)
            for variable in constraint.unknowns:
                self.constraints_of[variable].append(constraint)

    def start(self) -> None:
        """Fill the givens: the variables that were declared with one value."""
        givens = [variable for variable, left in enumerate(self.candidates) if len(left) == 1]
        self.due += [constraint for constraint in self.constraints if len(constraint.unknowns) < 2]
        for group in self.groups:
            for term in group.terms:
                self.review(term)
        for variable in givens:
            self.fill(variable)

    def eliminate(self) -> None:
        """Fill variables and remove candidates until nothing changes."""
        while self.singles or self.due:
            if self.singles:
                self.fill(self.singles.popleft())
                self.deduced += 1
            else:
                self.apply(self.due.popleft())

    def fill(self, variable: Variable) -> None:
        self.values[variable], self.filled[variable] = self.candidates[variable][0], True
        for constraint in self.constraints_of[variable]:
            constraint.unknowns.remove(variable)
            if len(constraint.unknowns) == 1:
                self.due.append(constraint)
        for term in self.terms_of[variable]:
            term.unknowns.remove(variable)
            term.group.changes += 1
        for term in self.terms_of[variable]:
            self.review(term)

    def apply(self, constraint: PlainConstraint) -> None:
        """Prune the constraint's last unknown, or check the constraint if it has none left."""
        if constraint.unknowns:
            self.narrow(min(constraint.unknowns), self.allowed(constraint))
        elif not constraint.holds(self.values):
            raise Broken(constraint.number)

    def allowed(self, constraint: PlainConstraint) -> list[int]:
        """The candidates of a constraint's last unknown with which it holds."""
        (variable,) = constraint.unknowns
        kept = []
        for value in self.candidates[variable]:
            self.values[variable] = value
            if constraint.holds(self.values):
                kept.append(value)
        return kept

    def review(self, term: Term) -> None:
        """Propagate within a term's group, after one of the term's unknowns has been filled."""
        group = term.group
        if not term.unknowns:
            value = term.value(self.values)
            if value in group.taken:
                raise Broken(group.number)
            group.taken.add(value)
            for other in group.open_terms():
                if value in self.outcomes(other):
                    self.strike(other, (value,))
        elif len(term.unknowns) == 1 and not term.is_variable:
            self.strike(term, group.taken)

    def outcomes(self, term: Term) -> Sequence[int | None]:
        """The value of a term with one unknown, for each candidate of that unknown."""
        variable = term.unknown
        if term.is_variable:
            return self.candidates[variable]
        found = []
        for value in self.candidates[variable]:
            self.values[variable] = value
            found.append(term.value(self.values))
        return found

    def strike(self, term: Term, values: Container[int | None]) -> None:
        """Keep a term with one unknown from taking these values."""
        pairs = zip(self.candidates[term.unknown], self.outcomes(term), strict=True)
        self.narrow(term.unknown, [value for value, outcome in pairs if outcome not in values])

    def narrow(self, variable: Variable, kept: list[int]) -> None:
        if len(kept) == len(self.candidates[variable]):
            return
        self.candidates[variable] = kept
        if not kept:
            raise NoCandidate(variable)
        if len(kept) == 1:
            self.singles.append(variable)
        for term in self.terms_of[variable]:
            term.group.changes += 1
