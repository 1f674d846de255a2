"""Gives each auxiliary variable of a model a value, as a function of another model's variables.

To show that a model allows every solution of another, it is enough to name one way of *completing*
each such solution with values for the auxiliary variables. Logicians call these Skolem functions.
Where the constraints define a variable, its definition is the only way. Where they leave it free,
we take its least or its greatest allowed value.

A completion is only a guess. A poor one can make a proof fail, but cannot lead to a false proof.
"""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from compare.diagnosis.diff.normal_form import NormalForm, is_op, operands_of, sides_of
from compare.diagnosis.diff.system import Assignment, Indexed, System, is_larger_than, value_of
from solvers.passes.sums import linear_form
from solvers.problems.building import all_of, any_of, choice, negation, product, total
from solvers.problems.declarations import MAX_RANGE
from solvers.problems.expression import Node, Tree, scope, substituted, walk

# A variable's values are tried one by one only if the resulting tree has at most this many nodes.
MAX_TRIED = 20_000
# A sum with more terms than this is not written out inside another sum. Such long sums arise in a
# chain of running totals.
MAX_TERMS = 100
# The rounds of eliminating variables are limited, since each one rewrites all the rules.
MAX_ELIMINATIONS = 3


class Completion(NamedTuple):
    values: dict[str, Tree]  # a tree over the first model's variables, for each of the second's
    definitions: dict[str, Tree]  # the new variables that those trees use, each with its value


class Example(NamedTuple):
    """A solution of the first model, and values that complete it to a solution of the second."""

    solution: Assignment
    completed: Assignment


class Completer:
    """Makes completions for `system`. New variables are added to `domains`, which `normal` uses."""

    def __init__(
        self, system: System, domains: dict[str, Sequence[int]], normal: NormalForm
    ) -> None:
        self.system = system
        self.domains = domains
        self.normal = normal
        self.new_names = (f"c{number}" for number in count())

    def complete(self, known: Mapping[str, Tree], example: Example | None = None) -> Completion:
        """Extend the known values to all variables. If an example is given, the completion is made
        to yield the example's completed values on its solution.
        """
        completion = Completion(dict(known), {})
        if known.keys() >= self.system.domains.keys():
            return completion
        values = dict(example.solution) if example else {}
        for name, definition in _Definitions(self.system, known).in_order():
            tree = self.normal.number(substituted(definition, completion.values))
            if example and value_of(tree, values) != example.completed[name]:
                tree = example.completed[name]
            if isinstance(tree, Node):
                tree = self.new_variable(tree, self.system.domains[name], completion)
                if example:
                    values[tree] = example.completed[name]
            completion.values[name] = tree
        return completion

    def new_variable(self, tree: Tree, wanted: Sequence[int], completion: Completion) -> str:
        """Define a new variable that equals the tree, and return its name.

        Its domain has all the tree's values, even those outside `wanted`, since such a value may
        show a difference between the models. Only if that domain would be too wide is the tree
        clamped to `wanted`.
        """
        low, high = self.normal.bounds(tree)
        if high - low >= MAX_RANGE:
            low, high = wanted[0], wanted[-1]
            tree = Node("min", (Node("max", (tree, low)), high))
        name = next(self.new_names)
        self.domains[name] = range(low, high + 1)
        completion.definitions[name] = tree
        return name


def with_sums_written_out(tree: Tree, system: System, known: Collection[str]) -> Tree:
    """Rewrite a tree without changing its value in any solution. Each variable that an equation
    defines as a sum of known variables is replaced by that sum.
    """
    if all(name in known for name in scope(tree)):
        return tree
    sums: dict[str, Tree] = {}
    definitions = _Definitions(system, known)
    for name, value in iter(definitions.by_equation, None):
        definitions.settle(name)
        if all(isinstance(term, str) for term in linear_form((1, value))[0]):
            written_out = system.normal.number(substituted(value, sums))
            if len(scope(written_out)) <= MAX_TERMS or name in scope(tree):
                sums[name] = written_out
    return system.normal.number(substituted(tree, sums))


