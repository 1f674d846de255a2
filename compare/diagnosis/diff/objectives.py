"""Compares the objectives of two models, solution by solution and at their optima.

The value of a solution on the compared variables is the best that its auxiliary variables allow.
Values are compared as costs, so minimising an expression is the same as maximising its negation.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import floor, lcm

from compare.diagnosis.diff.decider import OUT_OF_TIME, Decider, Found, Open, Proved
from compare.diagnosis.diff.inclusion import Counterexample, Inclusion
from compare.diagnosis.diff.normal_form import is_op, operands_of, sides_of
from compare.diagnosis.diff.result import Change, DiffWitness
from compare.diagnosis.diff.sides import Side
from compare.diagnosis.diff.system import Assignment, Indexed, System, value_of
from compare.diagnosis.diff.witnesses import compared_values, verified
from compare.verify import rules
from solvers.passes.sums import linear_form
from solvers.problems.building import product, relation
from solvers.problems.expression import Node, Tree, scope, substituted
from solvers.problems.objective import Value, sign_of

LIMIT = "limit"  # the variable that stands for the cost in the first model


def never_worse(
    first: Side,
    second: Side,
    matches: Mapping[str, str],
    inclusion: Inclusion | None,
    decider: Decider,
) -> Proved | Counterexample | Open:
    """Whether each solution that both models share costs no more in the second than in the first.

    This is decided as an inclusion, whose target is the second model with a limit on its cost.
    `inclusion` is the proof, if there is one, that the second model allows every solution of the
    first.
    """
    scale = lcm(first.unit.denominator, second.unit.denominator)
    first_cost = product(int(first.unit * scale), first.cost)
    second_cost = product(int(second.unit * scale), second.cost)
    if inclusion and inclusion.keeps_the_value(first_cost, second_cost):
        return Proved(())
    source = first.system
    if inclusion is None:
        if not decider.has_time():
            return Open(OUT_OF_TIME)
        # Only the solutions that both models share count, so the source gets the second model's
        # constraints as well.
        shared = first.shared.values()
        domains = {**second.system.domains, **source.domains}
        for name in shared:
            domains[name] = _common(source.domains[name], second.system.domains[name])
            if not domains[name]:
                return Proved(())
        source = System(domains, list(dict.fromkeys([*source.trees, *second.system.trees])))
    limit = source.normal.number(first_cost)
    low, high = source.normal.bounds(limit)

    places = _tied_to_the_cost(second)
    trees = [second.system.trees[place] for place in places]
    trees.append(Node("<=", (second_cost, LIMIT)))
    used = {name for tree in trees for name in scope(tree)}
    used.update(second.shared.values())
    domains = {name: domain for name, domain in second.system.domains.items() if name in used}
    target = System(domains | {LIMIT: range(low, high + 1)}, trees)
    given: dict[str, Tree] = {name: name for name in second.shared.values()}
    given[LIMIT] = limit
    matches = {name: match for name, match in matches.items() if name in used}
    lines = [*[second.lines[place] for place in places], "the objective"]
    return Inclusion(source, target, given, matches, lines, decider).decide()


def _common(one: Sequence[int], other: Sequence[int]) -> Sequence[int]:
    if isinstance(one, range) and isinstance(other, range):
        return range(max(one.start, other.start), min(one.stop, other.stop))
    if isinstance(one, range):
        one, other = other, one
    allowed = other if isinstance(other, range) else set(other)
    return tuple(value for value in one if value in allowed)


def _tied_to_the_cost(side: Side) -> list[int]:
    """The indexes of the constraints that are linked to the objective through auxiliary variables.
    Once the compared variables are fixed, no other constraint affects the cost.
    """
    shared = set(side.shared.values())
    indexed = Indexed.of(side.system.trees)
    names = [name for name in scope(side.cost) if name not in shared]
    seen = shared.union(names)
    tied = set()
    for name in names:  # The list grows as it is read.
        for place in indexed.places[name]:
            if indexed.trees[place] not in tied:
                tied.add(indexed.trees[place])
                names += [each for each in indexed.scopes[place] if each not in seen]
                seen.update(indexed.scopes[place])
    return [place for place, tree in enumerate(side.system.trees) if tree in tied]


def objective_witness(
    found: Counterexample, cheaper: Side, reference: Side, other: Side, decider: Decider
) -> DiffWitness | Open:
    """A solution of both models, with its verified value in each."""
    compared = {name: found.solution[name] for name in reference.shared.values()}
    values = []
    for side in (reference, other):
        remainder = side.system.narrowed(compared)
        with decider.limited_to(decider.seconds_left / 3):
            best, _ = decider.minimise(remainder, side.cost)
        options = [best] if best else []
        if found.solution.keys() >= side.system.domains.keys():
            options.append(found.solution)
        if not options:
            return Open("the objectives differ on a solution, but its value was not found in time")
        best = min(options, key=lambda option: value_of(side.cost, option))
        values.append(rules.objective_value(side.problem, verified(side, best)))
    return DiffWitness(
        Change.OBJECTIVE,
        compared_values(reference, cheaper, found.solution),
        cheaper.problem.answer_text(verified(cheaper, found.solution)),
        reference_value=values[0],
        other_value=values[1],
        confirmed_by=list(found.confirmed_by),
    )


def scaling(
    reference: Side, other: Side, matches: Mapping[str, str]
) -> tuple[Fraction, Fraction] | None:
    """The factor and the offset that turn the reference's objective into the other's, if the two
    have the same terms.
    """
    ours, our_offset = linear_form((1, reference.cost))
    theirs, their_offset = linear_form((1, substituted(other.cost, matches)))
    if not ours or ours.keys() != theirs.keys():
        return None
    ratios = {Fraction(theirs[term], weight) for term, weight in ours.items()}
    if len(ratios) > 1:
        return None
    our_unit = sign_of(reference.model.sense) * reference.unit
    their_unit = sign_of(other.model.sense) * other.unit
    factor = ratios.pop() * their_unit / our_unit
    return factor, their_offset * their_unit - factor * our_offset * our_unit


class Optimum:
    """What is known of one model's optimum."""

    def __init__(self, side: Side, decider: Decider) -> None:
        self.side = side
        self.decider = decider
        self.cost: Fraction | None = None  # the cost of the best verified solution
        self.value: Value | None = None
        self.is_proved = False

    def search(self) -> bool:
        """Optimise. Returns whether the solver calls its best solution optimal."""
        best, is_claimed = self.decider.minimise(self.side.system, self.side.cost)
        if best:
            self.take(best)
        return is_claimed

    def take(self, solution: Assignment) -> None:
        side = self.side
        self.value = rules.objective_value(side.problem, verified(side, solution))
        self.cost = value_of(side.cost, solution) * side.unit

    def reaches(self, cost: Fraction) -> Found | Proved | Open:
        """Whether the model has a solution of at most this cost. If so, that is its new best."""
        side = self.side
        limit = relation(side.cost, "<=", floor(cost / side.unit))
        answer = self.decider.decide(side.system.with_constraints(limit))
        if isinstance(answer, Found):
            self.take(answer.values)
        return answer

    def prove(self) -> Proved | Open:
        """Improve the best solution until it is confirmed that none is better."""
        assert self.cost is not None
        while True:
            answer = self.reaches(self.cost - self.side.unit)
            if not isinstance(answer, Found):
                self.is_proved = isinstance(answer, Proved)
                return answer


