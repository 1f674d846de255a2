"""States a `Model` to CP-SAT.

A variable becomes an integer, or a Boolean for each of its values, or both, as its constraints
need. Every auxiliary variable is a function of the declared ones, so no solution is found twice.
native.py has the global constraints.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from solvers.cpsat import cages
from solvers.cpsat.native import NATIVE
from solvers.cpsat.proto import FEW_VALUES, Linear, Proto, as_number, combine, complement, intervals
from solvers.passes.portable import portable, portable_objective
from solvers.passes.sums import difference, linear_form
from solvers.problems.building import all_of
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import (
    CONDITIONS,
    Node,
    Tree,
    bounds,
    checker,
    conjuncts,
    unpacked,
    walk,
)
from solvers.problems.model import Model
from solvers.problems.objective import sign_of

OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
FUNCTIONS = {"*": "int_prod", "//": "int_div", "%": "int_mod", "max": "lin_max"}
# The operators whose value needs a new variable, and a constraint that defines it.
DEFINED = {*FUNCTIONS, "abs", "min", "if", "element"}


class ProtoTranslation:
    """Writes a model into `proto`. Calling the instance turns CP-SAT's values into a solution.

    If `textbook` is set, cages get no special treatment, and a variable gets a Boolean for each
    value only where a constraint requires that.
    """

    def __init__(self, proto: Any, model: Model, textbook: bool) -> None:
        self.out = Proto(proto)
        self.textbook = textbook
        self.is_grid = bool(model.variant)
        # This turns CP-SAT's bound on its own objective into a bound on the model's.
        self.bound: Callable[[float], int] = round
        self.caged = False  # whether some sum has been stated as a cage
        self.true = self.out.variable((1, 1))  # a literal that always holds
        self.domains = dict(model.variables)
        # What has been stated so far, so that a common subexpression is stated only once.
        self.numbers: dict[Tree, Linear] = {}
        self.literals: dict[Node, int] = {}
        self.choices: dict[str, dict[int, int]] = {}  # for a variable, each value's literal
        conditions = [condition for condition in portable(model) if not self.narrow(condition)]
        if model.variant and not textbook:
            conditions = cages.restate(self, conditions)
        # Circuits are stated first. They make a literal for each arc, which `alias` can then reuse
        # for a declared Boolean.
        conditions.sort(key=lambda condition: not condition.op.endswith("circuit"))
        for condition in conditions:
            if not self.alias(condition):
                self.require(condition)
        if model.objective:
            self.minimise(sign_of(model.sense), portable_objective(model))
        self.decode = self.close()

    def __call__(self, values: Sequence[int]) -> Sequence[int]:
        """The model's solution, from CP-SAT's."""
        return self.decode(values)

    def minimise(self, sign: int, value: Tree) -> None:
        """Set CP-SAT's objective to the value times the sign."""
        # CP-SAT's objective needs a variable even if the value is constant. So the literal `true`
        # is added as a term, and 1 is subtracted to cancel it.
        cost = combine([(sign, self.number(value)), (1, as_number(self.true))], -1)
        self.out.proto.objective.vars.extend(list(cost.terms))
        self.out.proto.objective.coeffs.extend(list(cost.terms.values()))
        self.bound = lambda least: sign * (round(least) + cost.offset)

    def narrow(self, condition: Node) -> bool:
        """Fold a condition on one variable into its domain. Returns whether that could be done."""
        names = (part for part in walk(condition) if isinstance(part, str))
        name = next(names, "")
        if condition.op in NATIVE or any(other != name for other in names):
            return False
        if len(self.domains[name]) > 2 * FEW_VALUES:
            return False
        holds = checker(condition, {name: 0})
        values = [value for value in self.domains[name] if holds([value])]
        # A domain is never emptied, since CP-SAT would call the model invalid instead of
        # infeasible.
        if values:
            self.domains[name] = values
        return bool(values)

    def alias(self, condition: Node) -> bool:
        """Handle a condition such as `b == (x == 3)` by reusing x's literal for 3 as the Boolean b.

        Returns whether it did so. That requires that x has literals already, and b has none.
        """
        match condition.op, condition.args:
            case "==", [str(b), Node("==", [str(x), int(value)])] if x in self.choices:
                if b not in self.choices and self.domains[b] == range(2):
                    literal = self.choices[x].get(value, ~self.true)
                    self.choices[b] = {0: ~literal, 1: literal}
                    return True
        return False

    def close(self) -> Callable[[Sequence[int]], list[int]]:
        """Finish the proto, and return a function that turns CP-SAT's values into a solution.

        If a variable has both an integer and a Boolean for each value, they are linked here.
        """
        for name, choices in self.choices.items():
            if name in self.numbers and len(choices) > 2:
                number = self.numbers[name]
                domain = self.domains[name]
                for value, literal in choices.items():
                    self.reify(literal, number, (value, value), domain[0], domain[-1])
        forms = []
        for name in self.domains:
            if name in self.choices and name not in self.numbers:
                forms.append(self.of_choices({name: 1}))
            else:
                forms.append(self.number(name))
        self.out.close()
        offsets = [form.offset for form in forms]
        terms = [(place, *term) for place, form in enumerate(forms) for term in form.terms.items()]

        def decode(values: Sequence[int]) -> list[int]:
            solution = offsets.copy()
            for place, variable, weight in terms:
                solution[place] += weight * values[variable]
            return solution

        return decode

    # Variables

    def choices_of(self, name: str) -> dict[int, int]:
        """A literal for each value of a variable. Exactly one of them is true."""
        if name not in self.choices:
            domain = self.domains[name]
            literals: Sequence[int] = [self.true]
            if len(domain) == 2:
                second = self.out.variable()
                literals = [~second, second]
            elif len(domain) > 2:
                literals = list(self.out.booleans(len(domain)))
                self.out.exactly_one(literals)
            self.choices[name] = dict(zip(domain, literals, strict=True))
        return self.choices[name]

    def of_choices(self, weights: Mapping[str, int]) -> Linear:
        """A weighted sum of small variables, in terms of their Booleans."""
        terms: dict[int, int] = {}
        offset = 0
        for name, weight in weights.items():
            if len(self.domains[name]) > 2:
                terms |= {lit: weight * value for value, lit in self.choices_of(name).items()}
            else:
                weighted = combine([(weight, self.number(name))])
                terms |= weighted.terms
                offset += weighted.offset
        return Linear(terms, offset)

    def cases(self, tree: Tree) -> dict[int, int] | None:
        """A literal for each value, if the tree is a number or linear in one small variable."""
        if isinstance(tree, str) and tree in self.choices:
            return self.choices[tree]
        terms, constant = linear_form((1, tree))
        match list(terms.items()):
            case []:
                return {constant: self.true}
            case [(str(name), weight)] if len(self.domains[name]) <= FEW_VALUES:
                return {weight * v + constant: lit for v, lit in self.choices_of(name).items()}
        return None

    # Numbers

    def linear(self, form: tuple[dict[str | Node, int], int]) -> Linear:
        terms, constant = form
        return combine([(weight, self.number(term)) for term, weight in terms.items()], constant)

    def number(self, tree: Tree) -> Linear:
        """A linear expression that has the tree's value."""
        known = self.numbers.get(tree)
        if known is None:
            known = self.numbers[tree] = self.new_number(tree)
        return known

    def new_number(self, tree: Tree) -> Linear:
        if isinstance(tree, int):
            return Linear({}, tree)
        if isinstance(tree, str):
            domain = self.domains[tree]
            if len(domain) == 1:
                return Linear({}, domain[0])
            if len(domain) == 2:
                is_second = as_number(self.choices_of(tree)[domain[1]])
                return combine([(domain[1] - domain[0], is_second)], domain[0])
            return Linear({self.out.variable(intervals(domain)): 1})
        if tree.op in CONDITIONS or tree.op in ("and", "or"):
            return as_number(self.literal(tree))
        if tree.op == "count":
            value, *items = tree.args
            return combine((1, self.number(Node("==", (item, value)))) for item in items)
        if not _is_defined(tree):
            return self.linear(linear_form((1, tree)))
        limits = bounds(tree.op, [self.out.bounds(self.number(arg)) for arg in tree.args])
        target = Linear({self.out.variable(limits): 1})
        self.define(target, tree)
        return target

    def affine(self, tree: Tree) -> Linear:
        """The tree's value as an expression in at most one variable, as CP-SAT's functions need."""
        number = self.number(tree)
        if len(number.terms) > 1:
            number = self.numbers[tree] = Linear({self.out.plain_variable(number): 1})
        return number

    def define(self, target: Linear, node: Node) -> None:
        """Require the target to equal a node whose operator is in `DEFINED`."""
        if node.op == "if":
            test = self.literal(node.args[0])
            for when, branch in zip((test, ~test), node.args[1:], strict=True):
                self.out.within(combine([(1, self.number(branch)), (-1, target)]), (0, 0), when)
            return
        args = [self.affine(arg) for arg in node.args]
        match node.op:
            case "element":
                self.out.element(target, args[0], args[1:])
            case "abs":
                self.out.function("lin_max", target, [args[0], -args[0]])
            case "min":
                self.out.function("lin_max", -target, [-arg for arg in args])
            case _:
                self.out.function(FUNCTIONS[node.op], target, args)

    # Conditions

    def require(self, node: Node, holds: bool = True) -> None:
        """State that a condition holds, or with `holds=False` that it does not."""
        op = node.op if holds else OPPOSITES.get(node.op, f"not {node.op}")
        match op, node.args:
            case "not" | "not not", [Node() as inner]:
                self.require(inner, not holds)
            case "or", _:
                self.require_any(list(_disjuncts(node)))
            case _, args if op in NATIVE:
                NATIVE[op](self, *map(unpacked, args))
            case "all_different", items:
                self.all_different(items)
            case "in" | "not in", [_, _, *_] as items:
                self.out.table([self.affine(item) for item in items], node.rows, not holds)
            case "==", [Node() as value, str() | int() as target] if _is_defined(value):
                self.define(self.number(target), value)
            case "==", [str() | int() as target, Node() as value] if _is_defined(value):
                self.define(self.number(target), value)
            case _ if op in OPPOSITES and self.value_literal(node) is None:
                linear, domain, _, _ = self.comparison(Node(op, node.args))
                if domain:
                    self.out.within(linear, domain)
                else:
                    self.out.clause([~self.true])
            case _:
                self.out.clause([self.literal(node) if holds else ~self.literal(node)])

    def require_any(self, ways: list[Node]) -> None:
        """State a disjunction.

        If all its parts but one are Booleans already, the remaining part is enforced whenever they
        are all false. That part then needs no literal of its own.
        """
        others = [way for way in ways if not self.is_boolean(way)]
        if len(others) != 1:
            self.out.clause(list(map(self.literal, ways)))
            return
        unless = [self.literal(way) for way in ways if way is not others[0]]
        for part in conjuncts(others[0]):
            assert isinstance(part, Node)
            if part.op in OPPOSITES and not self.is_boolean(part):
                linear, domain, _, _ = self.comparison(part)
                if domain:
                    self.out.within(linear, domain, *[~literal for literal in unless])
                    continue
            self.out.clause([*unless, self.literal(part)])

    def is_boolean(self, node: Tree) -> bool:
        """Whether a condition compares a number with a variable that has a literal per value."""
        match node:
            case Node("not", [inner]):
                return self.is_boolean(inner)
            case Node("==" | "!=", [str(name), int()]):
                return len(self.domains[name]) <= 2 or name in self.choices
        return False

    def literal(self, node: Tree) -> int:
        """A literal that is true exactly if the condition holds."""
        if not isinstance(node, Node):
            return self.true if node else ~self.true
        known = self.literals.get(node)
        if known is None:
            known = self.literals[node] = self.new_literal(node)
        return known

    def new_literal(self, node: Node) -> int:
        match node.op:
            case "not":
                return ~self.literal(node.args[0])
            case "!=" | ">=" | ">":
                return ~self.literal(Node(OPPOSITES[node.op], node.args))
            case "or":
                return self.any_of(list(map(self.literal, _disjuncts(node))))
            case "and":
                return ~self.any_of([~self.literal(arg) for arg in node.args])
            case "all_different":
                return self.literal(all_of(differences(node.args)))
            case "in" if len(node.args) > 1:
                literal = self.out.variable()
                items = [self.affine(arg) for arg in node.args]
                self.out.table(items, node.rows, False, literal)
                self.out.table(items, node.rows, True, ~literal)
                return literal
        known = self.value_literal(node)
        if known is not None:
            return known
        linear, domain, low, high = self.comparison(node)
        if not domain:
            return ~self.true
        if domain == [low, high]:
            return self.true
        literal = self.out.variable()
        self.reify(literal, linear, domain, low, high)
        return literal

    def value_literal(self, node: Node) -> int | None:
        """The literal of `variable == number`, for a small variable."""
        match node.op, node.args:
            case "==", [str(name), int(value)] | [int(value), str(name)]:
                most = 2 if self.textbook else FEW_VALUES
                if len(self.domains[name]) <= most or name in self.choices:
                    return self.choices_of(name).get(value, ~self.true)
        return None

    def comparison(self, node: Node) -> tuple[Linear, list[int], int, int]:
        """A condition as a linear expression and the domain that it must lie in.

        The last two results are the expression's bounds.
        """
        if node.op == "in":
            linear = self.number(node.args[0])
            low, high = self.out.bounds(linear)
            values = sorted(value for (value,) in node.rows if low <= value <= high)
            return linear, intervals(values) if values else [], low, high
        linear = self.linear(difference(node))
        low, high = self.out.bounds(linear)
        first = max(low, {">": 1, "<": low, "<=": low}.get(node.op, 0))
        last = min(high, {"<": -1, ">": high, ">=": high}.get(node.op, 0))
        domain = [first, last] if first <= last else []
        if node.op == "!=":
            domain = complement(domain, low, high)
        return linear, domain, low, high

    def reify(self, literal: int, linear: Linear, domain: Sequence[int], *limits: int) -> None:
        """Make a literal true exactly if `linear`, whose bounds are `limits`, is in `domain`."""
        self.out.within(linear, domain, literal)
        self.out.within(linear, complement(domain, *limits), ~literal)

    def any_of(self, literals: list[int]) -> int:
        """A new literal that is true exactly if one of these is."""
        result = self.out.variable()
        self.out.clause([~result, *literals])
        self.out.constraint(~result).bool_and.literals.extend([~literal for literal in literals])
        return result

    def all_different(self, items: Sequence[Tree]) -> None:
        """State that the items all differ, with CP-SAT's AllDifferent unless the model has cages.

        With cages, each value of a variable has a Boolean already. The constraint is then stated on
        those Booleans if it can be, since AllDifferent would make them a second time.
        """
        cases = [self.cases(item) for item in items] if self.caged else []
        if not cases or None in cases:
            self.out.all_different([self.affine(item) for item in items])
            return
        takers: dict[int, list[int]] = defaultdict(list)
        for literals in filter(None, cases):
            for value, literal in literals.items():
                takers[value].append(literal)
        for group in takers.values():
            # With no more values than items, every value must be taken.
            if len(takers) <= len(items):
                self.out.exactly_one(group)
            elif len(group) > 1:
                self.out.at_most_one(group)
        if len(takers) < len(items):
            self.out.clause([~self.true])


def _disjuncts(tree: Tree) -> Iterator[Node]:
    assert isinstance(tree, Node)
    if tree.op != "or":
        yield tree
    else:
        yield from (way for arg in tree.args for way in _disjuncts(arg))


def _is_defined(node: Node) -> bool:
    """Whether a node needs its own variable and constraint. A constant multiple does not."""
    return node.op in DEFINED and not (node.op == "*" and int in map(type, node.args))