class _Definitions:
    """Finds a tree for each unknown variable of a system, over the variables known before it.

    A rule is *ready* for a variable if that variable is the only unknown one in the rule.
    """

    def __init__(self, system: System, known: Collection[str], eliminations: int = 0) -> None:
        self.eliminations = eliminations
        self.domains = system.domains
        self.normal = system.normal
        self.rules = Indexed.of(rule for rules in system.rules for rule in rules)
        # The variables that have no definition yet, in declared order, each with its ready rules.
        self.ready: dict[str, list[Tree]] = {name: [] for name in self.domains if name not in known}
        self.unknowns = [self.ready.keys() & names for names in self.rules.scopes]
        self.equations: deque[tuple[str, Node]] = deque()
        self.changed: deque[str] = deque()  # the variables for which a rule has become ready
        for place in range(len(self.unknowns)):
            self.note_if_ready(place)

    def note_if_ready(self, place: int) -> None:
        if len(self.unknowns[place]) == 1:
            (name,) = self.unknowns[place]
            rule = self.rules.trees[place]
            self.ready[name].append(rule)
            self.changed.append(name)
            if isinstance(rule, Node) and rule.op == "==":
                self.equations.append((name, rule))

    def in_order(self) -> Iterator[tuple[str, Tree]]:
        while self.ready:
            found = self.by_equation() or self.by_both_values() or self.first_tied()
            if found is None:
                pivots = self.pivots() if self.eliminations < MAX_ELIMINATIONS else {}
                if pivots:
                    yield from self.by_elimination(pivots)
                    return
                found = self.by_choice(next(iter(self.ready)))
            name, tree = found
            yield name, tree
            self.settle(name)

    def settle(self, name: str) -> None:
        del self.ready[name]
        for place in self.rules.places[name]:
            self.unknowns[place].remove(name)
            self.note_if_ready(place)

    def by_equation(self) -> tuple[str, Tree] | None:
        while self.equations:
            name, equation = self.equations.popleft()
            bound = _bound_on(name, equation) if name in self.ready else None
            if bound:
                return name, bound.value
        return None

    def by_both_values(self) -> tuple[str, Tree] | None:
        """Define a variable that has at most two values, if its ready rules put a condition on
        each. Most often the conditions are opposites, as when a Boolean says whether some
        constraint holds.
        """
        while self.changed:
            name = self.changed.popleft()
            domain = self.domains[name]
            if name not in self.ready or is_larger_than(domain, 2):
                continue
            if all(self.allows(name, value) != 1 for value in domain):
                return name, self.first_allowed(name, domain)
        return None

    def first_tied(self) -> tuple[str, Tree] | None:
        """Define the first variable that a ready rule links to known variables, if there is one."""
        for name, rules in self.ready.items():
            if any(len(scope(rule)) > 1 for rule in rules):
                return self.by_choice(name)
        return None

    def pivots(self) -> dict[str, Tree]:
        """The variables that an equation gives in terms of other unknown ones, each with its
        expression. No pivot occurs in the expression of another, so all can be replaced at once.
        """
        found: dict[str, Tree] = {}
        in_terms: set[str] = set()
        for rule, unknowns in zip(self.rules.trees, self.unknowns, strict=True):
            if isinstance(rule, Node) and rule.op == "==" and unknowns.isdisjoint(found):
                for term, weight in sides_of(rule)[0].items():
                    if isinstance(term, str) and abs(weight) == 1 and term in unknowns - in_terms:
                        bound = _bound_on(term, rule)
                        if bound:
                            found[term] = bound.value
                            in_terms |= unknowns
                            break
        return found

    def by_elimination(self, pivots: Mapping[str, Tree]) -> Iterator[tuple[str, Tree]]:
        """Solve simultaneous equations by substituting the pivots in all the other rules."""
        rest = System(self.domains, [substituted(rule, pivots) for rule in self.rules.trees])
        unknown = self.ready.keys() - pivots.keys()
        known = self.domains.keys() - unknown
        yield from _Definitions(rest, known, self.eliminations + 1).in_order()
        yield from pivots.items()

    def by_choice(self, name: str) -> tuple[str, Tree]:
        """Choose a value for a variable that its rules do not fix. We take the value at the bound
        that those rules set, since the other constraints usually push the variable towards that
        bound.
        """
        domain, rules = self.domains[name], self.ready[name]
        atoms = [atom for rule in rules for atom in self.normal.atoms_of_rule(rule)]
        bounds = [_bound_on(name, atom) for atom in atoms]
        # A Boolean for each value, as in `b == (x == 3)`, gives a bound for each value.
        has_cases = any(bound and bound.is_lower and bound.is_upper for bound in bounds)
        has_only_bounds = all(bounds) and isinstance(domain, range)
        bounds_suffice = is_larger_than(domain, 2) and (has_cases or has_only_bounds)
        if not bounds_suffice:
            # Each value is tried on a copy of the rules, so large rules allow only a small domain.
            size = sum(1 for rule in rules for _ in walk(rule))
            if not is_larger_than(domain, MAX_TRIED // (size + 1) + 2):
                is_bounded_below = self.allows(name, domain[0]) != 1
                return name, self.first_allowed(name, domain if is_bounded_below else domain[::-1])
        lower = [bound for bound in bounds if bound and bound.is_lower]
        if any(scope(bound.value) or bound.unless != 0 for bound in lower):
            return name, _extreme("max", domain[0], lower)
        upper = [bound for bound in bounds if bound and bound.is_upper]
        return name, _extreme("min", domain[-1], upper)

    def allows(self, name: str, value: int) -> Tree:
        """The condition under which the ready rules allow a variable this value."""
        return self.normal.condition(substituted(all_of(self.ready[name]), {name: value}))

    def first_allowed(self, name: str, values: Sequence[int]) -> Tree:
        """The first of these sorted values that the ready rules allow, or else the last."""
        *earlier, last = values
        options = [choice(self.allows(name, value), value, last) for value in earlier]
        if len(options) < 2:
            return options[0] if options else last
        return Node("min" if values[0] < last else "max", tuple(options))


class _Bound(NamedTuple):
    """A bound that a rule sets on a variable, unless some condition holds."""

    value: Tree
    is_lower: bool
    is_upper: bool
    unless: Tree


def _bound_on(name: str, rule: Tree) -> _Bound | None:
    """The bound that a rule sets on a variable, or None if the rule is not linear in it."""
    disjuncts = operands_of(rule, "or")
    own = [disjunct for disjunct in disjuncts if name in scope(disjunct)]
    comparison = own[0]
    if len(own) > 1 or not (isinstance(comparison, Node) and is_op(comparison, "<=", "==")):
        return None
    terms, number = sides_of(comparison)
    weight = terms.pop(name, 0)
    rest = total([*[product(-factor, term) for term, factor in terms.items()], number])
    if not weight or name in scope(rest):
        return None
    value = rest if abs(weight) == 1 else Node("//", (rest, abs(weight)))
    if weight < 0:
        value = product(-1, value)
    is_equation = comparison.op == "=="
    unless = any_of(disjunct for disjunct in disjuncts if disjunct is not comparison)
    return _Bound(value, is_equation or weight < 0, is_equation or weight > 0, unless)


def _extreme(op: str, end: int, bounds: list[_Bound]) -> Tree:
    """The tightest among the bounds that apply and `end`, which is the domain's own bound."""
    values = [choice(negation(bound.unless), bound.value, end) for bound in bounds]
    return Node(op, (end, *values))