def only_bounds_the_cost(side: Side) -> set[str]:
    """The variables of the objective that are *slack*, like `makespan` in `makespan >= end`.

    A variable is slack if the constraints that link it to other variables only stop it from moving
    in the direction that lowers the cost.
    """
    weights, _ = linear_form((1, side.cost))
    rules_of = Indexed.of(rule for own in side.system.rules for rule in own)
    slack = set()
    for name, weight in weights.items():
        if isinstance(name, str):
            places = [place for place in rules_of.places[name] if len(rules_of.scopes[place]) > 1]
            is_alone = all(len(weights.keys() & rules_of.scopes[place]) == 1 for place in places)
            trees = [rules_of.trees[place] for place in places]
            if trees and is_alone and all(_holds_back(tree, name, weight) for tree in trees):
                slack.add(name)
    return slack


def _holds_back(rule: Tree, name: str, weight: int) -> bool:
    """Whether a rule only keeps a variable from moving in the direction that lowers the cost."""
    for disjunct in operands_of(rule, "or"):
        if name not in scope(disjunct):
            continue
        if disjunct in (name, Node("not", (name,))):
            factor = -1 if disjunct == name else 1
        elif isinstance(disjunct, Node) and disjunct.op == "<=":
            factor = sides_of(disjunct)[0].get(name, 0)
        else:
            return False
        if factor * weight >= 0:
            return False
    return True


def defined_as_an_extreme(side: Side, names: set[str]) -> set[str]:
    """Those of the variables that an equation sets to a maximum or a minimum.

    Other equations do not count. Such an equation may well be a rule of the problem, and then
    loosening it to a bound is a real change.
    """
    found = set()
    for own in side.system.rules:
        for rule in own:
            if isinstance(rule, Node) and rule.op == "==":
                terms, _ = sides_of(rule)
                if any(is_op(term, "max", "min") for term in terms):
                    found.update(names.intersection(terms))
    return found
